import { writeName } from "../../ledger/names.ts";
import * as say from "../../messages/troubles.ts";
import { isStartLabel } from "../../model/labels.ts";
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
  if (state.stop && undoesStop && byWriter && issue.isOpen && isLabelled) turn.record("task.resumed", { by });
}

function noticeOtherMode(turn: Turn, issue: Issue, { id, actor, label }: TimelineEvent): void {
  const { task, isPromoted } = turn.state;
  const added = label?.toLowerCase();
  if (!task || !added || added === task.label || (isPromoted && added === "slicewise")) return;
  turn.say(writeName.modeIsFixed(id), issue.number, say.modeIsFixed(actor.login, task.label, added));
}

/** Not whether it is labelled now: a stranger may have put the label back since. */
function wasLabelledAfter({ timeline }: Issue, event: TimelineEvent): boolean {
  const upToThen = timeline.slice(0, timeline.indexOf(event) + 1);
  const lastChanges = new Map(upToThen.map(({ label, kind }) => [label?.toLowerCase() ?? "", kind]));
  return [...lastChanges].some(([label, kind]) => kind === "labeled" && isStartLabel(label));
}

/** GitHub's times are whole seconds. A stop that ends its second goes after that second's commands, so it holds. */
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

/** GitHub's times are whole seconds. In the label's own second, only a writer gets the benefit of the doubt. */
function wasEditedSince(turn: Turn, { edit }: Issue, labelledAt: number): boolean {
  if (!edit || edit.at < labelledAt) return false;
  return edit.at > labelledAt || !turn.facts.isWriter(edit.by.login, { fresh: true });
}

/** Agents go on from the text that was labelled, so an edit is pointed out, once until it is taken up. */
export function noticeEdit(turn: Turn, task: Task): void {
  if (!isEdited(task)) return;
  const body = say.editedMidTask(task.start.by);
  turn.tryWrite(writeName.edited(turn.state.requestUpdates), () => ({
    kind: "comment",
    issue: task.number,
    body,
  }));
}

/** A writer's `/sw replan` takes the issue as they could see it, so not if it was edited after their comment. */
export function takeEditedRequest(turn: Turn, task: Task, { author, createdAt }: Comment): boolean {
  const { issue } = task;
  const isRenamedSince = issue.timeline.some(({ kind, at }) => kind === "renamed" && at > createdAt);
  if (!isEdited(task) || isRenamedSince || wasEditedSince(turn, issue, createdAt)) return false;
  turn.record("request.updated", { by: author.login, title: issue.title, body: issue.body });
  return true;
}

function isEdited({ issue, start: { title, body } }: Task): boolean {
  // Ticking a checkbox edits the body, but not the request.
  const untick = (text: string): string => text.replace(/\[[xX]\]/g, "[ ]");
  return issue.title !== title || untick(issue.body) !== untick(body);
}
