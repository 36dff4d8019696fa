import { subIssueMark } from "../../ledger/marks.ts";
import { writeName } from "../../ledger/names.ts";
import { lastRetry, presentName, receiptOf } from "../../ledger/state.ts";
import { CATCHING_UP } from "../../messages/merging.ts";
import { FOUND_WORK, pausedAfterRestore } from "../../messages/restore.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { workInFlight } from "../../worker/run-worker.ts";
import { startOn } from "../../worker/set-branch.ts";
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

function recoverSubIssue(turn: Turn, task: Task, lane: SliceLane): void {
  if (issueNumberOf(turn.state, lane) !== undefined) return;
  const owned = ownedNumbers(task.number, turn.state).issues;
  const found = turn.facts
    // No slice is older than the task's label, and so none is older than the timeline's first event.
    .get("ownIssues", { since: task.issue.timeline[0]?.at ?? 0 })
    .filter(({ number }) => !owned.includes(number))
    .findLast(({ body }) => body.includes(subIssueMark(task.number, lane.id)));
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
    // A fix slice never adopts a merged pull request, which must have answered other findings.
    .findLast(({ isOpen, isMerged }) => isOpen || (isMerged && !lane.record?.fix));
  if (found) turn.record("write.done", { name: lane.pullWrite, receipt: { number: found.number } });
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
