import type { Omission } from "../ledger/events.ts";
import { occasion } from "../ledger/names.ts";
import type { Finding, Round, Work } from "../ledger/state.ts";
import { inline, prose } from "../markdown/write/defuse.ts";
import type { Report, ReviewFinding } from "../model/reports.ts";
import { SEVERITIES } from "../model/severity.ts";
import type { RefusedWrite } from "../turn/desired.ts";
import type { Asking, Progress } from "../turn/progress.ts";
import { blockerAdvice, findingLine, howCleared, placeOf } from "./findings.ts";
import {
  blocks,
  bullets,
  bulletsOf,
  count,
  folded,
  inWords,
  mention,
  section,
  short,
  some,
  table,
  timestamp,
  verbatim,
} from "./format.ts";
import { runHoldsSecret } from "./push-protection.ts";
import { type HiddenText, leftOut, notPassedOn } from "./hidden-text.ts";
import { capsules, lateFindings, reviewersNotes } from "./remarks.ts";
import { cuttable, fitted } from "./room.ts";

export const FIX_UNDONE = "The code is back as it was before the fix.";

export const CONFIG_ASKS_MORE =
  "The config now asks for more reviewers, or no longer calls a changed file generated, so this is reviewed again.";
export const POSTING_REVIEW: Progress = { headline: "Posting the review" };

export function reviewing(pull: number, round: number, head: string): string {
  return `Reviewing #${pull} at ${short(head)} (round ${round})`;
}

export function reviewingFix(pull: number, head: string): string {
  return `Reviewing the fix on #${pull} at ${short(head)}`;
}

export function auditing(pull: number): string {
  return `Auditing #${pull} against the request`;
}

export function leftUnjudged(reviewer: string, ids: readonly string[]): string {
  return `The report of "${reviewer}" has no judgement for ${inWords(ids)}. Every open finding needs one.`;
}

export function leftUnaudited(ids: readonly string[]): string {
  return `The audit has no evidence entry for ${inWords(ids)}. Every criterion needs one, proven or not.`;
}

export function reviseWithoutFinding(reviewer: string): string {
  return `The report of "${reviewer}" votes REVISE but has no finding. It must say what to revise, or vote ACCEPT.`;
}

export function unprovenCriterion({
  criterion,
  evidence,
}: Report<"auditor">["evidence"][number]): ReviewFinding {
  return {
    severity: "BLOCKER",
    axis: "correctness",
    path: null,
    line: null,
    title: `Criterion ${criterion} is not proven`,
    problem: evidence,
    consequence: "The work cannot be accepted on this evidence.",
    remedy: "Meet the criterion, and make its command show it.",
  };
}

/** A finding's detail. It is stored as the agent wrote it, and defused when it is shown. */
export function findingDetail({ axis, problem, consequence, remedy }: ReviewFinding): string {
  return blocks(
    problem,
    `**Why it matters:** ${consequence}`,
    `**Remedy:** ${remedy}`,
    `**Axis:** ${axis ?? "not given"}`,
  );
}

export function inlineFinding({ severity, id, title, detail }: Finding): string {
  return blocks(`**${severity} ${id}:** ${inline(title)}`, prose(detail, 12_500));
}

export interface RoundReport {
  readonly round: Round;
  readonly number: number;
  readonly raised: readonly Finding[];
  readonly judged: readonly Finding[];
  /** Earlier rounds' open findings that this one was not asked about, since nothing had changed. */
  readonly standing: readonly Finding[];
  /** Why the round is incomplete, if it is. */
  readonly blockers: readonly Finding[];
  /** The agents' work that this round was the first to read. */
  readonly works?: readonly Work[];
  readonly hiddenText?: readonly HiddenText[];
  readonly omitted?: readonly Omission[];
}

/** A review's body. Findings in `inThreads` are only listed; the others are given in full. */
export function roundReport(
  {
    round,
    number,
    raised,
    judged,
    standing,
    blockers,
    works = [],
    hiddenText = [],
    omitted = [],
  }: RoundReport,
  inThreads: readonly string[],
): string {
  const found = [...raised, ...blockers];
  const groups = SEVERITIES.map((severity) => ({
    severity,
    ids: found.filter((finding) => finding.severity === severity).map(({ id }) => id),
  }));
  const tally = groups.flatMap(({ severity, ids }) => (ids.length > 0 ? `${ids.length} ${severity}` : []));
  const earlier = [...judged, ...standing];
  const stillOpen = earlier.filter(({ cleared }) => !cleared).length;
  const { late = [], notes = [] } = round;
  const news = `no ${number > 1 ? "new " : ""}findings${late.length > 0 ? " in changed code" : ""}`;
  const result = `${tally.length > 0 ? inWords(tally) : news}${stillOpen > 0 ? `; ${count(stillOpen, "earlier finding")} still open` : ""}${late.length > 0 ? `; ${late.length} found late` : ""}`;
  const opinions = round.opinions.map(({ name, summary, strengths, deviations }) =>
    blocks(
      `**${inline(name)}**`,
      prose(summary, 2000),
      strengths.length > 0 && blocks("Strengths:", bulletsOf(strengths)),
      deviations.length > 0 && blocks("Departures from the plan:", bulletsOf(deviations)),
    ),
  );
  const worstFirst = SEVERITIES.flatMap((level) => raised.filter(({ severity }) => severity === level));
  const threaded = worstFirst.filter(({ id }) => inThreads.includes(id));
  return fitted([
    `## ${round.kind === "audit" ? "Audit" : "Review round"} ${number}${round.hasAudit ? " and audit" : ""} at ${short(round.head)}: ${result}`,
    table(SEVERITIES, [groups.map(({ ids }) => inWords(ids, 10) || "None")]),
    cuttable("the findings that have threads", bullets(threaded.map(findingLine))),
    ...worstFirst
      .filter((finding) => !threaded.includes(finding))
      .map((finding) => cuttable(finding.id, inFull(finding, prose(finding.detail, 3000)))),
    ...blockers.map((finding) => cuttable(finding.id, inFull(finding, blockerAdvice(finding)))),
    cuttable(
      "the earlier findings",
      section("Earlier findings", bullets(some(earlier.map(judgedLine), 100))),
    ),
    cuttable("the late findings", lateFindings(late)),
    cuttable("the notes", reviewersNotes(notes)),
    leftOut(hiddenText),
    cuttable("what agents were not given", notPassedOn(omitted)),
    cuttable("what the reviewers said", folded("What the reviewers said", blocks(...opinions))),
    cuttable("the capsules", capsules(works)),
  ]);
}

function inFull(finding: Finding, detail: string): string {
  return blocks(`### ${finding.severity} ${finding.id}: ${inline(finding.title)}`, placeOf(finding), detail);
}

function judgedLine(finding: Finding): string {
  const verdict = finding.cleared
    ? howCleared(finding)
    : `**Still open${finding.upheld === null ? "**" : `:** ${inline(finding.upheld, 500)}`}`;
  return `${findingLine(finding)}. ${verdict}`;
}

export function answer(
  finding: Finding,
  index: number,
  { isInThread, isRequest = false }: { isInThread: boolean; isRequest?: boolean },
): string {
  const { outcome, explanation = "", commit = "" } = finding.answers[index] ?? {};
  // A writer's remark in a thread is often a question, with which there is nothing to dispute.
  const isRemark = isInThread && finding.source === "writer" && finding.severity === "MINOR";
  const unchanged = isRequest
    ? "not changed"
    : isRemark
      ? "answered, with no change"
      : "disputed, and left as it is";
  // The reply says "changed" and not "fixed", because only whoever raised the finding can confirm a fix.
  const lead = `**${finding.id}: ${outcome === "fixed" ? `changed in ${short(commit)}` : unchanged}.**`;
  const about = `${isRequest ? "You asked" : "The finding"}: ${inline(finding.title, 200)}`;
  return blocks(isInThread ? lead : `${lead} ${about}`, prose(explanation));
}

export function runRefused({
  status,
  message,
  secrets,
}: Pick<RefusedWrite, "status" | "message" | "secrets">): Progress {
  return {
    headline: "GitHub refused to start a run",
    ask: {
      occasion: occasion.reviewRefused,
      advice: blocks(
        verbatim(`${status}: ${message}`, 1500),
        secrets
          ? runHoldsSecret(secrets)
          : "Check that Actions is enabled, and that the default branch has a valid `.github/workflows/slicewise.yml`.",
      ),
    },
  };
}

export function reviewStalled({ headline }: Progress, what: string, since: number): Asking {
  const advice = `Nothing has changed since ${timestamp(since)}. Look for a run that is stuck.`;
  return { headline: `Stalled: ${headline}`, ask: { occasion: occasion.stalled(what, since), advice } };
}

export function reviewFailed(person: string, { headline, ask }: Progress): string {
  return blocks(
    `${mention(person)} **the review was not completed.** ${inline(headline)}.`,
    ask?.advice,
    "An unfinished review is not a pass. It holds the gate until a new `/review` completes, or a writer waives its finding.",
  );
}

export function repeatedByBot(title: string): string {
  return `The bot that raised it has said it again: ${title}`;
}
