import { isBaseJob, LANDING, occasion } from "../ledger/names.ts";
import { receiptOf, type State } from "../ledger/state.ts";
import { inWords } from "../messages/format.ts";
import type { Plan, Slice } from "../model/plan.ts";
import { droppedLanes, isFinished, type Lane, lanesOf, ticketsOf, worksOf } from "../task/model/lanes.ts";
import { costOf, type CostView } from "./cost.ts";
import { countedFindings } from "./findings.ts";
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
  /** Whether the slice will be dropped if the plan that is being proposed is adopted. */
  readonly isLeftOut: boolean;
  readonly blockedBy: readonly string[];
  readonly pull: { readonly number: number; readonly url: string | null } | null;
  readonly rounds: number;
  readonly openFindings: readonly string[];
  readonly cost: CostView;
}

/** The plan that is to replace the adopted one, once it is drafted. */
export function nextPlanOf({ adopted, plans }: State): Plan | null {
  const latest = plans.at(-1)?.plan ?? null;
  return adopted && latest !== adopted.plan ? latest : null;
}

/**
 * The slices of the latest plan, adopted or not, with those of earlier plans. `isGone` means that the task's issue
 * or repository is, so that nothing will move.
 */
export function slicesOf(task: number, state: State, isGone: boolean): SliceView[] {
  if (!state.adopted) return (state.plans.at(-1)?.plan.slices ?? []).map(proposed);
  const adopted = adoptedSlices(task, state, isGone);
  const next = nextPlanOf(state);
  if (!next) return adopted;

  const earlier = adopted
    .filter(({ id, state: standing }) => id !== LANDING && standing !== "dropped")
    .map((slice) =>
      slice.state === "merged" || next.slices.some(({ id }) => id === slice.id)
        ? slice
        : { ...slice, note: "The new plan leaves it out", isLeftOut: true },
    );
  const added = next.slices.filter(({ id }) => !state.slices.has(id)).map(proposed);
  const blockedBy = [...earlier, ...added].flatMap(({ id, isLeftOut }) => (isLeftOut ? [] : id));
  const landing = adopted.filter(({ id }) => id === LANDING).map((slice) => ({ ...slice, blockedBy }));
  return [...earlier, ...added, ...landing, ...adopted.filter((slice) => slice.state === "dropped")];
}

function adoptedSlices(task: number, state: State, isGone: boolean): SliceView[] {
  const lanes = lanesOf(task, state);
  const slices = lanes.flatMap(({ slice }) => slice?.id ?? []);
  const unfinished = new Set(lanes.flatMap((lane) => (isFinished(state, lane) ? [] : lane.id)));
  const counted = [...countedFindings(task, state)];

  return [...lanes, ...droppedLanes(task, state)].map((lane) => {
    const blockedBy = lane.slice?.blockedBy ?? slices;
    const blockers = blockedBy.filter((id) => unfinished.has(id));
    const { number, url } = receiptOf(state, lane.pullWrite) ?? {};
    const isOnPull = ({ pull }: { pull: number }): boolean => pull === number;
    const isAbandoned = isGone && unfinished.has(lane.id);
    return {
      id: lane.id,
      title: lane.slice?.title ?? `Merge into ${lane.base}`,
      ...(isAbandoned ? { state: "paused", note: null } : standingOf(state, lane, blockers)),
      isLeftOut: false,
      blockedBy,
      pull: number === undefined ? null : { number, url: webUrl(url) },
      rounds: state.rounds.filter(isOnPull).length,
      openFindings: lane.record?.dropped ? [] : counted.filter(isOnPull).map(({ id }) => id),
      cost: costOf(ticketsOf(state, lane)),
    };
  });
}

function proposed({ id, title, blockedBy }: Slice): SliceView {
  const unstarted = { pull: null, rounds: 0, openFindings: [], cost: costOf([]) };
  return { id, title, state: "proposed", note: null, isLeftOut: false, blockedBy, ...unstarted };
}

function standingOf(
  state: State,
  lane: Lane,
  blockers: readonly string[],
): Pick<SliceView, "state" | "note"> {
  if (lane.record?.dropped) return { state: "dropped", note: null };
  const wait = state.status?.waits?.find((item) => item.lane === lane.id || lostIn(item).includes(lane.id));
  if (wait) return { state: "waiting", note: wait.headline };
  if (isFinished(state, lane)) return { state: "merged", note: null };
  if (blockers.length > 0) return { state: "blocked", note: `After ${inWords(blockers, 4)}` };

  const tickets = ticketsOf(state, lane);
  const note = tickets.findLast(({ settled }) => !settled)?.activity ?? null;
  const isUnstarted = lane.slice !== null && tickets.length === 0 && worksOf(state, lane).length === 0;
  if (note === null && isOnHold(state, isUnstarted)) return { state: "paused", note };
  if (isUnstarted) {
    const awaitsBase = state.tickets.some(({ job, settled }) => !settled && isBaseJob(job));
    return awaitsBase ? { state: "blocked", note: "After the base is verified" } : { state: "ready", note };
  }
  const isInReview = !lane.slice || tickets.some(({ job }) => /^(?:review|audit)\//.test(job));
  return { state: isInReview ? "review" : "building", note };
}

/** The merged slices that a wait says have left the task's branch. */
function lostIn(wait: { readonly occasion: string }): string[] {
  const [kind, ...ids] = wait.occasion.split("/");
  return kind === occasion.slicesLost([]) ? ids : [];
}

/** Whether something holds up the whole task, so that a slice will not go on by itself. */
function isOnHold({ stop, replanReasons, status }: State, isUnstarted: boolean): boolean {
  const holdsAll = (status?.waits ?? []).some((wait) => {
    // Work that has begun goes on beside a write that GitHub refuses.
    if (wait.occasion.startsWith(occasion.reviewRefused)) return isUnstarted;
    return wait.lane === null || lostIn(wait).length > 0;
  });
  return stop !== null || replanReasons.length > 0 || holdsAll;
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
