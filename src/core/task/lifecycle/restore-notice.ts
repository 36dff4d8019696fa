import { pendingCommands } from "../../commands/obey/handle.ts";
import { type Markers, markersIn, STATUS_MARK } from "../../ledger/marks.ts";
import { writeName } from "../../ledger/names.ts";
import { VOIDED_BY_RESTORE } from "../../messages/restore.ts";
import { isStartLabel } from "../../model/labels.ts";
import type { Comment, Issue } from "../../model/snapshot.ts";
import { SECOND } from "../../model/time.ts";
import type { Turn } from "../../turn/turn.ts";

/**
 * Detects a ledger that was restored from a backup. Every write is recorded before it is sent, so a marker of
 * ours on GitHub that the ledger lacks shows that the ledger is an old copy.
 */

export function noticeRestore(turn: Turn, issue: Issue): void {
  const { state, snapshot } = turn;
  if (state.isFinished || !(state.task || issue.labels.some(isStartLabel))) return;
  // Pull requests that recovery finds later bring old markers and commands, which do not mean a new restore.
  const noticedAt = state.restores.at(-1)?.at ?? 0;
  const markers = unknownMarkers(turn, noticedAt);
  if (markers.length === 0 && noticedAt === 0) return;
  // Commands since the backup were already obeyed, and may answer a plan or sheet that this ledger lacks.
  for (const { comment, number } of pendingCommands(turn, snapshot.issues, snapshot.pulls)) {
    if (markers.length > 0 || (number !== issue.number && comment.createdAt + SECOND <= noticedAt))
      turn.record("item.seen", { id: comment.id });
  }
  if (markers.length === 0) return;

  turn.record("restore.noticed", { markers });
  for (const { name, pull, accepted, voided } of state.offers) {
    if (voided === null && (pull === null ? !accepted : !state.merges.has(pull)))
      turn.record("offer.voided", { name, reason: VOIDED_BY_RESTORE });
  }
  takeOverStatus(turn, issue);
}

function unknownMarkers(turn: Turn, after: number): string[] {
  const { state, snapshot } = turn;
  const comments = [
    ...snapshot.issues.flatMap((issue) => issue.comments),
    ...snapshot.pulls.flatMap((pull) => [...pull.comments, ...pull.reviews]),
  ];
  const found = comments
    .filter(({ createdAt, edit }) => (edit?.at ?? createdAt) > after)
    .flatMap((comment) => markersOf(turn, comment) ?? [])
    .flatMap(({ ticket, write }) => (ticket === undefined ? [write] : [ticket, write]));
  if (found.length === 0) return [];
  const known = new Set([
    ...state.tickets.map(({ id }) => id),
    ...[...state.writes.values()].map(({ marker }) => marker),
  ]);
  return found.filter((marker) => !known.has(marker) && !state.seen.has(marker));
}

/** The markers in a comment that only this App has written or edited. Anyone else could have copied them in. */
function markersOf({ situation: { self } }: Turn, { author, edit, body }: Comment): Markers | null {
  const isOurs = author.isBot && author.login === self && (edit === null || edit.by.login === self);
  return isOurs ? markersIn(body) : null;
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
