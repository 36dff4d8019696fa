import type { Plan, Slice } from "../model/plan.ts";
import type { ChangeUnderReview, Context } from "./contexts.ts";
import { bullets, data, listSection, paragraphs, record, section, type Part } from "./layout.ts";
import { brief, commandRuns, planRecord } from "./shared.ts";
import { aboutRanges, answeredSheet, withoutRepeat } from "./surroundings.ts";

/** What the reviewer and the auditor are both told. */

type JudgingContext = Context<"reviewer"> | Context<"auditor">;

const UNCONFIRMED =
  "These runs are unconfirmed: they come from the builder's own job, where it could have interfered. A separate job is repeating them, and nothing merges unless that passes. So do not object that they are unconfirmed, but check that their output fits the tests as you read them.";

const BEFORE_TESTS =
  "These runs are unconfirmed: they come from the builder's own job, where it could have interfered, and from before the acceptance tests joined. A separate job is running everything, those tests too, and nothing merges unless that passes. So raise and note neither fact, but check that the output fits the builder's own tests.";

const FROM_SLICES =
  "These runs verified each slice by itself. A separate job is now running the repository's commands and every criterion's on the whole, and nothing merges unless each exits 0. So do not object that it has not finished.";

const NO_PLAN =
  "This pull request has no plan. Judge it against its own description and the repository's conventions.";
const A_FIX =
  "The request is a person's pull request, and the change below is only an agent's fix on top of it, which a maintainer asked for. It is pushed if you accept it. Judge whether it mends the open findings, breaks nothing and changes no more than they call for. The agent could write only that pull request's files and those that the maintainer named. A fault that the pull request had before is not this change's, so do not raise it.";

export function judgingFacts(context: JudgingContext): string {
  const { plan, slice, verification } = context;
  const unplanned = context.pullFix ? A_FIX : NO_PLAN;
  return paragraphs(
    brief(context),
    plan === null
      ? unplanned
      : section("The accepted plan", planRecord(slice ? withoutSlice(plan, slice) : plan)),
    slice &&
      section(
        "The slice under review",
        "The change must deliver this slice. What the plan gives to other slices is not missing from it.",
        record("slice", slice),
      ),
    listSection(
      "Dropped slices",
      "A person chose not to have these built. What they would have delivered is not missing, so raise nothing for its absence. Do raise anything left behind that still relies on them.",
      context.dropped,
    ),
    theChange(context.change),
    section(
      "Verification",
      originOfRuns(context),
      verification.length === 0
        ? "No commands were run on this commit. Do not assume that its tests pass."
        : commandRuns(verification),
    ),
    listSection(
      "Lines that no test needs",
      "The last verification took these changes back, and the proof still passed. Read them first: nothing but review stands behind them, unless a test has come since. Being listed is no fault, since types, logging and refactorings are listed too. Raise a finding if one is wrong, was not asked for, or is behaviour that needs a test. Removed lines are numbered as in the base.",
      context.unneededLines ?? [],
    ),
    listSection(
      "Acceptance tests",
      "A tester wrote these from the plan alone, and no fixer may change them. Each stands alone and outside the scope on purpose, so say nothing of that, their style or what they repeat. If one misses part of its criterion, ask for a test beside it.",
      context.testersFiles ?? [],
    ),
    listSection(
      "Concerns",
      "Builders and fixers were unsure of these when they wrote them, oldest first, and a later fix may have settled one. Look into each, say whether it still stands, and raise a finding if it needs one.",
      context.concerns,
    ),
    listSection(
      "Left out",
      "A builder wrote these, and the commit does not hold them as written, most often because git ignores them. That is right for what a tool makes. Raise a finding if the change needs one.",
      context.leftOut,
    ),
    listSection(
      "Open findings",
      "Judge every one by the code as it is now. The fixer's `answer` is only a claim." +
        aboutRanges(context.openFindings),
      context.openFindings.map(withoutRepeat),
    ),
    answeredSheet(context.sheet),
    listSection(
      "Other findings",
      "These are already known. Do not judge or repeat them.",
      context.otherFindings,
    ),
    laterRound(context),
  );
}

function originOfRuns({ areFromSlices, isUnconfirmed, predatesTests }: JudgingContext): Part {
  if (areFromSlices) return FROM_SLICES;
  if (!isUnconfirmed) return null;
  return predatesTests ? BEFORE_TESTS : UNCONFIRMED;
}

/** The slice under review is given once, in a section of its own. */
function withoutSlice(
  { slices, ...plan }: Plan,
  { id }: Slice,
): Omit<Plan, "slices"> & { otherSlices: Slice[] } {
  return { ...plan, otherSlices: slices.filter((other) => other.id !== id) };
}

function theChange({ base, head, files, generated }: ChangeUnderReview): string {
  return section(
    "The change",
    `From ${base} to ${head}. Your working directory holds the latter. Each block starts with a file's status and path. Where it has no patch, read the file itself.`,
    ...diffs("diff", files),
    generated
      ? paragraphs("These changed too, and are left out as generated:", record("generated files", generated))
      : null,
  );
}

/** A moved file is shown once, at its new path. */
export function diffs(label: string, files: ChangeUnderReview["files"]): string[] {
  return files.flatMap(({ path, status, patch, renamed }) => {
    if (renamed && "to" in renamed) return [];
    const what = renamed ? `renamed ${JSON.stringify(renamed.from)} to` : status;
    const how = patch ?? (renamed?.isIdentical ? "(its content is the same)" : "(no patch)");
    return [data(label, `${what} ${JSON.stringify(path)}\n${how}`)];
  });
}

function laterRound({ round, changedSinceLastRound, changeSinceLastRound: since }: JudgingContext): Part {
  if (changedSinceLastRound === null) return null;
  if (changedSinceLastRound.length === 0)
    return section(
      `This is round ${round}`,
      "No file has changed since an earlier round read it. Judge any open findings. Only a new BLOCKER holds the merge; a lesser finding is shown to the maintainer, and not fixed.",
    );
  return section(
    `This is round ${round}`,
    "Rounds must converge. Judge any open findings, then review the files below, which have changed since an earlier round read the rest. On any other file only a BLOCKER holds the merge; a lesser finding is shown to the maintainer, and not fixed.",
    record("files changed since that round", changedSinceLastRound),
    since?.files.length
      ? paragraphs(
          `That round read ${since.base}. This is how they have changed since, with any small fix that only one reviewer has read, and whatever a merge of the base brought into them.`,
          ...diffs("diff since that round", since.files),
        )
      : null,
  );
}

export function weakenedTestsSection({ weakenedTests }: JudgingContext): Part {
  return listSection(
    "Tests that may be weaker",
    "Code picked these out by pattern, and errs towards listing. Compare each with what it was. It is sound if the request or the plan changes that behaviour, or if the same check now stands elsewhere; the builder's say-so is not enough. A test that was weakened to get a pass, or a focus mark that silences others, is a BLOCKER. Other lost coverage is IMPORTANT. Say in your summary what you concluded about them.",
    weakenedTests,
  );
}

export function whatToRaise({ plan }: JudgingContext): string {
  const cost = plan
    ? "Every finding holds the merge and costs a round of fixing and review, even a MINOR. So raise"
    : "Raise";
  return section(
    "What to raise",
    bullets(
      "BLOCKER: a bug, a security hole, a risk of losing data, a failing test or type check, or a broken production path. You can name the input or the sequence of events that goes wrong.",
      "IMPORTANT: a missing requirement or validation, weak error handling, a gap in the tests, or a problem of performance or architecture that will be felt.",
      "MINOR: style, naming, polish of documents, or an optional optimisation.",
    ),
    `${cost} a MINOR only if a maintainer would hold the pull request for it. Leave out matters of taste, what a formatter or linter decides, needs that nobody has yet, and faults that this change neither causes nor worsens. Sound work gets ACCEPT and no findings, and that is a common result.`,
    "A regression is this change's fault, even where its root is an old bug or the plan seems to forbid the mend. Never soften a real fault. But first try to refute it: read the callers, the guards and the tests. Raise each cause once, and raise all that you find now, since in later rounds only a BLOCKER on unchanged code is fixed.",
  );
}

export function judgingFields({ openFindings, concerns, pullFix }: JudgingContext): string[] {
  return [
    "`vote`: REVISE if you raise a finding or keep one open, otherwise ACCEPT. REVISE with neither is refused. Code decides from the findings, so a fault that appears only in your summary is never fixed.",
    "`summary`: what you examined and what you concluded, in a few sentences. Say if there was anything that you could not read.",
    "`strengths`: what is done well and should survive a fix; specific, or empty. `deviations`: where the change departs from the plan or the request, for better or worse.",
    "`findings`: new ones only. Each has a `severity`; its `axis`, which is `correctness`, `tests` or `elegance`; a `path` from the repository's root and a `line` in the file as it is now, on a changed line where possible (null if it has no place); a one-line `title` that states the fault; the `problem`, with your evidence; its `consequence`; and a `remedy` that a fixer can apply without asking.",
    pullFix
      ? "`notes`: null."
      : "`notes`: usually null. Otherwise what a maintainer would want to know and need not hold the merge for. Nobody acts on a note, so never put a fault there.",
    openFindings.length === 0
      ? "`judgements`: empty, since there are no open findings."
      : "`judgements`: exactly one for every open finding, by its `id`, or the report is refused. The `verdict` is `fixed` if you saw that the cause is gone, `dispute-accepted` if the fixer's evidence holds, and otherwise `open`. In `reason`, say what you saw; for `open`, say what is still needed.",
    concerns.length === 0
      ? "`concernVerdicts`: null, since there are no concerns."
      : "`concernVerdicts`: one for every concern, whose `number` is its place in the list, counted from 1. `stands` is false only if you saw that the code as it is now has removed the cause; the maintainer is then no longer warned of it. In `reason`, say what you saw.",
  ];
}
