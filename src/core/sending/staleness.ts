import { GATE_CHECK } from "../model/checks.ts";
import { isMerge } from "../model/effects.ts";
import { MINUTE, SECOND } from "../model/time.ts";
import type { Decision } from "../turn/decision.ts";

const SNAPSHOT_LASTS = 5 * MINUTE;
const SNAPSHOT_LASTS_FOR_MERGE = MINUTE;
/**
 * A snapshot this young is used even if a webhook has come since, because a busy task is woken in most
 * passes.
 */
const SNAPSHOT_OUTLASTS_NEWS = 5 * SECOND;

/**
 * Whether a decision's snapshot must be read again before anything is sent. It may be too old, as after a
 * machine's sleep. Or its reads were slow, and a webhook that came during them may be a finding.
 */
export function stalenessOf(
  { writes, projections }: Decision,
  age: number,
): "fresh" | "stale-if-woken" | "stale" {
  const merges = writes.some(({ write }) => isMerge(write));
  if (age > (merges ? SNAPSHOT_LASTS_FOR_MERGE : SNAPSHOT_LASTS)) return "stale";
  const opensGate = projections.some(
    (shown) => shown.kind === "check" && shown.check.name === GATE_CHECK && shown.check.state === "success",
  );
  return (merges || opensGate) && age > SNAPSHOT_OUTLASTS_NEWS ? "stale-if-woken" : "fresh";
}
