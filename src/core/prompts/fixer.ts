import type { Context } from "./contexts.ts";
import { bullets, listSection, paragraphs, section } from "./layout.ts";
import { commandRuns, earlierAttempts, groundRules, report } from "./shared.ts";
import { HONEST_WORK, WORK_FIELDS, workChecks, workFacts, WRITE_ACCESS } from "./work.ts";

export function fixerPrompt(context: Context<"fixer">): string {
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
      "From reviewers, people and bots. Each is a claim to test, and its remedy is a suggestion. Where one has a `keptOpenBecause`, the last `answer` did not convince: meet that reason instead of repeating the answer.",
      findings,
    ),
    ...earlierAttempts(context),
    section(
      "How to fix",
      bullets(
        "Take the worst first. Reproduce the problem before you change anything.",
        "Find the root cause and mend it there. Look for the same mistake elsewhere in the slice.",
        "For a fault in behaviour, add a regression test, and see it fail before the fix and pass after it.",
        "Dispute a finding only with evidence: a command and its output, a path and line, or the words of the request or plan. That a fix is tedious, or the finding only MINOR, is no ground. If the fix lies outside your scope, dispute it and name the path.",
        "Change nothing that a finding or a failure does not call for. Every extra line is reviewed again.",
        "Finish by running the slice's tests and every verify command.",
      ),
      HONEST_WORK,
    ),
    workChecks(context),
    report(
      findings.length === 0
        ? "`answers`: empty, since you were given no findings."
        : "`answers`: exactly one for every finding, by its `id`, or the report is refused. The `outcome` is `fixed` only if your change mends it, and otherwise `disputed`. The `explanation` is posted as your reply: give the cause, the change and the test, or your evidence. A fresh reviewer will check it against the code.",
      ...WORK_FIELDS,
    ),
  );
}
