import { z } from "zod";
import { isMerge, type Write } from "../../core/model/effects.ts";
import { HOUR, MINUTE, SECOND } from "../../core/model/time.ts";

/** What one installation has used of GitHub's limits, and whose turn it is to write. Pure. */

export type Resource = "rest" | "graphql";

/** A `gate` write closes a gate. A `merge` must follow straight on its snapshot. */
export type WriteUse = "gate" | "merge" | "write";
export type Use = WriteUse | "read" | "sweep";

/** Leaving a merge queue counts as closing a gate: where no rule requires ours, nothing else stops the merge. */
export function useOf(write: Write): WriteUse {
  if (write.kind === "dequeue") return "gate";
  return isMerge(write) ? "merge" : "write";
}

const quotaSchema = z.object({ remaining: z.number(), limit: z.number(), resetAt: z.number() });

const placeSchema = z.object({
  repository: z.number(),
  number: z.number(),
  closesGate: z.boolean(),
  /** Made in this turn. */
  writes: z.number(),
  /** At the front, it loses its place if it has not been heard from by then: its process may be dead. */
  until: z.number(),
});

export const paceSchema = z.object({
  heldUntil: z.number().default(0),
  /** Secondary limits that have followed closely on each other. */
  strikes: z.number().default(0),
  /** Noted only once they run low. */
  quotas: z.object({ rest: quotaSchema.optional(), graphql: quotaSchema.optional() }).default({}),
  lastWriteAt: z.number().default(0),
  /** When content was created in the last hour, oldest first. */
  creations: z.array(z.number()).default([]),
  /** The keys that have something to write. Only the first may. */
  line: z.array(placeSchema).default([]),
});

export type Pace = z.infer<typeof paceSchema>;
export type Quota = z.infer<typeof quotaSchema>;
type Place = z.infer<typeof placeSchema>;
export type Writer = Pick<Place, "repository" | "number">;

/** GitHub's limits on creating content, and the part of each that only closing a gate may use. */
const WINDOWS = [
  { length: MINUTE, limit: 80, reserve: 10 },
  { length: HOUR, limit: 500, reserve: 50 },
];
/** Of a primary limit, the share that is kept for noticing findings and closing gates. */
const QUOTA_RESERVE = 0.05;
/** Of that, the REST requests that not even reads may take. */
const REQUESTS_FOR_GATES = 20;
const WRITES_IN_A_TURN = 10;
const TIME_TO_TAKE_A_TURN = 30 * SECOND;

export function isLow({ remaining, limit }: Quota): boolean {
  return remaining <= limit * QUOTA_RESERVE;
}

/** Until when GitHub would turn this request away, or it would take what closing a gate needs. */
export function heldUntil({ heldUntil: held, quotas }: Pace, use: Use, resource: Resource): number {
  const quota = quotas[resource];
  const kept = resource === "rest" && use !== "gate" ? REQUESTS_FOR_GATES : 0;
  return Math.max(held, quota && quota.remaining <= kept ? quota.resetAt : 0);
}

/** Until when the work that can wait should. */
export function lowUntil({ quotas }: Pace): number {
  return Math.max(quotas.rest?.resetAt ?? 0, quotas.graphql?.resetAt ?? 0);
}

export interface Claim {
  readonly writer: Writer;
  readonly use: WriteUse;
  /** `turn` only asks, between two effects, whether the next may begin. */
  readonly kind: "turn" | "creation" | "change";
  /** It would rather come back than be sent after this. */
  readonly deadline: number;
}

/** `pause` is for the gap between a key's own writes, and `leave` for any other wait. */
export type Answer = { readonly kind: "go" } | { readonly kind: "pause" | "leave"; readonly until: number };

/** Answers a claim to write, and changes `pace` to match. */
export function claim(pace: Pace, request: Claim, now: number, gapMs: number): Answer {
  const { writer, use, kind, deadline } = request;
  const place = takePlace(pace, writer, use === "gate", now, gapMs);
  const slot = Math.max(pace.lastWriteAt + gapMs, now);
  const isTurnOver = kind === "turn" && use === "write" && place.writes >= WRITES_IN_A_TURN;
  if (isTurnOver) {
    place.writes = 0;
    setLine(pace, joined(pace.line, place), now, gapMs);
  }

  const position = pace.line.indexOf(place);
  if (position > 0) {
    // It is woken when its turn comes. This time matters only if a key ahead of it dies.
    const ahead = (position - 1) * (WRITES_IN_A_TURN * gapMs + TIME_TO_TAKE_A_TURN);
    return { kind: "leave", until: (pace.line[0]?.until ?? now) + ahead };
  }

  const time = Math.max(slot, kind === "change" ? 0 : roomAt(pace.creations, use));
  place.until = time + gapMs + TIME_TO_TAKE_A_TURN;
  if (isTurnOver || time > slot || time > deadline) return { kind: "leave", until: time };
  if (time > now) return { kind: "pause", until: time };
  if (kind !== "turn") {
    place.writes++;
    pace.lastWriteAt = now;
  }
  if (kind === "creation") pace.creations = [...pace.creations.filter((at) => at > now - HOUR), now];
  return { kind: "go" };
}

export function leaveLine(pace: Pace, writer: Writer, now: number, gapMs: number): void {
  setLine(pace, without(pace.line, writer), now, gapMs);
}

export function isSame(a: Writer | undefined, b: Writer | undefined): boolean {
  return a?.repository === b?.repository && a?.number === b?.number;
}

function takePlace(pace: Pace, writer: Writer, closesGate: boolean, now: number, gapMs: number): Place {
  const [first] = pace.line;
  if (first && first.until <= now && !isSame(first, writer)) leaveLine(pace, first, now, gapMs);
  const held = pace.line.find((place) => isSame(place, writer) && place.closesGate === closesGate);
  if (held) return held;
  const place = { ...writer, closesGate, writes: 0, until: 0 };
  setLine(pace, joined(pace.line, place), now, gapMs);
  return place;
}

/**
 * A repository's first key stands before any other's second, and so on. Keys that would close a gate stand
 * before all others, even one that is in the middle of its turn.
 */
function joined(line: readonly Place[], place: Place): Place[] {
  const others = without(line, place);
  const round = others.filter(({ repository }) => repository === place.repository).length;
  const counts = new Map<number, number>();
  const nextRound = others.findIndex(({ repository }) => {
    const earlier = counts.get(repository) ?? 0;
    counts.set(repository, earlier + 1);
    return earlier > round;
  });
  others.splice(nextRound === -1 ? others.length : nextRound, 0, place);
  return others.sort((a, b) => Number(b.closesGate) - Number(a.closesGate));
}

function setLine(pace: Pace, line: Place[], now: number, gapMs: number): void {
  const [first] = line;
  if (first && first !== pace.line[0]) first.until = now + gapMs + TIME_TO_TAKE_A_TURN;
  pace.line = line;
}

function without(line: readonly Place[], writer: Writer): Place[] {
  return line.filter((place) => !isSame(place, writer));
}

function roomAt(creations: readonly number[], use: WriteUse): number {
  const times = WINDOWS.map(({ length, limit, reserve }) => {
    const oldest = creations.at(use === "gate" ? -limit : reserve - limit);
    return oldest === undefined ? 0 : oldest + length;
  });
  return Math.max(...times);
}
