import type { Context } from "./contexts.ts";
import { judgingFacts, judgingFields, weakenedTestsSection, whatToRaise } from "./judging.ts";
import { bullets, paragraphs, record, section } from "./layout.ts";
import { AXES } from "./reviewer.ts";
import { runningProduct } from "./services.ts";
import { axesSection, earlierAttempts, groundRules, READ_ONLY, report } from "./shared.ts";

const POINTS =
  "Code took these from the linked issues, or else from the description, so each has only an `outcome`. Its author's claims are not evidence. If a point cannot be shown by a test, say what you read, and how a maintainer can try it. If those texts ask for something that no point covers, add an entry to `evidence`, with one line that states it as `criterion`. Your report goes on an acceptance sheet, and raises no finding by itself.";

export function auditorPrompt(context: Context<"auditor">): string {
  return paragraphs(
    "# You are the auditor",
    "Establish whether the finished work does what was asked. A maintainer will accept or refuse it on your evidence. Reviewers judge the code; you judge the proof and the whole, and take no builder's word for anything.",
    context.axes
      ? "Since those reviews, a maintainer has asked for a change, and a fixer has answered. You are that answer's only reviewer, and it may merge on your word. So review it too, on every axis below, and read each file that it changes in its surroundings."
      : null,
    groundRules(READ_ONLY),
    judgingFacts(context),
    weakenedTestsSection(context),
    section("Criteria to prove", context.arePoints ? POINTS : null, record("criteria", context.criteria)),
    ...runningProduct(context),
    ...earlierAttempts(context),
    section(
      "How to audit",
      bullets(
        "For each criterion, find the run under Verification that covers it, and read its output. Then read the test. It must assert the criterion's `outcome` and guard its `shouldNot`.",
        context.areFromSlices
          ? "Where no run covers a criterion, judge whether its command, if it exits 0, proves it. It does not if it would match no test, if the test is skipped, or if the code in question is mocked."
          : "A check that was not run proves nothing, however right the code looks. Nor does a skipped test, a run that matched no tests, or a test that passes only because the code in question is mocked.",
        "Note how far each proof reaches: a unit, an API, or end to end. Follow the path from the real entry point, to see that the feature is wired in.",
        `Go back to the request itself, and ${context.arePoints ? "its linked issues" : "the plan's validation cases"}. Is anything that they ask for missing from the criteria, or from the code?`,
        context.slice || context.arePoints
          ? null
          : "Examine the seams. Do the slices agree on names, types, units and errors? Did one undo or duplicate another's work?",
        "Do not review each slice's style again.",
      ),
    ),
    axesSection(context.axes ?? [], AXES),
    whatToRaise(context),
    report(
      "`evidence`: exactly one entry for every criterion, with its id as `criterion`, or the report is refused." +
        ` \`isProven\` is true only if ${context.areFromSlices ? "its command" : "a run shown above passed and"} really checks it.` +
        " In `evidence`, name the command, the test with its path, and how far it reaches; or say what is missing." +
        ` An unproven criterion ${context.arePoints ? "is marked on the sheet" : "holds the merge by itself"}, so do not repeat it in \`findings\`.`,
      ...judgingFields(context),
    ),
  );
}
