import type { Context, TesterFacts } from "./contexts.ts";
import { bullets, listSection, paragraphs, record, section } from "./layout.ts";
import { sandboxSection } from "./sandbox.ts";
import {
  brief,
  commands,
  earlierAttempts,
  groundRules,
  NOT_KEPT,
  planRecord,
  protectedPaths,
  report,
} from "./shared.ts";
import { WRITE_ACCESS } from "./work.ts";

export function testerPrompt(context: Context<"builder">, tester: TesterFacts): string {
  const { criteria: _criteria, cases: _cases, ...plan } = context.plan;
  return paragraphs(
    "# You are the tester",
    "Write the acceptance tests of an accepted plan, and build nothing. Other agents are building it now. Neither side sees the other's work until it is finished, so your tests show whether the plan was met, and not only the builders' idea of it.",
    groundRules(WRITE_ACCESS),
    brief(context),
    section("The accepted plan", planRecord(plan)),
    section("What to test", record("criteria", context.criteria), record("validation cases", tester.cases)),
    listSection(
      "Tests sent back",
      "You wrote these, and each was withdrawn for its `reason`. The workspace does not hold them. Write each again, mended, and do not weaken what was right in it. There is no third try.",
      tester.sentBack,
    ),
    sandboxSection(context.sandbox),
    ...earlierAttempts(context, NOT_KEPT),
    section(
      "How to test",
      bullets(
        "Read the tests near the plan's `testFiles`, and follow their runner and style.",
        "For each criterion, cover its outcome, its `shouldNot` and each of its validation cases. Add values of your own, so that code which knows only the plan's examples fails.",
        "Go through the real entry point, and assert what a user would see. Rely only on what exists today, and on the names and wording that the plan fixes: every correct build must pass, however it is written.",
        "You may also use a package from the plan's `dependencies`, if it is added by the time your test runs. It is not installed yet, so load it only after an assertion that fails today.",
        "A test of a page saves a PNG of it in the folder `$SLICEWISE_SCREENSHOTS`, if that is set.",
        "A test runs as soon as the slices that list its criterion are built, with their blockers. It must need no other slice, and must still pass once all are built.",
        "Run each command, and read the failure. It must fail because the behaviour is missing, and not through a slip of yours. Nobody else may edit your files, so they must satisfy the formatters and linters among the verify commands.",
      ),
    ),
    section(
      "What will be checked",
      bullets(
        "Every file is new, and has a test's name or lies in a test folder. Put `acceptance` in its name or folder, and in any name that it shares a namespace with, since builders write tests of their own. If you add or change any other file, all your work is refused, so check `git status`.",
        "Each file, a fixture or a helper too, belongs to one criterion alone, so repeat a helper instead of sharing it. None is at a taken or protected path, or is loaded by its name alone, as `conftest.py` is.",
        "Give each test its own command, in place of the criterion's, which runs the builders' tests. It runs that test and nothing else, from the repository's root. It is run on this commit with that criterion's files alone, and must fail there. Exit codes 126 and 127 count as a broken command, so assert that a new program exists before you run it.",
      ),
      record("taken paths", tester.takenPaths),
      tester.testCommand === null ? null : record("how this repository runs named tests", tester.testCommand),
      commands("verify", context.verify),
      protectedPaths(context.protectedPaths),
    ),
    report(
      "`tests`: one for each criterion, with its id as `criterion`, all its `files`, and its `command`. Leave out a criterion that no honest test can show to fail today.",
      "`status`: DONE, or BLOCKED if you can write no test at all.",
      "`summary`: for each criterion that you left out, one sentence with its id and why; otherwise what the tests cover.",
      "`subject` and `capsule`: a few words each. `decisions` and `concerns`: empty. `scopeRequest` and `templateAnswers`: null.",
    ),
  );
}
