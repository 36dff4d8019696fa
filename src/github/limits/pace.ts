import { z } from "zod";
import type { WriteUse } from "../../core/model/effects.ts";
import { HOUR, MINUTE, SECOND } from "../../core/model/time.ts";

/** Pure rules for what one installation has used of GitHub's limits, and which key may write next. */

export type Resource = "rest" | "graphql";

export type Use = WriteUse | "read" | "sweep";

const quotaSchema = z.object({ remaining: z.number(), limit: z.number(), resetAt: z.number() });

const entrySchema = z.object({
  repository: z.number(),
  number: z.number(),
  closesGate: z.boolean(),
  /** The writes that the key has made in its current write slot. */
  writes: z.number(),
  /** The key at the front loses its place if it is silent until this time, since its process may be dead. */
  until: z.number(),
});

export const paceSchema = z.object({
  heldUntil: z.number().default(0),
  /** The number of secondary limits in close succession. Each doubles the back-off from an untimed one. */
  strikes: z.number().default(0),
  /** The primary quotas, which are recorded only once they run low. */
  quotas: z.object({ rest: quotaSchema.optional(), graphql: quotaSchema.optional() }).default({}),
  lastWriteAt: z.number().default(0),
  /** When content was created in the last hour, oldest first. */
  creations: z.array(z.number()).default([]),
  /** The queue of keys that have something to write. The first holds the write slot. */
  line: z.array(entrySchema).default([]),
});

export type Pace = z.infer<typeof paceSchema>;
export type Quota = z.infer<typeof quotaSchema>;
type QueueEntry = z.infer<typeof entrySchema>;
export type Key = Pick<QueueEntry, "repository" | "number">;

/** GitHub's limits on creating content, and the part of each that only closing a gate may use. */
const WINDOWS = [
  { length: MINUTE, limit: 80, reserve: 10 },
  { length: HOUR, limit: 500, reserve: 50 },
];
/** The share of a primary limit that is kept for noticing findings and closing gates. */
const QUOTA_RESERVE = 0.05;
/** The last REST requests of a quota, which only closing a gate may use. */
const REQUESTS_FOR_GATES = 20;
const WRITES_IN_A_SLOT = 10;
const TIME_TO_USE_A_SLOT = 30 * SECOND;

export function isLow({ remaining, limit }: Quota): boolean {
  return remaining <= limit * QUOTA_RESERVE;
}

/** The time until which GitHub would refuse this request, or it would use up what closing a gate needs. */
export function heldUntil({ heldUntil: held, quotas }: Pace, use: Use, resource: Resource): number {
  const quota = quotas[resource];
  const kept = resource === "rest" && use !== "gate" ? REQUESTS_FOR_GATES : 0;
  return Math.max(held, quota && quota.remaining <= kept ? quota.resetAt : 0);
}

/** The time when the low quotas reset. Work that is not urgent waits until then. */
export function lowUntil({ quotas }: Pace): number {
  return Math.max(quotas.rest?.resetAt ?? 0, quotas.graphql?.resetAt ?? 0);
}

export interface Claim {
  readonly key: Key;
  readonly use: WriteUse;
  /** A `slot` claim sends nothing: between two effects, it asks whether the next may begin. */
  readonly kind: "slot" | "creation" | "change";
  /** The latest time to sleep until. If the write cannot go by then, the claim is answered with `leave`. */
  readonly deadline: number;
}

/** `pause` means sleep through the gap between two writes. `leave` means end the run, and come back later. */
export type Answer = { readonly kind: "go" } | { readonly kind: "pause" | "leave"; readonly until: number };

/** Answers a claim to write, and changes `pace` to match. */
export function claim(pace: Pace, request: Claim, now: number, gapMs: number): Answer {
  const { key, use, kind, deadline } = request;
  const entry = joinQueue(pace, key, use === "gate", now, gapMs);
  const earliest = Math.max(pace.lastWriteAt + gapMs, now);
  const isSlotUsedUp = kind === "slot" && use === "write" && entry.writes >= WRITES_IN_A_SLOT;
  if (isSlotUsedUp) {
    entry.writes = 0;
    setQueue(pace, withEntry(pace.line, entry), now, gapMs);
  }

  const position = pace.line.indexOf(entry);
  if (position > 0) {
    // The key is woken when it reaches the front. This time matters only if a key ahead of it dies.
    const ahead = (position - 1) * (WRITES_IN_A_SLOT * gapMs + TIME_TO_USE_A_SLOT);
    return { kind: "leave", until: (pace.line[0]?.until ?? now) + ahead };
  }

  const time = Math.max(earliest, kind === "change" ? 0 : roomAt(pace.creations, use));
  entry.until = time + gapMs + TIME_TO_USE_A_SLOT;
  if (isSlotUsedUp || time > earliest || time > deadline) return { kind: "leave", until: time };
  if (time > now) return { kind: "pause", until: time };
  if (kind !== "slot") {
    entry.writes++;
    pace.lastWriteAt = now;
  }
  if (kind === "creation") pace.creations = [...pace.creations.filter((at) => at > now - HOUR), now];
  return { kind: "go" };
}

export function leaveQueue(pace: Pace, key: Key, now: number, gapMs: number): void {
  setQueue(pace, without(pace.line, key), now, gapMs);
}

export function isSame(a: Key | undefined, b: Key | undefined): boolean {
  return a?.repository === b?.repository && a?.number === b?.number;
}

function joinQueue(pace: Pace, key: Key, closesGate: boolean, now: number, gapMs: number): QueueEntry {
  const [first] = pace.line;
  if (first && first.until <= now && !isSame(first, key)) leaveQueue(pace, first, now, gapMs);
  const held = pace.line.find((entry) => isSame(entry, key) && entry.closesGate === closesGate);
  if (held) return held;
  const entry = { ...key, closesGate, writes: 0, until: 0 };
  setQueue(pace, withEntry(pace.line, entry), now, gapMs);
  return entry;
}

/**
 * Returns the queue with `entry` placed in it. Every repository's first key stands before any repository's
 * second, and so on. Keys that would close a gate stand before all others, even the one that holds the slot.
 */
function withEntry(queue: readonly QueueEntry[], entry: QueueEntry): QueueEntry[] {
  const others = without(queue, entry);
  const round = others.filter(({ repository }) => repository === entry.repository).length;
  const counts = new Map<number, number>();
  const nextRound = others.findIndex(({ repository }) => {
    const earlier = counts.get(repository) ?? 0;
    counts.set(repository, earlier + 1);
    return earlier > round;
  });
  others.splice(nextRound === -1 ? others.length : nextRound, 0, entry);
  return others.sort((a, b) => Number(b.closesGate) - Number(a.closesGate));
}

function setQueue(pace: Pace, queue: QueueEntry[], now: number, gapMs: number): void {
  const [first] = queue;
  if (first && first !== pace.line[0]) first.until = now + gapMs + TIME_TO_USE_A_SLOT;
  pace.line = queue;
}

function without(queue: readonly QueueEntry[], key: Key): QueueEntry[] {
  return queue.filter((entry) => !isSame(entry, key));
}

function roomAt(creations: readonly number[], use: WriteUse): number {
  const times = WINDOWS.map(({ length, limit, reserve }) => {
    const oldest = creations.at(use === "gate" ? -limit : reserve - limit);
    return oldest === undefined ? 0 : oldest + length;
  });
  return Math.max(...times);
}
