import type { Pull, Review } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { isSameAuthor, standingsOf } from "./authors.ts";
import { read } from "./sightings.ts";

/** Who has looked at a pull request. No findings means little if nobody has. */
export interface Coverage {
  /** Those who reviewed the head commit. */
  readonly current: readonly string[];
  /** Those who reviewed only an earlier one. */
  readonly outdated: readonly string[];
  /** Bots whose last word was that they would not review it. */
  readonly declined: readonly { readonly bot: string; readonly notice: "quota" | "skipped" }[];
}

export function coverageOf(turn: Turn, pull: Pull, ownReview: "current" | "outdated" | "none"): Coverage {
  const { self } = turn.situation;
  const candidates = pull.reviews.filter(
    (review) => ![self, pull.author.login].includes(review.author.login) && isRealReview(pull, review),
  );
  const standingOf = standingsOf(
    turn,
    candidates.map(({ author }) => author),
  );
  const reviews = candidates.filter(({ author }) => ["writer", "bot"].includes(standingOf(author)));
  const reviewers = (list: readonly Review[]): string[] => [
    ...new Set(list.map(({ author }) => author.login)),
  ];
  const current = reviewers(reviews.filter(({ commit }) => commit === pull.head));
  const outdated = reviewers(reviews).filter((login) => !current.includes(login));

  const declined = new Map<string, "quota" | "skipped">();
  for (const comment of [...pull.comments, ...pull.reviews]) {
    if (standingOf(comment.author) !== "bot") continue;
    const { login } = comment.author;
    const { notice } = read(comment);
    const hasReviewed = current.some((reviewer) => isSameAuthor(reviewer, login));
    if ((notice === "quota" || notice === "skipped") && !hasReviewed) declined.set(login, notice);
  }
  return {
    current: ownReview === "current" ? ["Slicewise", ...current] : current,
    outdated: ownReview === "outdated" ? ["Slicewise", ...outdated] : outdated,
    declined: [...declined].map(([bot, notice]) => ({ bot, notice })),
  };
}

/** GitHub also wraps each reply to a thread in a review, and bots post their excuses as reviews. */
function isRealReview(pull: Pull, review: Review): boolean {
  if (review.state === "DISMISSED" || read(review).notice !== null) return false;
  if (review.state !== "COMMENTED" || review.body.trim() !== "") return true;
  return pull.threads.some(({ comments }) => comments[0]?.reviewId === review.id);
}
