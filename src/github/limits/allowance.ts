/** Pure rules for how much of GitHub's limits each kind of work may use. */

import type { Priority } from "../../core/model/priority.ts";
import { HOUR, MINUTE } from "../../core/model/time.ts";
import type { Pace, QueueEntry, Quota, Resource, Use, WriteKind } from "./pace.ts";

/** How far into the reserves a write may reach. */
export type Tier = "closing" | "verdict" | Priority;

const CONTENT = { aMinute: 80, anHour: 500 };
/** A tier creates content only while the hour holds less than this, which leaves the rest to those above it. */
const CONTENT_AN_HOUR = { closing: CONTENT.anHour, verdict: 470, person: 450, task: 420, backlog: 300 };
/** Until a priority has had this much in the hour, it may reach as far as a verdict, so that none starves. */
const ASSURED_AN_HOUR = { person: 50, task: 50, backlog: 10 };
/** A write costs 5 of GitHub's 900 points a minute, and this leaves some for reads. */
const WRITES_A_MINUTE = 160;
/** The part of each limit for a minute that only closing a gate may use. */
const KEPT_A_MINUTE = 10;

/** A tier waits for the reset once no more than this share of a primary quota is left. */
const QUOTA_KEPT = { closing: null, verdict: null, person: 0.05, task: 0.05, backlog: 0.3 };
/** The last REST requests of a quota, which only closing a gate may use. */
const REQUESTS_FOR_GATES = 20;

/** After a refusal, check runs count as content for this long. Then the other reading gets another try. */
const CHECKS_COUNT_FOR = 24 * HOUR;
/** A refusal is blamed on check runs if, with them, this share of a limit on content is used. */
const NEARLY_FULL = 0.8;
/** So many creations in an hour, with no refusal, prove that check runs are not content. */
const PROOF = CONTENT.anHour + 10;
/** Until there is proof, a tier slows down once the hour holds this much, check runs included. */
const TRIAL_FROM = { ...CONTENT_AN_HOUR, task: CONTENT_AN_HOUR.person };
/** The hour may then fill only when its oldest writes, so many of them, are this old. */
const TRIAL = { oldest: 10, age: 57 * MINUTE };

export function tierOf(write: Pick<QueueEntry, "closesGate" | "isVerdict" | "priority">): Tier {
  if (write.closesGate) return "closing";
  return write.isVerdict && write.priority !== "backlog" ? "verdict" : write.priority;
}

export function isLow({ remaining, limit }: Quota, tier: Tier): boolean {
  const kept = QUOTA_KEPT[tier];
  return kept !== null && remaining <= limit * kept;
}

/** The time until which GitHub would refuse this request, or it would use up what closing a gate needs. */
export function heldUntil({ heldUntil: held, quotas }: Pace, use: Use, resource: Resource): number {
  const quota = quotas[resource];
  const kept = resource === "rest" && use !== "gate" ? REQUESTS_FOR_GATES : 0;
  return Math.max(held, quota && quota.remaining <= kept ? quota.resetAt : 0);
}

/** The time when the quotas that are too low for this tier reset. */
export function lowUntil({ quotas }: Pace, tier: Tier): number {
  const resets = [quotas.rest, quotas.graphql].map((quota) =>
    quota && isLow(quota, tier) ? quota.resetAt : 0,
  );
  return Math.max(...resets);
}

/** The time from which the limits have room for a write. */
export function roomAt(pace: Pace, tier: Tier, kind: WriteKind, now: number): number {
  const kept = tier === "closing" ? 0 : KEPT_A_MINUTE;
  const times = [pace.heldUntil, lowUntil(pace, tier), freeAt(pace.writes, WRITES_A_MINUTE - kept, MINUTE)];
  if (isContent(pace, kind, now)) {
    const content = pace.checksCountUntil > now ? withCheckRuns(pace, now) : pace.creations;
    times.push(freeAt(content, CONTENT.aMinute - kept, MINUTE), hourlyRoomAt(pace, content, tier));
  }
  const isInDoubt = !pace.areChecksFree && pace.checksCountUntil <= now;
  if (isInDoubt && mayBeContent(kind) && tier !== "closing")
    times.push(nextTrialAt(withCheckRuns(pace, now), TRIAL_FROM[tier]));
  return Math.max(...times);
}

export function noteWrite(pace: Pace, priority: Priority, kind: WriteKind, now: number): void {
  pace.lastWriteAt = now;
  pace.writes = [...since(pace.writes, now - MINUTE), now];
  if (kind === "creation") pace.creations = [...since(pace.creations, now - HOUR), now];
  if (kind === "check") pace.checkRuns = [...since(pace.checkRuns, now - HOUR), now].slice(-PROOF);
  if (isContent(pace, kind, now))
    pace.served[priority] = [...pace.served[priority], now].slice(-ASSURED_AN_HOUR[priority]);
  else if (kind === "check" && withCheckRuns(pace, now).length >= PROOF) pace.areChecksFree = true;
}

/** Learns from a secondary limit, which refused a write of this kind, whether check runs count as content. */
export function noteRefusal(pace: Pace, kind: WriteKind, now: number): void {
  const all = withCheckRuns(pace, now);
  // An hour that holds the proof was refused for another cause. Counting it would keep every gate from closing.
  if (!mayBeContent(kind) || all.length >= PROOF) return;
  const isNearlyFull =
    all.length >= CONTENT.anHour * NEARLY_FULL ||
    since(all, now - MINUTE).length >= CONTENT.aMinute * NEARLY_FULL;
  // The counts are too low after a store is lost, so a check run that is refused again is enough.
  const isRepeated = kind === "check" && pace.strikes > 0;
  const isLikely = isNearlyFull && !pace.areChecksFree && since(pace.checkRuns, now - HOUR).length > 0;
  if (!isRepeated && !isLikely) return;
  pace.checksCountUntil = now + CHECKS_COUNT_FOR;
  pace.areChecksFree = false;
}

function mayBeContent(kind: WriteKind): boolean {
  return kind === "creation" || kind === "check";
}

function isContent(pace: Pace, kind: WriteKind, now: number): boolean {
  return kind === "creation" || (kind === "check" && pace.checksCountUntil > now);
}

function hourlyRoomAt({ served }: Pace, content: readonly number[], tier: Tier): number {
  const usual = freeAt(content, CONTENT_AN_HOUR[tier], HOUR);
  if (tier === "closing" || tier === "verdict") return usual;
  const assured = freeAt(served[tier], ASSURED_AN_HOUR[tier], HOUR);
  return Math.min(usual, Math.max(assured, freeAt(content, CONTENT_AN_HOUR.verdict, HOUR)));
}

/**
 * Only a full hour shows whether check runs count, and if they do, no gate can close until that hour has room again.
 * So beyond its share a tier slows down, to fill the hour just before its first writes leave it.
 */
function nextTrialAt(content: readonly number[], share: number): number {
  if (content.length < share) return 0;
  const progress = Math.min((content.length - share) / (CONTENT.anHour - share), 1);
  return (content[TRIAL.oldest - 1] ?? 0) + Math.ceil(TRIAL.age * progress);
}

function withCheckRuns({ creations, checkRuns }: Pace, now: number): number[] {
  return since([...creations, ...checkRuns], now - HOUR).sort((a, b) => a - b);
}

/** The time from which a window of this length holds fewer than `limit` of the times. */
function freeAt(times: readonly number[], limit: number, length: number): number {
  const oldest = times.at(-limit);
  return oldest === undefined ? 0 : oldest + length;
}

function since(times: readonly number[], start: number): number[] {
  return times.filter((time) => time > start);
}
