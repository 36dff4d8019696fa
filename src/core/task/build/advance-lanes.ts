import { TESTER, writeName } from "../../ledger/names.ts";
import { receiptOf } from "../../ledger/state.ts";
import * as sayOf from "../../messages/merging.ts";
import * as say from "../../messages/slice.ts";
import type { Pull } from "../../model/snapshot.ts";
import { SECOND } from "../../model/time.ts";
import { baseHeadOf } from "../../runs/base.ts";
import { noteRefusals } from "../../runs/stall.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { workInFlight } from "../../worker/run-worker.ts";
import { closeAsDone } from "../landing/finish.ts";
import { openLanding, writeUpBeside } from "../landing/open.ts";
import {
  isFinished,
  isSliceLane,
  issueNumberOf,
  type Lane,
  pullNumberOf,
  pullOf,
  type SliceLane,
  worksOf,
} from "../model/lanes.ts";
import type { Task } from "../model/task.ts";
import { templateFor, titleFor } from "../model/wording.ts";
import { joinTests } from "../pipeline/join-tests.ts";
import { awaitGitHub } from "../pipeline/lag.ts";
import { deleteMergedBranch } from "../pipeline/merging.ts";
import { advancePull, type Stage } from "../pipeline/pipeline.ts";
import { watchForOverlaps } from "../plan/overlaps.ts";
import { useHeldWork } from "../worker/held-work.ts";
import { workOnLane } from "../worker/work-on-lane.ts";
import { noticeChangedLinks } from "./sub-issue-edits.ts";
import { fileSubIssues, tickDetails } from "./sub-issues.ts";
import { prepareTaskBranch } from "./task-branch.ts";
import { advanceTester } from "./tester.ts";

/** Moves the tester, and every lane that can move. Finished lanes, and a landing that has not begun, have no stage. */
export function advanceLanes(turn: Turn, task: Task, lanes: readonly Lane[]): Map<string, Stage> {
  const { state } = turn;
  const slices = lanes.filter(isSliceLane);
  const unfinished = slices.filter((lane) => !isFinished(state, lane));
  const [isPrepared, isRefused] = noteRefusals(turn, () =>
    [fileSubIssues(turn, task, slices), prepareTaskBranch(turn, task, lanes)].every(Boolean),
  );
  watchForOverlaps(
    turn,
    task,
    slices.filter((lane) => !lane.lands || unfinished.includes(lane)).map(({ slice }) => slice),
  );

  noticeChangedLinks(turn, task, slices);

  const stages = new Map<string, Stage>();
  const [testing, isTesterRefused] = noteRefusals(turn, () => advanceTester(turn, task));
  if (testing) stages.set(TESTER, { phase: "build", isRefused: isTesterRefused, ...testing });
  for (const lane of unfinished) {
    const blockers = lane.slice.blockedBy.filter((id) => unfinished.some((other) => other.id === id));
    // A slice that took over a finished run needs its result, once it has been filed.
    if (!isPrepared && lane.record.fix?.ticket) turn.keepRun(lane.record.fix.ticket);
    if (!isPrepared) stages.set(lane.id, { phase: "plan", isRefused, ...say.PREPARING });
    else if (blockers.length > 0)
      stages.set(lane.id, { phase: "plan", isQueued: true, ...say.blockedBy(blockers) });
    else stages.set(lane.id, advanceLane(turn, task, lane));
  }
  for (const lane of slices) {
    tickDetails(turn, lane);
    const pull = pullOf(turn, lane);
    if (pull?.state !== "merged") continue;
    deleteMergedBranch(turn, lane, pull);
    const issue = issueNumberOf(state, lane);
    if (lane.lands && issue !== undefined) closeAsDone(turn, issue, lane);
  }

  const landing = lanes.find((lane) => !isSliceLane(lane));
  if (landing && unfinished.length === 0) stages.set(landing.id, advanceLane(turn, task, landing));
  return stages;
}

function advanceLane(turn: Turn, task: Task, lane: Lane): Stage {
  const [stage, isRefused] = noteRefusals(turn, () => stepOfLane(turn, task, lane));
  return { ...stage, isRefused };
}

function stepOfLane(turn: Turn, task: Task, lane: Lane): Stage {
  const pull = pullOf(turn, lane);
  if (lane.record?.closedAt) return { phase: "review", ...say.beingDropped(lane.id) };
  if (pull?.state === "closed") {
    if (!lane.slice && isRewrittenSince(turn, pull)) turn.record("landing.replaced", { pull: pull.number });
    return { phase: "review", ...sayOf.closedUnmerged(pull) };
  }

  const inFlight = workInFlight(turn, lane);
  if (inFlight) {
    const isBuilding = inFlight.purpose === "build" || (inFlight.purpose === "repair" && pull?.isDraft);
    return { phase: isBuilding ? "build" : "review", ...workOnLane(turn, task, lane, inFlight) };
  }
  const held = useHeldWork(turn, lane);
  if (held) return { phase: pull ? "review" : "build", ...held };
  if (isSliceLane(lane) && worksOf(turn.state, lane).length === 0)
    return { phase: "build", ...build(turn, task, lane) };
  // A write-up that has arrived is taken before the sheet is made, and a new one starts after the lane's own run.
  writeUpBeside(turn, task, lane);
  if (pull) {
    const stage = advancePull(turn, task, lane, pull);
    writeUpBeside(turn, task, lane);
    return stage;
  }

  const phase = lane.slice ? "build" : "review";
  const opened = pullNumberOf(turn.state, lane);
  if (opened !== undefined) return { phase, ...awaitGitHub(turn, sayOf.pullNeverShown(opened)) };
  // The tests join first, so that the repository's CI need not run twice.
  if (isSliceLane(lane))
    return { phase, ...(joinTests(turn, task, lane, undefined) ?? openSlicePull(turn, task, lane)) };
  const hasBranch = turn.snapshot.branches.has(lane.branch);
  return { phase, ...(hasBranch ? openLanding(turn, task, lane) : branchGone(turn, lane.branch)) };
}

/** Whether a closed pull request's branch no longer holds its head. GitHub then refuses to reopen it. */
function isRewrittenSince({ snapshot, facts }: Turn, { head, headBranch }: Pull): boolean {
  const now = snapshot.branches.get(headBranch);
  return now !== undefined && now !== head && facts.diff(head, now).behindBy > 0;
}

function build(turn: Turn, task: Task, lane: SliceLane): Progress {
  const { branches } = turn.snapshot;
  const head = branches.get(lane.branch) ?? (lane.lands ? baseHeadOf(turn) : branches.get(lane.base));
  if (!head) return branchGone(turn, lane.base);
  return workOnLane(turn, task, lane, { purpose: "build", head, findings: lane.record.fix?.findings ?? [] });
}

function openSlicePull(turn: Turn, task: Task, lane: SliceLane): Progress {
  const [work] = worksOf(turn.state, lane);
  const issue = issueNumberOf(turn.state, lane);
  if (work) {
    turn.write(lane.pullWrite, () => ({
      kind: "pull",
      title: titleFor(turn, task, lane),
      body: say.slicePull({
        task: task.number,
        issue,
        lane,
        report: work.report,
        doneItems: work.doneItems,
        template: templateFor(turn, task, lane),
      }),
      head: lane.branch,
      base: lane.base,
      draft: true,
    }));
  }
  return say.openingPull(lane.id);
}

function branchGone(turn: Turn, branch: string): Progress {
  const createdAt = receiptOf(turn.state, writeName.taskBranch(turn.state.generation))?.at ?? 0;
  return turn.now < createdAt + 30 * SECOND
    ? awaitGitHub(turn, sayOf.taskBranchNeverShown())
    : sayOf.branchDeleted(branch);
}
