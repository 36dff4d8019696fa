import { obeyAnywhere, requestReview } from "../commands/obey/anywhere.ts";
import { type CommandComment, type CommandResult, declined, OBEYED } from "../commands/obey/handle.ts";
import type { Command } from "../commands/parse/command.ts";
import { STARTING_AGAIN } from "../messages/no-change.ts";
import { askedBy } from "../messages/replanning.ts";
import * as say from "../messages/replies.ts";
import { linksForPlanner } from "../messages/sub-issues.ts";
import type { Comment } from "../model/snapshot.ts";
import { obeyOnPull } from "../pull/commands.ts";
import { openInquiry, stopInquiries } from "../talk/inquiries.ts";
import type { Turn } from "../turn/turn.ts";
import { obeyFix } from "./acceptance/fix.ts";
import { obeyUat } from "./acceptance/uat.ts";
import { chooseBase } from "./lifecycle/choose-base.ts";
import { makeRoomForBuild, setSize } from "./lifecycle/set-size.ts";
import { stop, takeEditedRequest } from "./lifecycle/start-stop.ts";
import { subjectOf } from "./model/inquiries.ts";
import { hasLanded, isSliceLane, issueNumberOf, lanesOf, pullOf } from "./model/lanes.ts";
import { changedLinks, linkedLanes } from "./model/links.ts";
import type { Task } from "./model/task.ts";
import { isAwaitingReply, startAgain } from "./plan/no-change.ts";
import { answer, isOpenTo, objectionToAnswering } from "./plan/questions.ts";
import { requestReplan, returnPlan } from "./plan/replan.ts";

/** Obeys a writer's command on a task, or on one of its slices or pull requests. */
export function obeyOnTask(turn: Turn, task: Task, command: Command, source: CommandComment): CommandResult {
  const { state } = turn;
  const { comment } = source;
  const by = comment.author.login;
  const ifFinished =
    state.isFinished || hasLanded(task.number, state) ? declined(say.TASK_IS_FINISHED) : null;
  const ifStopped = state.stop ? declined(say.TASK_IS_STOPPED) : null;
  // Nobody else could open the gates of a pull request that the task has left to people.
  const isHandedOver = source.pull !== null && (state.isFinished || state.stop?.byWriter === true);
  const isForItsGates =
    command.name === "proof" || (turn.config.gate.uat && ["uat", "uat-accept"].includes(command.name));
  if (isHandedOver && isForItsGates) return obeyOnPull(turn, command, source);

  switch (command.name) {
    case "ask":
      return openInquiry(turn, source, command.text, subjectOf(turn, task, source));
    case "help":
    case "proof":
    case "waive":
    case "waive-all":
    case "lessons":
    case "forget":
      return obeyAnywhere(turn, command, source);
    case "budget-usd":
      // A finished task still answers, and may need more money for that.
      return (state.inquiries.size === 0 && ifFinished) || obeyAnywhere(turn, command, source);
    case "review":
      if (source.pull) return obeyAnywhere(turn, command, source);
      return ifFinished ?? reviewFromIssue(turn, task, source);
    case "uat":
    case "uat-accept":
    case "uat-fix":
    case "uat-defer":
      return ifFinished ?? ifStopped ?? obeyUat(turn, task, command, source);
    case "fix":
      return ifFinished ?? ifStopped ?? obeyFix(turn, task, command.text, source);
    case "replan":
      return ifFinished ?? ifStopped ?? replan(turn, task, command.text, comment);
    case "answer":
      return ifFinished ?? answerQuestions(turn, command.text, comment);
    case "budget-rounds":
      return ifFinished ?? setRounds(turn, command.rounds, by);
    case "size":
      return (
        ifFinished ?? makeRoomForBuild(turn, task, command.lines, by) ?? setSize(turn, command.lines, by)
      );
    case "base":
      return ifFinished ?? chooseBase(turn, command.branch, by);
    case "stop":
      // The pull requests of a task that a writer has stopped are ordinary ones, whose review can be stopped.
      if (state.stop?.byWriter && source.pull) return obeyOnPull(turn, command, source);
      if (stopInquiries(turn, by) && ifFinished) return OBEYED;
      return ifFinished ?? stopTask(turn, by);
    case "retry":
      return ifFinished ?? retry(turn, task, command.text, by);
    default:
      return command satisfies never;
  }
}

/** Obeys a writer's command on an issue that is not a task yet. */
export function obeyOnIssue(turn: Turn, command: Command, source: CommandComment): CommandResult {
  if (command.name === "base") return chooseBase(turn, command.branch, source.comment.author.login);
  if (command.name === "size") return setSize(turn, command.lines, source.comment.author.login);
  return obeyAnywhere(turn, command, source);
}

/** On an issue, `/review` applies to the issue's open pull request, if it has exactly one. */
function reviewFromIssue(turn: Turn, task: Task, { number, comment }: CommandComment): CommandResult {
  const candidates = lanesOf(task.number, turn.state)
    .filter((lane) => number === task.number || number === issueNumberOf(turn.state, lane))
    .flatMap((lane) => pullOf(turn, lane) ?? [])
    .filter(({ state }) => state === "open");
  const [only] = candidates;
  if (only && candidates.length === 1) return requestReview(turn, only, comment.author.login);
  return declined(say.whichPull("/review", candidates));
}

function replan(turn: Turn, task: Task, text: string, comment: Comment): CommandResult {
  const { state } = turn;
  const by = comment.author.login;
  const wasWaiting = startAgain(turn, by);
  const isEdited = takeEditedRequest(turn, task, comment);
  if (state.adopted) requestReplan(turn, [askedBy(by, text), ...orderByLinks(turn, task)].join("\n"), by);
  else if (state.plans.length > 0)
    returnPlan(turn, by, text || (isEdited ? say.REQUEST_CHANGED : say.PLAN_AFRESH));
  else if (!isEdited && !wasWaiting) return declined(say.NO_PLAN_YET);
  if (state.interview?.answer === null) return { isObeyed: true, reply: say.ANSWER_FIRST };
  return { isObeyed: true, reply: say.replanning({ isEdited, keepsSlices: state.merges.size > 0 }) };
}

/** The writer's command takes up the links as they stand, as it does the issue's text. */
function orderByLinks(turn: Turn, task: Task): string[] {
  if (!turn.state.adopted?.watchesSubIssues) return [];
  const lanes = lanesOf(task.number, turn.state).filter(isSliceLane);
  const chosen = lanes.length > 1 ? linkedLanes(turn.state, lanes) : [];
  return changedLinks(turn, chosen, lanes).flatMap(({ lane, ...change }) => linksForPlanner(lane.id, change));
}

function answerQuestions(turn: Turn, text: string, comment: Comment): CommandResult {
  if (text && isAwaitingReply(turn.state)) {
    returnPlan(turn, comment.author.login, text);
    return { isObeyed: true, reply: STARTING_AGAIN };
  }
  if (!isOpenTo(turn.state, comment)) return declined(say.NO_QUESTIONS);
  const objection = objectionToAnswering(turn, comment);
  if (objection) return declined(objection);
  answer(turn, comment.author.login, text);
  return OBEYED;
}

function setRounds(turn: Turn, rounds: number | "unlimited", by: string): CommandResult {
  turn.record("budget.rounds-set", { by, rounds });
  return OBEYED;
}

function stopTask(turn: Turn, by: string): CommandResult {
  stop(turn, { by, byWriter: true, how: "command" });
  return OBEYED;
}

function retry(turn: Turn, task: Task, text: string, by: string): CommandResult {
  if (!task.issue.isOpen) return declined(say.REOPEN_FIRST);
  if (turn.state.stop) turn.record("task.resumed", { by });
  turn.record("retry.requested", { by, text });
  startAgain(turn, by);
  return OBEYED;
}
