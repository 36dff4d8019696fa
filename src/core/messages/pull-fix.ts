import type { Point } from "../ledger/events.ts";
import { occasion } from "../ledger/names.ts";
import type { Draft, PullFix } from "../ledger/state.ts";
import { code, inline, prose } from "../markdown/write/defuse.ts";
import { quotePath } from "../model/paths.ts";
import type { Slice } from "../model/plan.ts";
import type { Report, ReviewFinding } from "../model/reports.ts";
import type { Check } from "../model/snapshot.ts";
import type { Asking, Progress } from "../turn/progress.ts";
import { blocks, bullets, count, inWords, link, name, short, some, toCopy, verbatim } from "./format.ts";
import { pointLine, type PointResult } from "./pull-fix-report.ts";
import { failingOutput } from "./verification.ts";

/** What a `/sw fix` on a person's pull request says as it starts and runs, and why it may not finish. */

const WHY_NO_COMMIT = {
  fork: "this pull request comes from a fork",
  "kept-from-secrets": "GitHub has not run its code with your CI's secrets, and a push by Slicewise would",
  default: "its branch is the default branch",
  reserved: "its branch is named like those of Slicewise's tasks",
  protected: "a branch rule protects its branch",
  base: "its branch is the base of other work",
  shared: "another open pull request comes from the same branch",
  "auto-merge":
    "auto-merge is on and no branch rule requires `slicewise / gate`, so a commit could land unseen",
  "no-verify": "the default branch has no valid config with `verify` commands, so none could be verified",
} as const;

export type WhyNoCommit = keyof typeof WHY_NO_COMMIT;

interface Chosen {
  readonly points: readonly Point[];
  readonly more: number;
  readonly unmendable: readonly Check[];
}

export function started(
  fix: Chosen & {
    readonly head: string;
    readonly added: readonly string[];
    readonly offLimits: readonly string[];
    readonly why: WhyNoCommit | null;
    /** The draft that a retry goes on from. */
    readonly from: string | null;
  },
): string {
  const { head, added, offLimits, why, from, more } = fix;
  const what = `${inWords(askedFor(fix.points), 12)} at ${short(head)}`;
  const files = inWords(["this pull request's files", ...added.map(code)], 12);
  return blocks(
    why
      ? `Writing a patch for ${what}, within ${files}. The code will be read, and not run. Slicewise adds no commit here, because ${WHY_NO_COMMIT[why]}.`
      : `Working on ${what}${from ? `, from the draft ${short(from)}` : ""}, within ${files}. One commit follows once it is verified and reviewed. A push before then is kept, and ends the fix.`,
    offLimits.length > 0 &&
      `No agent may write a protected path, so any change to ${inWords(offLimits.map(code), 5)} is yours to make.`,
    more > 0 && `That leaves ${more} more for another \`/sw fix\`.`,
    beyondCode(fix),
  );
}

function askedFor(points: readonly Point[]): string[] {
  const required = points.filter(({ isRequired }) => isRequired);
  const of = (wanted: Point["kind"]): Point[] => required.filter(({ kind }) => kind === wanted);
  return [
    ...of("request").map(() => "your request"),
    ...of("finding").map(({ id }) => id),
    ...(of("remark").length > 0 ? [count(of("remark").length, "thread")] : []),
    ...(of("fault").length > 0 ? [`${count(of("fault").length, "fault")} on the sheet`] : []),
    ...(of("check").length > 0 ? [count(of("check").length, "failing check")] : []),
  ];
}

function beyondCode({ unmendable }: Chosen): string {
  const checks = unmendable.map((check) => link(inline(check.name, 100), check.url));
  return checks.length === 0
    ? ""
    : `No agent is sent after ${inWords(checks, 5)}, since nothing there shows a fault in the code.`;
}

export function nothingToFix(chosen: Chosen, isInThread: boolean): string {
  const mended = chosen.points.filter(({ kind }) => kind === "finding").map(({ id }) => id);
  const lead = isInThread
    ? "Nothing was started, because this thread has no open finding, and no remark that an agent may read."
    : "Nothing was started, because no finding, thread or failing check is left for an agent.";
  return blocks(
    `${lead} To ask for something else, comment \`/sw fix\` and what to change.`,
    !isInThread &&
      mended.length > 0 &&
      `An earlier fix has answered ${inWords(mended, 10)}. To try one again, name it: \`/sw fix ${mended[0]}\`.`,
    beyondCode(chosen),
  );
}

export const ALREADY_FIXING =
  "A fix is already under way here, so this one was not started. Ask again once it has ended, or comment `/sw stop` first.";
export const IS_QUEUED =
  "This pull request is in the merge queue, where its branch takes no commit. Take it out, and then ask again.";
export const NEEDS_WORKFLOW =
  "The fixer runs in GitHub Actions, and the default branch has no `.github/workflows/slicewise.yml`. To add it, run `slicewise init` in a checkout and commit the result.";
export const NOTHING_WRITABLE =
  "Nothing was started, because this pull request changes no file that an agent may write. Protected paths are yours to change. To have other files changed, name them after `/sw fix`.";

export function mendsUnasked(headline: string | undefined): string {
  return blocks(
    `On a task, Slicewise mends findings and failing CI unasked, so nothing more was started.${headline ? ` Its status is: ${inline(headline)}.` : ""}`,
    "To ask for a change, comment `/sw fix` and what to change. To try again after a pause, comment `/sw retry`.",
  );
}

/** Plain text, since it stands for the writer's words. */
export function mendThese(ids: readonly string[]): string {
  return `Mend ${inWords(ids)}.`;
}

export function drafting({ by, isPatch }: Pick<PullFix, "by" | "isPatch">): string {
  return `Writing ${isPatch ? "a patch" : "a fix"} for ${by}`;
}

export function verifyingDraft(commit: string): string {
  return `Verifying the fix ${short(commit)}`;
}

export function reviewingDraft(commit: string): string {
  return `Reviewing the fix ${short(commit)}`;
}

export function pushing(commit: string): Progress {
  return { headline: `Pushing the fix ${short(commit)}` };
}

/** `barred` are the writers who asked for the commits, if a second person must approve them. */
export function awaitingWriter(
  held: readonly { readonly commit: string }[],
  barred: readonly string[],
): Asking {
  const commits = inWords(
    held.map(({ commit }) => short(commit)),
    5,
  );
  const who =
    barred.length > 0
      ? `a writer other than whoever asked for it (${inWords(barred.map(name))})`
      : "a writer";
  return {
    headline: `Waiting for a writer to approve an agent's change (${commits})`,
    ask: {
      occasion: occasion.unseenCommit(held.at(-1)?.commit ?? ""),
      advice: blocks(
        `An agent wrote ${commits}. The gate stays closed until ${who} has read the pull request as it now stands, and approves it or comments:`,
        toCopy("/uat accept"),
      ),
    },
  };
}

// What agents are told.

export function asSlice(pull: number): Pick<Slice, "title" | "behaviour" | "entryPoint"> {
  return {
    title: `Mend pull request #${pull} as a maintainer asks`,
    behaviour: "The findings that are given are mended, and all else keeps working.",
    entryPoint: "The pull request's branch",
  };
}

/** Plain text, since people are shown it on one line. */
export function objectionDetail({ axis, problem, consequence, remedy }: ReviewFinding): string {
  return `${problem} ${consequence} Remedy: ${remedy} Axis: ${axis ?? "not given"}.`;
}

export function howToMend({ points }: Pick<PullFix, "points">): string {
  const ids = points.filter(({ isRequired }) => isRequired).map(({ id }) => id);
  return `Which edits would mend ${inWords(ids)}, as given under "patch"?`;
}

export function outOfScope(path: string): string {
  return `The edit of ${quotePath(path)} is outside the scope. Leave it out, and say in your answer why it is needed.`;
}

export const NO_EDITS =
  "The report says that a finding is fixed, but has no edit. Give the edits, or dispute it.";

// Why a fix did not finish, and what to do.

const START_AGAIN = "To start again on the pull request as it now stands, comment `/sw retry`.";

export const BRANCH_MOVED = `The branch has moved since the command, and that push stands. ${START_AGAIN}`;
export const BASE_CHANGED = `The base branch was changed, and with it what this pull request changes. ${START_AGAIN}`;
export const TAKEN_OFF =
  "Someone has taken the commit off the branch, so it is not pushed again. For another fix, comment `/sw fix`.";
export const NO_LONGER_A_WRITER =
  "You no longer have write access. Someone who does can have the draft pushed with `/sw retry`.";

export function noLongerOpen(state: "closed" | "merged"): string {
  return state === "merged"
    ? "The pull request was merged first."
    : "The pull request was closed. To go on, reopen it and comment `/sw retry`.";
}

export function stoppedBy(by: string): string {
  return `${name(by)} commented \`/sw stop\`. To go on, comment \`/sw retry\`.`;
}

export function mayNoLongerCommit(why: WhyNoCommit): string {
  return `Slicewise may no longer commit here, because ${WHY_NO_COMMIT[why]}. For a patch instead, comment \`/sw retry\`.`;
}

export function nowProtected(paths: readonly string[]): string {
  return `The config now protects ${inWords(paths.map(code), 5)}, which the draft changes. For a fix that leaves protected paths alone, comment \`/sw fix\` again.`;
}

export function refused({ status, message }: { readonly status: number; readonly message: string }): string {
  return blocks(
    "GitHub refused the commit:",
    verbatim(`${status}: ${message}`, 1500),
    "If it names a workflow, merge the base branch in first. Once that or any other cause is put right, comment `/sw retry`.",
  );
}

export function cannotGoOn({ headline, ask }: Progress): string {
  const advice = ask?.advice ?? "";
  return blocks(`${inline(headline)}.`, advice, !advice.includes("/sw retry") && "Then comment `/sw retry`.");
}

export function agentObjects({
  summary,
  scopeRequest,
}: Pick<Report<"builder">, "summary" | "scopeRequest">): string {
  const paths = scopeRequest?.paths.map(code) ?? [];
  return blocks(
    "The agent could not go on. It says:",
    prose(summary, 4000),
    scopeRequest && prose(scopeRequest.evidence, 2000),
    paths.length > 0
      ? `It asks to write ${inWords(paths)}. To allow that, comment \`/sw retry\` and name each path. A protected one is never allowed.`
      : "To tell it what it needs, comment `/sw retry` and your advice.",
  );
}

export function unreadable(paths: readonly string[]): string {
  return `The reviewers cannot read the change to ${inWords(paths.map(code), 5)}, which is too large or is not text. Ask for less with a new \`/sw fix\`, or list generated files under \`generated\` in the config and comment \`/sw retry\`.`;
}

export function neverVerified(verification: NonNullable<Draft["verification"]>): string {
  const { note, url, outOfMinutes } = verification;
  return blocks(
    `The draft does not pass verification: ${inline(note)} (${link("log", url)}).`,
    failingOutput(verification),
    outOfMinutes === undefined
      ? "To let the agent go on, comment `/sw retry`, with advice or further files if you have any."
      : "If it needs longer, raise `limits.runMinutes` in `.github/slicewise.yml` on the default branch. To verify it again, comment `/sw retry`.",
  );
}

export function neverPassedReview(objections: readonly Point[], results: readonly PointResult[]): string {
  const lines = [
    ...objections.map((point) => `${pointLine(point)}: ${inline(point.detail, 600)}`),
    ...results.flatMap(({ point, keptOpenBecause: why }) =>
      why === null ? [] : `${pointLine(point)}: ${inline(why, 600)}`,
    ),
  ];
  return blocks(
    lines.length > 0
      ? "The draft passes verification, but not its review:"
      : "The draft passes verification, but mends nothing that was asked for.",
    bullets(some(lines, 30)),
    "To let the agent go on, comment `/sw retry`, with advice if you have any.",
  );
}
