import type { EventData, Receipt } from "../ledger/events.ts";
import type { WriteName } from "../ledger/names.ts";
import { lastRetry, receiptOf, type Stamp, type Tampering } from "../ledger/state.ts";
import { blocks } from "../messages/format.ts";
import * as say from "../messages/tampering.ts";
import type { Comment } from "../model/snapshot.ts";
import { MINUTE } from "../model/time.ts";
import type { Asking } from "../turn/progress.ts";
import type { Turn } from "../turn/turn.ts";

/**
 * Any writer can edit, delete or hide Slicewise's comments. An answer counts only if it is to what Slicewise
 * wrote, so a comment that awaits one is posted again after that.
 */

const MAX_TAMPERINGS = 3;
const COMMENT_IS_LISTED_WITHIN = MINUTE;
/** Someone who answers this soon after a replacement may have been reading what it replaced. */
const TIME_TO_NOTICE_A_REPLACEMENT = MINUTE;

/** A plan, a sheet or the planner's questions. */
export interface Post {
  readonly kind: say.PostKind;
  /** The issue or pull request where it is posted. */
  readonly on: number;
  /** The write of the copy that counts, and that of each copy before it, oldest first. */
  readonly name: WriteName;
  readonly earlier: readonly WriteName[];
}

export interface Posting {
  /** The comment's URL, while it shows what was written. */
  readonly url?: string | undefined;
  /** Set once copy after copy has been changed. */
  readonly asking?: Asking;
}

/** Posts the copy that counts, and notices when it has been tampered with, which calls for the next. */
export function keepPosted(turn: Turn, post: Post, body: () => string): Posting {
  const { state } = turn;
  if (noticeTampering(turn, post, null)) return {};
  const tamperings = post.earlier.flatMap((name) => state.tamperings.get(name) ?? []);
  const last = tamperings.at(-1);
  if (last && tamperings.filter(({ seq }) => seq > lastRetry(state)).length >= MAX_TAMPERINGS)
    return { asking: say.keepsHappening(post.kind, last, post.name) };
  const posted = turn.write(post.name, () => ({
    kind: "comment",
    issue: post.on,
    body: blocks(last && say.postedAgain(post.kind, last), body()),
  }));
  return { url: posted?.url };
}

/** The reply to an answer whose writer may have read a changed copy, or null if they cannot have. */
export function objectionTo(turn: Turn, post: Post, answer: Comment): string | null {
  const { state } = turn;
  const posted = receiptOf(state, post.name);
  const tampering = posted && isAfter(answer, posted) && noticeTampering(turn, post, answer);
  if (tampering) return say.didNotCount(post.kind, tampering, undefined);
  const previous = post.earlier.map((name) => state.tamperings.get(name)).at(-1);
  const isTooSoon = !posted || isTooSoonAfter(answer, posted);
  return previous && isTooSoon ? say.didNotCount(post.kind, previous, posted?.url) : null;
}

export function isAfter(comment: Comment, posted: Receipt & Stamp): boolean {
  const postedAt = posted.createdAt ?? posted.at;
  if (comment.createdAt !== postedAt) return comment.createdAt > postedAt;
  // Within one second, only the ids of two conversation comments tell which came first.
  return comment.kind !== "comment" || Number(comment.databaseId) > Number(posted.id);
}

export function isTooSoonAfter(comment: Comment, replacement: Receipt & Stamp): boolean {
  return comment.createdAt < (replacement.createdAt ?? replacement.at) + TIME_TO_NOTICE_A_REPLACEMENT;
}

function noticeTampering(turn: Turn, post: Post, answer: Comment | null): Tampering | undefined {
  const { tamperings, offers } = turn.state;
  const { name } = post;
  const deed = tamperings.has(name) ? null : deedAgainst(turn, post, answer);
  if (deed) {
    turn.record("post.tampered", { name, ...deed });
    if (offers.some((offer) => offer.name === name))
      turn.record("offer.voided", { name, reason: `${say.whatHappened(post.kind, deed)}.` });
  }
  return tamperings.get(name);
}

/** What has been done to a post. GitHub gives no time for a deletion or a hiding, so either precedes any answer. */
function deedAgainst(
  turn: Turn,
  { name, on }: Post,
  answer: Comment | null,
): Omit<EventData<"post.tampered">, "name"> | null {
  const { issues, pulls } = turn.snapshot;
  const posted = receiptOf(turn.state, name);
  const comments = [...issues, ...pulls].find(({ number }) => number === on)?.comments;
  if (!posted || !comments) return null;

  const comment = comments.find(({ databaseId }) => databaseId === posted.id);
  if (!comment) {
    // GitHub's lists lag, but not one that already shows a later answer.
    const isDeleted = answer !== null || turn.hasReached(posted.at + COMMENT_IS_LISTED_WITHIN);
    return isDeleted ? { how: "deleted", by: null } : null;
  }
  if (comment.isHidden) return { how: "hidden", by: null };
  const { id, edit } = comment;
  if (!edit || edit.by.login === turn.situation.self) return null;
  // The last edit may only have undone an earlier one, so the first is what must follow the answer.
  const isAfterAnswer =
    answer !== null &&
    edit.at > answer.createdAt &&
    (turn.facts.get("firstEdit", { comment: id }) ?? 0) > answer.createdAt;
  return isAfterAnswer ? null : { how: "edited", by: edit.by.login };
}
