import type { Clearance } from "../ledger/events.ts";
import type { Finding } from "../ledger/state.ts";
import { type Comment, type Pull, type Thread } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { isSameAuthor } from "./authors.ts";
import {
  type BotPost,
  botPosts,
  commentWithId,
  commitOf,
  isAsWritten,
  isBeforeUpgrade,
  writtenAt,
} from "./bot-posts.ts";
import { hasChanged } from "./changes.ts";
import { clearAt, findingsOn, isOpen } from "./findings.ts";
import { read } from "./readings.ts";
import { needsWriter } from "./second-person.ts";
import { lastStatement, type Statement } from "./statements.ts";
import { isSameTitle } from "./titles.ts";

/** How a bot's finding ends with no person's say. A bot's word alone is never enough: the file must have changed. */

/** A reason to think that a finding is gone from a commit. */
interface Sign {
  readonly how: Clearance["how"];
  readonly commit: string | null;
}

/** A finding, and what its bot has posted. */
interface Case {
  readonly finding: Finding;
  readonly stated: Statement;
  /** Nothing that the bot wrote before this counts. */
  readonly since: number;
  readonly thread: Thread | undefined;
  readonly posts: readonly BotPost[];
}

export function observeBotClearances(turn: Turn, pull: Pull): void {
  const findings = findingsOn(turn.state, [pull.number]).filter(({ source }) => source === "bot");
  if (findings.length === 0) return;
  const allPosts = botPosts(turn, pull);
  const threads = new Map(pull.threads.map((thread) => [thread.id, thread]));

  for (const finding of findings) {
    const stated = lastStatement(pull, finding);
    if (!stated) continue;
    if (finding.cleared?.how === "minimised" && commentWithId(pull, stated.commentId)?.isHidden === false)
      turn.record("finding.reopened", { id: finding.id });
    if (!isOpen(finding) || stated.commit === pull.head) continue;

    const subject: Case = {
      finding,
      stated,
      since: Math.max(stated.writtenAt, finding.undone?.at ?? 0),
      thread: threads.get(finding.threadId ?? ""),
      posts: allPosts.filter(({ comment }) => isSameAuthor(comment.author.login, finding.author)),
    };
    const sign = [
      ...saidToBeFixed(turn, pull, subject),
      ...leftOutOfEdit(turn, pull, subject),
      ...leftOutOfReview(turn, subject),
      ...putAway(turn, pull, subject),
    ].find(({ commit }) => mayClearItself(turn, pull, finding, commit));
    if (sign) clearAt(turn, pull, finding, sign.how, finding.author);
  }
}

/** Whether a bot's word about a commit can clear its finding: the file has changed there, and is not back. */
export function mayClearItself(turn: Turn, pull: Pull, finding: Finding, commit: string | null): boolean {
  const faulty = lastStatement(pull, finding)?.commit;
  if (!faulty || commit === null || needsWriter(turn, pull, finding)) return false;
  return [commit, pull.head].every((later) => hasChanged(turn, pull, finding.path, faulty, later));
}

/**
 * Whether a bot that has deleted a finding, or edited it out, takes it back. It does not if it calls it fixed, nor
 * if it replaces a summary with a notice or with another review, which may only have missed the fault.
 */
export function isRetraction(turn: Turn, pull: Pull, finding: Finding, edited: Comment | null): boolean {
  if (edited && isBeforeUpgrade(turn, writtenAt(edited))) return true;
  if (needsWriter(turn, pull, finding)) return false;
  if (edited && (read(turn, edited).notice !== null || callsFixed(turn, edited, finding))) return false;
  if (edited?.kind === "comment" && read(turn, edited).isReview) return false;
  const isInline = edited ? edited.kind === "inline" : finding.threadId !== null;
  const stated = lastStatement(pull, finding);
  return isInline || (stated?.commentId === finding.comment?.id && stated?.commit === pull.head);
}

/** A summary that still shows a finding's title, though no longer as a finding, has ticked it off. */
function callsFixed(turn: Turn, comment: Comment, { title }: Finding): boolean {
  const { saysFixed, findings } = read(turn, comment);
  if (comment.kind === "inline") return saysFixed;
  // A title that was cut short may end in part of a word.
  const isShown = isSameTitle(title.replace(/\S*…$/, ""), comment.body);
  return isShown && !findings.some((found) => found.title === title);
}

function isLaterWord(turn: Turn, comment: Comment, { finding, since }: Case): boolean {
  const isTheBots = isSameAuthor(comment.author.login, finding.author) && isAsWritten(comment);
  return isTheBots && writtenAt(comment) > since && !isBeforeUpgrade(turn, writtenAt(comment));
}

function saidToBeFixed(turn: Turn, pull: Pull, subject: Case): Sign[] {
  const isSaid = subject.thread?.comments.some(
    (comment) => isLaterWord(turn, comment, subject) && read(turn, comment).saysFixed,
  );
  return isSaid ? [{ how: "addressed", commit: pull.head }] : [];
}

/** The bot has rewritten the summary that raised the finding, and it is no longer there. */
function leftOutOfEdit(turn: Turn, pull: Pull, subject: Case): Sign[] {
  const { finding, stated } = subject;
  const comment = commentWithId(pull, stated.commentId);
  if (!comment || comment.id !== finding.comment?.id || !isLaterWord(turn, comment, subject)) return [];
  const { notice, findings } = read(turn, comment);
  const isListed = findings.some(
    ({ title }) => title === finding.title || title === finding.statement?.title,
  );
  if (notice !== null || isListed || comment.kind === "inline" || finding.comment.requestsChanges) return [];
  return [
    { how: "superseded", commit: comment.kind === "comment" ? commitOf(turn, pull, comment) : pull.head },
  ];
}

/** The bot's newest review does not repeat a finding that has no thread, or none that anyone would resolve again. */
function leftOutOfReview(turn: Turn, subject: Case): Sign[] {
  const { finding, stated, thread, posts } = subject;
  const isSpent = thread?.isResolved || thread?.comments.some((comment) => read(turn, comment).saysFixed);
  const wasReopened = isSpent && (finding.repeated ?? finding.undone);
  const review = newestReview(turn, subject);
  if (!review || (finding.threadId !== null && !wasReopened)) return [];
  // One round may be several posts, of which only one lists the findings.
  const isOfThatRound = posts.some(
    (post) => post !== review && post.comment.id === stated.commentId && post.commit === review.commit,
  );
  const isApproval = "state" in review.comment && review.comment.state === "APPROVED";
  return isOfThatRound ? [] : [{ how: isApproval ? "approved" : "superseded", commit: review.commit }];
}

/** The finding's comment is minimised, or the bot has deleted it. */
function putAway(turn: Turn, pull: Pull, subject: Case): Sign[] {
  const { finding, stated, thread, posts } = subject;
  const newest = posts.at(-1);
  // A bot may put its old review away as it starts the next.
  if (finding.undone || (newest?.kind === "status" && newest.commit === pull.head)) return [];
  if (isSameAuthor(turn.state.deletions.get(stated.commentId) ?? "", finding.author))
    return [{ how: "superseded", commit: pull.head }];

  const ids =
    thread && !thread.isResolved ? [stated.commentId, finding.comment?.id ?? null] : [stated.commentId];
  // GitHub says neither when a comment was minimised, nor by whom. It may have been the author of the change.
  if (isBeforeUpgrade(turn, stated.writtenAt) || !ids.every((id) => commentWithId(pull, id)?.isHidden))
    return [];
  const commit = turn.config.gate.secondPerson ? (newestReview(turn, subject)?.commit ?? null) : pull.head;
  return [{ how: "minimised", commit }];
}

function newestReview(turn: Turn, { posts, since }: Case): BotPost | undefined {
  const review = posts.findLast(({ kind }) => kind === "review");
  return review && review.at > since && !isBeforeUpgrade(turn, review.at) ? review : undefined;
}
