import type { Round } from "../../ledger/state.ts";
import * as say from "../../messages/way.ts";
import type { Plan } from "../../model/plan.ts";
import type { Pull } from "../../model/snapshot.ts";
import { panelForChange, type PanelSize, panelSize, riskIn, risksListedIn } from "../../review/panel-size.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Lane } from "./lanes.ts";
import { isLightByLabel, modeOf } from "./task.ts";

/** How many reviewers each part of a task needs. */

const SLICES_FOR_ONE_REVIEWER = 3;
const ONE: PanelSize = { reviewers: 1, reason: null };

export function panelForPlan({ config, state }: Turn, plan: Plan): PanelSize {
  return panelSize(config, () => {
    if (modeOf(state) === "afk") return say.NOBODY_ACCEPTS;
    if (plan.slices.length > SLICES_FOR_ONE_REVIEWER) return say.sliced(plan.slices.length);
    // A sensitive path is guarded by the person who accepts the plan, and by three reviewers of the change itself.
    return risksListedIn(plan);
  });
}

/** The reviewers for a slice, or for a landing that holds work which they have not read. */
export function panelForLane(turn: Turn, { slice, plan }: Lane, pull: Pull): PanelSize {
  return slice && isOneByLabel(turn) ? ONE : panelForChange(turn, pull, plan);
}

/** The reviewers that a merged slice would need now. Its size was weighed at its review, and has not changed. */
export function panelForMerged(turn: Turn, { files }: Round, plan: Plan): PanelSize {
  const paths = files.map(([path]) => path);
  return isOneByLabel(turn) ? ONE : panelSize(turn.config, () => riskIn(paths, plan, turn.config));
}

/** The label `slicewise:light` overrules a number in the config, but not what code finds in the change. */
function isOneByLabel({ state, config }: Turn): boolean {
  return isLightByLabel(state) && config.review.reviewers !== "auto";
}
