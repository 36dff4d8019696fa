import { isInScope } from "../../change/scope.ts";
import type { State } from "../../ledger/state.ts";
import { changesAskedBy } from "../../messages/replies.ts";
import { type Criterion, MAX_SLICES, type Plan, type Slice } from "../../model/plan.ts";
import type { RoleFacts } from "../../prompts/contexts.ts";
import { digest } from "../../review/diff.ts";
import type { Turn } from "../../turn/turn.ts";
import { firstFreeId } from "../model/fix-slice.ts";
import { droppedLanes, isFinished, isSliceLane, lanesOf } from "../model/lanes.ts";
import { offersFor } from "../../offer/offers.ts";
import type { Task } from "../model/task.ts";

/** Replacing a plan that is being built. What has merged stays; the rest is the planner's to redraw. */

export type Replan = RoleFacts["planner"]["replan"];

export function requestReplan(turn: Turn, reason: string, by?: string): void {
  withdrawPlanOffer(turn, reason);
  turn.record("replan.requested", { reason, ...(by && { by }) });
}

export function returnPlan(turn: Turn, by: string, text: string): void {
  withdrawPlanOffer(turn, changesAskedBy(by));
  turn.record("plan.returned", { by, text });
}

export function withdrawPlanOffer(turn: Turn, reason: string): void {
  const last = offersFor(turn.state, null).at(-1);
  if (last && !last.voided && !last.accepted) turn.record("offer.voided", { name: last.name, reason });
}

export function replanFacts({ state }: Turn, task: Task): Replan {
  if (!state.adopted) return null;
  const planned = lanesOf(task.number, state)
    .filter(isSliceLane)
    .filter(({ record }) => !record.fix);
  return {
    reasons: state.replanReasons,
    merged: planned.filter((lane) => isFinished(state, lane)).map(({ slice }) => slice),
    unfinished: planned.filter((lane) => !isFinished(state, lane)).map(({ slice }) => slice),
    dropped: droppedLanes(task.number, state).flatMap(({ slice, record }) =>
      record.dropped?.by ? [slice] : [],
    ),
    firstFreeId: firstFreeId(state),
  };
}

/**
 * Puts the merged slices and their criteria back into a new plan, since the planner may not change or omit
 * them. Their validation cases come back too, unless the new plan has given their ids to others.
 */
export function withMergedSlices(state: State, plan: Plan, replan: Replan): Plan {
  if (!replan) return plan;
  const omitted = mergedCriteria(state, replan).filter(
    ({ id }) => !plan.criteria.some((kept) => kept.id === id),
  );
  const criteria = [...omitted, ...plan.criteria];
  const known = new Set(criteria.map(({ id }) => id));
  const merged = replan.merged.map((slice) => ({
    ...slice,
    criteria: slice.criteria.filter((id) => known.has(id)),
  }));
  const omittedCases = (state.adopted?.plan.cases ?? []).filter(
    ({ id, criterion }) =>
      merged.some((slice) => slice.criteria.includes(criterion)) &&
      !plan.cases?.some((kept) => kept.id === id),
  );
  // The landing still holds what they changed, so what a person accepted for them is shown and accepted again.
  const scope = merged.flatMap((slice) => slice.scope);
  const dependencies = (state.adopted?.plan.dependencies ?? []).filter(
    ({ manifest, name }) =>
      isInScope(manifest, scope) &&
      !plan.dependencies?.some((kept) => kept.manifest === manifest && kept.name === name),
  );
  const changedTests = (state.adopted?.plan.changedTests ?? []).filter(
    ({ path }) => isInScope(path, scope) && !plan.changedTests?.some((kept) => kept.path === path),
  );
  return {
    ...plan,
    ...(dependencies.length > 0 && { dependencies: [...dependencies, ...(plan.dependencies ?? [])] }),
    ...(changedTests.length > 0 && { changedTests: [...changedTests, ...(plan.changedTests ?? [])] }),
    ...(omittedCases.length > 0 && { cases: [...omittedCases, ...(plan.cases ?? [])] }),
    criteria,
    slices: [...merged, ...plan.slices.filter(({ id }) => !merged.some((slice) => slice.id === id))],
  };
}

/** Whether a new plan changes a merged slice's criteria. A person must accept such a plan, in any mode. */
export function altersMergedCriteria(state: State, plan: Plan, replan: Replan): boolean {
  return mergedCriteria(state, replan).some(
    (old) => !plan.criteria.some((now) => digest(now) === digest(old)),
  );
}

function mergedCriteria({ adopted }: State, replan: Replan): Criterion[] {
  const ids = replan?.merged.flatMap(({ criteria }) => criteria) ?? [];
  return adopted?.plan.criteria.filter(({ id }) => ids.includes(id)) ?? [];
}

export function checkReplan(state: State, plan: Plan, replan: Replan): string[] {
  if (!replan) return [];
  if (plan.slices.length > MAX_SLICES) {
    return [
      `With the ${replan.merged.length} that have merged, this is ${plan.slices.length} slices, and a task may have ${MAX_SLICES}. Join some, or leave work out and say so under risks.`,
    ];
  }
  const isMerged = ({ id }: Slice): boolean => replan.merged.some((slice) => slice.id === id);
  const isKept = (slice: Slice): boolean => {
    // A lone slice is built on the task's branch, so it cannot be kept in a plan with several slices.
    const canStay = !state.slices.get(slice.id)?.isLone || plan.slices.length === 1;
    return canStay && replan.unfinished.some((old) => digest(old) === digest(slice));
  };
  return plan.slices
    .filter((slice) => state.slices.has(slice.id) && !isMerged(slice) && !isKept(slice))
    .map(
      ({ id }) =>
        `The id ${id} has been used, and this is not that slice unchanged. Give it a new id, from ${replan.firstFreeId} on.`,
    );
}
