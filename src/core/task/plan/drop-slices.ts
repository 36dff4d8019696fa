import { isOpen } from "../../findings/findings.ts";
import { occasion, writeName } from "../../ledger/names.ts";
import { receiptOf, type State } from "../../ledger/state.ts";
import { CATCHING_UP } from "../../messages/merging.ts";
import * as say from "../../messages/replanning.ts";
import { taskBranch } from "../../model/branches.ts";
import { SECOND } from "../../model/time.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { everMoreSeldom } from "../../turn/waits.ts";
import {
  droppedLanes,
  isFinished,
  isSliceLane,
  issueNumberOf,
  type Lane,
  pullNumberOf,
  pullOf,
  type SliceLane,
} from "../model/lanes.ts";
import { lostSlices } from "../model/lost-slices.ts";
import { isPlanning, type Task } from "../model/task.ts";
import { requestReplan } from "./replan.ts";

/** People close and reopen a pull request just to restart its CI. */
const TIME_TO_REOPEN = 15 * SECOND;
/** Just after a merge, GitHub may still show the branch as it was before. */
const BRANCH_CATCHES_UP_WITHIN = 15 * SECOND;

/**
 * Drops a slice. A dropped fix slice is not on the task's branch, so its answers to findings are rejected.
 * A finished slice is dropped only if it has left that branch.
 */
export function dropSlice(turn: Turn, lane: Lane, by: string | null): void {
  const { id } = lane;
  const wasLost = isFinished(turn.state, lane);
  turn.record("slice.dropped", { slice: id, by, ...(wasLost && { wasLost }) });
  for (const findingId of turn.state.slices.get(id)?.fix?.findings ?? []) {
    const finding = turn.state.findings.get(findingId);
    if (wasLost && finding?.cleared?.how === "fixed") turn.record("finding.reopened", { id: findingId });
    if (finding && isOpen(finding) && finding.answers.length > 0)
      turn.record("finding.upheld", { id: findingId, reason: say.fixDropped(id) });
  }
}

/** Drops the slices whose issue or pull request a writer has closed, and has their dependants re-planned. */
export function dropClosedSlices(turn: Turn, task: Task, lanes: readonly Lane[]): void {
  const unfinished = lanes.filter(isSliceLane).filter((lane) => !isFinished(turn.state, lane));
  for (const lane of unfinished) dropIfClosed(turn, task, lanes, lane, whoClosed(turn, lane));
}

/**
 * Asks a person about merged slices that have left the task's branch. Closing the issue of one drops it, and a
 * new plan has it built again.
 */
export function settleLostSlices(
  turn: Turn,
  task: Task,
  lanes: readonly Lane[],
  lost: readonly SliceLane[],
): Progress {
  // Each slice has its own wait, so that dropping one does not restart that of the rest.
  const waits = lost.map(({ id }) =>
    turn.keepWaiting({
      occasion: occasion.slicesLost([id]),
      limit: BRANCH_CATCHES_UP_WITHIN,
      lookAgainAfter: everMoreSeldom,
    }),
  );
  if (!waits.every(({ isOverdue }) => isOverdue)) return CATCHING_UP;

  for (const [index, lane] of lost.entries()) {
    if (isPlanning(turn.state)) {
      dropSlice(turn, lane, null);
      requestReplan(turn, say.lostForPlanner(lane.slice));
    } else {
      // People also close the issue of a merged slice as done, so only a closing since the loss counts.
      dropIfClosed(turn, task, lanes, lane, whoClosed(turn, lane, (waits[index]?.startedAt ?? 0) - SECOND));
    }
  }
  const slices = lost.map((lane) => ({ ...lane.slice, issue: issueNumberOf(turn.state, lane) ?? null }));
  return say.slicesLost(
    slices,
    taskBranch(task.number),
    [...turn.state.merges.values()].at(-1)?.commit ?? "",
  );
}

function dropIfClosed(
  turn: Turn,
  task: Task,
  lanes: readonly Lane[],
  lane: SliceLane,
  by: string | null,
): void {
  const { record } = lane;
  if ((by !== null) !== (record.closedAt !== null))
    turn.record("closing.noticed", { slice: lane.id, isClosed: by !== null });
  if (by === null || !turn.hasReached((record.closedAt ?? turn.now) + TIME_TO_REOPEN)) return;

  dropSlice(turn, lane, by);
  const unfinished = lanes.filter(isSliceLane).filter((other) => !isFinished(turn.state, other));
  const ids = dependantsOf(turn.state, lane.id, unfinished);
  // If no slice is left, the comment that asks a person what to do makes this one needless.
  if (lanes.some(({ record: other }) => other && !other.dropped))
    turn.say(writeName.sliceDropped(lane.id), task.number, say.dropped(lane.slice, ids));
  if (ids.length > 0) requestReplan(turn, say.blockerDropped(lane.id, ids));
}

/** The slices that are blocked by this one, including those in a plan that is not yet accepted. */
function dependantsOf(state: State, blocker: string, unfinished: readonly SliceLane[]): string[] {
  const draft = state.plans.at(-1);
  const drafted = isPlanning(state) && draft && !draft.isOutdated ? draft.plan.slices : [];
  const dependants = [...unfinished.map(({ slice }) => slice), ...drafted].filter(
    ({ id, blockedBy }) => blockedBy.includes(blocker) && !state.slices.get(id)?.dropped,
  );
  return [...new Set(dependants.map(({ id }) => id))];
}

/** Drops the slices that were unfinished, or not on its branch, when a person merged the landing pull request. */
export function dropSlicesLeftBehind(turn: Turn, lanes: readonly Lane[]): void {
  const { state } = turn;
  const landing = lanes.find((lane) => !isSliceLane(lane));
  const merge = landing && state.merges.get(pullNumberOf(state, landing) ?? 0);
  if (!merge) return;
  const missing = [...lanes.filter((lane) => !isFinished(state, lane)), ...lostSlices(turn, lanes)];
  for (const lane of missing) dropSlice(turn, lane, merge.by);
}

function whoClosed(turn: Turn, lane: SliceLane, since = 0): string | null {
  const pull = pullOf(turn, lane);
  // Triagers and other Apps can close a pull request too.
  const closer = pull?.state === "closed" ? pull.closedBy : null;
  if (closer !== null && turn.facts.isWriter(closer, { fresh: false })) return closer;
  const issue = turn.snapshot.issues.find(({ number }) => number === issueNumberOf(turn.state, lane));
  // The last closing or reopening by a writer counts, whatever anyone else has done since.
  const last = issue?.timeline.findLast(
    ({ kind, actor, at }) =>
      (kind === "closed" || kind === "reopened") &&
      at >= since &&
      (!issue.isOpen || at >= (turn.state.adopted?.at ?? 0)) &&
      turn.facts.isWriter(actor.login, { fresh: false }),
  );
  return last?.kind === "closed" ? last.actor.login : null;
}

/** The dropped slices whose pull requests we have yet to close. Until then, auto-merge must not land them. */
export function lanesBeingClosed({ state, situation }: Turn): SliceLane[] {
  return droppedLanes(situation.number, state).filter(
    (lane) => !receiptOf(state, writeName.close(pullNumberOf(state, lane) ?? 0)),
  );
}

/**
 * Closes dropped slices' pull requests and sub-issues, once, unless a live lane uses them. Branches are kept.
 */
export function tidyDroppedSlices(turn: Turn, task: Task, lanes: readonly Lane[]): void {
  const { state, snapshot } = turn;
  const inUse = lanes.flatMap((lane) => [issueNumberOf(state, lane), pullNumberOf(state, lane)]);
  for (const lane of droppedLanes(task.number, state)) {
    const pull = pullOf(turn, lane);
    if (pull?.state === "open" && !inUse.includes(pull.number)) {
      turn.tryWrite(writeName.close(pull.number), () => ({ kind: "close-pull", pull: pull.number }));
    }
    const issue = snapshot.issues.find(({ number }) => number === issueNumberOf(state, lane));
    const isOurs = lane.slice.issue === null;
    if (issue?.isOpen && isOurs) {
      turn.tryWrite(writeName.close(issue.number), () => ({
        kind: "close-issue",
        issue: issue.number,
        reason: "not_planned",
      }));
    }
  }
}
