import { type CommandComment, holdsCommand, pendingCommands } from "../commands/obey/handle.ts";
import { requireCheck } from "../gate/asked-checks.ts";
import { writeName } from "../ledger/names.ts";
import { reply } from "../messages/replies.ts";
import { recordsWereLost } from "../messages/restore.ts";
import { BEFORE_RESTORE } from "../messages/talk.ts";
import { SECOND } from "../model/time.ts";
import { isAnsweredOnGitHub } from "../talk/inquiries.ts";
import { replyTo } from "../talk/replies.ts";
import type { Turn } from "../turn/turn.ts";
import { lossesOn, phaseOfLostTask, unknownMarkers } from "./evidence.ts";
import {
  noteReviewed,
  retireIdsOfThreads,
  settleReview,
  takeBackFindings,
  takeBackHold,
} from "./take-back.ts";

export interface Noticed {
  /** True only at the moment of noticing. */
  readonly isNew: boolean;
  /** The commands that have just been passed over. */
  readonly skipped: readonly CommandComment[];
}

/**
 * Notices that the ledger is an old copy, or that it was lost. It must come before every other rule. `isPausing`
 * says that a task will pause, and see to its reviews and its people itself.
 */
export function noticeRestore(turn: Turn, { isPausing }: { isPausing: boolean }): Noticed {
  const { state, snapshot, situation } = turn;
  // Pull requests that a task's recovery finds later bring old evidence, which does not mean a new restore.
  const noticedAt = state.restores.at(-1)?.at ?? 0;
  const losses = snapshot.pulls.flatMap((pull) => lossesOn(turn, pull));
  const newLosses = losses.filter(
    ({ pull, record }) => pull.number === situation.number || noticedAt === 0 || record.at > noticedAt,
  );
  const markers = [...unknownMarkers(turn, noticedAt), ...newLosses.map(({ id }) => id)];
  const phase = phaseOfLostTask(turn);
  if (phase !== undefined && !state.seen.has(phase)) markers.push(phase);
  const isNew = markers.length > 0;
  if (!isNew && state.restores.length === 0) return { isNew, skipped: [] };

  // Commands since the backup were already obeyed, and may answer something that this ledger lacks.
  const skipped = pendingCommands(turn, snapshot.issues, snapshot.pulls).filter(
    ({ comment, number }) =>
      isNew || (number !== situation.number && comment.createdAt + SECOND <= noticedAt),
  );
  for (const { comment } of skipped) turn.record("item.seen", { id: comment.id });
  for (const source of skipped) tellIfUnanswered(turn, source);
  if (isNew) turn.record("restore.noticed", { markers });

  for (const loss of losses) {
    if (!state.seen.has(loss.id)) turn.record("item.seen", { id: loss.id });
    takeBackFindings(turn, loss);
    takeBackHold(turn, loss);
    for (const check of loss.record.required ?? []) requireCheck(turn, loss.pull.number, check);
  }
  for (const pull of snapshot.pulls) retireIdsOfThreads(turn, pull);
  if (!isNew || isPausing) return { isNew, skipped };

  for (const pull of snapshot.pulls) {
    const loss = losses.find((candidate) => candidate.pull === pull);
    if (loss) settleReview(turn, loss);
    noteReviewed(turn, pull, loss?.record);
    if (pull.state !== "open") continue;
    const commands = skipped.filter(({ number }) => number === pull.number).map(({ comment }) => comment);
    turn.say(writeName.restored(state.seq), pull.number, recordsWereLost(commands));
  }
  return { isNew, skipped };
}

function tellIfUnanswered(turn: Turn, { comment, number }: CommandComment): void {
  if (!holdsCommand(turn, comment, "ask") || isAnsweredOnGitHub(turn, comment.id)) return;
  if (!turn.facts.isWriter(comment.author.login, { fresh: false })) return;
  replyTo(turn, writeName.reply(comment.id), number, comment.id, reply(comment, [BEFORE_RESTORE]));
}
