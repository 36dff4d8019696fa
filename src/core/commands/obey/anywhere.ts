import { allLessons, unknownLessons } from "../../messages/lessons.ts";
import * as say from "../../messages/replies.ts";
import type { Pull } from "../../model/snapshot.ts";
import { openRequest } from "../../review/rounds.ts";
import { hasWorkflow } from "../../runs/installed.ts";
import { openInquiry, stopInquiries } from "../../talk/inquiries.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Command } from "../parse/command.ts";
import { type CommandComment, type CommandResult, declined, OBEYED } from "./handle.ts";
import { waive, waiveAll } from "./waive.ts";

/** Obeys the commands that need no task, and declines those that do. */
export function obeyAnywhere(turn: Turn, command: Command, source: CommandComment): CommandResult {
  const { comment, pull } = source;
  const by = comment.author.login;
  switch (command.name) {
    case "ask":
      return openInquiry(turn, source, command.text);
    case "help":
      return { isObeyed: true, reply: say.help() };
    case "lessons":
      return { isObeyed: true, reply: allLessons(turn.facts.get("lessons", {})) };
    case "forget":
      return forget(turn, command.ids, by);
    case "waive":
      return waive(turn, command.ids, command.reason, comment);
    case "waive-all":
      return pull ? waiveAll(turn, pull, command.reason, comment) : declined(say.WAIVE_ALL_NEEDS_PULL);
    case "review":
      return pull ? requestReview(turn, pull, by) : declined(say.REVIEW_NEEDS_PULL);
    case "fix":
      return declined(say.FIX_NEEDS_PULL);
    case "retry": {
      const result = pull ? requestReview(turn, pull, by) : declined(say.NO_TASK);
      if (result.isObeyed) turn.record("retry.requested", { by, text: command.text });
      return result;
    }
    case "stop": {
      const isReviewing = pull && openRequest(turn.state, pull.number);
      if (isReviewing) turn.record("review.withdrawn", { pull: pull.number });
      return stopInquiries(turn, by) || isReviewing ? OBEYED : declined(say.NOTHING_TO_STOP);
    }
    case "budget-usd":
      if (!pull && !turn.state.task && turn.state.inquiries.size === 0) return declined(say.NO_TASK);
      turn.record("budget.usd-set", { by, usd: command.usd });
      return OBEYED;
    case "proof":
      return declined(say.PROOF_NEEDS_PULL);
    case "uat":
    case "uat-accept":
    case "uat-fix":
    case "uat-defer":
    case "answer":
    case "budget-rounds":
    case "size":
    case "replan":
    case "base":
      return declined(pull ? say.NOT_OUR_PULL : say.NO_TASK);
    default:
      return command satisfies never;
  }
}

export function requestReview(turn: Turn, pull: Pull, by: string): CommandResult {
  if (pull.state !== "open") return declined(say.PULL_IS_CLOSED);
  if (openRequest(turn.state, pull.number)?.head === pull.head)
    return declined(say.alreadyReviewing(pull.head));
  if (!hasWorkflow(turn)) return declined(say.REVIEW_NEEDS_WORKFLOW);
  turn.record("review.requested", { pull: pull.number, head: pull.head, by });
  return { isObeyed: true, reply: say.reviewStarted(pull) };
}

function forget(turn: Turn, ids: readonly string[], by: string): CommandResult {
  const known = turn.facts.get("lessons", {}).map(({ id }) => id);
  const unknown = ids.filter((id) => !known.includes(id));
  if (unknown.length > 0) return declined(unknownLessons(unknown));
  turn.record("lessons.forgotten", { by, ids: [...ids] });
  return OBEYED;
}
