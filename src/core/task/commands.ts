import { obeyAnywhere, requestReview } from "../commands/obey/anywhere.ts";
import { type CommandComment, type CommandResult, declined, OBEYED } from "../commands/obey/handle.ts";
import type { Command } from "../commands/parse/command.ts";
import { askedBy } from "../messages/replanning.ts";
import * as say from "../messages/replies.ts";
import type { Comment } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { obeyUat } from "./acceptance/uat.ts";
import { chooseBase } from "./lifecycle/choose-base.ts";
import { stop, takeEditedRequest } from "./lifecycle/start-stop.ts";
import { hasLanded, issueNumberOf, lanesOf, pullOf } from "./model/lanes.ts";
import type { Task } from "./model/task.ts";
import { answer, isOpenTo } from "./plan/questions.ts";
import { requestReplan, returnPlan } from "./plan/replan.ts";

/** What a writer's command does on a task, or on one of its slices or pull requests. */
export function obeyOnTask(turn: Turn, task: Task, command: Command, source: CommandComment): CommandResult {
  const { state } = turn;
  const by = source.comment.author.login;
  const worksAnywhere =
    ["help", "waive", "lessons", "forget"].includes(command.name) ||
    (command.name === "review" && source.pull);
  if (worksAnywhere) return obeyAnywhere(turn, command, source);
  if (state.isFinished || hasLanded(task.number, state)) return declined(say.TASK_IS_FINISHED);

  switch (command.name) {
    case "uat":
    case "uat-accept":
    case "uat-fix":
    case "uat-defer":
      return state.stop ? declined(say.TASK_IS_STOPPED) : obeyUat(turn, task, command, source);
    case "review":
      return reviewFromIssue(turn, task, source);
    case "replan":
      return state.stop ? declined(say.TASK_IS_STOPPED) : replan(turn, task, command.text, source.comment);
    case "answer":
      if (!isOpenTo(state, source.comment)) return declined(say.NO_QUESTIONS);
      answer(turn, by, command.text);
      return OBEYED;
    case "budget-rounds":
      turn.record("budget.rounds-set", { by, rounds: command.rounds });
      return OBEYED;
    case "base":
      return chooseBase(turn, command.branch, by);
    case "stop":
      stop(turn, { by, byWriter: true, how: "command" });
      return OBEYED;
    case "retry":
      if (!task.issue.isOpen) return declined(say.REOPEN_FIRST);
      if (state.stop) turn.record("task.resumed", { by });
      turn.record("retry.requested", { by, text: command.text });
      return OBEYED;
    default:
      return obeyAnywhere(turn, command, source);
  }
}

/** What a writer's command does on an issue that is no task yet. */
export function obeyOnIssue(turn: Turn, command: Command, source: CommandComment): CommandResult {
  if (command.name === "base") return chooseBase(turn, command.branch, source.comment.author.login);
  return obeyAnywhere(turn, command, source);
}

/** On an issue, `/review` means the one open pull request that it can mean. */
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
  const isEdited = takeEditedRequest(turn, task, comment);
  if (state.adopted) requestReplan(turn, askedBy(by, text));
  else if (state.plans.length > 0)
    returnPlan(turn, by, text || (isEdited ? say.REQUEST_CHANGED : say.PLAN_AFRESH));
  else if (!isEdited) return declined(say.NO_PLAN_YET);
  if (state.interview?.answer === null) return { isObeyed: true, reply: say.ANSWER_FIRST };
  return { isObeyed: true, reply: say.replanning({ isEdited, keepsSlices: state.merges.size > 0 }) };
}
