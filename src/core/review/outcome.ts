import { clear, isOpen, raise, setSystemBlockers } from "../findings/findings.ts";
import { distinctNotes, isSameTitle, isSimilarTitle } from "../findings/titles.ts";
import type { Finding, Round, TicketRecord } from "../ledger/state.ts";
import * as sayOf from "../messages/findings.ts";
import * as say from "../messages/review.ts";
import type { Diff } from "../model/facts.ts";
import type { Criterion } from "../model/plan.ts";
import { type Report, REVIEW_AXES, type ReviewFinding } from "../model/reports.ts";
import { isAtLeast, SEVERITIES } from "../model/severity.ts";
import { refuse } from "../runs/agent-job.ts";
import { DONE, type Settlement } from "../runs/job.ts";
import type { Turn } from "../turn/turn.ts";
import { digest, isOnDiff, type ReviewersDiff, versionOf } from "./diff.ts";
import { roundsOn } from "./rounds.ts";

/** Two reviewers seldom pick the very same line for one fault. */
const NEARBY_LINES = 3;

/** The name of the call that must give evidence for the criteria. */
export const AUDITOR = "auditor";

/** The input to a review or audit round. */
export interface RoundInput extends ReviewersDiff {
  readonly kind: Round["kind"];
  /** The round's number among the pull request's rounds of this kind, from 1. */
  readonly number: number;
  readonly pull: number;
  readonly head: string;
  readonly diff: Diff;
  readonly fingerprint: string;
  readonly epoch: number;
  /** The paths changed since the last round of this kind; null in the first. */
  readonly changed: readonly string[] | null;
  /** The commit that the last round read. */
  readonly lastHead: string | undefined;
  /** Set for the review of a small fix, with the paths that it changed. */
  readonly fix?: Pick<Round, "standsFor"> & { readonly paths: readonly string[] };
  readonly hasAudit?: boolean;
  readonly isEarly?: boolean;
  readonly findings: readonly Finding[];
  readonly concerns: readonly string[];
}

interface Opinion {
  readonly name: string;
  readonly report: Report<"reviewer"> & Partial<Report<"auditor">>;
}

/** Turns a panel's reports into findings. Votes decide nothing, since an ACCEPT can hide a finding. */
export function recordRound(
  turn: Turn,
  input: RoundInput,
  ticket: TicketRecord,
  opinions: readonly Opinion[],
  criteria: readonly Criterion[],
): Settlement {
  const gaps = opinions.flatMap((opinion) =>
    gapsIn(opinion, ticket.findings, opinion.name === AUDITOR ? criteria : []),
  );
  if (gaps.length > 0) return refuse(gaps);

  for (const id of ticket.findings) judge(turn, id, opinions);
  const evidence = opinions
    .flatMap(({ report }) => report.evidence ?? [])
    .filter(({ criterion }) => criteria.some(({ id }) => id === criterion));
  // An early auditor may only have lacked a run, so its doubt calls for another audit, and not yet for a fixer.
  const unproven = evidence.filter(({ isProven }) => !isProven && !input.isEarly).map(say.unprovenCriterion);
  const found = [...opinions.flatMap(findingsIn), ...unproven];
  const fresh = newFindingsAmong(input, found);
  const earlier = roundsOn(turn.state, input.pull);
  const late = fresh
    .filter((finding) => !isInTime(input, finding))
    .filter((finding) => !earlier.some((round) => round.late?.some((old) => covers(old, finding))))
    .map((finding) => {
      const { severity, title, path, line } = finding;
      return { severity, title, detail: say.findingDetail(finding), path, line };
    });
  const notes = distinctNotes(opinions.flatMap(({ report }) => report.notes ?? []));
  const works = turn.state.works
    .filter(
      ({ seq, commit }) =>
        seq > (earlier.at(-1)?.seq ?? 0) && input.diff.commits.some(({ sha }) => sha === commit),
    )
    .map(({ seq }) => seq);

  const raised = fresh
    .filter((finding) => isInTime(input, finding))
    .map((finding) => ({
      id: raise(turn, {
        pull: input.pull,
        severity: finding.severity,
        source: "reviewer",
        author: turn.situation.self,
        title: finding.title,
        detail: say.findingDetail(finding),
        path: finding.path,
        line: finding.line,
      }),
      isAnchored: isOnDiff(input.diff, finding.path, finding.line),
    }));
  if (input.kind === "review") {
    flagUnread(turn, input);
    setSystemBlockers(turn, input.pull, "failed-review", []);
  }

  const unread = new Set(input.unread);
  turn.record("round.finished", {
    round: {
      kind: input.kind,
      ...(input.fix && { standsFor: input.fix.standsFor }),
      ...(input.hasAudit !== undefined && { hasAudit: input.hasAudit }),
      ...(input.isEarly && { isEarly: true }),
      pull: input.pull,
      head: input.head,
      fingerprint: input.fingerprint,
      files: input.diff.files
        .filter((file) => !unread.has(file))
        .map((file): [string, string] => [file.path, versionOf(file)]),
      ...(input.skipped.length > 0 && { skipped: [...input.skipped] }),
      epoch: input.epoch,
      raised: raised.map(({ id }) => id),
      anchored: raised.filter(({ isAnchored }) => isAnchored).map(({ id }) => id),
      judged: ticket.findings,
      opinions: opinions.map(({ name, report: { summary, strengths, deviations } }) => ({
        name,
        summary,
        strengths,
        deviations,
      })),
      evidence,
      ...(input.concerns.length > 0 && { concerns: verdictsOn(input.concerns, opinions) }),
      ...(late.length > 0 && { late }),
      ...(notes.length > 0 && { notes }),
      ...(works.length > 0 && { works }),
    },
  });
  return DONE;
}

/** A report's findings. Where it names no axis, a reviewer who was given only one has still shown which. */
export function findingsIn({ name, report }: Opinion): ReviewFinding[] {
  const own = REVIEW_AXES.find((axis) => axis === name);
  return report.findings.map((finding) => ({ ...finding, axis: finding.axis ?? own }));
}

/** The ways in which a report is partial or contradicts itself. Any of them has the round refused. */
export function gapsIn(
  { name, report }: Opinion,
  toJudge: readonly string[],
  criteria: readonly Criterion[],
): string[] {
  const evidence = report.evidence ?? [];
  const unjudged = toJudge.filter((id) => !report.judgements.some((judgement) => judgement.id === id));
  const unaudited = criteria
    .map(({ id }) => id)
    .filter((id) => !evidence.some((item) => item.criterion === id));
  const hasObjection =
    report.findings.length > 0 ||
    report.judgements.some(({ id, verdict }) => verdict === "open" && toJudge.includes(id)) ||
    evidence.some(({ isProven }) => !isProven);
  return [
    ...(unjudged.length > 0 ? [say.leftUnjudged(name, unjudged)] : []),
    ...(unaudited.length > 0 ? [say.leftUnaudited(unaudited)] : []),
    ...(report.vote === "REVISE" && !hasObjection ? [say.reviseWithoutFinding(name)] : []),
  ];
}

/** The judgement of a finding that counts. One reviewer is enough to keep it open. */
export function decidingJudgement(
  id: string,
  opinions: readonly Opinion[],
): Report<"reviewer">["judgements"][number] | undefined {
  const judgements = opinions.flatMap(({ report }) => report.judgements.filter((item) => item.id === id));
  return judgements.find(({ verdict }) => verdict === "open") ?? judgements[0];
}

function judge(turn: Turn, id: string, opinions: readonly Opinion[]): void {
  const finding = turn.state.findings.get(id);
  const deciding = decidingJudgement(id, opinions);
  if (!finding || !isOpen(finding) || !deciding) return;
  if (deciding.verdict === "open") turn.record("finding.upheld", { id, reason: deciding.reason });
  else clear(turn, finding, deciding.verdict, turn.situation.self, deciding.reason);
}

/** The reviewers' verdict on each concern. As with a finding, one of them is enough to keep it standing. */
function verdictsOn(
  concerns: readonly string[],
  opinions: readonly Opinion[],
): NonNullable<Round["concerns"]> {
  const all = opinions.flatMap(({ report }) => report.concernVerdicts ?? []);
  return concerns.flatMap((text, index) => {
    const verdicts = all.filter(({ number }) => number === index + 1);
    const deciding = verdicts.find(({ stands }) => stands) ?? verdicts[0];
    return deciding ? [{ text, stands: deciding.stands, reason: deciding.reason }] : [];
  });
}

/** Drops the findings that are already known, or are reported twice. */
function newFindingsAmong(input: RoundInput, found: readonly ReviewFinding[]): ReviewFinding[] {
  const known: Comparable[] = input.findings.filter(isSettledMatter);
  const worstFirst = SEVERITIES.flatMap((severity) =>
    found.filter((finding) => finding.severity === severity),
  );
  return worstFirst.filter((finding) => {
    if (known.some((earlier) => covers(earlier, finding))) return false;
    known.push(finding);
    return true;
  });
}

/**
 * Whether a finding must not be raised again, being open or ruled on. One that was fixed or withdrawn can
 * come back.
 */
export function isSettledMatter({ cleared, source }: Finding): boolean {
  if (source === "slicewise") return false;
  return cleared === null || ["waived", "resolved", "dispute-accepted"].includes(cleared.how);
}

/** Rounds converge because a later one may add only a BLOCKER to code that an earlier one passed. */
function isInTime({ changed }: RoundInput, { severity, path }: ReviewFinding): boolean {
  if (changed === null || severity === "BLOCKER") return true;
  return path === null ? changed.length > 0 : changed.includes(path);
}

type Comparable = Pick<ReviewFinding, "severity" | "title" | "path" | "line">;

function covers(earlier: Comparable, later: Comparable): boolean {
  if (earlier.path !== later.path || !isAtLeast(earlier.severity, later.severity)) return false;
  const isNearby =
    earlier.line !== null && later.line !== null && Math.abs(earlier.line - later.line) <= NEARBY_LINES;
  return isSameTitle(earlier.title, later.title) || (isNearby && isSimilarTitle(earlier.title, later.title));
}

function flagUnread(turn: Turn, { pull, diff, head, fix, ...input }: RoundInput): void {
  // Earlier rounds have answered for whatever a small fix leaves alone.
  const unread = input.unread.filter(({ path }) => fix?.paths.includes(path) ?? true);
  // Nobody knows which files an incomplete list lacks, so its waiver holds for one commit only.
  const key = diff.isComplete ? digest(unread.map((file) => [file.path, versionOf(file)])) : head;
  const paths = unread.map(({ path }) => path);
  const isWhole = unread.length === 0 && diff.isComplete;
  setSystemBlockers(turn, pull, "review", isWhole ? [] : [{ key, ...sayOf.unread(paths, diff.isComplete) }]);
}
