/** Conversation comments, and reactions to any writing. */

import { checkedComment } from "../refusal.ts";
import { commentJson, issueJson } from "../render/issues.ts";
import type { Account, IssueComment, Json, Reaction, Topic, Writing } from "../state/model.ts";
import { asStored, newWriting, remember } from "../state/world.ts";
import { announce } from "./announce.ts";
import { rewrite } from "./topics.ts";

function announceComment(comment: IssueComment, sender: Account, action: string, changes?: Json): void {
  const { topic, repo } = comment;
  topic.updatedAt = repo.world.timestamp();
  if (topic.kind === "Pull") topic.issueUpdatedAt = undefined;
  announce(repo, sender, "issue_comment", {
    action,
    changes,
    issue: issueJson(topic),
    comment: commentJson(comment),
  });
}

export function addComment(topic: Topic, author: Account, body: string, isByEmail = false): IssueComment {
  const { world } = topic.repo;
  const writing = newWriting(topic.repo, author, asStored(world, checkedComment("IssueComment", body)));
  const comment = remember(world, { ...writing, ...world.identify("IssueComment"), topic, isByEmail });
  topic.comments.push(comment);
  announceComment(comment, author, "created");
  return comment;
}

export function editComment(comment: IssueComment, editor: Account, body: string): void {
  const stored = asStored(comment.repo.world, checkedComment("IssueComment", body));
  const changes = rewrite(comment, editor, stored);
  if (changes) announceComment(comment, editor, "edited", changes);
}

export function deleteComment(comment: IssueComment, actor: Account): void {
  comment.topic.comments = comment.topic.comments.filter((other) => other !== comment);
  comment.repo.world.nodes.delete(comment.nodeId);
  announceComment(comment, actor, "deleted");
}

export function react(
  subject: Writing,
  author: Account,
  content: string,
): { reaction: Reaction; isNew: boolean } {
  const given = subject.reactions.find(
    (reaction) => reaction.author === author && reaction.content === content,
  );
  if (given) return { reaction: given, isNew: false };
  const reaction = { ...subject.repo.world.identify("Reaction"), author, content };
  subject.reactions.push(reaction);
  return { reaction, isNew: true };
}
