import { observeResolutions } from "../findings/clearances.ts";
import { raise } from "../findings/findings.ts";
import { wording } from "../findings/parsed-comments.ts";
import type { GateRecord } from "../ledger/gate-record.ts";
import { findingIn } from "../ledger/marks.ts";
import { causeKey, causeName, isCauseOfKind, seenId } from "../ledger/names.ts";
import * as say from "../messages/restore.ts";
import { SEVERITIES, type Severity } from "../model/severity.ts";
import { commentsOn, type Pull } from "../model/snapshot.ts";
import { openRequest } from "../review/rounds.ts";
import type { Turn } from "../turn/turn.ts";
import { hasFinding, type Loss, markersOf } from "./evidence.ts";

/** Takes back into a ledger what GitHub still shows of its lost part. */

/** Raises again the findings that were open, under the ids that people know them by. */
export function takeBackFindings(turn: Turn, { pull, record }: Loss): void {
  const { state } = turn;
  for (const severity of SEVERITIES) retireIds(turn, pull, severity, record.counts[severity]);
  // A finding that was open in a resolved thread came after the resolution, and must be recorded after it.
  observeResolutions(turn, pull);
  for (const recorded of record.open.filter((finding) => !hasFinding(state, finding))) {
    const { id, ...finding } = { ...recorded, detail: detailOf(pull, recorded) };
    // A task finds its pull requests one by one, so another's finding may have taken the id by now.
    const isFree = isCauseOfKind(state.findings.get(id)?.cause ?? null, "retired");
    if (isFree) turn.record("finding.raised", { finding: { id, ...finding } });
    else raise(turn, finding);
    // A dismissed review whose finding is still open was an approval, which a branch rule dismissed.
    const dismissed = pull.reviews.find((review) => review.id === finding.comment?.id);
    if (dismissed?.state === "DISMISSED") turn.record("item.seen", { id: seenId.approval(dismissed.id) });
  }
  if (record.isCut) block(turn, pull, causeName("restore", causeKey.lostAt(state.seq)), say.FINDINGS_LOST);
}

/** Keeps new findings from taking the ids that our reviewers' threads name, and with them those threads. */
export function retireIdsOfThreads(turn: Turn, pull: Pull): void {
  for (const { comments } of pull.threads) {
    const [first] = comments;
    const isOurs = first?.author.login === turn.situation.self && first.edit === null;
    const id = (isOurs && findingIn(first.body)) || "";
    const severity = SEVERITIES.find((level) => level[0] === id[0]);
    if (severity) retireIds(turn, pull, severity, Number(id.slice(1)));
  }
}

/** Ends a review that the ledger wrongly has under way, and holds the gate for one whose result is lost. */
export function settleReview(turn: Turn, { pull, record }: Loss): void {
  const { state } = turn;
  const request = openRequest(state, pull.number);
  const hasLastTicket = record.ticket === (state.tickets.at(-1)?.id ?? null);
  // On a task the restore has begun a new epoch, in which the same request would pay for another run.
  if (request && hasLastTicket && record.isReviewing && !state.task) return;
  if (request && record.reviewed.length > 0) turn.record("review.withdrawn", { pull: pull.number });
  if (record.isReviewing)
    block(turn, pull, causeName("failed-review", causeKey.failedReview(state.seq)), say.REVIEW_LOST);
}

/** Holds the gate again for an agent's commit that was waiting for a writer. An approval of it lifts that at once. */
export function takeBackHold(turn: Turn, { record }: Loss): void {
  if (record.unseen && !turn.state.unseenCommits.has(record.unseen.commit))
    turn.record("commit.held", record.unseen);
}

/** Notes the code whose review has been paid for, so that `review.auto` does not pay again. */
export function noteReviewed(turn: Turn, pull: Pull, record: GateRecord | undefined): void {
  const posted = pull.reviews.flatMap((review) => (markersOf(turn, review) && review.commit) || []);
  for (const id of [...posted, ...(record?.reviewed ?? [])].map(seenId.paidReview)) {
    if (!turn.state.seen.has(id)) turn.record("item.seen", { id });
  }
}

/** Fills the ids up to this one with cleared findings, so that an id never comes to mean something else. */
function retireIds(turn: Turn, pull: Pull, severity: Severity, last: number): void {
  const { self } = turn.situation;
  while (last > 0 && !turn.state.findings.has(`${severity[0]}${last}`)) {
    const cause = causeName("retired", causeKey.lostAt(turn.state.seq));
    const ours = { pull: pull.number, source: "slicewise", author: self } as const;
    const id = raise(turn, { ...ours, severity, cause, ...say.RETIRED_ID });
    turn.record("finding.cleared", { id, clearance: { how: "lapsed", by: self, reason: "" } });
  }
}

function block(turn: Turn, pull: Pull, cause: string, words: { title: string; detail: string }): void {
  const author = turn.situation.self;
  raise(turn, { pull: pull.number, severity: "BLOCKER", source: "slicewise", author, cause, ...words });
}

/** A record has no room for a finding's detail, which is read again from its comment if that is unchanged. */
function detailOf(pull: Pull, { comment, threadId, title, author }: GateRecord["open"][number]): string {
  const all = commentsOn(pull);
  const source = comment
    ? all.find(({ id }) => id === comment.id)
    : pull.threads.find(({ id }) => id === threadId)?.comments[0];
  const isUnchanged = source && (source.edit === null || source.edit.by.login === author);
  return isUnchanged ? wording(source, title).detail : say.DETAIL_LOST;
}
