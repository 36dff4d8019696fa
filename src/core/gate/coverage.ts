import type { Notice } from "../dialects/reading.ts";
import { isSameAuthor, standingsOf } from "../findings/authors.ts";
import { type BotPost, botPosts } from "../findings/bot-posts.ts";
import { seenId } from "../ledger/names.ts";
import type { Pull } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import type { Coverage } from "./input.ts";

type Reviewed = Pick<BotPost, "comment" | "commit" | "at">;

export function observeCoverage(
  turn: Turn,
  pull: Pull,
  ownReview: "current" | "outdated" | "none",
): Coverage {
  const posts = botPosts(turn, pull);
  const reviews = [
    ...writersReviews(turn, pull),
    ...posts.filter(({ kind }) => kind === "review" || kind === "threads"),
  ]
    .filter(({ comment }) => ![turn.situation.self, pull.author.login].includes(comment.author.login))
    .sort((a, b) => a.at - b.at);
  const latest = new Map(reviews.map((review) => [review.comment.author.login, review]));
  const onHead = [...latest.values()].filter(({ commit }) => commit === pull.head);
  for (const review of onHead) recordBase(turn, pull, review);
  const current = onHead
    .filter((review) => isAgainstBase(turn, pull, review))
    .map(({ comment }) => comment.author.login);
  const outdated = [...latest.keys()].filter((login) => !current.includes(login));

  const declined = new Map<string, Notice>();
  for (const { kind, commit, comment } of posts) {
    const { login } = comment.author;
    if (kind === "review" || kind === "threads" || (kind === "status" && commit !== pull.head)) continue;
    if (!current.some((reviewer) => isSameAuthor(reviewer, login))) declined.set(login, kind);
  }
  return {
    current: ownReview === "current" ? ["Slicewise", ...current] : current,
    outdated: ownReview === "outdated" ? ["Slicewise", ...outdated] : outdated,
    declined: [...declined].map(([bot, notice]) => ({ bot, notice })),
  };
}

/** Whether a review was of the change against the branch that is now its base, as far as is known. */
export function isAgainstBase({ state: { seen } }: Turn, pull: Pull, review: Reviewed): boolean {
  const id = idOf(review);
  return !seen.has(seenId.review(id)) || seen.has(seenId.reviewAgainst(id, pull.baseBranch));
}

function writersReviews(turn: Turn, pull: Pull): Reviewed[] {
  const withThreads = new Set(pull.threads.map(({ comments }) => comments[0]?.reviewId));
  // GitHub also wraps each reply to a thread in a review.
  const real = pull.reviews.filter(
    ({ id, author, state, body }) =>
      !author.isBot &&
      author.login !== pull.author.login &&
      state !== "DISMISSED" &&
      (state !== "COMMENTED" || body.trim() !== "" || withThreads.has(id)),
  );
  const standingOf = standingsOf(
    turn,
    real.map(({ author }) => author),
  );
  return real
    .filter(({ author }) => standingOf(author) === "writer")
    .map((review) => ({ comment: review, commit: review.commit, at: review.createdAt }));
}

/** A review names its commit but not its base, so the base at first sight is recorded. */
function recordBase(turn: Turn, pull: Pull, review: Reviewed): void {
  const key = idOf(review);
  if (turn.state.seen.has(seenId.review(key))) return;
  for (const id of [seenId.review(key), seenId.reviewAgainst(key, pull.baseBranch)])
    turn.record("item.seen", { id });
}

function idOf({ comment, commit }: Reviewed): string {
  return comment.kind === "review" ? comment.id : seenId.commentOn(comment.id, commit ?? "");
}
