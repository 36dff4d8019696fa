import { clear, findingsAgainst, isOpen } from "../../findings/findings.ts";
import { isBarredFrom } from "../../findings/second-person.ts";
import type { Finding } from "../../ledger/state.ts";
import * as say from "../../messages/replies.ts";
import type { Comment, Pull } from "../../model/snapshot.ts";
import { SECOND } from "../../model/time.ts";
import type { Turn } from "../../turn/turn.ts";
import { type CommandResult, declined, OBEYED } from "./handle.ts";

/** Waives all the findings or none, so that a mistyped id never leaves someone wondering which were waived. */
export function waive(turn: Turn, ids: readonly string[], reason: string, waiver: Comment): CommandResult {
  const open = [...turn.state.findings.values()].filter(isOpen);
  const unknown = ids.filter((id) => !turn.state.findings.has(id));
  if (unknown.length > 0) return declined(say.unknownFindings(unknown, open));
  const named = open.filter(({ id }) => ids.includes(id));
  if (named.length === 0) return declined(say.alreadyCleared(ids));
  const unseen = named.filter((finding) => cameAfter(turn, finding, waiver));
  return unseen.length > 0 ? declined(say.raisedSinceWaiver(unseen)) : grant(turn, named, reason, waiver);
}

/** Waives what the pull request's checks showed as open when the comment was written. */
export function waiveAll(turn: Turn, pull: Pull, reason: string, waiver: Comment): CommandResult {
  const open = findingsAgainst(turn, pull).filter(isOpen);
  if (open.length === 0) return declined(say.NOTHING_TO_WAIVE);
  const unseen = open.filter((finding) => cameAfter(turn, finding, waiver));
  const seen = open.filter((finding) => !cameAfter(turn, finding, waiver));
  if (seen.length === 0) return declined(say.raisedSinceWaiver(unseen));
  const result = grant(turn, seen, reason, waiver);
  return result.isObeyed ? { ...result, reply: say.waivedAll(seen, unseen) } : result;
}

function grant(turn: Turn, findings: readonly Finding[], reason: string, { author }: Comment): CommandResult {
  if (findings.some((finding) => isBarredFrom(turn, finding, author.login)))
    return declined(say.ownWork("waive its findings"));
  for (const finding of findings) clear(turn, finding, "waived", author.login, reason);
  return OBEYED;
}

/**
 * Whether a finding got its id, or was reopened or reworded, after a comment was written. GitHub's times are whole
 * seconds, and the server's clock may differ from them, but nobody has seen what this very decision opened.
 */
function cameAfter(turn: Turn, finding: Finding, { createdAt }: Comment): boolean {
  const isLater = [finding, finding.reopened, finding.reworded].some(
    (stamp) => stamp && (!turn.isOld(stamp) || stamp.at >= createdAt + SECOND),
  );
  return isLater || (finding.comment?.createdAt ?? 0) > createdAt;
}
