import { z } from "zod";
import { parseReply } from "../client/api.ts";
import { type Context, timestamp } from "../client/context.ts";
import { actorNode } from "../snapshot/nodes.ts";

/** GitHub keeps only this many versions of a comment, so a history this long may lack its first edit. */
const MAX_EDITS = 100;

const DOCUMENT = `query Edits($comment: ID!) {
  node(id: $comment) {
    ... on IssueComment {
      author { __typename login }
      userContentEdits(first: ${MAX_EDITS}) { nodes { editedAt editor { __typename login } } }
    }
  }
}`;

const editNode = z.object({ editedAt: timestamp, editor: actorNode });

const replySchema = z.object({
  node: z
    .object({
      author: actorNode,
      userContentEdits: z.object({ nodes: z.array(editNode.nullable()) }).nullable(),
    })
    .nullable(),
});

/** When anyone but its author first edited a comment. The history also lists the author's original text. */
export async function readFirstEdit({ api }: Context, comment: string): Promise<number | null> {
  const { node } = parseReply(replySchema, await api.query(DOCUMENT, { comment }), "the query for edits");
  const edits = node?.userContentEdits?.nodes ?? [];
  if (edits.length >= MAX_EDITS || edits.includes(null)) return null;
  const times = edits.flatMap((edit) =>
    edit && edit.editor.login !== node?.author.login ? [edit.editedAt] : [],
  );
  return times.length > 0 ? Math.min(...times) : null;
}
