import { STATUS_MARK } from "../../ledger/marks.ts";
import { writeName } from "../../ledger/names.ts";
import { VOIDED_BY_RESTORE } from "../../messages/restore.ts";
import { isStartLabel } from "../../model/labels.ts";
import type { Issue } from "../../model/snapshot.ts";
import { markersOf } from "../../restore/evidence.ts";
import { noticeRestore } from "../../restore/notice.ts";
import type { Turn } from "../../turn/turn.ts";

/** Notices that a task's ledger is an old copy, and voids the offers that it may be wrong about. */
export function noticeRestoredTask(turn: Turn, issue: Issue | undefined): void {
  const { state } = turn;
  if (!state.task && !issue?.labels.some(isStartLabel)) return;
  const isOver = !issue || state.isFinished;
  if (!noticeRestore(turn, { isPausing: !isOver && !state.stop }) || isOver) return;

  for (const { name, pull, accepted, voided } of state.offers) {
    if (voided === null && (pull === null ? !accepted : !state.merges.has(pull)))
      turn.record("offer.voided", { name, reason: VOIDED_BY_RESTORE });
  }
  takeOverStatus(turn, issue);
}

/** Adopts a status comment that was posted after the backup, so that the task does not get a second. */
function takeOverStatus(turn: Turn, { comments }: Issue): void {
  const name = writeName.status(1);
  const status = comments.findLast(
    (comment) => comment.body.startsWith(STATUS_MARK) && markersOf(turn, comment),
  );
  const marker = status && markersOf(turn, status)?.write;
  if (!status || !marker || turn.state.writes.has(name)) return;
  turn.record("write.intended", { name, marker });
  turn.record("write.done", { name, receipt: { id: status.databaseId, url: status.url } });
}
