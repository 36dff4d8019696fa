import { isFromBeforeUpgrade } from "../commands/parse/of-comment.ts";
import { isListed } from "../dialects/listed.ts";
import type { Notice } from "../dialects/reading.ts";
import { type Comment, commentsOn, type InlineComment, type Pull, type Review } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { isSameAuthor } from "./authors.ts";
import { read } from "./readings.ts";

/** What listed bots have posted about a pull request as a whole, and which commit each post is about. */

export interface BotPost {
  readonly comment: Comment | Review;
  /** A review with only `threads` may be the first of several, and so says nothing by what it leaves out. */
  readonly kind: "review" | "threads" | Notice;
  readonly commit: string | null;
  readonly at: number;
}

/** The reviews and notices of listed bots, oldest first. A post that someone else has edited is neither. */
export function botPosts(turn: Turn, pull: Pull): BotPost[] {
  const withThreads = new Set(pull.threads.map(({ comments }) => comments[0]?.reviewId));
  const kindOf = (comment: Comment | Review): BotPost["kind"] | null => {
    const { notice, isReview } = read(turn, comment);
    if (notice) return notice;
    if (!("state" in comment)) return isReview ? "review" : null;
    if (comment.state === "DISMISSED") return null;
    if (comment.state !== "COMMENTED" || comment.body.trim() !== "") return "review";
    // GitHub also wraps each reply to a thread in a review.
    return withThreads.has(comment.id) ? "threads" : null;
  };
  return [...pull.comments, ...pull.reviews]
    .filter(({ author }) => author.isBot && isListed(turn.config, author.login))
    .filter(isAsWritten)
    .flatMap((comment) => {
      const kind = kindOf(comment);
      return kind ? [{ comment, kind, commit: commitOf(turn, pull, comment), at: spokenAt(comment) }] : [];
    })
    .sort((a, b) => a.at - b.at);
}

/** Whether a comment's text is its author's, since anyone with write access can edit it. */
export function isAsWritten({ author, edit }: Comment): boolean {
  return edit === null || isSameAuthor(edit.by.login, author.login);
}

export function writtenAt({ createdAt, edit }: Comment): number {
  return edit?.at ?? createdAt;
}

/** When a comment last spoke of the code. A bot may rewrite a conversation comment for each push, but no review. */
export function spokenAt(comment: Comment): number {
  return comment.kind === "comment" ? writtenAt(comment) : comment.createdAt;
}

/** Whether a time is before the upgrade from a release whose rules were not these. Nothing then has a new effect. */
export function isBeforeUpgrade({ situation }: Turn, time: number): boolean {
  return isFromBeforeUpgrade({ createdAt: time }, situation);
}

/** Whether a time is before the App was installed. A new store dates that too late, so after a restore none is. */
export function isBeforeInstallation({ state, situation }: Turn, time: number): boolean {
  return state.restores.length === 0 && time < situation.listeningSince;
}

const indexes = new WeakMap<Pull, ReadonlyMap<string, Comment | Review | InlineComment>>();

export function commentWithId(pull: Pull, id: string | null): Comment | Review | InlineComment | undefined {
  const index = indexes.get(pull) ?? new Map(commentsOn(pull).map((comment) => [comment.id, comment]));
  indexes.set(pull, index);
  return index.get(id ?? "");
}

export function commitOfReview(pull: Pull, id: string | null): string | null {
  const review = commentWithId(pull, id);
  return review && "commit" in review ? review.commit : null;
}

/** The commit that a bot's comment is about. GitHub gives none for a comment in the conversation. */
export function commitOf(turn: Turn, pull: Pull, comment: Comment | InlineComment): string | null {
  if (comment.kind !== "comment")
    return commitOfReview(pull, "reviewId" in comment ? comment.reviewId : comment.id);
  const known = turn.state.commentCommits.get(comment.id);
  const isUnderWay = read(turn, comment).notice === "status";
  const isNoted = known?.writtenAt === writtenAt(comment) && known.isUnderWay === isUnderWay;
  if (known && (isNoted || comment.isHidden || !isAsWritten(comment))) return known.commit;

  // A review that was under way is of the commit that it began with, whatever has been pushed since.
  const named = isUnderWay ? undefined : commitNamedIn(turn, pull, comment.body, known?.commit ?? null);
  const begunOn = (): string | null =>
    known?.isUnderWay ? known.commit : headAt(turn, pull, writtenAt(comment));
  const commit = named === undefined ? begunOn() : named;
  turn.record("comment.commit-noted", {
    commentId: comment.id,
    writtenAt: writtenAt(comment),
    commit,
    isUnderWay,
  });
  return commit;
}

/** A short hash alone may be any commit that the text speaks of, so it must follow such words as these. */
const REVIEWED_COMMIT =
  /\breviewed (?:commit|changes in|up to)(?:<code>|\W){1,12}(?:[\da-f]{7,40}\.{2,3})?([\da-f]{7,40})\b/i;

/**
 * The head, if the text names it. Otherwise the commit that it says it reviewed, which is null if a force-push has
 * replaced it. Otherwise the newest commit that it names in full, as links and markers do.
 */
function commitNamedIn(
  { facts }: Turn,
  pull: Pull,
  body: string,
  earlier: string | null,
): string | null | undefined {
  const named: readonly string[] = body.match(/\b[\da-f]{7,40}\b/g) ?? [];
  if (named.some((start) => pull.head.startsWith(start))) return pull.head;
  const reviewed = REVIEWED_COMMIT.exec(body)?.[1];
  if (!reviewed && !named.some((sha) => sha.length === 40)) return undefined;
  const commits = [earlier ?? "", ...facts.diff(pull.baseHead, pull.head).commits.map(({ sha }) => sha)];
  if (reviewed) return commits.find((sha) => sha.startsWith(reviewed)) ?? null;
  return commits.findLast((sha) => named.includes(sha));
}

function headAt({ facts }: Turn, pull: Pull, time: number): string | null {
  if (pull.isFirstHead || time > (pull.headSince ?? Infinity)) return pull.head;
  if (pull.isFork) return null;
  return facts.get("pushes", { branch: pull.headBranch }).findLast(({ at }) => at < time)?.head ?? null;
}
