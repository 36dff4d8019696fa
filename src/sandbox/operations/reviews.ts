/** Reviews, their inline comments, and the threads that those form. */

import { isAncestor } from "../git/history.ts";
import { checkedBody, checkedComment, Refusal } from "../refusal.ts";
import { reviewCommentJson, reviewJson, simplePullJson } from "../render/pulls.ts";
import { anchorComment, type AnchorRequest } from "../state/anchors.ts";
import { reviewCommentsOf } from "../state/lookup.ts";
import type { Account, Anchor, Json, Pull, Review, ReviewComment, Thread } from "../state/model.ts";
import { newWriting, remember } from "../state/world.ts";
import { announce } from "./announce.ts";
import { rewrite } from "./topics.ts";

const STATES = { APPROVE: "APPROVED", REQUEST_CHANGES: "CHANGES_REQUESTED", COMMENT: "COMMENTED" } as const;
const COMMENT = "PullRequestReviewComment";

type Verdict = keyof typeof STATES;
type InlineRequest = AnchorRequest & { readonly body: string };

interface ReviewRequest {
  readonly commit_id?: string | undefined;
  readonly event?: Verdict | undefined;
  readonly body?: string | undefined;
  readonly comments?: readonly InlineRequest[] | undefined;
}

function refuse(reason: string): Refusal {
  return new Refusal(422, "Unprocessable Entity", [reason]);
}

function announceOn(pull: Pull, sender: Account, name: string, details: Json): void {
  announce(pull.repo, sender, name, { ...details, pull_request: simplePullJson(pull) });
}

function touch(pull: Pull): void {
  const { world } = pull.repo;
  if (world.answers.reviewsLeaveIssueTime) pull.issueUpdatedAt ??= pull.updatedAt;
  pull.updatedAt = world.timestamp();
}

function announceReview(review: Review, sender: Account, action: string, changes?: Json): void {
  touch(review.pull);
  const shown = { ...reviewJson(review), state: review.state.toLowerCase(), body: review.body || null };
  announceOn(review.pull, sender, "pull_request_review", { action, changes, review: shown });
}

function announceComment(comment: ReviewComment, sender: Account, action: string, changes?: Json): void {
  if (comment.review.state === "PENDING") return;
  const { pull } = comment.thread;
  touch(pull);
  announceOn(pull, sender, "pull_request_review_comment", {
    action,
    changes,
    comment: reviewCommentJson(comment),
  });
}

function checkVerdict(pull: Pull, author: Account, verdict: Verdict, body: string): void {
  if (verdict !== "COMMENT" && author === pull.author) {
    throw refuse(`Can not ${verdict === "APPROVE" ? "approve" : "request changes on"} your own pull request`);
  }
  if (verdict !== "APPROVE" && body.trim() === "") throw refuse(`A body is required for ${verdict}`);
}

function checkedCommit(pull: Pull, sha = pull.headSha): string {
  const { objects } = pull.repo;
  if (objects.typeOf(sha) === "commit" && isAncestor(objects, sha, pull.headSha)) return sha;
  throw refuse("The commitOID is not part of the pull request");
}

function startReview(pull: Pull, author: Account, sha: string, body: string): Review {
  const { world } = pull.repo;
  if (pull.reviews.some((review) => review.author === author && review.state === "PENDING")) {
    throw refuse("User can only have one pending review per pull request");
  }
  const review = remember<Review>(world, {
    ...newWriting(pull.repo, author, checkedBody("PullRequestReview", body)),
    ...world.identify("Review"),
    pull,
    sha,
    state: "PENDING",
    submittedAt: null,
  });
  pull.reviews.push(review);
  return review;
}

function startThread(pull: Pull, anchor: Anchor): Thread {
  const { repo } = pull;
  const thread = remember(repo.world, { ...repo.world.identify("Thread"), repo, pull, anchor, comments: [] });
  pull.threads.push(thread);
  return thread;
}

function append(thread: Thread, review: Review, body: string): ReviewComment {
  const { world } = thread.repo;
  const writing = newWriting(thread.repo, review.author, body);
  const comment = remember(world, { ...writing, ...world.identify("ReviewComment"), thread, review });
  thread.comments.push(comment);
  return comment;
}

function publish(review: Review, verdict: Verdict): void {
  review.state = STATES[verdict];
  review.submittedAt = review.repo.world.timestamp();
  announceReview(review, review.author, "submitted");
  for (const comment of commentsIn(review)) announceComment(comment, review.author, "created");
}

export function commentsIn(review: Review): ReviewComment[] {
  return reviewCommentsOf(review.pull, review.author).filter((comment) => comment.review === review);
}

/** Creates a review, which stays pending if it has no `event`. One comment that cannot be placed fails it all. */
export function createReview(pull: Pull, author: Account, request: ReviewRequest): Review {
  const { event, body = "", comments = [] } = request;
  const sha = checkedCommit(pull, request.commit_id);
  if (event) checkVerdict(pull, author, event, body);
  const placed = comments.map((comment) => ({
    anchor: anchorComment(pull, sha, comment),
    text: checkedComment(COMMENT, comment.body),
  }));
  const review = startReview(pull, author, sha, body);
  for (const { anchor, text } of placed) append(startThread(pull, anchor), review, text);
  if (event) publish(review, event);
  return review;
}

export function submitReview(review: Review, verdict: Verdict, body = review.body): void {
  if (review.state !== "PENDING") throw refuse("Can not submit a non-pending review");
  checkVerdict(review.pull, review.author, verdict, body);
  review.body = checkedBody("PullRequestReview", body);
  publish(review, verdict);
}

export function discardReview(review: Review): void {
  if (review.state !== "PENDING") throw refuse("Can not delete a non-pending pull request review");
  for (const comment of commentsIn(review)) deleteReviewComment(comment, review.author);
  review.pull.reviews = review.pull.reviews.filter((other) => other !== review);
  review.repo.world.nodes.delete(review.nodeId);
}

export function editReview(review: Review, editor: Account, body: string): void {
  const changes = rewrite(review, editor, checkedComment("PullRequestReview", body));
  if (changes && review.state !== "PENDING") announceReview(review, editor, "edited", changes);
}

export function dismissReview(review: Review, actor: Account): void {
  if (review.state !== "APPROVED" && review.state !== "CHANGES_REQUESTED") {
    throw refuse(`Can not dismiss a ${review.state.toLowerCase()} pull request review`);
  }
  review.dismissal = { by: actor, at: review.repo.world.timestamp(), was: review.state };
  review.state = "DISMISSED";
  announceReview(review, actor, "dismissed");
}

/** A lone comment, like a reply, arrives inside an empty review of its own. */
export function commentOnDiff(
  pull: Pull,
  author: Account,
  sha: string,
  request: InlineRequest,
): ReviewComment {
  const anchor = anchorComment(pull, checkedCommit(pull, sha), request);
  const body = checkedComment(COMMENT, request.body);
  const review = startReview(pull, author, sha, "");
  const comment = append(startThread(pull, anchor), review, body);
  publish(review, "COMMENT");
  return comment;
}

export function replyInThread(thread: Thread, author: Account, body: string): ReviewComment {
  checkedComment(COMMENT, body);
  const comment = append(thread, startReview(thread.pull, author, thread.pull.headSha, ""), body);
  publish(comment.review, "COMMENT");
  return comment;
}

export function editReviewComment(comment: ReviewComment, editor: Account, body: string): void {
  const changes = rewrite(comment, editor, checkedComment(COMMENT, body));
  if (changes) announceComment(comment, editor, "edited", changes);
}

export function deleteReviewComment(comment: ReviewComment, actor: Account): void {
  const { thread, repo } = comment;
  announceComment(comment, actor, "deleted");
  thread.comments = thread.comments.filter((other) => other !== comment);
  repo.world.nodes.delete(comment.nodeId);
  if (thread.comments.length > 0) return;
  thread.pull.threads = thread.pull.threads.filter((other) => other !== thread);
  repo.world.nodes.delete(thread.nodeId);
}

/** Resolves or unresolves a thread. No `updated_at` changes, so nothing in REST shows that it happened. */
export function setResolved(thread: Thread, actor: Account, resolved: boolean): void {
  if (resolved === (thread.resolvedBy !== undefined)) return;
  thread.resolvedBy = resolved ? actor : undefined;
  announceOn(thread.pull, actor, "pull_request_review_thread", {
    action: resolved ? "resolved" : "unresolved",
    thread: { node_id: thread.nodeId, comments: thread.comments.map(reviewCommentJson) },
  });
}
