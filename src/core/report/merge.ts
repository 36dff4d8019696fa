/** A merged pull request, as GitHub shows it today and as it stood at its merge. */
import { spokenAt } from "../findings/bot-posts.ts";
import type { Comment, Pull, Review } from "../model/snapshot.ts";

export interface Merge {
  readonly pull: Pull;
  readonly mergedAt: number;
  /** Its last commits and the heads that force-pushes replaced, oldest first. GitHub does not date their pushes. */
  readonly commits: readonly { readonly sha: string; readonly committedAt: number }[];
  readonly dismissals: readonly Dismissal[];
  /** For each thread that is about lines, whether a later commit changed them. */
  readonly linesChanged: ReadonlyMap<string, boolean>;
  /** The people whom GitHub calls an owner, a member or a collaborator. That is no proof of write access. */
  readonly associates: readonly string[];
}

interface Dismissal {
  /** The review's node id, and its state before. */
  readonly review: string;
  readonly was: Review["state"];
  readonly by: string;
  readonly at: number;
}

/** A bot may write its whole review into an earlier comment, so its last edit is when it spoke. */
export function isLate({ mergedAt }: Merge, comment: Comment): boolean {
  return (comment.author.isBot ? spokenAt(comment) : comment.createdAt) > mergedAt;
}

/** The pull request without what came after its merge. Resolving and minimising have no date, and so stay. */
export function atMerge(merge: Merge): Pull {
  const { pull } = merge;
  const isInTime = (comment: Comment): boolean => !isLate(merge, comment);
  return {
    ...pull,
    comments: pull.comments.filter(isInTime),
    reviews: reviewsAt(merge, merge.mergedAt),
    threads: pull.threads
      .map((thread) => ({ ...thread, comments: thread.comments.filter(isInTime) }))
      .filter(({ comments }) => comments.length > 0),
  };
}

/** A dismissed approval stays one, since what it cleared when it was given stays cleared. */
export function reviewsAt({ pull, dismissals }: Merge, time: number): Review[] {
  return pull.reviews
    .filter(({ createdAt }) => createdAt <= time)
    .map((review) => {
      const dismissal = dismissals.find((each) => each.review === review.id);
      const stood = dismissal && (dismissal.at > time || dismissal.was === "APPROVED");
      return stood ? { ...review, state: dismissal.was } : review;
    });
}
