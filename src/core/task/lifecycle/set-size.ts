import { type CommandResult, declined } from "../../commands/obey/handle.ts";
import { changedLines, sizeLimit } from "../../change/size.ts";
import * as say from "../../messages/size.ts";
import type { Turn } from "../../turn/turn.ts";
import { offersFor } from "../../offer/offers.ts";
import { lanesOf } from "../model/lanes.ts";
import { isPlanning, type Task } from "../model/task.ts";
import { adoptPlan } from "../plan/proposal.ts";
import { withdrawPlanOffer } from "../plan/replan.ts";
import { heldOn } from "../worker/held-work.ts";

/** Obeys `/sw size`. A plan that is still being written starts again, and one that people have seen stands. */
export function setSize(turn: Turn, lines: number, by: string): CommandResult {
  const { state, config } = turn;
  if (lines < config.limits.sliceLines) return declined(say.cannotLower(config.limits.sliceLines));
  const offer = offersFor(state, null).at(-1);
  const isOnOffer = offer !== undefined && offer.voided === null && !offer.accepted;
  const isPlanned = isOnOffer || !isPlanning(state);
  turn.record("size.set", { by, lines, restartsPlan: !isPlanned });
  return { isObeyed: true, reply: say.sizeSet(lines, { isPlanned }) };
}

/**
 * Obeys a `/sw size` that makes room for the build which sent the task back to planning, by going back to that
 * build's plan. Returns null if there is no such build, or if planning has been told anything else.
 */
export function makeRoomForBuild(turn: Turn, task: Task, lines: number, by: string): CommandResult | null {
  const { state, config } = turn;
  const { adopted } = state;
  if (!adopted || state.replanReasons.length !== 1) return null;
  const lane = lanesOf(task.number, state).find((each) => {
    const held = heldOn(turn, each);
    if (held?.work.purpose !== "build" || held.planInputs !== state.planInputs) return false;
    const built = changedLines(held.diff, config);
    return built > sizeLimit(turn) && built <= lines;
  });
  if (!lane) return null;

  turn.record("size.set", { by, lines, restartsPlan: false });
  withdrawPlanOffer(turn, say.LIMIT_WAS_RAISED);
  turn.record("plan.drafted", { plan: adopted.plan });
  // Nobody has read a light plan, and a promotion is never undone.
  const needsReading = state.isPromoted && adopted.by === null;
  if (!needsReading) adoptPlan(turn, task, adopted.by);
  return { isObeyed: true, reply: say.keptWhole(lane.id, lines, { needsReading }) };
}
