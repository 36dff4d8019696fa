import { seenId } from "../ledger/names.ts";
import type { Finding } from "../ledger/state.ts";
import { repeatedByBot } from "../messages/review.ts";
import type { Comment, Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { titleAsDrawn } from "../words/visible-words.ts";
import {
  commitOf,
  commitOfReview,
  isAsWritten,
  isBeforeInstallation,
  isBeforeUpgrade,
  spokenAt,
} from "./bot-posts.ts";
import { endingOf, isActedOn } from "./endings.ts";
import { isOpen } from "./findings.ts";
import { read } from "./readings.ts";

/** When, and of which commit, a finding was last said to hold. A fix is whatever changes its file after that. */

export interface Statement {
  readonly commentId: string;
  readonly writtenAt: number;
  readonly commit: string | null;
}

/** Whether its clearance says that a fault is gone, which a repeat contradicts. A waiver says that it may stay. */
export function wasMended(finding: Finding): boolean {
  return isActedOn(endingOf(finding));
}

export function lastStatement(pull: Pull, { statement, comment, threadId }: Finding): Statement | null {
  if (statement) return statement;
  const own = comment && { commentId: comment.id, writtenAt: comment.createdAt };
  if (own && comment.reviewId !== null) return { ...own, commit: commitOfReview(pull, comment.reviewId) };
  const first = threadId === null ? undefined : pull.threads.find(({ id }) => id === threadId)?.comments[0];
  if (!first) return own && { ...own, commit: null };
  return {
    commentId: first.id,
    writtenAt: first.createdAt,
    ...own,
    commit: commitOfReview(pull, first.reviewId),
  };
}

/** Notes the commit of a finding in a bot's conversation comment. If that is unknown, a fix must come after now. */
export function noteFirstStatement(turn: Turn, pull: Pull, finding: Finding, comment: Comment): void {
  const { id, title, statement, threadId } = finding;
  if (statement || threadId !== null || comment.kind !== "comment" || !isOpen(finding)) return;
  const writtenAt = finding.comment?.createdAt ?? comment.createdAt;
  const commit = (writtenAt === spokenAt(comment) && commitOf(turn, pull, comment)) || pull.head;
  const first = { commentId: comment.id, writtenAt, commit, title, url: comment.url };
  turn.record("finding.stated", { id, statement: first, isRepeat: false });
}

/** Takes a bot's comment as saying that a finding still holds, and reopens it if it had been taken for mended. */
export function restate(
  turn: Turn,
  pull: Pull,
  finding: Finding,
  comment: Comment,
  { title, isStillThere }: { readonly title: string; readonly isStillThere?: boolean | undefined },
): void {
  const last = lastStatement(pull, finding);
  const writtenAt = spokenAt(comment);
  if (!last || writtenAt <= last.writtenAt || isBeforeUpgrade(turn, writtenAt) || !isAsWritten(comment))
    return;
  // Under a notice that the bot is at work, a comment still holds the last round's findings.
  if ((!isOpen(finding) && !wasMended(finding)) || read(turn, comment).notice !== null) return;
  const isNewComment = comment.createdAt > last.writtenAt;
  // A summary that is edited in place may list a thread for some time after its fix, so only the thread speaks.
  if (!isNewComment && finding.threadId !== null) return;

  const commit = commitOf(turn, pull, comment) ?? pull.head;
  // The summary that follows a round's threads repeats nothing.
  const known = seenId.repeatOfFinding(comment.id, finding.id);
  const isAfterClearing = isNewComment && !isOpen(finding) && !turn.state.seen.has(known);
  const isRepeat = isStillThere === true || commit !== last.commit || isAfterClearing;
  if (!turn.state.seen.has(known)) turn.record("item.seen", { id: known });
  if (!isRepeat && finding.threadId !== null) return;
  // For the same reason, an edit that still lists an open finding does not show that a push has failed to fix it.
  const faulty = isNewComment || !isOpen(finding) ? commit : (last.commit ?? commit);
  const statement = { commentId: comment.id, writtenAt, commit: faulty, title, url: comment.url };
  // Nobody knows whether a thread was resolved before or after a repeat that is older than the installation.
  const counts = isRepeat && !isBeforeInstallation(turn, writtenAt);
  turn.record("finding.stated", { id: finding.id, statement, isRepeat: counts });
  if (!counts || isOpen(finding)) return;
  turn.record("finding.reopened", { id: finding.id });
  if (finding.answers.length > 0)
    turn.record("finding.upheld", { id: finding.id, reason: repeatedByBot(titleAsDrawn(title, comment)) });
}
