import { z } from "zod";
import type { Pull, QueueEntry, Review, Thread } from "../../core/model/snapshot.ts";
import { type Context, timestamp } from "../client/context.ts";
import { checkedCommitNode, readChecks } from "./checks.ts";
import { PAGES } from "./documents.ts";
import {
  actorNode,
  commentNode,
  editFields,
  labelNode,
  oidNode,
  queuedNode,
  shownNodes,
  toComment,
  toEdit,
} from "./nodes.ts";
import { connection, Pager } from "./pages.ts";

export const reviewNode = commentNode.extend({
  state: z.enum(["PENDING", "APPROVED", "CHANGES_REQUESTED", "COMMENTED", "DISMISSED"]),
  submittedAt: timestamp.nullable(),
  commit: oidNode.nullable(),
});

const inlineNode = commentNode.extend({
  state: z.enum(["PENDING", "SUBMITTED"]),
  pullRequestReview: z.object({ id: z.string(), submittedAt: timestamp.nullable() }).nullable(),
});

export const threadNode = z.object({
  id: z.string(),
  path: z.string(),
  line: z.int().nullable(),
  originalLine: z.int().nullable(),
  isResolved: z.boolean(),
  resolvedBy: z.object({ login: z.string() }).nullable(),
  comments: connection(inlineNode),
});

const renameNode = z
  .object({ createdAt: timestamp, actor: actorNode, previousTitle: z.string(), currentTitle: z.string() })
  .transform((node) => ({
    at: node.createdAt,
    by: node.actor,
    from: node.previousTitle,
    to: node.currentTitle,
  }));

export const pullNode = z.object({
  __typename: z.literal("PullRequest"),
  id: z.string(),
  number: z.int(),
  url: z.string(),
  title: z.string(),
  body: z.string(),
  ...editFields,
  author: actorNode,
  state: z.enum(["OPEN", "CLOSED", "MERGED"]),
  isDraft: z.boolean(),
  isCrossRepository: z.boolean(),
  headRefName: z.string(),
  headRefOid: z.string(),
  baseRefName: z.string(),
  baseRefOid: z.string(),
  baseRef: z.object({ target: oidNode }).nullable(),
  mergeStateStatus: z.string(),
  reviewDecision: z.enum(["APPROVED", "CHANGES_REQUESTED", "REVIEW_REQUIRED"]).nullable(),
  mergedBy: actorNode,
  mergeCommit: oidNode.nullable(),
  mergeQueueEntry: z.object({ headCommit: oidNode.nullable() }).nullable(),
  labels: connection(labelNode),
  comments: connection(commentNode),
  reviews: connection(reviewNode),
  reviewThreads: connection(threadNode),
  closings: shownNodes(z.object({ actor: actorNode })),
  renames: shownNodes(renameNode),
  readies: shownNodes(z.object({ createdAt: timestamp })),
  forcePushes: z.object({ nodes: z.array(z.object({ id: z.string().optional() }).nullable()) }),
  commits: z.object({
    totalCount: z.int(),
    nodes: z.array(z.object({ commit: oidNode.extend(checkedCommitNode.shape) }).nullable()),
  }),
});

type PullNode = z.infer<typeof pullNode>;

const STATES = { OPEN: "open", CLOSED: "closed", MERGED: "merged" } as const;

const LABELS = { noun: "labels", query: PAGES.pullLabels, node: labelNode, isLossHarmless: true };
export const COMMENTS = { noun: "comments", query: PAGES.pullComments, node: commentNode };
export const REVIEWS = { noun: "reviews", query: PAGES.reviews, node: reviewNode };
export const THREADS = { noun: "review threads", query: PAGES.threads, node: threadNode };
const REPLIES = { noun: "comments in one review thread", query: PAGES.threadComments, node: inlineNode };
const QUEUE = {
  noun: "pull requests in the merge queue",
  query: PAGES.queue,
  node: queuedNode,
  isLossHarmless: true,
};

export async function completePull(context: Context, node: PullNode): Promise<Pull> {
  const { number, headRefOid: head } = node;
  const pager = new Pager(context);
  const labels = await pager.all(LABELS, { number }, node.labels);
  const comments = await pager.all(COMMENTS, { number }, node.comments);
  const reviews = await pager.all(REVIEWS, { number }, node.reviews);
  const threads = await toThreads(pager, await pager.all(THREADS, { number }, node.reviewThreads));
  // The last commit listed is not always the head: the list lags after a push.
  const listedHead = node.commits.nodes.find((listed) => listed?.commit.oid === head)?.commit;
  const checks = await readChecks(context, pager, { commit: head, number }, listedHead);
  const queue = await readQueueEntry(context, pager, node);
  const wasForcePushed = node.forcePushes.nodes.length > 0;
  const suiteTimes = listedHead?.checkSuites?.nodes.flatMap((suite) => suite?.createdAt ?? []) ?? [];
  return {
    id: node.id,
    number,
    url: node.url,
    title: node.title,
    body: node.body,
    edit: toEdit(node) ?? undefined,
    author: node.author,
    state: STATES[node.state],
    closedBy: node.closings[0]?.actor.login ?? null,
    renamed: node.renames[0] ?? null,
    isDraft: node.isDraft,
    readyAt: node.readies[0]?.createdAt ?? null,
    isFork: node.isCrossRepository,
    headBranch: node.headRefName,
    head,
    isFirstHead: listedHead !== undefined && node.commits.totalCount === 1 && !wasForcePushed,
    headSince: suiteTimes.length > 0 ? Math.min(...suiteTimes) : undefined,
    wasForcePushed,
    lastForcePush: node.forcePushes.nodes[0]?.id,
    baseBranch: node.baseRefName,
    // `baseRefOid` does not follow the branch.
    baseHead: node.baseRef?.target.oid ?? node.baseRefOid,
    mergeState: node.mergeStateStatus,
    reviewDecision: node.reviewDecision === "APPROVED" ? null : node.reviewDecision,
    isQueued: node.mergeQueueEntry !== null,
    merge: node.state === "MERGED" ? { by: node.mergedBy, commit: node.mergeCommit?.oid ?? null } : null,
    labels,
    comments: comments.map((comment) => toComment(comment, "comment")),
    reviews: reviews.flatMap(toSubmittedReview),
    threads,
    checks,
    queue,
    overflow: pager.overflow,
    withheld: pager.withheld,
  };
}

export function toSubmittedReview(node: z.infer<typeof reviewNode>): Review[] {
  if (node.state === "PENDING") return [];
  return [
    { ...toComment(node, "review", node.submittedAt), state: node.state, commit: node.commit?.oid ?? null },
  ];
}

export async function toThreads(
  pager: Pager,
  nodes: readonly z.infer<typeof threadNode>[],
): Promise<Thread[]> {
  const threads: Thread[] = [];
  for (const node of nodes) {
    const comments = (await pager.all(REPLIES, { thread: node.id }, node.comments))
      .filter(({ state }) => state !== "PENDING")
      .map((comment) => ({
        ...toComment(comment, "inline", comment.pullRequestReview?.submittedAt),
        reviewId: comment.pullRequestReview?.id ?? null,
      }));
    if (comments.length === 0) continue;
    threads.push({
      id: node.id,
      path: node.path,
      line: node.line ?? node.originalLine,
      isResolved: node.isResolved,
      resolvedBy: node.resolvedBy?.login ?? null,
      comments,
    });
  }
  return threads;
}

/** The pull request's entry in the merge queue, or null until the queue has made the merge group's commit. */
async function readQueueEntry(context: Context, pager: Pager, pull: PullNode): Promise<QueueEntry | null> {
  const head = pull.mergeQueueEntry?.headCommit?.oid;
  if (head === undefined) return null;
  const entries = await pager.all(QUEUE, { branch: pull.baseRefName });
  const numbers = entries.sort((a, b) => a.position - b.position).map(({ number }) => number);
  const place = numbers.indexOf(pull.number);
  if (place === -1) return null;
  const checks = await readChecks(context, pager, { commit: head, number: pull.number });
  return { head, checks, ahead: numbers.slice(0, place) };
}
