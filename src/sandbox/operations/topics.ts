/** What issues and pull requests share: text, state and timeline. */

import { checkedBody, checkedTitle } from "../refusal.ts";
import type {
  Account,
  Conversation,
  Happening,
  Issue,
  Json,
  Repository,
  Topic,
  Writing,
} from "../state/model.ts";
import { newWriting, remember } from "../state/world.ts";
import { announceTopic } from "./announce.ts";

const CLOSING_KEYWORD =
  /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+(\S*?)(?:#|\/issues\/|\/pull\/)(\d+)\b/gi;

export function newConversation(
  repo: Repository,
  author: Account,
  title: string,
  body: string,
): Conversation {
  return {
    ...newWriting(repo, author, checkedBody("Issue", body)),
    number: repo.topics.length + 1,
    title: checkedTitle("Issue", title),
    labels: [],
    comments: [],
    events: [],
  };
}

export function openIssue(repo: Repository, author: Account, title: string, body: string): Issue {
  const issue = remember<Issue>(repo.world, {
    ...newConversation(repo, author, title, body),
    ...repo.world.identify("Issue"),
    stateReason: null,
    subIssues: [],
    blockedBy: [],
    blocking: [],
  });
  repo.topics.push(issue);
  announceTopic(issue, author, "opened");
  return issue;
}

export function record(topic: Topic, actor: Account, happening: Happening): void {
  const { repo } = topic;
  // The recordings of releases need the other events to keep their ids, so this kind is counted apart.
  const identity = repo.world.identify(happening.event === "ready_for_review" ? "ReadyEvent" : "IssueEvent");
  topic.events.push(remember(repo.world, { ...identity, kind: "IssueEvent", ...happening, repo, actor }));
}

/** Edits a body, and returns the webhook's `changes`, or undefined if the text is the same. */
export function rewrite(writing: Writing, editor: Account, body: string): Json | undefined {
  if (body === writing.body) return undefined;
  const changes = { body: { from: writing.body } };
  writing.body = body;
  writing.updatedAt = writing.repo.world.timestamp();
  writing.edits = [{ by: editor, at: writing.updatedAt }, ...(writing.edits ?? [])];
  return changes;
}

export function editTopic(
  topic: Topic,
  editor: Account,
  edit: { title?: string; body?: string | null },
): void {
  const title = checkedTitle("Issue", edit.title ?? topic.title);
  const body = checkedBody("Issue", edit.body === undefined ? topic.body : (edit.body ?? ""));
  const changes = { ...rewrite(topic, editor, body) };
  if (title !== topic.title) {
    changes.title = { from: topic.title };
    record(topic, editor, { event: "renamed", from: topic.title, to: title });
    topic.title = title;
  }
  if (Object.keys(changes).length > 0) announceTopic(topic, editor, "edited", { changes });
}

export function closeTopic(topic: Topic, actor: Account, reason = "completed"): void {
  if (topic.kind === "Issue") topic.stateReason = reason;
  if (topic.closed) return;
  topic.closed = { by: actor, at: topic.repo.world.timestamp() };
  record(topic, actor, { event: "closed", stateReason: topic.kind === "Issue" ? reason : null });
  announceTopic(topic, actor, "closed");
}

export function reopenTopic(topic: Topic, actor: Account): void {
  if (!topic.closed) return;
  topic.closed = undefined;
  if (topic.kind === "Issue") topic.stateReason = "reopened";
  record(topic, actor, { event: "reopened", stateReason: topic.kind === "Issue" ? "reopened" : null });
  announceTopic(topic, actor, "reopened");
}

/** Closes whatever the text says it fixes. Call it when the text reaches the default branch. */
export function obeyClosingKeywords(repo: Repository, actor: Account, text: string): void {
  const here = ["", repo.fullName, repo.htmlUrl].map((name) => name.toLowerCase());
  for (const [, where = "", number] of text.matchAll(CLOSING_KEYWORD)) {
    const topic = repo.topics[Number(number) - 1];
    if (topic && !topic.closed && here.includes(where.toLowerCase())) closeTopic(topic, actor);
  }
}
