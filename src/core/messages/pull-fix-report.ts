import type { Cost, Omission, Point } from "../ledger/events.ts";
import type { Draft, PullFix } from "../ledger/state.ts";
import { code, inline, prose } from "../markdown/write/defuse.ts";
import { inCase } from "../style/header.ts";
import { placeOf } from "./findings.ts";
import {
  blocks,
  bullets,
  bulletsOf,
  costLine,
  count,
  link,
  mention,
  type Part,
  section,
  short,
  some,
} from "./format.ts";
import { type HiddenText, leftOut, notPassedOn } from "./hidden-text.ts";
import { toApply } from "./no-change.ts";
import { cuttable, fitted } from "./room.ts";

/** The comment with which a `/sw fix` ends, and its replies in threads. */

export interface PointResult {
  readonly point: Point;
  readonly answer: Draft["answers"][number] | null;
  /** Why the review did not take that answer, if it did not. */
  readonly keptOpenBecause: string | null;
  /** Whether the agent says that it is fixed, and the review confirms that. */
  readonly isMended: boolean;
  /** For a finding that a person could clear: whether it is still open once the fix is pushed. */
  readonly isOpen?: boolean;
}

/** How a fix's changes reach the pull request. */
export type Delivery = { readonly commit: string } | "patch" | "nothing";

/** What every ending tells of. */
export interface Account {
  readonly fix: Pick<PullFix, "by" | "url" | "head" | "isPatch">;
  /** The repository's address. */
  readonly repository: string;
  readonly runs: number;
  readonly cost: Cost | null;
  readonly omitted: readonly Omission[];
  readonly hiddenText: readonly HiddenText[];
}

export function pushed(
  report: Account & {
    /** Null for an App, which a mention may set to work. */
    readonly author: string | null;
    readonly commit: string;
    readonly results: readonly PointResult[];
    readonly drafts: readonly Pick<Draft, "report" | "verification" | "review" | "leftOut">[];
    readonly notes: readonly Point[];
    readonly weakenedTests: readonly { readonly path: string; readonly how: string }[];
  },
): string {
  const { fix, author, commit, results, drafts } = report;
  const { verification, review } = drafts.at(-1) ?? {};
  const concerns = [
    bulletsOf([...new Set(drafts.flatMap((draft) => draft.report.concerns))]),
    bullets(
      report.weakenedTests.map(({ path, how }) => `${code(path)} may be a weaker test: ${inline(how)}`),
    ),
    bullets(
      drafts
        .flatMap((draft) => draft.leftOut)
        .map(({ path }) => `${code(path)} is not committed as written.`),
    ),
    bullets(report.notes.map((note) => `${pointLine(note)}: ${inline(note.detail, 600)}`)),
  ];
  return fitted([
    `${mention(fix.by)} **${commitLink(report, commit)} is pushed,** for ${link("your command", fix.url)}. It ${link("passed verification", verification?.url)}, and a review by ${count(review?.reviewers ?? 0, "agent")}.`,
    cuttable(
      "the agent's summary",
      blocks(...drafts.map((draft) => prose(draft.report.summary, 2000)), "---"),
    ),
    cuttable("the answers", resultList(results, { commit })),
    cuttable("the concerns", section("Worth a look", concerns.filter(Boolean).join("\n"))),
    `**The gate now waits for a person.** Read the commit, then approve the pull request or comment \`/uat accept\`.${author === null ? "" : ` ${author === fix.by ? "Pull" : `${mention(author)}, pull`} before you push again.`}`,
    ...smallPrint(report),
  ]);
}

export function answered(
  report: Account & {
    readonly results: readonly PointResult[];
    readonly summary: string;
    readonly patch: string | null;
    /** The pull request's head by now. */
    readonly head: string;
  },
): string {
  const { fix, results, summary, patch, head } = report;
  const command = link("your command", fix.url);
  const lead =
    patch === null
      ? `**The agent ${fix.isPatch ? "gave no patch" : "changed nothing"}** for ${command}.`
      : `**Here is a patch** for ${command}, against ${short(fix.head)}. Nothing was committed.`;
  return fitted([
    `${mention(fix.by)} ${lead}${patch !== null && head !== fix.head ? " The branch has moved since, so it may no longer apply." : ""}`,
    cuttable("the agent's summary", blocks(prose(summary, 8000), "---")),
    cuttable("the answers", resultList(results, patch === null ? "nothing" : "patch")),
    patch === null
      ? "No finding was cleared. If you disagree, comment `/sw fix` and what to change."
      : toApply(patch),
    ...smallPrint(report),
  ]);
}

export function unfinished(
  report: Account & {
    readonly reason: string;
    readonly commit: string | null;
    readonly mayBePushed: boolean;
  },
): string {
  const { fix, reason, commit, mayBePushed } = report;
  const draft = commit && commitLink(report, commit);
  return fitted([
    `${mention(fix.by)} **${link("your fix", fix.url)} did not finish${mayBePushed ? "" : ", and nothing was pushed"}.** ${reason}`,
    draft &&
      (mayBePushed
        ? `Its commit ${draft} may have reached the branch first, so the gate waits for a writer's approval or \`/uat accept\`.`
        : `Its last draft is ${draft}, which is on no branch.`),
    ...smallPrint(report),
  ]);
}

export function lostTrack({ by, url }: Account["fix"]): string {
  return `${mention(by)} **${link("your fix", url)} goes no further,** because Slicewise has lost some of its records. See whether the branch has its commit. If not, comment \`/sw retry\` to start again.`;
}

export function inThread(results: readonly PointResult[], delivery: Delivery): string {
  return blocks(
    ...results.flatMap((result) => {
      const { point, answer } = result;
      const outcome = outcomeOf(result, delivery);
      const lead = point.kind === "finding" ? `${point.id}: ${outcome}` : inCase(outcome, "upper");
      return [`**${lead}.**`, prose(answer?.explanation ?? "", 4000), whatIsLeft(result)];
    }),
    delivery === "patch" && "Nothing was committed. The patch is in this pull request's conversation.",
  );
}

export function pointLine(point: Point): string {
  const { id, kind, severity, title, url } = point;
  if (kind === "request") return link("The request", url);
  const rated = `**${severity}** `;
  const label = { finding: `**${id}** `, objection: rated, fault: rated, remark: "", check: "" }[kind];
  const place = placeOf(point);
  return `${label}${link(inline(title, 200), url)}${place && ` (${place})`}`;
}

/** A point with a thread has its explanation there. */
function resultList(results: readonly PointResult[], delivery: Delivery): string {
  const lines = results.map((result) => {
    const { point, answer } = result;
    const explanation = answer && point.threadId === null && inline(answer.explanation, 1500);
    return [`${pointLine(point)}: **${outcomeOf(result, delivery)}.**`, explanation, whatIsLeft(result)]
      .filter(Boolean)
      .join(" ");
  });
  return bullets(some(lines, 40));
}

/** It says "changed" and not "fixed", because that is for whoever raised the point to say. */
function outcomeOf({ answer }: PointResult, delivery: Delivery): string {
  if (!answer) return "not answered";
  if (answer.outcome === "disputed") return "disputed, and left as it is";
  if (delivery === "nothing") return "left as it is";
  return delivery === "patch" ? "changed in the patch" : `changed in ${short(delivery.commit)}`;
}

function whatIsLeft({ keptOpenBecause, isMended, isOpen }: PointResult): Part {
  if (keptOpenBecause !== null) return `The review disagrees: ${inline(keptOpenBecause, 600)}`;
  if (!isMended || isOpen === undefined) return null;
  return isOpen
    ? "The review agrees, but only a person can clear it."
    : "The review agrees, so it is cleared.";
}

function commitLink({ repository }: Account, commit: string): string {
  return link(short(commit), `${repository}/commit/${commit}`);
}

function smallPrint({ runs, cost, omitted, hiddenText }: Account): Parameters<typeof fitted>[0] {
  return [
    leftOut(hiddenText),
    cuttable("what agents were not given", notPassedOn(omitted)),
    cost && runs > 0 && `<sub>${costLine(cost, runs)}</sub>`,
  ];
}
