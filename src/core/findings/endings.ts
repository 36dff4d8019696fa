/** How findings ended, in the few kinds by which the report and the dashboard compare reviewers. */
import type { Clearance } from "../ledger/events.ts";
import type { Finding } from "../ledger/state.ts";

export const ENDINGS = ["fixed", "resolved", "dropped", "open"] as const;

export type Ending = (typeof ENDINGS)[number];

/** A duplicate is counted as its original, and only what Slicewise raises itself can lapse. */
const ENDING_BY_CLEARANCE: Record<Clearance["how"], Ending | null> = {
  fixed: "fixed",
  addressed: "fixed",
  superseded: "fixed",
  minimised: "fixed",
  resolved: "resolved",
  approved: "resolved",
  waived: "dropped",
  dismissed: "dropped",
  withdrawn: "dropped",
  "dispute-accepted": "dropped",
  duplicate: null,
  lapsed: null,
};

/** How a finding ended, or null if it is not one to count. */
export function endingOf({ cleared }: Pick<Finding, "cleared">): Ending | null {
  return cleared ? ENDING_BY_CLEARANCE[cleared.how] : "open";
}

/** Whether a finding was acted on: it was seen to be fixed, or its thread was resolved, or its author approved. */
export function isActedOn(ending: Ending | null): boolean {
  return ending === "fixed" || ending === "resolved";
}
