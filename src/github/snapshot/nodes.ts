import { z } from "zod";
import type { Actor, Comment, Edit } from "../../core/model/snapshot.ts";
import { timestamp } from "../client/context.ts";

/** The parts that issues and pull requests share. */

export const actorNode = z
  .object({ __typename: z.string(), login: z.string() })
  .nullable()
  .transform((node): Actor => {
    if (!node) return { login: "ghost", isBot: false };
    const isBot = node.__typename === "Bot";
    // GraphQL drops a bot's `[bot]` suffix, without which a person could have the same name.
    return { login: isBot && !node.login.endsWith("[bot]") ? `${node.login}[bot]` : node.login, isBot };
  });

export const oidNode = z.object({ oid: z.string() });

export const labelNode = z.object({ name: z.string() }).transform(({ name }) => name);

export const bigId = z.union([z.string(), z.int(), z.bigint()]).transform(String);

export const editFields = { lastEditedAt: timestamp.nullable(), editor: actorNode };

export const commentNode = z.object({
  id: z.string(),
  fullDatabaseId: bigId,
  url: z.string(),
  body: z.string(),
  createdAt: timestamp,
  author: actorNode,
  isMinimized: z.boolean(),
  createdViaEmail: z.boolean(),
  ...editFields,
});

export function toEdit({
  lastEditedAt,
  editor,
}: {
  lastEditedAt: number | null;
  editor: Actor;
}): Edit | null {
  return lastEditedAt === null ? null : { at: lastEditedAt, by: editor };
}

/** Converts a comment or a review. `submittedAt` is when the review, or the comment's review, was submitted. */
export function toComment(
  node: z.infer<typeof commentNode>,
  kind: Comment["kind"],
  submittedAt: number | null = null,
): Comment {
  const createdAt = Math.max(node.createdAt, submittedAt ?? 0);
  const edit = toEdit(node);
  return {
    id: node.id,
    databaseId: node.fullDatabaseId,
    kind,
    author: node.author,
    body: node.body,
    url: node.url,
    createdAt,
    isHidden: node.isMinimized,
    isByEmail: node.createdViaEmail,
    // Nobody saw a pending review's earlier text. Times are whole seconds, so a tie counts as an edit.
    edit: edit && submittedAt !== null && edit.at < createdAt ? null : edit,
  };
}

/** Only a blob has a size, so a directory reads as no file. */
export const fileNode = oidNode
  .extend({ byteSize: z.int().optional() })
  .nullable()
  .transform((node) => (node?.byteSize === undefined ? null : { blob: node.oid, size: node.byteSize }));

/** The items of a list that has no further page, without those that GitHub gives as null. */
export function shownNodes<T>(node: z.ZodType<T | null>): z.ZodType<T[]> {
  return z
    .object({ nodes: z.array(node.nullable()) })
    .transform(({ nodes }) => nodes.filter((item) => item !== null));
}

/** An entry in a merge queue reads as null if its pull request does. */
export const queuedNode = z
  .object({ position: z.int(), pullRequest: z.object({ number: z.int() }).nullable() })
  .transform(({ position, pullRequest }) => pullRequest && { position, number: pullRequest.number });

/** A branch reads as null if its commit does. */
export const branchNode = z
  .object({ prefix: z.string(), name: z.string(), target: oidNode.nullable() })
  .transform(({ target, ...names }) => target && { ...names, head: target.oid });
