import { isSameAuthor, standingsOf } from "../findings/authors.ts";
import { read } from "../findings/readings.ts";
import { seenId } from "../ledger/names.ts";
import type { Pull, Review } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import type { Coverage } from "./input.ts";

export function observeCoverage(
  turn: Turn,
  pull: Pull,
  ownReview: "current" | "outdated" | "none",
): Coverage {
  const { self } = turn.situation;
  const withThreads = new Set(pull.threads.map(({ comments }) => comments[0]?.reviewId));
  // GitHub also wraps each reply to a thread in a review, and bots post notices such as "out of quota" as
  // reviews.
  const isReal = (review: Review): boolean =>
    review.state !== "DISMISSED" &&
    read(turn, review).notice === null &&
    (review.state !== "COMMENTED" || review.body.trim() !== "" || withThreads.has(review.id));
  const candidates = pull.reviews.filter(
    (review) => ![self, pull.author.login].includes(review.author.login) && isReal(review),
  );
  const standingOf = standingsOf(
    turn,
    candidates.map(({ author }) => author),
  );
  const latest = new Map(
    candidates
      .filter(({ author }) => ["writer", "bot"].includes(standingOf(author)))
      .map((review) => [review.author.login, review]),
  );
  const onHead = [...latest.values()].filter(({ commit }) => commit === pull.head);
  for (const review of onHead) recordBase(turn, pull, review);
  const current = onHead
    .filter(({ id }) => turn.state.seen.has(seenId.reviewAgainst(id, pull.baseBranch)))
    .map(({ author }) => author.login);
  const outdated = [...latest.keys()].filter((login) => !current.includes(login));

  const declined = new Map<string, "quota" | "skipped">();
  for (const comment of [...pull.comments, ...pull.reviews]) {
    if (standingOf(comment.author) !== "bot") continue;
    const { login } = comment.author;
    const { notice } = read(turn, comment);
    const hasReviewed = current.some((reviewer) => isSameAuthor(reviewer, login));
    if ((notice === "quota" || notice === "skipped") && !hasReviewed) declined.set(login, notice);
  }
  return {
    current: ownReview === "current" ? ["Slicewise", ...current] : current,
    outdated: ownReview === "outdated" ? ["Slicewise", ...outdated] : outdated,
    declined: [...declined].map(([bot, notice]) => ({ bot, notice })),
  };
}

/** A review names its commit but not its base, so the base at first sight is recorded. */
function recordBase(turn: Turn, pull: Pull, { id: review }: Review): void {
  if (turn.state.seen.has(seenId.review(review))) return;
  for (const id of [seenId.review(review), seenId.reviewAgainst(review, pull.baseBranch)])
    turn.record("item.seen", { id });
}
