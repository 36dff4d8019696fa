import { z } from "zod";
import type { LinkedIssue } from "../../core/model/facts.ts";
import { parseReply } from "../client/api.ts";
import { type Context, timestamp } from "../client/context.ts";
import { COMMENT } from "../snapshot/documents.ts";
import { withoutMissing } from "../snapshot/missing.ts";
import { actorNode, commentNode, editFields, toComment, toEdit } from "../snapshot/nodes.ts";

/** Each comment's author costs a request, to learn whether they may write. */
const NEWEST_COMMENTS = 30;

const FIELDS = `
  url title body closed createdAt lastEditedAt author { __typename login } editor { __typename login }
  comments(last: ${NEWEST_COMMENTS}) { totalCount nodes { ${COMMENT} } }
  renames: timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) {
    nodes { ... on RenamedTitleEvent { createdAt actor { __typename login } } }
  }`;

const DOCUMENT = `query LinkedIssue($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    item0: issueOrPullRequest(number: $number) {
      __typename
      ... on Issue { ${FIELDS} }
      ... on PullRequest { merged ${FIELDS} }
    }
  }
}`;

const issueNode = z.object({
  __typename: z.string(),
  url: z.string(),
  title: z.string(),
  body: z.string(),
  closed: z.boolean(),
  merged: z.boolean().optional(),
  createdAt: timestamp,
  author: actorNode,
  ...editFields,
  comments: z.object({ totalCount: z.int(), nodes: z.array(commentNode.nullable()) }),
  renames: z.object({ nodes: z.array(z.object({ createdAt: timestamp, actor: actorNode }).nullable()) }),
});

const replySchema = z.object({ repository: z.object({ item0: issueNode.nullable() }) });

/** An issue or a pull request of this repository, or null if none has this number. */
export async function readLinkedIssue(context: Context, number: number): Promise<LinkedIssue | null> {
  const data = await context.api
    .query(DOCUMENT, { ...context.at, number })
    .catch((error: unknown) => withoutMissing(context, error, ["item0"]).data);
  const node = parseReply(replySchema, data, "the query for a linked issue").repository.item0;
  if (!node) return null;
  const { url, title, body, author, createdAt, comments } = node;
  // A rename that GitHub withholds may be anyone's, at any time.
  const renames = node.renames.nodes.map((event) =>
    event ? { at: event.createdAt, by: event.actor } : { at: context.now(), by: author },
  );
  return {
    number,
    url,
    isPull: node.__typename === "PullRequest",
    state: node.merged ? "merged" : node.closed ? "closed" : "open",
    title,
    body,
    author,
    createdAt,
    edit: toEdit(node),
    renamed: renames[0] ?? null,
    comments: comments.nodes.flatMap((comment) => (comment ? [toComment(comment, "comment")] : [])),
    hasOlderComments: comments.totalCount > NEWEST_COMMENTS,
  };
}
