import { subIssueMark } from "../../ledger/marks.ts";
import { writeName } from "../../ledger/names.ts";
import { lastRetry, presentName, receiptOf, type State } from "../../ledger/state.ts";
import { subjectLine } from "../../markdown/write/subject.ts";
import { CATCHING_UP } from "../../messages/merging.ts";
import { FOUND_WORK, pausedAfterRestore } from "../../messages/restore.ts";
import { markersOf } from "../../restore/evidence.ts";
import { ownerOf } from "../../runs/house-style.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { workInFlight } from "../../worker/run-worker.ts";
import { startOn } from "../../worker/set-branch.ts";
import { forgottenSubIssues } from "../model/forgotten.ts";
import {
  isSliceLane,
  issueNumberOf,
  type Lane,
  ownedNumbers,
  pullNumberOf,
  pullOf,
  type SliceLane,
  worksOf,
} from "../model/lanes.ts";
import { isAbandoned, type Task } from "../model/task.ts";

/** Recovers what a restored ledger has lost but GitHub still has. Returns null once the task may go on. */
export function recoverFromRestore(turn: Turn, task: Task, lanes: readonly Lane[]): Progress | null {
  const { state } = turn;
  const restore = state.restores.at(-1);
  if (!restore) return null;
  const isSelfClosed = task.issue.timeline.some(
    ({ kind, actor }) => kind === "closed" && actor.login === turn.situation.self,
  );
  if (isSelfClosed) {
    turn.record("task.finished", {});
    return CATCHING_UP;
  }

  for (const lane of lanes) {
    if (isSliceLane(lane)) recoverSubIssue(turn, task, lane);
    recoverPull(turn, task, lane);
  }
  // A pull request that was just recovered is not in this snapshot, so its lane waits for the next.
  const isBehind = lanes.some((lane) => {
    const receipt = receiptOf(state, lane.pullWrite);
    return receipt !== undefined && !turn.isOld(receipt);
  });
  if (isBehind) turn.decideAgain();
  else for (const lane of lanes.filter(isSliceLane)) recoverWork(turn, lane);

  const isPaused = lastRetry(state) < restore.seq;
  if (!isPaused && !isBehind) return null;
  if (!state.stop) turn.letRunsFinish();
  return isPaused ? pausedAfterRestore(restore.seq) : CATCHING_UP;
}

/** A plan that was made again may give an old slice's id to other work. */
function isNewPlan({ adopted, restores }: State): boolean {
  return (adopted?.seq ?? 0) > (restores[0]?.seq ?? 0);
}

function recoverSubIssue(turn: Turn, task: Task, lane: SliceLane): void {
  if (issueNumberOf(turn.state, lane) !== undefined) return;
  const found = forgottenSubIssues(turn, task).findLast(
    ({ title, body }) =>
      body.includes(subIssueMark(task.number, lane.id)) &&
      (!isNewPlan(turn.state) || title === subjectLine(lane.slice.title, ownerOf(turn))),
  );
  if (!found) return;
  const receipt = { id: String(found.databaseId), number: found.number };
  turn.record("write.done", { name: writeName.subIssue(lane.id), receipt });
}

function recoverPull(turn: Turn, task: Task, lane: Lane): void {
  if (pullNumberOf(turn.state, lane) !== undefined) return;
  const owned = ownedNumbers(task.number, turn.state).pulls;
  const found = turn.facts
    .get("ownPulls", { branch: lane.branch })
    .filter(
      ({ number, baseBranch }) =>
        presentName(turn.state, baseBranch) === lane.base && !owned.includes(number),
    )
    .findLast(({ number, isOpen, isMerged }) => isOpen || (isMerged && mayHaveMerged(turn, lane, number)));
  if (found) turn.record("write.done", { name: lane.pullWrite, receipt: { number: found.number } });
}

/**
 * Whether a merged pull request from a lane's branch can be this lane's. A fix slice's must have answered other
 * findings, and one that is older than the slice's sub-issue was another slice's.
 */
function mayHaveMerged(turn: Turn, lane: Lane, pull: number): boolean {
  const { state } = turn;
  if (!lane.record || lane.record.isLone) return true;
  const { fix, slice } = lane.record;
  if (slice.issue !== null && isNewPlan(state) && !wasSameSlice(turn, slice.issue, lane)) return false;
  return !fix && pull > (issueNumberOf(state, lane) ?? Infinity);
}

/** A writer's own sub-issue can be older than every slice, so only our comment on it says which one it was. */
function wasSameSlice(turn: Turn, issue: number, { id }: Lane): boolean {
  const { snapshot, state, situation } = turn;
  const comments = snapshot.issues.find(({ number }) => number === issue)?.comments ?? [];
  return comments.some(
    (comment) =>
      comment.createdAt < (state.restores[0]?.at ?? 0) &&
      markersOf(turn, comment) !== null &&
      comment.body.includes(subIssueMark(situation.number, id)),
  );
}

/** Records a slice as built if its branch exists. The branch is then verified and reviewed like any other. */
function recoverWork(turn: Turn, lane: SliceLane): void {
  const { state, snapshot } = turn;
  if (worksOf(state, lane).length > 0 || workInFlight(turn, lane)?.isPushed || isAbandoned(state)) return;
  const commit = pullOf(turn, lane)?.head ?? snapshot.branches.get(lane.branch);
  if (commit === undefined) return;
  // A branch may have been cut before its build began.
  const start = pullOf(turn, lane) ? undefined : startOn(turn, lane.base);
  if (start && turn.facts.diff(start, commit).commits.length === 0) return;
  turn.record("work.finished", {
    slice: lane.id,
    purpose: "build",
    hasChanges: true,
    commit,
    report: FOUND_WORK,
    findings: [],
  });
}
