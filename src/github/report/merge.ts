import { z } from "zod";
import type { Merge } from "../../core/report/merge.ts";
import { type Context, timestamp } from "../client/context.ts";
import { actorNode, commentNode, oidNode, shownNodes, toComment } from "../snapshot/nodes.ts";
import { connection, Pager } from "../snapshot/pages.ts";
import {
  COMMENTS,
  REVIEWS,
  reviewNode,
  THREADS,
  threadNode,
  toSubmittedReview,
  toThreads,
} from "../snapshot/pull.ts";
import { THREADS_PAGE } from "./documents.ts";

const ASSOCIATES = ["OWNER", "MEMBER", "COLLABORATOR"];

const association = { authorAssociation: z.string() };

const datedThreadNode = threadNode.extend({ isOutdated: z.boolean() });

const commitNode = z
  .object({ commit: oidNode.extend({ committedDate: timestamp }).nullable() })
  .transform(({ commit }) => commit && { sha: commit.oid, committedAt: commit.committedDate });

const dismissalNode = z
  .object({
    createdAt: timestamp,
    previousReviewState: reviewNode.shape.state,
    actor: actorNode,
    review: z.object({ id: z.string() }).nullable(),
  })
  .transform(({ createdAt, previousReviewState: was, actor, review }) =>
    review && was !== "PENDING" ? { review: review.id, was, by: actor.login, at: createdAt } : null,
  );

export const mergeNode = z.object({
  id: z.string(),
  number: z.int(),
  url: z.string(),
  title: z.string(),
  author: actorNode,
  ...association,
  isCrossRepository: z.boolean(),
  headRefName: z.string(),
  headRefOid: z.string(),
  baseRefName: z.string(),
  baseRefOid: z.string(),
  updatedAt: timestamp,
  mergedAt: timestamp,
  mergedBy: actorNode,
  comments: connection(commentNode.extend(association)),
  reviews: connection(reviewNode.extend(association)),
  reviewThreads: connection(datedThreadNode),
  commits: shownNodes(commitNode),
  forcePushes: shownNodes(commitNode),
  dismissals: shownNodes(dismissalNode),
});

export type MergeNode = z.infer<typeof mergeNode>;

/** Reads the rest of any list that is longer than its first page. */
export async function completeMerge(context: Context, node: MergeNode): Promise<Merge> {
  const { number } = node;
  const pager = new Pager(context);
  const comments = await pager.all(COMMENTS, { number }, node.comments);
  const reviews = await pager.all(REVIEWS, { number }, node.reviews);
  const threadList = { ...THREADS, query: THREADS_PAGE, node: datedThreadNode };
  const threadNodes = await pager.all(threadList, { number }, node.reviewThreads);
  const threads = await toThreads(pager, threadNodes);
  return {
    pull: {
      id: node.id,
      number,
      url: node.url,
      title: node.title,
      author: node.author,
      state: "merged",
      merge: { by: node.mergedBy, commit: null },
      isFork: node.isCrossRepository,
      headBranch: node.headRefName,
      head: node.headRefOid,
      isFirstHead: node.commits.length === 1 && node.forcePushes.length === 0,
      baseBranch: node.baseRefName,
      baseHead: node.baseRefOid,
      comments: comments.map((comment) => toComment(comment, "comment")),
      reviews: reviews.flatMap(toSubmittedReview),
      threads,
      overflow: pager.overflow,
      withheld: pager.withheld,
      // No finding depends on the rest, so it is not read.
      body: "",
      closedBy: null,
      renamed: null,
      isDraft: false,
      readyAt: null,
      mergeState: "UNKNOWN",
      reviewDecision: null,
      isQueued: false,
      labels: [],
      checks: [],
      queue: null,
    },
    mergedAt: node.mergedAt,
    commits: [...node.forcePushes, ...node.commits].sort((a, b) => a.committedAt - b.committedAt),
    dismissals: node.dismissals,
    linesChanged: new Map(
      threadNodes
        .filter(({ originalLine }) => originalLine !== null)
        .map(({ id, isOutdated }) => [id, isOutdated]),
    ),
    associates: [node, ...node.comments.nodes, ...node.reviews.nodes].flatMap((post) =>
      post && ASSOCIATES.includes(post.authorAssociation) ? [post.author.login] : [],
    ),
  };
}
