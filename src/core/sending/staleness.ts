import { isMerge } from "../model/effects.ts";
import { MINUTE, SECOND } from "../model/time.ts";
import type { Decision } from "../turn/decision.ts";
import { isGreenGate } from "./order.ts";

const SNAPSHOT_LASTS = 5 * MINUTE;
const SNAPSHOT_LASTS_FOR_MERGE = MINUTE;
/** A busy task is woken during most passes, so a quick one is not thrown away for that. */
const SNAPSHOT_OUTLASTS_NEWS = 5 * SECOND;

/**
 * Whether a decision's snapshot must be read again before anything is done: after a machine's sleep, say, or
 * where the news that came during slow reads may be a finding.
 */
export async function isStale(
  { writes, projections }: Decision,
  age: number,
  hasNews: () => Promise<boolean>,
): Promise<boolean> {
  const merges = writes.some(({ write }) => isMerge(write));
  if (age > (merges ? SNAPSHOT_LASTS_FOR_MERGE : SNAPSHOT_LASTS)) return true;
  const opensGate = projections.some((shown) => shown.kind === "check" && isGreenGate(shown.check));
  return (merges || opensGate) && age > SNAPSHOT_OUTLASTS_NEWS && hasNews();
}
