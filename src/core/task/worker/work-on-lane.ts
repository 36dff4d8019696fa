import { writablePaths } from "../../change/scope.ts";
import * as say from "../../messages/slice.ts";
import type { Slice } from "../../model/plan.ts";
import { baseBranchOf } from "../../runs/base.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { runWorker } from "../../worker/run-worker.ts";
import type { Assignment, Background, WorkSubject } from "../../worker/subject.ts";
import { wholeTaskSlice } from "../model/fix-slice.ts";
import { isSliceLane, type Lane, worksOf } from "../model/lanes.ts";
import { modeOf, type Task, taskBrief } from "../model/task.ts";
import { syncCommit, templateFor, titlesFor, workCommit } from "../model/wording.ts";
import { takeBuildersFinding } from "../plan/no-change.ts";
import { capsulesFor, scoutingFor } from "./hand-over.ts";
import { handleObjection, supplyContext } from "./objections.ts";
import { replanIfOutgrown } from "./size-limit.ts";

/** Puts a worker on one of a task's lanes, with the plan as its background. */
export function workOnLane(turn: Turn, task: Task, lane: Lane, assignment: Assignment): Progress {
  if (isSliceLane(lane) && lane.record.question !== null)
    return supplyContext(turn, task, lane, lane.record.question, assignment.head);

  const isFirstBuild = assignment.purpose === "build" && !lane.record?.fix;
  const slice = sliceToWorkOn(turn, lane);
  const subject: WorkSubject = {
    id: lane.id,
    branch: lane.branch,
    base: lane.base,
    slice,
    works: worksOf(turn.state, lane),
    background: () => backgroundFor(turn, task, lane, slice),
    commitText: (purpose, report) => workCommit(turn, task, lane, { purpose, report }),
    syncText: () => syncCommit(turn, { baseBranch: baseBranchOf(turn), headBranch: lane.base }),
    onObjection: (report, ticket) => handleObjection(turn, task, lane, { report, ticket, isFirstBuild }),
    onNoChange: isFirstBuild
      ? (found, ticket) => takeBuildersFinding(turn, task, lane, found, ticket)
      : undefined,
    vetCommit: (parent, commit) => (isFirstBuild ? replanIfOutgrown(turn, task, lane, parent, commit) : null),
  };
  return runWorker(turn, isFirstBuild ? "builder" : "fixer", subject, assignment);
}

/**
 * A lane's slice. The landing lane has none, so it gets one for its only work, which is resolving a conflict.
 */
export function sliceToWorkOn(turn: Turn, lane: Lane): Slice {
  return lane.slice ?? wholeTaskSlice(turn.state, { id: lane.id, exemption: "refactor", ...say.MERGE_SLICE });
}

function backgroundFor(turn: Turn, task: Task, lane: Lane, slice: Slice): Background {
  const { state } = turn;
  const { plan, criteria, record } = lane;
  const brief = taskBrief(turn, task, writablePaths(slice.scope), lane);
  const { capsules, omitted } = capsulesFor(state, lane);
  return {
    ...brief,
    notPassedOn: [...brief.notPassedOn, ...omitted],
    titles: titlesFor(turn),
    pullTemplate: worksOf(state, lane).length === 0 ? templateFor(turn, task, lane) : null,
    plan,
    criteria,
    capsules,
    scouting: scoutingFor(state),
    research: record?.research ?? [],
    mayRequestScope: record?.granted.length === 0,
    isLight: modeOf(state) === "light",
  };
}
