import type { WriteName } from "../ledger/names.ts";
import type { Intent } from "../ledger/state.ts";
import type { Writes } from "../ledger/writes.ts";
import { MINUTE, SECOND } from "../model/time.ts";

/** How long GitHub's lists are given to show something that has just been made. */
export const LIST_LAG = 10 * SECOND;

const LOOKS_BEFORE_RESENDING = 2;
const LONGEST_GAP_BETWEEN_LOOKS = 10 * MINUTE;

/** A write whose reply was lost. It may have happened, so it is looked for before it is sent again. */
export interface UnconfirmedWrite extends Pick<Intent, "location" | "firstAt"> {
  readonly name: WriteName;
  readonly marker: string;
  /** Until this time, failing to find the write proves no more than the last look did. */
  readonly missCountsAt: number;
  /** One more miss that counts lets the write be sent again. */
  readonly isLastLook: boolean;
}

export function unconfirmedWrites(writes: Writes): UnconfirmedWrite[] {
  return [...writes].flatMap(([name, { marker, intent }]) => {
    if (marker === undefined || !intent || intent.isRefused) return [];
    const { location, firstAt, sends, missedAt } = intent;
    if (missedAt.length >= LOOKS_BEFORE_RESENDING) return [];
    // The gap grows, so that a write which always fails does not fill the ledger.
    const gap = Math.min(LIST_LAG * 2 ** (sends - 1), LONGEST_GAP_BETWEEN_LOOKS);
    const lastMiss = missedAt.at(-1);
    const missCountsAt = lastMiss === undefined ? 0 : lastMiss + gap;
    const isLastLook = missedAt.length === LOOKS_BEFORE_RESENDING - 1;
    return [{ name, marker, location, firstAt, missCountsAt, isLastLook }];
  });
}

/**
 * How many looks a write is spared when its fate is partly known. One that never left needs no look, and one that
 * GitHub turned away for a rate limit gets a single look, to be sure.
 */
export const LOOKS_SPARED = {
  neverSent: LOOKS_BEFORE_RESENDING,
  rateLimited: LOOKS_BEFORE_RESENDING - 1,
} as const;

/** When to look for the write again. If looks keep failing, the pause grows with the write's age. */
export function nextLook(
  { location, firstAt, missCountsAt }: UnconfirmedWrite,
  now: number,
): number | undefined {
  if (missCountsAt > now) return missCountsAt;
  return location && now + Math.min(Math.max(now - firstAt, LIST_LAG), LONGEST_GAP_BETWEEN_LOOKS);
}
