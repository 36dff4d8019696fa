import { type CommandComment, holdsCommand, pendingCommands } from "../../commands/obey/handle.ts";
import { STATUS_MARK } from "../../ledger/marks.ts";
import { writeName } from "../../ledger/names.ts";
import { receiptOf } from "../../ledger/state.ts";
import { commandsWereLost, TASK_WAS_LOST, VOIDED_BY_RESTORE } from "../../messages/restore.ts";
import { isStartLabel, phaseLabel } from "../../model/labels.ts";
import type { Comment, Issue } from "../../model/snapshot.ts";
import { markersOf, phaseOfLostTask } from "../../restore/evidence.ts";
import { noticeRestore } from "../../restore/notice.ts";
import type { Turn } from "../../turn/turn.ts";
import { unseenEvents } from "./start-stop.ts";

/**
 * Notices that a task's ledger is an old copy, and voids the offers that it may be wrong about. Gives the commands
 * that it has passed over.
 */
export function noticeRestoredTask(turn: Turn, issue: Issue | undefined): readonly CommandComment[] {
  const { state } = turn;
  if (!state.task) {
    if (!issue) return [];
    const isLabelled = issue.labels.some(isStartLabel);
    // The label of an issue that was closed at the first look has been seen, and will start nothing.
    if (!isLabelled || unseenEvents(turn, issue).length === 0) tellOfLostTask(turn, issue);
    if (!isLabelled) {
      passOverOldCommands(turn, issue);
      return [];
    }
  }
  const isOver = !issue || state.isFinished;
  const { isNew, skipped } = noticeRestore(turn, { isPausing: !isOver && !state.stop });
  if (!isNew || isOver) return skipped;

  for (const { name, pull, accepted, voided } of state.offers) {
    if (voided === null && (pull === null ? !accepted : !state.merges.has(pull)))
      turn.record("offer.voided", { name, reason: VOIDED_BY_RESTORE });
  }
  takeOverStatus(turn, issue);
  return skipped;
}

/**
 * Lifts a stop that a lost `/sw retry` had lifted. The task then pauses, whereas a stop would hand its unreviewed
 * pull requests to people, with green gates.
 */
export function recallResumption(turn: Turn, issue: Issue, { comment }: CommandComment): void {
  const by = comment.author.login;
  const mayResume = turn.state.stop && issue.isOpen && holdsCommand(turn, comment, "retry");
  if (mayResume && turn.facts.isWriter(by, { fresh: true })) turn.record("task.resumed", { by });
}

/** Tells of a lost task that no label will start again, such as one that went on by `/sw retry` without its label. */
function tellOfLostTask(turn: Turn, issue: Issue): void {
  const name = writeName.restored(0);
  const isUnfinished = issue.isOpen && !issue.labels.includes(phaseLabel("done"));
  if (
    isUnfinished &&
    (statusOn(turn, issue) ?? phaseOfLostTask(turn)) &&
    !turn.state.outbox.some((queued) => queued.name === name)
  )
    turn.say(name, issue.number, TASK_WAS_LOST);
}

/** An issue takes some commands before it is a task, and a restore must not have them obeyed or answered again. */
function passOverOldCommands(turn: Turn, issue: Issue): void {
  if (pendingCommands(turn, [issue], []).length === 0) return;
  const { isNew, skipped } = noticeRestore(turn, { isPausing: false });
  if (!isNew) return;
  takeOverStatus(turn, issue);
  const commands = skipped
    .map(({ comment }) => comment)
    .filter(({ author }) => turn.facts.isWriter(author.login, { fresh: false }));
  if (commands.length > 0)
    turn.say(writeName.restored(turn.state.seq), issue.number, commandsWereLost(commands));
}

function statusOn(turn: Turn, { comments }: Issue): Comment | undefined {
  return comments.findLast((comment) => comment.body.startsWith(STATUS_MARK) && markersOf(turn, comment));
}

/** Adopts a status comment that was posted after the backup, so that the task does not get a second. */
function takeOverStatus(turn: Turn, issue: Issue): void {
  const name = writeName.status(1);
  const status = statusOn(turn, issue);
  const marker = status && markersOf(turn, status)?.write;
  if (!status || !marker || receiptOf(turn.state, name)) return;
  turn.record("write.intended", { name, marker });
  turn.record("write.done", { name, receipt: { id: status.databaseId, url: status.url } });
}
