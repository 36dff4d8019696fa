import type { Command } from "../commands/command.ts";
import * as say from "../messages/replies.ts";
import { obeyAnywhere, requestReview } from "../steering/common.ts";
import { declined, OBEYED, type Response, type Utterance } from "../steering/hear.ts";
import type { Turn } from "../turn/turn.ts";
import { issueNumberOf, lanesOf, pullOf } from "./lanes.ts";
import { stop } from "./lifecycle.ts";
import type { Task } from "./task.ts";
import { obeyUat, returnPlan } from "./uat.ts";

/** What a writer's command does on a task, or on one of its slices or pull requests. */
export function obeyOnTask(turn: Turn, task: Task, command: Command, utterance: Utterance): Response {
  const { state } = turn;
  const by = utterance.comment.author.login;
  const worksAnywhere =
    ["help", "waive"].includes(command.name) || (command.name === "review" && utterance.pull);
  if (worksAnywhere) return obeyAnywhere(turn, command, utterance);
  if (state.isFinished) return declined(say.TASK_IS_FINISHED);

  switch (command.name) {
    case "uat":
    case "uat-accept":
    case "uat-fix":
    case "uat-defer":
      return state.stop ? declined(say.TASK_IS_STOPPED) : obeyUat(turn, task, command, utterance);
    case "review":
      return reviewFromIssue(turn, task, utterance);
    case "replan":
      return state.adopted ? declined(say.TOO_LATE_TO_REPLAN) : returnPlan(turn, by, command.text);
    case "answer":
      return declined(say.NO_QUESTIONS);
    case "budget-rounds":
      turn.record("budget.rounds-set", { by, rounds: command.rounds });
      return OBEYED;
    case "stop":
      stop(turn, { by, byWriter: true, how: "command" });
      return OBEYED;
    case "retry":
      if (!task.issue.isOpen) return declined(say.REOPEN_FIRST);
      if (state.stop) turn.record("task.resumed", { by });
      turn.record("retry.requested", { by, text: command.text });
      return OBEYED;
    default:
      return obeyAnywhere(turn, command, utterance);
  }
}

/** On an issue, `/review` means the one open pull request that it can mean. */
function reviewFromIssue(turn: Turn, task: Task, { number, comment }: Utterance): Response {
  const candidates = lanesOf(task.number, turn.state)
    .filter((lane) => number === task.number || number === issueNumberOf(turn.state, lane))
    .flatMap((lane) => pullOf(turn, lane) ?? [])
    .filter(({ state }) => state === "open");
  const [only] = candidates;
  if (only && candidates.length === 1) return requestReview(turn, only, comment.author.login);
  return declined(say.whichPull("/review", candidates));
}
