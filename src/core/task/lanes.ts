import { findingsOn } from "../gate/findings.ts";
import { sliceBranch, taskBranch } from "../model/branches.ts";
import type { Criterion, Plan, Slice } from "../model/plan.ts";
import type { Pull } from "../model/snapshot.ts";
import { type Finding, type FixSlice, receiptOf, type State, type Work } from "../model/state.ts";
import type { Turn } from "../turn/turn.ts";

/** One branch on its way into another, through one pull request. */
export interface Lane {
  /** A slice's id, or `landing`. */
  readonly id: string;
  readonly plan: Plan;
  /** Null for the landing lane of a task with several slices. */
  readonly slice: Slice | null;
  /** Set if the slice mends the landing pull request. */
  readonly fix: FixSlice | null;
  readonly branch: string;
  readonly base: string;
  /** Its base is the default branch, so it needs an audit and a person's acceptance. */
  readonly lands: boolean;
  readonly criteria: readonly Criterion[];
}

export type SliceLane = Lane & { readonly slice: Slice };

/** The slices' lanes, and last the landing lane if there is one. */
export function lanesOf(task: number, { adopted, fixSlices }: State): Lane[] {
  if (!adopted) return [];
  const { plan, landing, defaultBranch } = adopted;
  const isTrunk = landing === "trunk";
  const isLone = !isTrunk && plan.slices.length === 1;
  const lands = isTrunk || isLone;

  const laneFor = (slice: Slice, fix: FixSlice | null): Lane => ({
    id: slice.id,
    plan,
    slice,
    fix,
    branch: isLone ? taskBranch(task) : sliceBranch(task, slice.id),
    base: lands ? defaultBranch : taskBranch(task),
    lands,
    criteria: plan.criteria.filter(({ id }) => slice.criteria.includes(id)),
  });
  const slices = [
    ...plan.slices.map((slice) => laneFor(slice, null)),
    ...fixSlices.map((fix) => laneFor(fix.slice, fix)),
  ];
  if (lands) return slices;
  const { criteria } = plan;
  const branch = taskBranch(task);
  return [
    ...slices,
    { id: "landing", plan, slice: null, fix: null, branch, base: defaultBranch, lands: true, criteria },
  ];
}

export function isSliceLane(lane: Lane): lane is SliceLane {
  return lane.slice !== null;
}

export function pullWrite(lane: Lane): string {
  return `pull/${lane.id}`;
}

export function issueWrite(sliceId: string): string {
  return `issue/${sliceId}`;
}

export function pullNumberOf(state: State, lane: Lane): number | undefined {
  return receiptOf(state, pullWrite(lane))?.number;
}

export function issueNumberOf(state: State, lane: Lane): number | undefined {
  return receiptOf(state, issueWrite(lane.id))?.number;
}

export function pullOf({ state, snapshot }: Turn, lane: Lane): Pull | undefined {
  const number = pullNumberOf(state, lane);
  return snapshot.pulls.find((pull) => pull.number === number);
}

export function ownedNumbers(task: number, state: State): { issues: number[]; pulls: number[] } {
  const lanes = lanesOf(task, state);
  return {
    issues: lanes.flatMap((lane) => issueNumberOf(state, lane) ?? []),
    pulls: lanes.flatMap((lane) => pullNumberOf(state, lane) ?? []),
  };
}

/** The agents' work that a lane's branch holds, oldest first. */
export function worksOf({ works }: State, lane: Lane): Work[] {
  return lane.slice ? works.filter(({ slice }) => slice === lane.id) : works;
}

export function isMerged(state: State, lane: Lane): boolean {
  return state.merges.has(pullNumberOf(state, lane) ?? 0);
}

/** Merged; or a fix slice whose fixer disputed everything, and so left nothing to merge. */
export function isFinished(state: State, lane: Lane): boolean {
  if (isMerged(state, lane)) return true;
  return lane.fix !== null && worksOf(state, lane)[0]?.hasChanges === false;
}

/** What is still open on a slice when it merges, or is raised there later, is the landing's to answer for. */
export function findingsOf(turn: Turn, lane: Lane): Finding[] {
  const { state } = turn;
  const own = pullNumberOf(state, lane);
  const inherited = lane.slice ? [] : [...state.merges.keys()];
  return findingsOn(state, own === undefined ? inherited : [own, ...inherited]).filter(
    ({ pull, cause }) => pull === own || !cause?.startsWith("check:"),
  );
}
