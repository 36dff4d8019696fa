/** Pure rules for which of an installation's keys may write next. */

import type { WriteUse } from "../../core/model/effects.ts";
import { type Priority, rankOf } from "../../core/model/priority.ts";
import { SECOND } from "../../core/model/time.ts";
import { noteWrite, roomAt, tierOf } from "./allowance.ts";
import { addToBacklog, lengthAhead, removeFromBacklog, takeFromBacklog } from "./backlog.ts";
import { isSame, type Key, type Pace, type QueueEntry, type WriteKind } from "./pace.ts";

const WRITES_IN_A_SLOT = 10;
const TIME_TO_USE_A_SLOT = 30 * SECOND;
/** After this many writes have gone ahead of a priority, it gets the next slot. */
const PATIENCE = { task: 20, backlog: 40 };

export interface Claim {
  readonly key: Key;
  readonly priority: Priority;
  readonly use: WriteUse;
  readonly kind: WriteKind;
  /** Set if nothing is sent yet: between two effects, the claim asks whether the next may begin. */
  readonly isAhead?: boolean;
}

/** `pause` means sleep through the gap between two writes. `leave` means end the run, and come back later. */
export type Answer = { readonly kind: "go" } | { readonly kind: "pause" | "leave"; readonly until: number };

/** Whether the key can stop before this claim and lose nothing. An upload's progress is kept. */
export function canStopAt({ isAhead = false, kind }: Claim): boolean {
  return isAhead || kind === "upload";
}

/** Answers a claim to write, and changes `pace` to match. */
export function claim(pace: Pace, request: Claim, now: number, gapMs: number): Answer {
  const { key, priority, use, kind, isAhead } = request;
  const [first] = pace.line;
  if (first && first.until <= now && !isSame(first, key)) pace.line.shift();

  const joined = join(pace, request);
  const room = roomAt(pace, tierOf(joined), kind, now);
  const mayYield = canStopAt(request) && use !== "gate" && use !== "merge";
  const isSlotOver = joined.writes > 0 && (room > now || (mayYield && joined.writes >= WRITES_IN_A_SLOT));
  if (isSlotOver) {
    joined.writes = 0;
    pace.line = withEntry(pace.line, joined);
  }
  const holder = giveSlot(pace, first, now, gapMs);

  if (!holder || !isSame(holder, key)) {
    // The key is woken when it gets the slot. This time matters only if a key ahead of it dies.
    const position = pace.line.findIndex((entry) => isSame(entry, key));
    const ahead =
      position > 0 ? position - 1 : pace.line.length + lengthAhead(pace.backlog, joined.isVerdict);
    const until = (holder?.until ?? now) + ahead * (WRITES_IN_A_SLOT * gapMs + TIME_TO_USE_A_SLOT);
    return { kind: "leave", until };
  }

  const earliest = Math.max(pace.lastWriteAt + gapMs, now);
  const time = Math.max(earliest, room);
  holder.until = time + gapMs + TIME_TO_USE_A_SLOT;
  if (isSlotOver || time > earliest) return { kind: "leave", until: time };
  if (time > now) return { kind: "pause", until: time };
  if (!isAhead) {
    holder.writes++;
    noteWrite(pace, priority, kind, now);
    if (!holder.closesGate) countPassedOver(pace, priority);
  }
  return { kind: "go" };
}

export function leaveQueue(pace: Pace, key: Key, now: number, gapMs: number): void {
  const [first] = pace.line;
  pace.line = without(pace.line, key);
  removeFromBacklog(pace.backlog, key);
  // Otherwise every run that had nothing to write could move the slot.
  if (isSame(first, key)) giveSlot(pace, first, now, gapMs);
}

/** Notes what the key waits to send. It keeps its place, unless its rank has changed. */
function join(pace: Pace, { key, priority, use, kind }: Claim): QueueEntry {
  const wants = { priority, closesGate: use === "gate", isVerdict: use === "verdict", kind };
  const held = pace.line.find((entry) => isSame(entry, key));
  if (held?.priority === priority && held.closesGate === wants.closesGate) return Object.assign(held, wants);

  const entry = { ...key, ...wants, writes: 0, until: 0 };
  removeFromBacklog(pace.backlog, key);
  if (isOfBacklog(entry)) {
    pace.line = without(pace.line, key);
    addToBacklog(pace.backlog, entry);
  } else {
    pace.line = withEntry(pace.line, entry);
  }
  return entry;
}

/** Moves the key that goes next to the front of the line, and returns it. */
function giveSlot(pace: Pace, before: Key | undefined, now: number, gapMs: number): QueueEntry | undefined {
  callFromBacklog(pace);
  const rooms = new Map<string, number>();
  const readyAt = (entry: QueueEntry): number => {
    const name = `${tierOf(entry)} ${entry.kind}`;
    const room = rooms.get(name) ?? Math.max(roomAt(pace, tierOf(entry), entry.kind, now), now);
    rooms.set(name, room);
    return room;
  };
  // A key that must wait for room holds up none that need not.
  const [holder] = pace.line.toSorted(
    (a, b) => readyAt(a) - readyAt(b) || placeOf(pace, a) - placeOf(pace, b),
  );
  if (!holder) return undefined;
  if (!isSame(holder, before) || holder.until === 0)
    holder.until = readyAt(holder) + gapMs + TIME_TO_USE_A_SLOT;
  pace.line = [holder, ...without(pace.line, holder)];
  return holder;
}

/** Closing a gate interrupts anything. Then a slot that has begun is finished, and then the priorities decide. */
function placeOf({ passedOver }: Pace, { closesGate, writes, priority }: QueueEntry): number {
  if (closesGate) return -3;
  if (writes > 0) return -2;
  return priority !== "person" && passedOver[priority] >= PATIENCE[priority] ? -1 : rankOf(priority);
}

/** Keeps the backlog's next key in the line. One that has posted its gate makes way for those that have not. */
function callFromBacklog(pace: Pace): void {
  const called = pace.line.find(isOfBacklog);
  if (called && (called.isVerdict || pace.backlog.gates.length === 0)) return;
  if (called) {
    pace.line = without(pace.line, called);
    addToBacklog(pace.backlog, called);
  }
  const next = takeFromBacklog(pace.backlog);
  if (next)
    pace.line.push({ ...next, priority: "backlog", closesGate: false, kind: "check", writes: 0, until: 0 });
}

function countPassedOver({ passedOver, line }: Pace, writer: Priority): void {
  for (const priority of ["task", "backlog"] as const) {
    const isWaiting = priority !== writer && line.some((entry) => entry.priority === priority);
    passedOver[priority] = isWaiting ? passedOver[priority] + 1 : 0;
  }
}

/**
 * Returns the line with `entry` placed in it. Within a priority, every repository's first key stands before any
 * repository's second, and so on.
 */
function withEntry(line: readonly QueueEntry[], entry: QueueEntry): QueueEntry[] {
  const others = without(line, entry);
  const peers = others.filter(({ priority }) => priority === entry.priority);
  const round = peers.filter(({ repository }) => repository === entry.repository).length;
  const counts = new Map<number, number>();
  const nextRound = peers.find(({ repository }) => {
    const earlier = counts.get(repository) ?? 0;
    counts.set(repository, earlier + 1);
    return earlier > round;
  });
  return others.toSpliced(nextRound ? others.indexOf(nextRound) : others.length, 0, entry);
}

function isOfBacklog({ priority, closesGate }: QueueEntry): boolean {
  return priority === "backlog" && !closesGate;
}

function without(line: readonly QueueEntry[], key: Key): QueueEntry[] {
  return line.filter((entry) => !isSame(entry, key));
}
