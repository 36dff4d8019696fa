/** Pull requests and their reviews, as REST and webhooks show them. */

import { placeOf } from "../state/anchors.ts";
import { reviewCommentsOf } from "../state/lookup.ts";
import { changesOf, commitsOf, mergeStateOf, totalLines } from "../state/merge-rules.ts";
import type { Json, Pull, Repository, Review, ReviewComment } from "../state/model.ts";
import { associationOf, userJson } from "./accounts.ts";
import { conversationJson, issueUrl, topicPage, writingJson } from "./issues.ts";
import { repositoryJson } from "./repositories.ts";

export function pullUrl(pull: Pull): string {
  return `${pull.repo.url}/pulls/${pull.number}`;
}

function autoMergeJson({ autoMerge, title, body }: Pull): Json | null {
  if (!autoMerge) return null;
  const { by, method } = autoMerge;
  return { enabled_by: userJson(by), merge_method: method, commit_title: title, commit_message: body };
}

export function reviewPage(review: Review): string {
  return `${topicPage(review.pull)}#pullrequestreview-${review.id}`;
}

export function reviewCommentPage(comment: ReviewComment): string {
  return `${topicPage(comment.thread.pull)}#discussion_r${comment.id}`;
}

function hrefs(links: Record<string, string>): Json {
  return Object.fromEntries(Object.entries(links).map(([name, href]) => [name, { href }]));
}

function endJson(repo: Repository, ref: string, sha: string): Json {
  return {
    label: `${repo.owner.login}:${ref}`,
    ref,
    sha,
    user: userJson(repo.owner),
    repo: repositoryJson(repo),
  };
}

/** A pull request as lists show it, without the fields that are costly to work out. */
export function simplePullJson(pull: Pull): Json {
  const [url, page] = [pullUrl(pull), topicPage(pull)];
  const links = {
    issue: issueUrl(pull),
    comments: `${issueUrl(pull)}/comments`,
    commits: `${url}/commits`,
    review_comments: `${url}/comments`,
    review_comment: `${pull.repo.url}/pulls/comments{/number}`,
    statuses: `${pull.repo.url}/statuses/${pull.headSha}`,
  };
  return {
    ...conversationJson(pull, url),
    ...Object.fromEntries(Object.entries(links).map(([name, href]) => [`${name}_url`, href])),
    _links: hrefs({ ...links, self: url, html: page }),
    reactions: undefined,
    diff_url: `${page}.diff`,
    patch_url: `${page}.patch`,
    draft: pull.draft,
    head: endJson(pull.headRepo, pull.headRef, pull.headSha),
    base: endJson(pull.repo, pull.baseRef, pull.baseSha),
    merged_at: pull.merge?.at ?? null,
    merge_commit_sha: pull.merge?.sha ?? null,
    auto_merge: autoMergeJson(pull),
    requested_reviewers: [],
    requested_teams: [],
  };
}

export function pullJson(pull: Pull): Json {
  const state = mergeStateOf(pull);
  const files = changesOf(pull);
  return {
    ...simplePullJson(pull),
    merged: pull.merge !== undefined,
    merged_by: pull.merge ? userJson(pull.merge.by) : null,
    mergeable: state === "unknown" ? null : state !== "dirty",
    mergeable_state: state,
    maintainer_can_modify: false,
    comments: pull.comments.length,
    review_comments: reviewCommentsOf(pull, undefined).length,
    commits: commitsOf(pull).length,
    additions: totalLines(files, "additions"),
    deletions: totalLines(files, "deletions"),
    changed_files: files.length,
  };
}

export function reviewJson(review: Review): Json {
  const [page, url] = [reviewPage(review), pullUrl(review.pull)];
  return {
    id: review.id,
    node_id: review.nodeId,
    user: userJson(review.author),
    author_association: associationOf(review.repo, review.author),
    body: review.body,
    state: review.state,
    commit_id: review.sha,
    html_url: page,
    pull_request_url: url,
    _links: hrefs({ html: page, pull_request: url }),
    submitted_at: review.submittedAt ?? undefined,
  };
}

export function reviewCommentJson(comment: ReviewComment): Json {
  const { anchor, pull, comments } = comment.thread;
  const place = placeOf(comment.thread);
  const [url, page] = [`${comment.repo.url}/pulls/comments/${comment.id}`, reviewCommentPage(comment)];
  return {
    ...writingJson(comment, url),
    html_url: page,
    pull_request_url: pullUrl(pull),
    _links: hrefs({ self: url, html: page, pull_request: pullUrl(pull) }),
    pull_request_review_id: comment.review.id,
    in_reply_to_id: comments[0] === comment ? undefined : comments[0]?.id,
    path: anchor.path,
    diff_hunk: anchor.hunk,
    subject_type: anchor.line === null ? "file" : "line",
    commit_id: place.outdated ? anchor.sha : pull.headSha,
    original_commit_id: anchor.sha,
    position: anchor.position,
    original_position: anchor.position,
    side: anchor.side,
    line: place.line,
    original_line: anchor.line ?? 1,
    start_side: anchor.startSide,
    start_line: place.startLine,
    original_start_line: anchor.startLine,
  };
}
