import { writeName } from "../../ledger/names.ts";
import * as say from "../../messages/troubles.ts";
import { isStartLabel } from "../../model/labels.ts";
import { withoutTicks } from "../../model/same-text.ts";
import type { Comment, Issue, TimelineEvent } from "../../model/snapshot.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Task } from "../model/task.ts";

/** Starting, stopping and resuming, as the issue's timeline tells of them. */

export function unseenEvents(turn: Turn, issue: Issue): TimelineEvent[] {
  return issue.timeline.filter(
    ({ id, kind, label, actor }) =>
      !turn.state.seen.has(id) &&
      actor.login !== turn.situation.self &&
      (label === null ? kind !== "renamed" && turn.state.task !== null : isStartLabel(label)),
  );
}

export function observeEvent(turn: Turn, issue: Issue, event: TimelineEvent): void {
  const { state } = turn;
  turn.record("item.seen", { id: event.id });
  if (state.isFinished) return;
  if (!state.task) {
    if (event.kind === "labeled") start(turn, issue, event);
    return;
  }
  const startIndex = issue.timeline.findIndex(({ id }) => id === state.task?.eventId);
  if (issue.timeline.indexOf(event) < startIndex) return;

  const by = event.actor.login;
  const byWriter = turn.facts.isWriter(by, { fresh: true });
  const isLabelled = issue.labels.some(isStartLabel);
  if (event.kind === "closed") stop(turn, { by, byWriter, how: "closed" });
  if (event.kind === "unlabeled" && byWriter && !wasLabelledAfter(issue, event))
    stop(turn, { by, byWriter, how: "label" });

  if (event.kind === "labeled" && byWriter) noticeOtherMode(turn, issue, event);

  const undoesStop = event.kind === "labeled" || (event.kind === "reopened" && state.stop?.how === "closed");
  const isOpen = issue.isOpen && wasOpenAfter(issue, event);
  if (state.stop && undoesStop && byWriter && isOpen && isLabelled) turn.record("task.resumed", { by });
}

/** Today's state will not do, since a stranger may have reopened the issue. */
function wasOpenAfter(issue: Issue, event: TimelineEvent): boolean {
  return (
    upTo(issue, event).findLast(({ kind }) => kind === "closed" || kind === "reopened")?.kind !== "closed"
  );
}

/** The timeline as it stood right after this event. */
function upTo({ timeline }: Issue, event: TimelineEvent): TimelineEvent[] {
  return timeline.slice(0, timeline.indexOf(event) + 1);
}

function noticeOtherMode(turn: Turn, issue: Issue, { id, actor, label }: TimelineEvent): void {
  const { task, isPromoted } = turn.state;
  const added = label?.toLowerCase();
  if (!task || !added || added === task.label || (isPromoted && added === "slicewise")) return;
  turn.say(writeName.modeIsFixed(id), issue.number, say.modeIsFixed(actor.login, task.label, added));
}

/**
 * Whether a start label remained right after this event. Today's labels will not do, since a stranger may
 * have put one back.
 */
function wasLabelledAfter(issue: Issue, event: TimelineEvent): boolean {
  const lastChanges = new Map(
    upTo(issue, event).map(({ label, kind }) => [label?.toLowerCase() ?? "", kind]),
  );
  return [...lastChanges].some(([label, kind]) => kind === "labeled" && isStartLabel(label));
}

/**
 * Orders a timeline event among commands. GitHub's times are whole seconds, so a stop that is the last event
 * of its second goes after that second's commands, which then cannot undo it.
 */
export function timeOf(event: TimelineEvent, next: TimelineEvent | undefined): number {
  const isStop = event.kind === "closed" || event.kind === "unlabeled";
  return isStop && next?.at !== event.at ? event.at + 1 : event.at;
}

/** A writer's stop outranks anyone else's, because it hands the pull requests over to people. */
export function stop(
  turn: Turn,
  cause: { by: string; byWriter: boolean; how: "command" | "label" | "closed" },
): void {
  const earlier = turn.state.stop;
  if (!earlier || (cause.byWriter && !earlier.byWriter)) turn.record("task.stopped", cause);
}

function start(turn: Turn, issue: Issue, event: TimelineEvent): void {
  const later = issue.timeline.slice(issue.timeline.indexOf(event) + 1);
  const isUndone = later.some(({ kind, label }) => kind === "unlabeled" && label === event.label);
  if (isUndone || !issue.isOpen || event.label === null) return;

  const by = event.actor.login;
  const decline = (body: string): void => turn.say(writeName.notStarted(event.id), issue.number, body);
  if (!turn.facts.isWriter(by, { fresh: true })) return decline(say.labelledByStranger(by, event.label));
  if (later.some(({ kind }) => kind === "renamed") || wasEditedSince(turn, issue, event.at)) {
    return decline(say.editedSinceLabel(by, event.label));
  }
  const { title, body } = issue;
  turn.record("task.started", { by, label: event.label.toLowerCase(), title, body, eventId: event.id });
}

/**
 * Whether the issue's body was edited after this time. GitHub's times are whole seconds, so an edit in the
 * same second counts unless a writer made it.
 */
function wasEditedSince(turn: Turn, { edit }: Issue, labelledAt: number): boolean {
  if (!edit || edit.at < labelledAt) return false;
  return edit.at > labelledAt || !turn.facts.isWriter(edit.by.login, { fresh: true });
}

/**
 * Points out an edit to the issue, since agents still work from the earlier text. It comments again only
 * after `/sw replan` has taken an edit.
 */
export function noticeEdit(turn: Turn, task: Task): void {
  if (!isEdited(task)) return;
  const body = say.editedMidTask(task.start.by);
  turn.tryWrite(writeName.edited(turn.state.requestUpdates), () => ({
    kind: "comment",
    issue: task.number,
    body,
  }));
}

/**
 * Takes the issue's edited text as the request, unless it changed after the writer's `/sw replan`, who then
 * has not seen it.
 */
export function takeEditedRequest(turn: Turn, task: Task, { author, createdAt }: Comment): boolean {
  const { issue } = task;
  const isRenamedSince = issue.timeline.some(({ kind, at }) => kind === "renamed" && at > createdAt);
  if (!isEdited(task) || isRenamedSince || wasEditedSince(turn, issue, createdAt)) return false;
  turn.record("request.updated", { by: author.login, title: issue.title, body: issue.body });
  return true;
}

function isEdited({ issue, start: { title, body } }: Task): boolean {
  return issue.title !== title || withoutTicks(issue.body) !== withoutTicks(body);
}
