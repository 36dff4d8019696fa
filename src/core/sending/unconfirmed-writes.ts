import type { Entry, WriteLocation } from "../ledger/events.ts";
import type { WriteName } from "../ledger/names.ts";
import { MINUTE, SECOND } from "../model/time.ts";

/** How long GitHub's lists are given to show something that has just been made. */
export const LIST_LAG = 10 * SECOND;

const LOOKS_BEFORE_RESENDING = 2;
const LONGEST_GAP_BETWEEN_LOOKS = 10 * MINUTE;

/** What the ledger knows of a creation that has been sent, or was about to be, and has no receipt. */
interface Intent {
  readonly name: WriteName;
  /** The first intent's serves every later one, so that any copy which reached GitHub can be found. */
  readonly marker: string;
  /** Older ledgers lack it. */
  readonly place: WriteLocation | undefined;
  readonly firstAt: number;
  readonly sends: number;
  /** How often the last send was looked for in vain. Null if it was refused, so that there is nothing to find. */
  readonly misses: number | null;
  /** Before then, not finding it proves nothing more. */
  readonly missCountsAt: number;
}

/** It may have been made, or not. */
export type UnconfirmedWrite = Intent & { readonly misses: number };

export function isUnconfirmed(intent: Intent): intent is UnconfirmedWrite {
  return intent.misses !== null && intent.misses < LOOKS_BEFORE_RESENDING;
}

export function intentsOf(ledger: readonly Entry[]): Map<string, Intent> {
  const intents = new Map<string, Intent>();
  for (const { at, event } of ledger) {
    if (event.type === "write.done") intents.delete(event.name);
    if (event.type === "write.intended") {
      const { name, place } = event;
      const { marker = event.marker, firstAt = at, sends = 0 } = intents.get(name) ?? {};
      intents.set(name, { name, marker, place, firstAt, sends: sends + 1, misses: 0, missCountsAt: 0 });
    }
    if (event.type !== "write.missed" && event.type !== "write.refused") continue;
    const intent = intents.get(event.name);
    if (!intent || intent.misses === null) continue;
    // It grows, so that a write which always fails does not fill the ledger.
    const gap = Math.min(LIST_LAG * 2 ** (intent.sends - 1), LONGEST_GAP_BETWEEN_LOOKS);
    const misses = event.type === "write.missed" ? intent.misses + 1 : null;
    intents.set(event.name, { ...intent, misses, missCountsAt: at + gap });
  }
  return intents;
}

/** A look that is due already has failed, or is yet to be tried. The longer that lasts, the longer it waits. */
export function nextLook(
  { place, firstAt, missCountsAt }: UnconfirmedWrite,
  now: number,
): number | undefined {
  if (missCountsAt > now) return missCountsAt;
  return place && now + Math.min(Math.max(now - firstAt, LIST_LAG), LONGEST_GAP_BETWEEN_LOOKS);
}
