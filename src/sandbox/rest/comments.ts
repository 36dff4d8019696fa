/** Conversation comments, and reactions to them and to review comments. */

import { z } from "zod";
import { type Call, created, NO_CONTENT, ok, repoRoute, type Route } from "../call.ts";
import { addComment, deleteComment, editComment, react } from "../operations/comments.ts";
import { commentJson, reactionJson, REACTIONS } from "../render/issues.ts";
import { authorize, authorizeOwn, reading, scopeOf, writing } from "../state/access.ts";
import { findById } from "../state/lookup.ts";
import type { IssueComment, Writing } from "../state/model.ts";

const READ = reading("issues", "pull_requests");
const TAKE_PART = writing(READ.scopes, "read");

export const textSchema = z.object({ body: z.string() });

function commentOf(call: Call): IssueComment {
  return findById(call.repo, "IssueComment", call.number("comment_id"));
}

function changeable(call: Call): IssueComment {
  const comment = commentOf(call);
  authorizeOwn(call.caller, comment, writing(scopeOf(comment.topic)));
  return comment;
}

export function reactionRoutes(
  path: string,
  scopes: readonly string[],
  find: (call: Call) => Writing,
): Route[] {
  return [
    repoRoute(`GET ${path}/reactions`, reading(...scopes), (call) =>
      call.list(
        find(call).reactions.filter(({ content }) => call.matches("content", content)),
        reactionJson,
      ),
    ),
    repoRoute(`POST ${path}/reactions`, writing(scopes, "read"), (call) => {
      const { content } = call.body(z.object({ content: z.enum(REACTIONS) }));
      const { reaction, isNew } = react(find(call), call.actor, content);
      return (isNew ? created : ok)(reactionJson(reaction));
    }),
  ];
}

export const commentRoutes = [
  repoRoute("GET /issues/comments", READ, (call, repo) => {
    const comments = repo.topics
      .flatMap((topic) => topic.comments)
      .filter(({ updatedAt }) => call.isSince(updatedAt));
    return call.list(
      call.sorted(
        comments.sort((a, b) => a.id - b.id),
        "asc",
      ),
      commentJson,
    );
  }),
  repoRoute("GET /issues/{issue_number}/comments", READ, (call) =>
    call.list(
      call.topic.comments.filter(({ updatedAt }) => call.isSince(updatedAt)),
      commentJson,
    ),
  ),
  repoRoute("POST /issues/{issue_number}/comments", TAKE_PART, (call, repo) => {
    authorize(call.caller, repo, writing(scopeOf(call.topic), "read"));
    return created(commentJson(addComment(call.topic, call.actor, call.body(textSchema).body)));
  }),
  repoRoute("GET /issues/comments/{comment_id}", READ, (call) => call.post(commentJson(commentOf(call)))),
  repoRoute("PATCH /issues/comments/{comment_id}", TAKE_PART, (call) => {
    const comment = changeable(call);
    editComment(comment, call.actor, call.body(textSchema).body);
    return ok(commentJson(comment));
  }),
  repoRoute("DELETE /issues/comments/{comment_id}", TAKE_PART, (call) => {
    deleteComment(changeable(call), call.actor);
    return NO_CONTENT;
  }),
  ...reactionRoutes("/issues/comments/{comment_id}", READ.scopes, commentOf),
  ...reactionRoutes("/issues/{issue_number}", READ.scopes, (call) => call.topic),
];
