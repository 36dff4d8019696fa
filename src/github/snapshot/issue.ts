import { z } from "zod";
import type { Issue, TimelineEvent } from "../../core/model/snapshot.ts";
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

const LABELS = { noun: "labels", query: PAGES.issueLabels, node: labelNode, isLossHarmless: true };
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
  const timeline = events.map((event) => ({
    id: event.id,
    kind: EVENT_KINDS[event.__typename],
    label: event.label ?? null,
    actor: event.actor,
    at: event.createdAt,
  }));
  const mayHideStop = !explains(timeline, labels, node.closed);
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
    timeline,
    // A deleted label's events may be null for ever, so null events count only if one could be a stop.
    withheld: pager.withheld.filter(({ noun }) => noun !== TIMELINE.noun || mayHideStop),
  };
}

/** Whether the timeline shows the closing of an issue that is closed, and the removal of each label that has gone. */
function explains(timeline: readonly TimelineEvent[], labels: readonly string[], isClosed: boolean): boolean {
  const lastOfState = timeline.findLast(({ kind }) => kind === "closed" || kind === "reopened");
  const lastOfLabels = new Map(timeline.map(({ label, kind }) => [label ?? "", kind]));
  return (
    (!isClosed || lastOfState?.kind === "closed") &&
    [...lastOfLabels].every(([label, kind]) => kind !== "labeled" || labels.includes(label))
  );
}
