/** Reviews, threads and review comments. */

import { commentsIn } from "../operations/reviews.ts";
import { reviewCommentPage, reviewPage } from "../render/pulls.ts";
import { accountOf, type Caller, may, writing } from "../state/access.ts";
import { placeOf } from "../state/anchors.ts";
import { isVisible } from "../state/lookup.ts";
import type { Review, ReviewComment, Thread } from "../state/model.ts";
import { writingView } from "./issues.ts";
import { type Paging, records, type Scene, type View } from "./view.ts";

/** Writers and the pull request's author may resolve a thread. An App needs Contents as well as Pull requests. */
export function mayResolve(caller: Caller, { pull, repo }: Thread): boolean {
  const role = accountOf(caller) === pull.author ? "read" : "write";
  return ["pull_requests", "contents"].every((scope) => may(caller, repo, writing(scope, role)));
}

function placeView(scene: Scene, thread: Thread): View {
  const { anchor } = thread;
  return {
    path: anchor.path,
    subjectType: anchor.line === null ? "FILE" : "LINE",
    line: () => placeOf(thread).line,
    startLine: () => placeOf(thread).startLine,
    originalLine: anchor.line,
    originalStartLine: anchor.startLine,
    pullRequest: () => scene.show(thread.pull),
  };
}

export function reviewView(scene: Scene, review: Review): View {
  return {
    ...writingView(scene, review),
    __typename: "PullRequestReview",
    url: reviewPage(review),
    state: review.state,
    submittedAt: review.submittedAt,
    commit: () => scene.show({ kind: "GitObject", repo: review.repo, name: review.sha }),
    pullRequest: () => scene.show(review.pull),
    comments: (args: Paging) => records(scene, commentsIn(review), args),
  };
}

export function threadView(scene: Scene, thread: Thread): View {
  const { resolvedBy, anchor } = thread;
  const visible = thread.comments.filter(({ review }) => isVisible(review, accountOf(scene.caller)));
  return {
    ...placeView(scene, thread),
    __typename: "PullRequestReviewThread",
    id: thread.nodeId,
    repository: () => scene.show(thread.repo),
    diffSide: anchor.side,
    startDiffSide: anchor.startSide,
    isOutdated: () => placeOf(thread).outdated,
    isResolved: resolvedBy !== undefined,
    isCollapsed: resolvedBy !== undefined,
    // The field's type is User, so it may be unable to name an App.
    resolvedBy: () =>
      resolvedBy?.type === "User" || scene.world.answers.resolvingAppIsNamed
        ? resolvedBy && { ...scene.show(resolvedBy), login: resolvedBy.login }
        : null,
    resolutionReason: null,
    viewerCanResolve: () => !resolvedBy && mayResolve(scene.caller, thread),
    viewerCanUnresolve: () => resolvedBy !== undefined && mayResolve(scene.caller, thread),
    viewerCanReply: () => may(scene.caller, thread.repo, writing("pull_requests", "read")),
    comments: (args: Paging) => records(scene, visible, args),
  };
}

export function reviewCommentView(scene: Scene, comment: ReviewComment): View {
  const { thread, repo } = comment;
  const commit = (name: string): View | null => scene.show({ kind: "GitObject", repo, name });
  return {
    ...writingView(scene, comment),
    ...placeView(scene, thread),
    __typename: "PullRequestReviewComment",
    url: reviewCommentPage(comment),
    state: comment.review.state === "PENDING" ? "PENDING" : "SUBMITTED",
    diffHunk: thread.anchor.hunk,
    outdated: () => placeOf(thread).outdated,
    commit: () => commit(placeOf(thread).outdated ? thread.anchor.sha : thread.pull.headSha),
    originalCommit: () => commit(thread.anchor.sha),
    pullRequestReview: () => scene.show(comment.review),
    replyTo: () => (thread.comments[0] === comment ? null : scene.show(thread.comments[0])),
  };
}
