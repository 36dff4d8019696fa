/** What is stored about one installation: its allowance, what it has used, and which keys wait to write. */

import { z } from "zod";
import type { WriteUse } from "../../core/model/effects.ts";
import { PRIORITIES } from "../../core/model/priority.ts";

export type Resource = "rest" | "graphql";

export type Use = WriteUse | "read" | "sweep";

/** Times, oldest first. */
const times = z.array(z.number()).default([]);

const quotaSchema = z.object({ remaining: z.number(), limit: z.number(), resetAt: z.number() });

/** A `creation` is content, a `check` is a new check run, which may be, and an `upload` is a blob. */
const kindSchema = z.enum(["creation", "check", "upload", "change"]);

const entrySchema = z.object({
  repository: z.number(),
  number: z.number(),
  priority: z.enum(PRIORITIES).default("task"),
  /** These three describe the write that the key waits to send. */
  closesGate: z.boolean(),
  isVerdict: z.boolean().default(false),
  kind: kindSchema.default("creation"),
  /** The writes that the key has made in its current write slot. */
  writes: z.number(),
  /** The key at the front loses its place if it is silent until this time, since its process may be dead. */
  until: z.number(),
});

/** Repositories in the order of their turns, each with its keys, newest first. */
const stageSchema = z.array(z.object({ repository: z.number(), numbers: z.array(z.number()) })).default([]);

export const paceSchema = z.object({
  heldUntil: z.number().default(0),
  /** The number of secondary limits in close succession. Each doubles the back-off from an untimed one. */
  strikes: z.number().default(0),
  /** The primary quotas, to within a hundredth, and exactly once they run low. */
  quotas: z.object({ rest: quotaSchema.optional(), graphql: quotaSchema.optional() }).default({}),
  /** Check runs count as content until this time, because a refusal showed that they do. */
  checksCountUntil: z.number().default(0),
  /** Whether GitHub has taken more check runs in an hour than it would if they were content. */
  areChecksFree: z.boolean().default(false),
  lastWriteAt: z.number().default(0),
  /** The writes of the last minute. */
  writes: times,
  /** The content of the last hour, apart from check runs. */
  creations: times,
  /** The latest check runs of the last hour. */
  checkRuns: times,
  /** The latest content that was created for each priority. */
  served: z.object({ person: times, task: times, backlog: times }).prefault({}),
  /** How many writes have gone ahead of a waiting key of each priority, since one last wrote. */
  passedOver: z.object({ task: z.number(), backlog: z.number() }).default({ task: 0, backlog: 0 }),
  /** The keys that have something to write, with at most one of the backlog. The first holds the write slot. */
  line: z.array(entrySchema).default([]),
  /** The backlog's other keys: those that wait to post a gate, and those that have only the rest to send. */
  backlog: z.object({ gates: stageSchema, rest: stageSchema }).prefault({}),
  /** The blobs that each key has uploaded for a commit that is not yet made, by a digest of their content. */
  uploads: z
    .record(z.string(), z.object({ since: z.number(), blobs: z.record(z.string(), z.string()) }))
    .default({}),
});

export type Pace = z.infer<typeof paceSchema>;
export type Quota = z.infer<typeof quotaSchema>;
export type WriteKind = z.infer<typeof kindSchema>;
export type QueueEntry = z.infer<typeof entrySchema>;
export type Key = Pick<QueueEntry, "repository" | "number">;

export function isSame(a: Key | undefined, b: Key | undefined): boolean {
  return a?.repository === b?.repository && a?.number === b?.number;
}
