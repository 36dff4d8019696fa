import type { State } from "../ledger/state.ts";
import type { Criterion } from "../model/plan.ts";
import { isOfKind } from "../review/rounds.ts";
import { isFinished, type Lane, lanesOf, pullNumberOf, worksOf } from "../task/model/lanes.ts";
import { modeOf } from "../task/model/task.ts";
import { nextPlanOf } from "./slices.ts";

/**
 * `built` means that the criterion's slices have merged or its command has passed, but the proof is
 * incomplete.
 */
export type CriterionState = "planned" | "built" | "proven" | "failing" | "doubted";

export interface CriterionView {
  readonly id: string;
  readonly outcome: string;
  readonly command: string;
  readonly state: CriterionState;
  /** What the auditor said of the criterion. */
  readonly evidence: string | null;
}

type Proof = Pick<CriterionView, "state" | "evidence">;

/**
 * As on the acceptance sheet, a criterion is proven once its command passes on what lands, and the auditor
 * agrees.
 */
export function criteriaOf(task: number, state: State): CriterionView[] {
  const adopted = adoptedCriteria(task, state);
  const next = nextPlanOf(state);
  if (!next) return adopted;
  const lanes = lanesOf(task, state);
  const merged = lanes.filter((lane) => isFinished(state, lane));
  return next.criteria.map(({ id, outcome, command }): CriterionView => {
    const slices = next.slices.filter(({ criteria }) => criteria.includes(id));
    const own = merged.filter((lane) => slices.some((slice) => slice.id === lane.id));
    const unproven = { id, outcome, command, evidence: null };
    if (own.length === 0 || own.length < slices.length) return { ...unproven, state: "planned" };
    // Only what has reached the base keeps its proof under a new plan.
    const same = adopted.find((old) => old.id === id && old.outcome === outcome && old.command === command);
    return same && own.every(({ lands }) => lands) ? same : { ...unproven, state: "built" };
  });
}

function adoptedCriteria(task: number, state: State): CriterionView[] {
  const lanes = lanesOf(task, state);
  const criteria = (state.adopted ?? state.plans.at(-1))?.plan.criteria ?? [];
  return criteria.flatMap((criterion) => {
    const { id, outcome, command } = criterion;
    const own = lanes.filter((lane) => lane.criteria.includes(criterion));
    const landings = own.filter(({ lands }) => lands);
    // A criterion whose slice was dropped is not shown.
    if (state.adopted && landings.length === 0) return [];
    const isBuilt = own.length > 0 && own.every((lane) => !lane.slice || isFinished(state, lane));
    const proofs = landings.map((lane) => proofOn(state, lane, criterion));
    const [weakest] = [...proofs.filter((proof) => proof?.state !== "proven"), ...proofs];
    return [
      { id, outcome, command, ...(weakest ?? { state: isBuilt ? "built" : "planned", evidence: null }) },
    ];
  });
}

/** A criterion's proof on one lane, or null until its command has run on the lane's latest work. */
function proofOn(state: State, lane: Lane, { id, command }: Criterion): Proof | null {
  const number = pullNumberOf(state, lane);
  const lastWork = worksOf(state, lane).findLast(({ hasChanges }) => hasChanges)?.seq ?? 0;
  // What merged under an earlier plan is never verified again.
  const since = isFinished(state, lane) ? lastWork : Math.max(lastWork, state.adopted?.seq ?? 0);
  const isCurrent = ({ pull, seq }: { pull: number; seq: number }): boolean => pull === number && seq > since;

  const run = state.verifications
    .findLast(isCurrent)
    ?.commands.find((item) => item.stage === "verify" && item.command === command);
  if (!run) return null;
  if (run.exitCode !== 0) return { state: "failing", evidence: null };
  const audit = state.rounds.findLast((round) => isOfKind(round, "audit") && isCurrent(round));
  if (!audit) return { state: modeOf(state) === "light" && lane.slice ? "proven" : "built", evidence: null };
  const verdict = audit.evidence.find(({ criterion }) => criterion === id);
  return { state: verdict?.isProven ? "proven" : "doubted", evidence: verdict?.evidence ?? null };
}
