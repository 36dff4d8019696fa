import { findingsWithSlices, pullsBehindLanding } from "../../findings/findings.ts";
import { isJobOfLane, LANDING, type WriteName, writeName } from "../../ledger/names.ts";
import {
  type Finding,
  receiptOf,
  type SliceRecord,
  type State,
  type TicketRecord,
  type Work,
} from "../../ledger/state.ts";
import { sliceBranch, taskBranch } from "../../model/branches.ts";
import type { Criterion, Plan, Slice } from "../../model/plan.ts";
import type { Pull } from "../../model/snapshot.ts";
import { offersFor } from "../../offer/offers.ts";
import type { Turn } from "../../turn/turn.ts";

/** One branch on its way into another, through one pull request. */
export interface Lane {
  /** A slice's id, or `landing`. */
  readonly id: string;
  readonly plan: Plan;
  /** `slice` and `record` are both null for the landing lane of a task with several slices. */
  readonly slice: Slice | null;
  readonly record: SliceRecord | null;
  readonly branch: string;
  readonly base: string;
  /** Whether the lane merges into the task's base, and so needs an audit and a person's acceptance. */
  readonly lands: boolean;
  readonly criteria: readonly Criterion[];
  /** The name of the write that opens the lane's pull request. Lanes on the task's branch share one. */
  readonly pullWrite: WriteName;
}

export type SliceLane = Lane & { readonly slice: Slice; readonly record: SliceRecord };

/** The lanes that are to merge or have merged: the slices', and last the landing lane if there is one. */
export function lanesOf(task: number, state: State): Lane[] {
  return everyLane(task, state).filter(({ record }) => !record?.dropped);
}

export function droppedLanes(task: number, state: State): SliceLane[] {
  return everyLane(task, state)
    .filter(isSliceLane)
    .filter(({ record }) => record.dropped);
}

function everyLane(task: number, state: State): Lane[] {
  if (!state.adopted) return [];
  const { plan, landing, defaultBranch: taskBase, isLone } = state.adopted;
  const isTrunk = landing === "trunk";
  const onTaskBranch = (generation: number): Pick<Lane, "branch" | "base" | "lands" | "pullWrite"> => ({
    branch: taskBranch(task),
    base: taskBase,
    lands: true,
    pullWrite: writeName.taskPull(generation),
  });

  const slices = [...state.slices.values()].map((record): Lane => {
    const { slice } = record;
    const base = isTrunk ? taskBase : taskBranch(task);
    const route = record.isLone
      ? onTaskBranch(record.generation)
      : {
          branch: sliceBranch(task, slice.id),
          base,
          lands: isTrunk,
          pullWrite: writeName.slicePull(slice.id),
        };
    const criteria = plan.criteria.filter(({ id }) => slice.criteria.includes(id));
    return { id: slice.id, plan, slice, record, criteria, ...route };
  });
  if (isTrunk || isLone) return slices;

  const abandoned = plan.slices
    .filter(({ id }) => state.slices.get(id)?.dropped)
    .flatMap((slice) => slice.criteria);
  const criteria = plan.criteria.filter(({ id }) => !abandoned.includes(id));
  const former = state.formerLandings.at(-1);
  const route = {
    ...onTaskBranch(state.generation),
    ...(former !== undefined && { pullWrite: writeName.landingAgain(former) }),
  };
  return [...slices, { id: LANDING, plan, slice: null, record: null, criteria, ...route }];
}

export function isSliceLane(lane: Lane): lane is SliceLane {
  return lane.slice !== null;
}

export function pullNumberOf(state: State, lane: Lane): number | undefined {
  return receiptOf(state, lane.pullWrite)?.number;
}

export function issueNumberOf(state: State, lane: Lane): number | undefined {
  return lane.slice?.issue ?? receiptOf(state, writeName.subIssue(lane.id))?.number;
}

export function pullOf({ state, snapshot }: Turn, lane: Lane): Pull | undefined {
  const number = pullNumberOf(state, lane);
  return snapshot.pulls.find((pull) => pull.number === number);
}

export function ownedNumbers(task: number, state: State): { issues: number[]; pulls: number[] } {
  const lanes = everyLane(task, state);
  return {
    issues: [...new Set(lanes.flatMap((lane) => issueNumberOf(state, lane) ?? []))],
    pulls: [
      ...new Set([...lanes.flatMap((lane) => pullNumberOf(state, lane) ?? []), ...state.formerLandings]),
    ],
  };
}

/** The agents' work that a lane's branch holds, oldest first. */
export function worksOf({ works, slices }: State, lane: Lane): Work[] {
  return works.filter(({ slice }) => (lane.slice ? slice === lane.id : !slices.get(slice)?.dropped));
}

/** What a lane's pull request holds: the write-up or else its builders' summaries, and that of each fix since. */
export function summaryOf(state: State, lane: Lane): { built: string; fixes: string[] } {
  const works = worksOf(state, lane);
  const builds = works.filter(({ slice, purpose }) => purpose === "build" && !state.slices.get(slice)?.fix);
  const own = lane.slice ? works.slice(0, 1) : builds;
  const first = (!lane.slice && state.writeUp) || {
    summary: own.map(({ report }) => report.summary).join("\n\n"),
    seq: own.at(-1)?.seq ?? 0,
  };
  const fixes = works.filter(
    ({ seq, hasChanges, purpose }) => seq > first.seq && hasChanges && purpose !== "resolve",
  );
  return { built: first.summary, fixes: [...new Set(fixes.map(({ report }) => report.summary))] };
}

export function ticketsOf(state: State, lane: Lane): TicketRecord[] {
  const pull = pullNumberOf(state, lane);
  return state.tickets.filter(({ job }) => isJobOfLane(job, lane.id, pull));
}

function isMerged(state: State, lane: Lane): boolean {
  return state.merges.has(pullNumberOf(state, lane) ?? 0);
}

/** Who accepted a lane. A person who merges it without an acceptance counts as having accepted it. */
export function acceptorOf(state: State, lane: Lane): string | undefined {
  const pull = pullNumberOf(state, lane) ?? 0;
  const sheet = offersFor(state, pull).at(-1);
  return sheet?.accepted && !sheet.voided ? sheet.accepted.by : state.merges.get(pull)?.by;
}

/** A lane is finished once merged. So is a fix slice whose fixer disputed everything and changed nothing. */
export function isFinished(state: State, lane: Lane): boolean {
  if (isMerged(state, lane)) return true;
  return Boolean(lane.record?.fix) && worksOf(state, lane)[0]?.hasChanges === false;
}

/** A lane's findings. The landing lane also answers for those on slices that have merged. */
export function findingsOf({ state }: Pick<Turn, "state">, lane: Lane): Finding[] {
  return findingsWithSlices(state, pullNumberOf(state, lane), lane.slice ? [] : pullsBehindLanding(state));
}

/** The slices that people dropped. The auditor and whoever accepts the task are told of them. */
export function droppedTitles({ slices }: State): string[] {
  return [...slices.values()]
    .filter(({ dropped, fix }) => dropped?.by && !fix)
    .map(({ slice }) => `${slice.id}: ${slice.title}`);
}

/** The slices that are not in the result: those never built, and those that merged and then left the branch. */
export function absentSlices(state: State): { dropped: string[]; lost: string[] } {
  const lost = [...state.slices.values()]
    .filter(({ dropped }) => dropped?.wasLost)
    .map(({ slice }) => `${slice.id}: ${slice.title}`);
  return { dropped: droppedTitles(state).filter((title) => !lost.includes(title)), lost };
}

/** Whether everything that was to reach the task's base has merged. */
export function hasLanded(task: number, state: State): boolean {
  const landing = lanesOf(task, state).filter(({ lands }) => lands);
  const isPlanComplete = state.adopted?.landing !== "trunk" || state.replanReasons.length === 0;
  return isPlanComplete && landing.length > 0 && landing.every((lane) => isMerged(state, lane));
}
