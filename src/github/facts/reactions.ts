import { z } from "zod";
import { parseReply } from "../client/api.ts";
import type { Context } from "../client/context.ts";

const DOCUMENT = `query Reactions($comment: ID!) {
  node(id: $comment) { ... on Reactable { reactionGroups { viewerHasReacted } } }
}`;

const replySchema = z.object({
  node: z
    .object({ reactionGroups: z.array(z.object({ viewerHasReacted: z.boolean() })).nullish() })
    .nullable(),
});

/** Whether this App has reacted to a comment, a review or an inline comment. */
export async function hasReacted({ api }: Context, comment: string): Promise<boolean> {
  const { node } = parseReply(replySchema, await api.query(DOCUMENT, { comment }), "the query for reactions");
  return node?.reactionGroups?.some(({ viewerHasReacted }) => viewerHasReacted) ?? false;
}
