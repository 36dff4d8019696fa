import { writeName } from "../../ledger/names.ts";
import { taskBranch } from "../../model/branches.ts";
import { baseBranchOf, baseHeadOf } from "../../runs/base.ts";
import type { Turn } from "../../turn/turn.ts";
import { setBranch } from "../../worker/set-branch.ts";
import { isSliceLane, type Lane } from "../model/lanes.ts";
import { isAbandoned, type Task } from "../model/task.ts";

/**
 * Creates the task's branch, and returns true once slices can start. A lone slice's first commit creates the
 * branch itself.
 */
export function prepareTaskBranch(turn: Turn, task: Task, lanes: readonly Lane[]): boolean {
  const { state, snapshot } = turn;
  const branch = taskBranch(task.number);
  if (isAbandoned(state)) {
    turn.write(writeName.abandon(state.generation), () => ({ kind: "delete-branch", branch }));
    return false;
  }
  if (lanes.every(isSliceLane) || snapshot.branches.has(branch)) return true;
  const route = { branch, base: baseBranchOf(turn) };
  return setBranch(turn, writeName.taskBranch(state.generation), route, baseHeadOf(turn));
}
