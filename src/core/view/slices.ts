import { isOpen } from "../findings/findings.ts";
import { receiptOf, type State } from "../ledger/state.ts";
import { inWords } from "../messages/format.ts";
import type { Slice } from "../model/plan.ts";
import { droppedLanes, isFinished, type Lane, lanesOf, ticketsOf, worksOf } from "../task/model/lanes.ts";
import { costOf, type CostView } from "./cost.ts";
import { webUrl } from "./values.ts";

/** A `ready` slice has no unfinished blocker, and has not started. A `waiting` one needs a person. */
export type SliceState =
  "proposed" | "blocked" | "ready" | "building" | "review" | "waiting" | "paused" | "merged" | "dropped";

export interface SliceView {
  /** A slice's id, such as `s1`, or `landing` for the pull request that takes the slices to the task's base. */
  readonly id: string;
  readonly title: string;
  readonly state: SliceState;
  /** What the slice is doing, or waiting for. */
  readonly note: string | null;
  readonly blockedBy: readonly string[];
  readonly pull: { readonly number: number; readonly url: string | null } | null;
  readonly rounds: number;
  readonly openFindings: readonly string[];
  readonly cost: CostView;
}

/** The adopted plan's slices, or the latest draft's until a plan is adopted. */
export function slicesOf(task: number, state: State): SliceView[] {
  if (!state.adopted) return (state.plans.at(-1)?.plan.slices ?? []).map(proposed);
  const lanes = lanesOf(task, state);
  const slices = lanes.flatMap(({ slice }) => slice?.id ?? []);
  const unfinished = new Set(lanes.flatMap((lane) => (isFinished(state, lane) ? [] : lane.id)));

  return [...lanes, ...droppedLanes(task, state)].map((lane) => {
    const blockedBy = lane.slice?.blockedBy ?? slices;
    const { number, url } = receiptOf(state, lane.pullWrite) ?? {};
    const isOnPull = ({ pull }: { pull: number }): boolean => pull === number;
    return {
      id: lane.id,
      title: lane.slice?.title ?? `Merge into ${lane.base}`,
      ...standingOf(
        state,
        lane,
        blockedBy.filter((id) => unfinished.has(id)),
      ),
      blockedBy,
      pull: number === undefined ? null : { number, url: webUrl(url) },
      rounds: state.rounds.filter(isOnPull).length,
      openFindings: [...state.findings.values()]
        .filter((item) => isOnPull(item) && isOpen(item))
        .map(({ id }) => id),
      cost: costOf(ticketsOf(state, lane)),
    };
  });
}

function proposed({ id, title, blockedBy }: Slice): SliceView {
  const unstarted = { pull: null, rounds: 0, openFindings: [], cost: costOf([]) };
  return { id, title, state: "proposed", note: null, blockedBy, ...unstarted };
}

function standingOf(
  state: State,
  lane: Lane,
  blockers: readonly string[],
): Pick<SliceView, "state" | "note"> {
  if (lane.record?.dropped) return { state: "dropped", note: null };
  const wait = state.status?.waits?.find((item) => item.lane === lane.id);
  if (wait) return { state: "waiting", note: wait.headline };
  if (isFinished(state, lane)) return { state: "merged", note: null };
  if (blockers.length > 0) return { state: "blocked", note: `After ${inWords(blockers, 4)}` };

  const tickets = ticketsOf(state, lane);
  const note = tickets.findLast(({ settled }) => !settled)?.activity ?? null;
  if (note === null && isOnHold(state)) return { state: "paused", note };
  if (lane.slice && tickets.length === 0 && worksOf(state, lane).length === 0)
    return { state: "ready", note };
  const isInReview = !lane.slice || tickets.some(({ job }) => /^(?:review|audit)\//.test(job));
  return { state: isInReview ? "review" : "building", note };
}

/** Whether something holds up the whole task, so that no slice will start by itself. */
function isOnHold({ stop, replanReasons, status }: State): boolean {
  const isPaused = status?.phase === undefined && (status?.waits ?? []).length > 0;
  return stop !== null || replanReasons.length > 0 || isPaused;
}

/** Each slice's blockers, less those that another of them already waits for: the arrows worth drawing. */
export function directBlockers(slices: readonly SliceView[]): Map<string, string[]> {
  const blockers = new Map(slices.map(({ id, blockedBy }) => [id, blockedBy]));
  const ancestorsOf = (id: string): Set<string> => {
    const found = new Set(blockers.get(id));
    for (const ancestor of found) for (const next of blockers.get(ancestor) ?? []) found.add(next);
    return found;
  };
  const ancestors = new Map(slices.map(({ id }) => [id, ancestorsOf(id)]));
  return new Map(
    slices.map(({ id, blockedBy }) => [
      id,
      [...new Set(blockedBy)].filter(
        (one) => blockers.has(one) && !blockedBy.some((other) => ancestors.get(other)?.has(one)),
      ),
    ]),
  );
}
