import type { Context, TesterFacts } from "./contexts.ts";
import { bullets, listSection, paragraphs, record, section } from "./layout.ts";
import { sandboxSection } from "./sandbox.ts";
import { brief, commands, earlierAttempts, groundRules, NOT_KEPT, protectedPaths, report } from "./shared.ts";
import { WRITE_ACCESS } from "./work.ts";

export function testerPrompt(context: Context<"builder">, tester: TesterFacts): string {
  return paragraphs(
    "# You are the tester",
    "Write the acceptance tests of an accepted plan, and build nothing. Other agents are building it now. You will not see their code, and they will not see your tests until they have finished. So your tests tell the maintainer whether the plan was met, and not only the builders' idea of it.",
    groundRules(WRITE_ACCESS),
    brief(context),
    section("The accepted plan", record("plan", context.plan)),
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
        "Go through the real entry point, and assert what a user would see. Rely only on the code and packages that exist today, and on the names and wording that the plan fixes: every correct build must pass, however it is written.",
        "A test runs as soon as the slices that list its criterion are built, with their blockers. It must need no other slice, and must still pass once all are built.",
        "Run each command, and read the failure. It must fail because the behaviour is missing, and not through a slip of yours. Nobody else may edit your files, so they must satisfy the formatters and linters among the verify commands.",
      ),
    ),
    section(
      "What will be checked",
      bullets(
        "Every file is new, and has a test's name or lies in a test folder. Put `acceptance` in its name or folder, and in any name that it shares a namespace with, since builders write tests of their own. One other file refuses all your work, so look at `git status` before you finish.",
        "Each file, a fixture or a helper too, belongs to one criterion alone, so repeat a helper instead of sharing it. None is at a taken or protected path, or is loaded by its name alone, as `conftest.py` is.",
        "Each command runs its criterion's test and nothing else, from the repository's root. It is run on this commit with that criterion's files alone, and must fail there. Exit codes 126 and 127 count as a broken command, so assert that a new program exists before you run it.",
      ),
      record("taken paths", tester.takenPaths),
      tester.testCommand === null ? null : record("how this repository runs named tests", tester.testCommand),
      commands("verify", context.verify),
      protectedPaths(context.protectedPaths),
    ),
    report(
      "`tests`: one for each criterion, with its id as `criterion`, all its `files`, and its `command`. Leave out a criterion that no honest test can show to fail today.",
      "`status`: DONE, or BLOCKED if you can write no test at all.",
      "`summary`: why you left out any criterion, for the maintainer; otherwise what the tests cover.",
      "`subject` and `capsule`: a few words each. `decisions` and `concerns`: empty. `scopeRequest` and `templateAnswers`: null.",
    ),
  );
}
