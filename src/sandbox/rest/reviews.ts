/** Reviews and review comments. */

import { z } from "zod";
import { type Call, created, NO_CONTENT, ok, type Reply, repoRoute } from "../call.ts";
import {
  commentOnDiff,
  commentsIn,
  createReview,
  deleteReviewComment,
  discardReview,
  dismissReview,
  editReview,
  editReviewComment,
  replyInThread,
  submitReview,
} from "../operations/reviews.ts";
import { found } from "../refusal.ts";
import { reviewCommentJson, reviewJson } from "../render/pulls.ts";
import { authorizeOwn, reading, writing } from "../state/access.ts";
import { findById, isVisible, pullsOf, reviewCommentsOf } from "../state/lookup.ts";
import type { Pull, Review, ReviewComment } from "../state/model.ts";
import { reactionRoutes, textSchema } from "./comments.ts";

const READ = reading("pull_requests");
const TAKE_PART = writing("pull_requests", "read");
const MODERATE = writing("pull_requests");
const PULL = "/pulls/{pull_number}";
const REVIEW = `${PULL}/reviews/{review_id}`;
const COMMENT = "/pulls/comments/{comment_id}";

const side = z.enum(["LEFT", "RIGHT"]).optional();
const verdict = z.enum(["APPROVE", "REQUEST_CHANGES", "COMMENT"]);
const inlineSchema = z.strictObject({
  path: z.string(),
  body: z.string(),
  line: z.int().optional(),
  side,
  start_line: z.int().optional(),
  start_side: side,
  position: z.int().optional(),
});
const loneCommentSchema = inlineSchema.extend({
  commit_id: z.string(),
  subject_type: z.enum(["line", "file"]).optional(),
});
const reviewSchema = z.object({
  commit_id: z.string().optional(),
  event: verdict.optional(),
  body: z.string().optional(),
  comments: z.array(inlineSchema).optional(),
});

function reviewOf(call: Call): Review {
  const id = call.number("review_id");
  return found(call.pull.reviews.find((review) => review.id === id && isVisible(review, call.viewer)));
}

function commentOf(call: Call, id = call.number("comment_id")): ReviewComment {
  const comment = findById(call.repo, "ReviewComment", id);
  return found(isVisible(comment.review, call.viewer) ? comment : undefined);
}

function reply(call: Call, id: number): Reply {
  const { thread } = commentOf(call, id);
  found(
    call.pull.threads.find((other) => other === thread),
    "Parent comment not found",
  );
  return created(reviewCommentJson(replyInThread(thread, call.actor, call.body(textSchema).body)));
}

function listComments(call: Call, pulls: readonly Pull[]): Reply {
  const comments = pulls
    .flatMap((pull) => reviewCommentsOf(pull, undefined))
    .filter(({ updatedAt }) => call.isSince(updatedAt))
    .sort((a, b) => a.id - b.id);
  return call.list(call.sorted(comments, "asc"), reviewCommentJson);
}

function changeReview(change: (review: Review, call: Call) => void): (call: Call) => Reply {
  return (call) => {
    const review = reviewOf(call);
    authorizeOwn(call.caller, review, MODERATE);
    change(review, call);
    return ok(reviewJson(review));
  };
}

export const reviewRoutes = [
  repoRoute(`GET ${PULL}/reviews`, READ, (call) =>
    call.list(
      call.pull.reviews.filter((review) => isVisible(review, call.viewer)),
      reviewJson,
    ),
  ),
  repoRoute(`POST ${PULL}/reviews`, TAKE_PART, (call) =>
    ok(reviewJson(createReview(call.pull, call.actor, call.body(reviewSchema)))),
  ),
  repoRoute(`GET ${REVIEW}`, READ, (call) => call.post(reviewJson(reviewOf(call)))),
  repoRoute(
    `PUT ${REVIEW}`,
    TAKE_PART,
    changeReview((review, call) => editReview(review, call.actor, call.body(textSchema).body)),
  ),
  repoRoute(`DELETE ${REVIEW}`, TAKE_PART, changeReview(discardReview)),
  repoRoute(
    `POST ${REVIEW}/events`,
    TAKE_PART,
    changeReview((review, call) => {
      const { event, body } = call.body(z.object({ event: verdict, body: z.string().optional() }));
      submitReview(review, event, body);
    }),
  ),
  repoRoute(
    `PUT ${REVIEW}/dismissals`,
    MODERATE,
    changeReview((review, call) => {
      call.body(z.object({ message: z.string().min(1) }));
      dismissReview(review, call.actor);
    }),
  ),
  // This list has an older shape, with no line numbers where a thread is outdated.
  repoRoute(`GET ${REVIEW}/comments`, READ, (call) =>
    call.list(commentsIn(reviewOf(call)), (comment) => {
      const json = reviewCommentJson(comment);
      return { ...json, line: json.line ?? undefined };
    }),
  ),

  repoRoute("GET /pulls/comments", READ, (call, repo) => listComments(call, pullsOf(repo))),
  repoRoute(`GET ${PULL}/comments`, READ, (call) => listComments(call, [call.pull])),
  repoRoute(`POST ${PULL}/comments`, TAKE_PART, (call) => {
    const { in_reply_to: parent } = call.body(z.object({ in_reply_to: z.int().optional() }));
    if (parent !== undefined) return reply(call, parent);
    const request = call.body(loneCommentSchema);
    return created(reviewCommentJson(commentOnDiff(call.pull, call.actor, request.commit_id, request)));
  }),
  repoRoute(`POST ${PULL}/comments/{comment_id}/replies`, TAKE_PART, (call) =>
    reply(call, call.number("comment_id")),
  ),
  repoRoute(`GET ${COMMENT}`, READ, (call) => call.post(reviewCommentJson(commentOf(call)))),
  repoRoute(`PATCH ${COMMENT}`, TAKE_PART, (call) => {
    const comment = commentOf(call);
    authorizeOwn(call.caller, comment, MODERATE);
    editReviewComment(comment, call.actor, call.body(textSchema).body);
    return ok(reviewCommentJson(comment));
  }),
  repoRoute(`DELETE ${COMMENT}`, TAKE_PART, (call) => {
    const comment = commentOf(call);
    authorizeOwn(call.caller, comment, MODERATE);
    deleteReviewComment(comment, call.actor);
    return NO_CONTENT;
  }),
  ...reactionRoutes(COMMENT, READ.scopes, commentOf),
];
