import { z } from "zod";
import type { Issue } from "../../core/model/snapshot.ts";
import { type Context, timestamp } from "../client/context.ts";
import { PAGES } from "./documents.ts";
import { actorNode, bigId, commentNode, editFields, labelNode, toComment, toEdit } from "./nodes.ts";
import { connection, Pager } from "./pages.ts";

const EVENT_KINDS = {
  LabeledEvent: "labeled",
  UnlabeledEvent: "unlabeled",
  ClosedEvent: "closed",
  ReopenedEvent: "reopened",
  RenamedTitleEvent: "renamed",
} as const;

const eventNode = z.object({
  __typename: z.enum(["LabeledEvent", "UnlabeledEvent", "ClosedEvent", "ReopenedEvent", "RenamedTitleEvent"]),
  id: z.string(),
  createdAt: timestamp,
  actor: actorNode,
  label: labelNode.optional(),
});

export const issueNode = z.object({
  __typename: z.literal("Issue"),
  fullDatabaseId: bigId,
  number: z.int(),
  url: z.string(),
  title: z.string(),
  body: z.string(),
  closed: z.boolean(),
  ...editFields,
  labels: connection(labelNode),
  comments: connection(commentNode),
  timelineItems: connection(eventNode),
});

const LABELS = { noun: "labels", query: PAGES.issueLabels, node: labelNode };
const COMMENTS = { noun: "comments", query: PAGES.issueComments, node: commentNode };
const TIMELINE = { noun: "timeline events", query: PAGES.timeline, node: eventNode };

/**
 * Reads an issue's remaining pages. If there are too many, the newest are kept: they hold the pending
 * commands.
 */
export async function completeIssue(context: Context, node: z.infer<typeof issueNode>): Promise<Issue> {
  const { number } = node;
  const pager = new Pager(context);
  const labels = await pager.all(LABELS, { number }, node.labels);
  const comments = await pager.all(COMMENTS, { number }, node.comments);
  const events = await pager.all(TIMELINE, { number }, node.timelineItems);
  return {
    databaseId: Number(node.fullDatabaseId),
    number,
    url: node.url,
    title: node.title,
    body: node.body,
    isOpen: !node.closed,
    edit: toEdit(node),
    labels,
    comments: comments.map((comment) => toComment(comment, "comment")),
    timeline: events.map((event) => ({
      id: event.id,
      kind: EVENT_KINDS[event.__typename],
      label: event.label ?? null,
      actor: event.actor,
      at: event.createdAt,
    })),
  };
}
