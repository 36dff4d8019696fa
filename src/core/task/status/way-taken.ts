import { AS_LABELLED, type Way } from "../../messages/way.ts";
import type { Turn } from "../../turn/turn.ts";
import { type Lane, pullOf } from "../model/lanes.ts";
import { panelForLane, panelForPlan } from "../model/reviewers.ts";
import { isLightByLabel, isPlanning, modeOf } from "../model/task.ts";
import { smallFixOn } from "../pipeline/small-fix.ts";
import { isAwaitingReply } from "../plan/no-change.ts";
import { isWayOpen } from "../plan/way.ts";

/** What the status says of the task's way. It is undefined where the label and the config left no choice. */
export function wayTaken(turn: Turn, moving: readonly Lane[]): Way | undefined {
  const { config, state } = turn;
  if (isAwaitingReply(state)) return undefined;
  const isLabelled = config.process === "auto" && isLightByLabel(state);
  const choice = isLabelled ? { isLight: true, reason: AS_LABELLED } : state.way;
  if (!choice && (!isWayOpen(turn) || state.stop)) return undefined;

  const draft = isPlanning(state) ? state.plans.at(-1) : undefined;
  const ofPlan = draft && !draft.isOutdated ? [{ pull: null, ...panelForPlan(turn, draft.plan) }] : [];
  const ofSlices = moving.flatMap((lane) => {
    const pull = lane.slice && pullOf(turn, lane);
    // A small fix has one reviewer, however many the rest has had.
    if (pull?.state !== "open" || smallFixOn(turn, lane, pull)) return [];
    return [{ pull: pull.number, ...panelForLane(turn, lane, pull) }];
  });
  const panels = [...ofPlan, ...ofSlices].flatMap(({ pull, reason }) => (reason ? [{ pull, reason }] : []));
  return { choice, isUnattended: modeOf(state) === "afk", panels };
}
