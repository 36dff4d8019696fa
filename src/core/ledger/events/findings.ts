import { z } from "zod";
import * as stored from "../shapes.ts";
import { event } from "./event.ts";

const { string, int, boolean, object } = z;

export const newFinding = object({
  id: string(),
  pull: int(),
  severity: stored.severity,
  /** A `slicewise` finding is a system blocker: a lasting reason to fail closed, such as an unread diff. */
  source: z.enum(["reviewer", "writer", "bot", "slicewise"]),
  author: string(),
  title: string(),
  /** The title without the words that GitHub does not draw, if it has any. */
  visibleTitle: string().optional(),
  detail: string(),
  path: string().nullable(),
  line: int().nullable(),
  url: string().nullable(),
  threadId: string().nullable(),
  /** The comment that the finding was read from, and the review that holds that comment. */
  comment: object({
    id: string(),
    reviewId: string().nullable(),
    createdAt: z.number(),
    requestsChanges: boolean(),
    /** A digest of the config's labels and markers by which it was read, if there were any. */
    teaching: string().optional(),
  }).nullable(),
  /** The cause of a system blocker. The finding clears when its cause goes away. */
  cause: string().nullable(),
});

const clearance = object({
  how: z.enum([
    "fixed",
    "dispute-accepted",
    "resolved",
    "approved",
    "withdrawn",
    "dismissed",
    "duplicate",
    "waived",
    "lapsed",
    "addressed",
    "superseded",
    "minimised",
  ]),
  by: string(),
  reason: string(),
  /** The head at the time, if the clearance may rest on a change that could be undone. */
  head: string().optional(),
});

/** A bot's latest word that a finding holds. */
const statement = object({
  commentId: string(),
  writtenAt: z.number(),
  /** The commit that the bot found the fault in. */
  commit: string(),
  title: string(),
  url: string(),
});

const answer = object({
  outcome: z.enum(["fixed", "disputed"]),
  explanation: string(),
  commit: string(),
  cause: string().optional(),
});

export const findingEvents = [
  event("finding.raised", { finding: newFinding }),
  event("finding.reworded", {
    id: string(),
    title: string(),
    visibleTitle: string().optional(),
    detail: string(),
  }),
  event("finding.threaded", { id: string(), threadId: string(), url: string() }),
  event("finding.linked", { id: string(), url: string() }),
  /** After a repeat, no earlier resolution clears the finding. */
  event("finding.stated", { id: string(), statement, isRepeat: boolean() }),
  /** The commit that a version of a bot's conversation comment is about, or null if that is not known. */
  event("comment.commit-noted", {
    commentId: string(),
    writtenAt: z.number(),
    commit: string().nullable(),
    isUnderWay: boolean(),
  }),
  event("finding.answered", { id: string(), answer }),
  event("finding.upheld", { id: string(), reason: string() }),
  event("finding.cleared", { id: string(), clearance }),
  /** The change on which a fixed finding stands cleared, and the version of the finding's file in it. */
  event("finding.fix-noted", { id: string(), fingerprint: string(), version: string().nullable() }),
  event("finding.reopened", { id: string(), isUndone: boolean().optional() }),
  event("thread.resolved", { threadId: string(), by: string() }),
  event("thread.reopened", { threadId: string() }),
] as const;

export type NewFinding = z.infer<typeof newFinding>;
export type Clearance = z.infer<typeof clearance>;
