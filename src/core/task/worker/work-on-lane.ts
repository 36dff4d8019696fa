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
import { handleObjection, supplyContext } from "./objections.ts";
import { replanIfOutgrown } from "./size-limit.ts";

const MAX_CAPSULES = 20;
const MAX_CAPSULE_WORDS = 400;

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
  const isWholeTask = !record || record.fix !== null;
  const capsules = [
    ...state.works.map((work) => ({ slice: work.slice, text: work.report.capsule })),
    ...state.failedCapsules,
  ].filter((capsule) => isWholeTask || [slice.id, ...slice.blockedBy].includes(capsule.slice));
  return {
    ...taskBrief(turn, task, writablePaths(slice.scope)),
    titles: titlesFor(turn),
    pullTemplate: worksOf(state, lane).length === 0 ? templateFor(turn, task, lane) : null,
    plan,
    criteria,
    capsules: capsules
      .slice(-MAX_CAPSULES)
      .map((capsule) => ({ ...capsule, text: firstWords(capsule.text) })),
    research: record?.research ?? [],
    mayRequestScope: record?.granted.length === 0,
    isLight: modeOf(state) === "light",
  };
}

function firstWords(text: string): string {
  return (text.match(/\S+\s*/g) ?? []).slice(0, MAX_CAPSULE_WORDS).join("").trimEnd();
}
