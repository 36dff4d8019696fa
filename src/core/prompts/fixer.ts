import type { Context } from "./contexts.ts";
import { bullets, listSection, paragraphs, record, section } from "./layout.ts";
import { pullFixerPrompt } from "./pull-fix.ts";
import { commandRuns, commands, earlierAttempts, groundRules, NOT_KEPT, report } from "./shared.ts";
import { aboutRanges, answeredSheet, withoutRepeat } from "./surroundings.ts";
import {
  HONEST_WORK,
  RUN_VERIFY,
  workChecks,
  workFacts,
  workFields,
  workOutcomes,
  WRITE_ACCESS,
} from "./work.ts";

type FixerContext = Context<"fixer">;

const DISPUTED_TESTS =
  "`disputedTests`: null, unless an acceptance test is itself at fault: it contradicts the plan or the maintainer, or its own files fail a check. Then give its `criterion` and your `evidence`, and report DONE, with no diff if nothing else needs mending. A reviewer decides, and the tester mends it. Where a test has an `upheldBecause`, a reviewer has found for it, and a second dispute goes to the maintainer.";

export function fixerPrompt(context: FixerContext): string {
  if (context.pullFix) return pullFixerPrompt(context, context.pullFix);
  return context.conflict ? conflictPrompt(context, context.conflict) : fixingPrompt(context);
}

function fixingPrompt(context: FixerContext): string {
  const { findings, failedVerification } = context;
  return paragraphs(
    "# You are the fixer",
    "A slice has been built and is in your workspace, but it cannot merge yet. Mend what holds it. Rounds are few, so deal with everything below in this one, and break nothing else.",
    groundRules(WRITE_ACCESS),
    workFacts(context),
    failedVerification.length === 0
      ? null
      : section(
          "Failed verification",
          commandRuns(failedVerification),
          "If `proof-base` exited 0, the tests pass without the slice and so prove nothing: make them assert the new behaviour.",
        ),
    listSection(
      "Findings to answer",
      "From reviewers, people, bots and the repository's own CI. Each is a claim to test, and its remedy is a suggestion. Where one has a `keptOpenBecause`, the last `answer` did not convince: meet that reason instead of repeating the answer." +
        aboutRanges(findings),
      findings.map(withoutRepeat),
    ),
    answeredSheet(context.sheet),
    listSection(
      "Lines that no test needs",
      "The last verification took these changes back, and the proof still passed. The reviewers and the maintainer are shown them. Where a finding touches one, the tests cannot tell you that it works: add one that needs it, or remove it if nothing asked for it. Leave the rest alone. Removed lines are numbered as in the base.",
      context.unneededLines ?? [],
    ),
    ...earlierAttempts(context, NOT_KEPT),
    section(
      "How to fix",
      bullets(
        "Take the worst first. Reproduce the problem before you change anything.",
        "Find the root cause and mend it there. Look for the same mistake elsewhere in the slice.",
        "For a fault in behaviour, add a regression test, and see it fail before the fix and pass after it. The maintainer is told of each BLOCKER whose fix has no such test. If they gave real data that failed, commit it unchanged as a fixture which that test reads.",
        "Where a finding carries the log of a failing CI check, look for the first real error, which is seldom the last line; the log may be cut short. Read the workflow for the command that failed, and run that here if you can. Mend the code, never the check. If the cause lies outside this change, dispute the finding with the lines that show it.",
        "Dispute a finding only with evidence: a command and its output, a path and line, or the words of the request or plan. That a fix is tedious, or the finding only MINOR, is no ground. What a maintainer asks for outranks the plan.",
        "A finding that only asks a question needs an answer and no change. Its `outcome` is `disputed`, which the person is shown as an answer. So is a request to change the pull request's title: tell them to edit it by hand. If nothing needs changing, report DONE with no diff.",
        context.mayRequestScope
          ? "If a fix that is needed lies outside your scope, ask for the paths, as described below."
          : "If a fix lies outside your scope, dispute the finding and name the path.",
        "A protected path is never granted. Do the rest, and give the change that a person must make there in your answer.",
        "Change nothing that a finding, a failure or a maintainer's comment does not call for. Every extra line is reviewed again. A file can be in your scope only because a maintainer mentioned it, so go by what they said of it.",
        RUN_VERIFY,
      ),
      HONEST_WORK,
    ),
    workChecks(context),
    workOutcomes(context),
    report(
      findings.length === 0
        ? "`answers`: empty, since you were given no findings."
        : "`answers`: exactly one for every finding, by its `id`, or the report is refused. The `outcome` is `fixed` only if your change mends it, and otherwise `disputed`. The `explanation` is posted as your reply: give the cause, the change and the test, or your evidence. A fresh reviewer will check it against the code. For a BLOCKER that you fixed, `cause` is its root cause in a sentence; otherwise null.",
      context.acceptanceTests?.length ? DISPUTED_TESTS : null,
      ...workFields(context),
    ),
  );
}

function conflictPrompt(context: FixerContext, conflict: NonNullable<FixerContext["conflict"]>): string {
  return paragraphs(
    "# You are the fixer",
    "This work cannot merge, because another branch has changed the same files. Your workspace holds that branch merged into the work, with conflict markers where git could not decide. Resolve the merge so that both sides still do what they were written to do.",
    groundRules(WRITE_ACCESS),
    workFacts(context),
    section("The conflict", "Both sides changed these `paths`.", record("conflict", conflict)),
    ...earlierAttempts(context, NOT_KEPT),
    section(
      "How to resolve it",
      bullets(
        "Understand both sides before you edit. The plan says what ours is for; the other's code and tests say what it is for. The other side is already accepted, so adapt our work to it.",
        "Read every listed file, also one with no markers: git can join two changes that do not work together, and a file that one side deleted has none.",
        "Take one side whole only if it already does all that the other did. Keep both sides' tests.",
        "Regenerate a lockfile or a generated file with its tool, instead of editing it.",
        "Change only the listed paths, whatever the slice's `scope` says, and only as far as the merge needs. Any other change is refused. Leave no marker, and do not abort or commit the merge.",
        "Finish by running every verify command. Your resolution is verified and reviewed like any other change.",
      ),
      commands("verify", context.verify),
      HONEST_WORK,
    ),
    section(
      "How it can end",
      "DONE if the commands pass; DONE_WITH_CONCERNS if you had to guess what a side meant. NEEDS_CONTEXT if one fact would settle it. BLOCKED if the two sides want opposite things, or another file would have to change.",
    ),
    report(
      "`answers`: empty, since you were given no findings.",
      ...workFields({ ...context, mayRequestScope: false }),
    ),
  );
}
