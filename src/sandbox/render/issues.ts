/** Issues, labels, comments and reactions, as REST and webhooks show them. */

import type {
  Issue,
  IssueComment,
  IssueEvent,
  Json,
  Label,
  Reaction,
  Topic,
  Writing,
} from "../state/model.ts";
import { associationOf, userJson, viaAppJson } from "./accounts.ts";

export const REACTIONS = ["+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"] as const;

export function topicPage(topic: Topic): string {
  return `${topic.repo.htmlUrl}/${topic.kind === "Pull" ? "pull" : "issues"}/${topic.number}`;
}

export function commentPage(comment: IssueComment): string {
  return `${topicPage(comment.topic)}#issuecomment-${comment.id}`;
}

export function issueUrl(topic: Topic): string {
  return `${topic.repo.url}/issues/${topic.number}`;
}

export function labelJson({ repo, id, nodeId, name, color, description }: Label): Json {
  const url = `${repo.url}/labels/${encodeURIComponent(name)}`;
  return {
    id,
    node_id: nodeId,
    url,
    name,
    color,
    description,
    default: false,
    archived_at: null,
    archived_by: null,
  };
}

export function reactionJson({ id, nodeId, author, content, createdAt }: Reaction): Json {
  return { id, node_id: nodeId, user: userJson(author), content, created_at: createdAt };
}

export function writingJson(
  writing: Writing & { id: number; nodeId: string; createdAt: string },
  url: string,
): Json {
  const count = (content: string): number =>
    writing.reactions.filter((given) => given.content === content).length;
  return {
    id: writing.id,
    node_id: writing.nodeId,
    url,
    user: userJson(writing.author),
    author_association: associationOf(writing.repo, writing.author),
    body: writing.body || null,
    created_at: writing.createdAt,
    updated_at: writing.updatedAt,
    reactions: {
      url: `${url}/reactions`,
      total_count: writing.reactions.length,
      ...Object.fromEntries(REACTIONS.map((content) => [content, count(content)])),
    },
  };
}

/** What issues and pull requests have in common. */
export function conversationJson(topic: Topic, url: string): Json {
  return {
    ...writingJson(topic, url),
    html_url: topicPage(topic),
    comments_url: `${issueUrl(topic)}/comments`,
    number: topic.number,
    title: topic.title,
    state: topic.closed ? "closed" : "open",
    closed_at: topic.closed?.at ?? null,
    labels: topic.labels.map(labelJson),
    locked: false,
    active_lock_reason: null,
    assignee: null,
    assignees: [],
    milestone: null,
  };
}

export function updatedAsIssue(topic: Topic): string {
  return (topic.kind === "Pull" ? topic.issueUpdatedAt : undefined) ?? topic.updatedAt;
}

export function issueJson(topic: Topic): Json {
  const url = issueUrl(topic);
  const page = topicPage(topic);
  return {
    ...conversationJson(topic, url),
    updated_at: updatedAsIssue(topic),
    repository_url: topic.repo.url,
    labels_url: `${url}/labels{/name}`,
    events_url: `${url}/events`,
    timeline_url: `${url}/timeline`,
    comments: topic.comments.length,
    closed_by: topic.closed ? userJson(topic.closed.by) : null,
    ...(topic.kind === "Issue"
      ? linksJson(topic)
      : {
          id: topic.issueId,
          draft: topic.draft,
          pull_request: {
            url: `${topic.repo.url}/pulls/${topic.number}`,
            html_url: page,
            diff_url: `${page}.diff`,
            patch_url: `${page}.patch`,
            merged_at: topic.merge?.at ?? null,
          },
        }),
  };
}

function linksJson({ stateReason, parent, subIssues, blockedBy, blocking }: Issue): Json {
  const open = (issues: readonly Issue[]): number => issues.filter((issue) => !issue.closed).length;
  const completed = subIssues.length - open(subIssues);
  return {
    state_reason: stateReason,
    parent_issue_url: parent ? issueUrl(parent) : null,
    sub_issues_summary: {
      total: subIssues.length,
      completed,
      percent_completed: Math.floor((100 * completed) / Math.max(subIssues.length, 1)),
    },
    issue_dependencies_summary: {
      blocked_by: open(blockedBy),
      blocking: open(blocking),
      total_blocked_by: blockedBy.length,
      total_blocking: blocking.length,
    },
  };
}

export function commentJson(comment: IssueComment): Json {
  return {
    ...writingJson(comment, `${comment.repo.url}/issues/comments/${comment.id}`),
    html_url: commentPage(comment),
    issue_url: issueUrl(comment.topic),
    performed_via_github_app: viaAppJson(comment.author),
  };
}

export function eventJson(event: IssueEvent): Json {
  const sha = "sha" in event ? event.sha : null;
  return {
    id: event.id,
    node_id: event.nodeId,
    url: `${event.repo.url}/issues/events/${event.id}`,
    actor: userJson(event.actor),
    event: event.event,
    commit_id: sha,
    commit_url: sha && `${event.repo.url}/commits/${sha}`,
    created_at: event.createdAt,
    performed_via_github_app: viaAppJson(event.actor),
    ...("label" in event && { label: { name: event.label.name, color: event.label.color } }),
    ...("from" in event && { rename: { from: event.from, to: event.to } }),
    ...("stateReason" in event && { state_reason: event.stateReason }),
  };
}
