import { OPENING_LANDING } from "../messages/landing.ts";
import * as sayOf from "../messages/merging.ts";
import * as say from "../messages/slice.ts";
import { taskBranch } from "../model/branches.ts";
import { receiptOf } from "../model/state.ts";
import { SECOND } from "../model/time.ts";
import type { Turn } from "../turn/turn.ts";
import { openLanding } from "./landing/open.ts";
import {
  isFinished,
  isSliceLane,
  issueNumberOf,
  type Lane,
  pullNumberOf,
  pullOf,
  pullWrite,
  type SliceLane,
  worksOf,
} from "./lanes.ts";
import { deleteMergedBranch } from "./merging.ts";
import { advancePull, type Stage } from "./pipeline.ts";
import { fileSubIssues } from "./slice/sub-issues.ts";
import { runWorker, workInFlight } from "./slice/work.ts";
import type { Task } from "./task.ts";

/** Moves every lane that can move. Finished lanes, and a landing that has not begun, have no stage. */
export function advanceLanes(turn: Turn, task: Task, lanes: readonly Lane[]): Map<string, Stage> {
  const { state } = turn;
  const slices = lanes.filter(isSliceLane);
  const unfinished = slices.filter((lane) => !isFinished(state, lane));
  const isPrepared = [fileSubIssues(turn, task, slices), hasTaskBranch(turn, task, lanes)].every(Boolean);

  const stages = new Map<string, Stage>();
  for (const lane of unfinished) {
    const blockers = lane.slice.blockedBy.filter((id) => unfinished.some((other) => other.id === id));
    if (!isPrepared) stages.set(lane.id, { phase: "plan", ...say.PREPARING });
    else if (blockers.length > 0) stages.set(lane.id, { phase: "plan", ...say.blockedBy(blockers) });
    else stages.set(lane.id, advanceSlice(turn, task, lane));
  }
  for (const lane of slices) {
    const pull = pullOf(turn, lane);
    if (pull?.state === "merged") deleteMergedBranch(turn, lane, pull);
  }

  const landing = lanes.find((lane) => !isSliceLane(lane));
  if (landing && unfinished.length === 0) stages.set(landing.id, advanceLanding(turn, task, landing));
  return stages;
}

/** Only a task with a landing lane needs its branch before any work; a lone slice makes it with its commit. */
function hasTaskBranch(turn: Turn, task: Task, lanes: readonly Lane[]): boolean {
  const branch = taskBranch(task.number);
  if (lanes.every(isSliceLane) || turn.snapshot.branches.has(branch)) return true;
  const sha = turn.snapshot.repository.defaultHead;
  return turn.write("task-branch", () => ({ kind: "branch", branch, sha, isNew: true })) !== undefined;
}

function advanceSlice(turn: Turn, task: Task, lane: SliceLane): Stage {
  const { state, snapshot } = turn;
  const pull = pullOf(turn, lane);
  if (pull?.state === "closed") return { phase: "review", ...sayOf.closedUnmerged(pull) };

  const inFlight = workInFlight(turn, lane);
  if (inFlight) {
    return {
      phase: inFlight.purpose === "fix" ? "review" : "build",
      ...runWorker(turn, task, lane, inFlight),
    };
  }
  if (pull) return advancePull(turn, task, lane, pull);

  const [work] = worksOf(state, lane);
  if (work) {
    const isOpened = turn.write(pullWrite(lane), () => ({
      kind: "pull",
      ...say.slicePull({ task: task.number, issue: issueNumberOf(state, lane), lane, report: work.report }),
      head: lane.branch,
      base: lane.base,
      draft: true,
    }));
    return { phase: "build", ...(isOpened ? awaitVisible(turn) : say.openingPull(lane.id)) };
  }

  const baseHead = lane.lands ? snapshot.repository.defaultHead : snapshot.branches.get(lane.base);
  const head = snapshot.branches.get(lane.branch) ?? baseHead;
  if (!head) return branchGone(turn, lane.base);
  const findings = lane.fix?.findings ?? [];
  return { phase: "build", ...runWorker(turn, task, lane, { purpose: "build", head, findings }) };
}

function advanceLanding(turn: Turn, task: Task, lane: Lane): Stage {
  const pull = pullOf(turn, lane);
  if (pull?.state === "closed") return { phase: "review", ...sayOf.closedUnmerged(pull) };
  if (pull) return advancePull(turn, task, lane, pull);
  if (pullNumberOf(turn.state, lane)) return { phase: "review", ...awaitVisible(turn), ...OPENING_LANDING };
  const head = turn.snapshot.branches.get(lane.branch);
  return head ? { phase: "review", ...openLanding(turn, task, lane, head) } : branchGone(turn, lane.branch);
}

/** GitHub's reads can lag behind its writes. */
function awaitVisible(turn: Turn): Omit<Stage, "phase"> {
  turn.wakeAt(turn.now + 5 * SECOND);
  return sayOf.CATCHING_UP;
}

function branchGone(turn: Turn, branch: string): Stage {
  const createdAt = receiptOf(turn.state, "task-branch")?.at ?? 0;
  const isJustCreated = turn.now < createdAt + 30 * SECOND;
  return { phase: "build", ...(isJustCreated ? awaitVisible(turn) : sayOf.branchDeleted(branch)) };
}
