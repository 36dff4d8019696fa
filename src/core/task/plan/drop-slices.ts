import { isOpen } from "../../findings/findings.ts";
import { writeName } from "../../ledger/names.ts";
import type { State } from "../../ledger/state.ts";
import * as say from "../../messages/replanning.ts";
import { SECOND } from "../../model/time.ts";
import type { Turn } from "../../turn/turn.ts";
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
import { isPlanning, type Task } from "../model/task.ts";
import { requestReplan } from "./replan.ts";

/** People close and reopen a pull request just to restart its CI. */
const TIME_TO_REOPEN = 15 * SECOND;

/**
 * Drops a slice. A dropped fix slice never reaches the task's branch, so its answers to findings are
 * rejected.
 */
export function dropSlice(turn: Turn, id: string, by: string | null): void {
  turn.record("slice.dropped", { slice: id, by });
  for (const findingId of turn.state.slices.get(id)?.fix?.findings ?? []) {
    const finding = turn.state.findings.get(findingId);
    if (finding && isOpen(finding) && finding.answers.length > 0)
      turn.record("finding.upheld", { id: findingId, reason: say.fixDropped(id) });
  }
}

/** Drops the slices whose issue or pull request a writer has closed, and has their dependants re-planned. */
export function dropClosedSlices(turn: Turn, task: Task, lanes: readonly Lane[]): void {
  const unfinished = lanes.filter(isSliceLane).filter((lane) => !isFinished(turn.state, lane));
  for (const lane of unfinished) {
    const by = whoClosed(turn, lane);
    const { record } = lane;
    if ((by !== null) !== (record.closedAt !== null))
      turn.record("closing.noticed", { slice: lane.id, isClosed: by !== null });
    if (by === null || !turn.hasReached((record.closedAt ?? turn.now) + TIME_TO_REOPEN)) continue;

    dropSlice(turn, lane.id, by);
    const ids = dependantsOf(turn.state, lane.id, unfinished);
    // If no slice is left, the comment that asks a person what to do makes this one needless.
    if (lanes.some(({ record: other }) => other && !other.dropped))
      turn.say(writeName.sliceDropped(lane.id), task.number, say.dropped(lane.slice, ids));
    if (ids.length > 0) requestReplan(turn, say.blockerDropped(lane.id, ids));
  }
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

/** Drops the slices that were unfinished when a person merged the landing pull request. */
export function dropSlicesLeftBehind(turn: Turn, lanes: readonly Lane[]): void {
  const { state } = turn;
  const landing = lanes.find((lane) => !isSliceLane(lane));
  const merge = landing && state.merges.get(pullNumberOf(state, landing) ?? 0);
  if (!merge) return;
  for (const { id } of lanes.filter((lane) => !isFinished(state, lane))) dropSlice(turn, id, merge.by);
}

function whoClosed(turn: Turn, lane: SliceLane): string | null {
  const pull = pullOf(turn, lane);
  // Triagers and other Apps can close a pull request too.
  const closer = pull?.state === "closed" ? pull.closedBy : null;
  if (closer !== null && turn.facts.isWriter(closer, { fresh: false })) return closer;
  const issue = turn.snapshot.issues.find(({ number }) => number === issueNumberOf(turn.state, lane));
  // The last closing or reopening by a writer counts, whatever anyone else has done since.
  const last = issue?.timeline.findLast(
    ({ kind, actor, at }) =>
      (kind === "closed" || kind === "reopened") &&
      (!issue.isOpen || at >= (turn.state.adopted?.at ?? 0)) &&
      turn.facts.isWriter(actor.login, { fresh: false }),
  );
  return last?.kind === "closed" ? last.actor.login : null;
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
