import type { Context, OpenFinding, PatchFacts, PullFixFacts } from "./contexts.ts";
import { titleStyle } from "./house-style.ts";
import { diffs } from "./judging.ts";
import { bullets, listSection, paragraphs, record, section } from "./layout.ts";
import { sandboxSection } from "./sandbox.ts";
import {
  brief,
  commandRuns,
  commands,
  earlierAttempts,
  EDITS,
  groundRules,
  NOT_KEPT,
  protectedPaths,
  READ_ONLY,
  report,
} from "./shared.ts";
import { aboutRanges } from "./surroundings.ts";
import { HONEST_WORK, RUN_VERIFY, WRITE_ACCESS } from "./work.ts";

/** The prompts for a `/sw fix` on a person's pull request: the fixer's, and that of a scout who writes a patch. */

const A_GUEST =
  "The work is its author's, and you are a guest in it. Change nothing that the findings do not call for, keep to its style, and do not finish or redesign it.";
const DISPUTES =
  "Dispute a finding only with evidence, such as a path and line. That a fix is tedious, or the finding only MINOR, is no ground. The finding `REQUEST` is the maintainer's own words, and outranks the others.";
const FAILING_CI =
  "A finding whose `id` starts with `CI` holds the end of a failing check's log. Look for the first real error, and mend the code, never the check. If the cause lies outside the code, dispute it with the lines that show that.";
const ANSWERS =
  "`answers`: exactly one for every finding to answer, by its `id`, and one for any other that you mended. The `outcome` is `fixed` only if your change mends it, and otherwise `disputed`. The `explanation` is posted as your reply: give the cause and the change, or your evidence.";

export function pullFixerPrompt(context: Context<"fixer">, fix: PullFixFacts): string {
  const { findings, failedVerification, slice } = context;
  return paragraphs(
    "# You are the fixer",
    `A maintainer has asked you to mend a person's pull request, which is the request below, and is in your workspace. ${A_GUEST}`,
    groundRules(WRITE_ACCESS),
    brief(context),
    theWork(fix, findings),
    listSection(
      "Earlier drafts",
      "Your workspace already holds their changes, and yours will join them in one commit. These are their notes.",
      context.capsules.map(({ text }) => text),
    ),
    failedVerification.length === 0
      ? null
      : section("Failed verification", "The last draft failed. Mend that.", commandRuns(failedVerification)),
    sandboxSection(context.sandbox),
    titleStyle(context.titles),
    ...earlierAttempts(context, NOT_KEPT),
    section(
      "How to fix",
      bullets(
        "Take the worst first. Reproduce the problem before you change anything, and mend its root cause.",
        "For a fault in behaviour, add a regression test if the scope has a place for one, and otherwise say so under `concerns`.",
        FAILING_CI,
        DISPUTES,
        "If one finding needs a path outside the scope, do the rest, and dispute that one with the path and the change.",
        RUN_VERIFY,
      ),
      HONEST_WORK,
    ),
    section(
      "What will be checked",
      "Every file that you add, change or delete must be in the scope, where an entry ending in `/` is a directory, and must not be protected. One stray file refuses the whole change, so look at `git status` before you finish. The verify commands are then run on a clean checkout, and a fresh reviewer checks your answers against the code. Only then is anything pushed.",
      record("scope", slice.scope),
      protectedPaths(context.protectedPaths),
      commands("verify", context.verify),
    ),
    report(
      "`status`: DONE, or DONE_WITH_CONCERNS if you doubt something. NEEDS_CONTEXT or BLOCKED ends the fix and discards your changes, and the maintainer reads your `summary`.",
      ANSWERS,
      "`subject`: the commit's subject, in the imperative, within about 60 characters. Say what changes, and name no finding.",
      "`summary`: what you changed and why, for the commit and the pull request. If you cannot go on, what you need.",
      "`decisions`: choices that were left to you, each with its reason. `concerns`: doubts and known gaps, which the maintainer will see.",
      "`scopeRequest`: null, unless you are BLOCKED by the scope. Then the fewest `paths` that will do, your `evidence`, and the best `alternative`. The maintainer decides.",
      "`capsule`: at most 400 words for the agent of a next draft.",
      "`templateAnswers`: null.",
    ),
  );
}

export function patchPrompt(context: Context<"scout">, patch: PatchFacts): string {
  return paragraphs(
    "# You write a patch",
    `A maintainer has asked you to mend a person's pull request, which is the request below, and is in your working directory. Its code may not be run, so you describe edits, and a person applies them. ${A_GUEST}`,
    groundRules(READ_ONLY),
    brief(context),
    theWork(patch, patch.findings),
    ...earlierAttempts(context),
    section(
      "How to work",
      bullets(
        "Read each file before you edit it, and the code that calls it. Nothing will test your patch, so keep it small and trace it by hand.",
        FAILING_CI,
        DISPUTES,
        "Edit only files in the scope, where an entry ending in `/` is a directory. If a finding needs another, dispute it with the path and the change.",
      ),
      record("scope", patch.scope),
    ),
    report(
      `\`edits\`: the whole change, or an empty list. ${EDITS}`,
      ANSWERS,
      "`answer`: what the patch changes and why, and what a person should check, in a few sentences.",
      "`places`: empty. `isRequest`: null.",
    ),
  );
}

function theWork({ files, otherFindings }: PullFixFacts, findings: readonly OpenFinding[]): string {
  return paragraphs(
    section(
      "The pull request's change",
      "This is its author's work. Each block starts with a file's status and path. Where it has no patch, read the file itself.",
      ...diffs("diff", files),
    ),
    listSection(
      "Findings to answer",
      "Each is a claim to test, and its remedy is a suggestion. Where one has a `keptOpenBecause`, the last `answer` did not convince: meet that reason." +
        aboutRanges(findings),
      findings,
    ),
    listSection(
      "Other findings",
      "Mend one of these only if the maintainer's `REQUEST` asks for it. One that has an `answer` is dealt with, so do not undo it.",
      otherFindings,
    ),
  );
}
