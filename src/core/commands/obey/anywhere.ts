import { clear, isOpen } from "../../findings/findings.ts";
import type { Finding } from "../../ledger/state.ts";
import { allLessons, unknownLessons } from "../../messages/lessons.ts";
import * as say from "../../messages/replies.ts";
import type { Comment, Pull } from "../../model/snapshot.ts";
import { SECOND } from "../../model/time.ts";
import { openRequest } from "../../review/rounds.ts";
import { hasWorkflow } from "../../runs/installed.ts";
import { openInquiry, stopInquiries } from "../../talk/inquiries.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Command } from "../parse/command.ts";
import { type CommandComment, type CommandResult, declined, OBEYED } from "./handle.ts";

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
      return waive(turn, command, comment);
    case "review":
      return pull ? requestReview(turn, pull, by) : declined(say.REVIEW_NEEDS_PULL);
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

/** Waives all the findings or none, so that a mistyped id never leaves someone wondering which were waived. */
function waive(
  turn: Turn,
  { ids, reason }: Extract<Command, { name: "waive" }>,
  waiver: Comment,
): CommandResult {
  const open = [...turn.state.findings.values()].filter(isOpen);
  const unknown = ids.filter((id) => !turn.state.findings.has(id));
  if (unknown.length > 0) return declined(say.unknownFindings(unknown, open));
  const waived = open.filter(({ id }) => ids.includes(id));
  if (waived.length === 0) return declined(say.alreadyCleared(ids));
  const unseen = waived.filter((finding) => cameAfter(turn, finding, waiver));
  if (unseen.length > 0) return declined(say.raisedSinceWaiver(unseen));
  for (const finding of waived) clear(turn, finding, "waived", waiver.author.login, reason);
  return OBEYED;
}

/**
 * Whether a finding got its id after a comment was written. GitHub's times are whole seconds, and the server's
 * clock may differ from them, but nobody has seen an id that this very decision gave out.
 */
function cameAfter(turn: Turn, finding: Finding, { createdAt }: Comment): boolean {
  return (
    !turn.isOld(finding) || finding.at >= createdAt + SECOND || (finding.comment?.createdAt ?? 0) > createdAt
  );
}

function forget(turn: Turn, ids: readonly string[], by: string): CommandResult {
  const known = turn.facts.get("lessons", {}).map(({ id }) => id);
  const unknown = ids.filter((id) => !known.includes(id));
  if (unknown.length > 0) return declined(unknownLessons(unknown));
  turn.record("lessons.forgotten", { by, ids: [...ids] });
  return OBEYED;
}
