import { writablePaths } from "../../change/scope.ts";
import { laneRecordOf } from "../../ledger/state.ts";
import { fixtureIsMissing } from "../../messages/cases.ts";
import type { Slice } from "../../model/plan.ts";
import { refuse } from "../../runs/agent-job.ts";
import { baseBranchOf } from "../../runs/base.ts";
import { titlesFor } from "../../runs/house-style.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { runWorker, workInFlight } from "../../worker/run-worker.ts";
import type { Assignment, Background, WorkSubject } from "../../worker/subject.ts";
import { testsIn } from "../model/acceptance-tests.ts";
import { lackingFixtures } from "../model/cases.ts";
import { sliceToWorkOn } from "../model/fix-slice.ts";
import { type Lane, worksOf } from "../model/lanes.ts";
import { reviewOfPlan } from "../model/plan-review.ts";
import { modeOf, type Task, taskBrief } from "../model/task.ts";
import { untestedBefore } from "../model/untested.ts";
import { syncCommit, templateFor, workCommit } from "../model/wording.ts";
import { takeBuildersFinding } from "../plan/no-change.ts";
import { capsulesFor, scoutingFor } from "./hand-over.ts";
import { admitNamedFiles } from "./named-files.ts";
import { handleObjection, mayAskForScope, supplyContext } from "./objections.ts";
import { promoteIfOutgrown, replanIfOutgrown, sliceOffIfTooLarge } from "./size-limit.ts";
import { trialFor } from "./trial.ts";

/** Puts a worker on one of a task's lanes, with the plan as its background. */
export function workOnLane(turn: Turn, task: Task, lane: Lane, assignment: Assignment): Progress {
  const { question } = laneRecordOf(turn.state, lane.id);
  if (question !== null) return supplyContext(turn, task, lane, question, assignment);
  const isResolving = assignment.purpose === "resolve";
  if (!isResolving && !workInFlight(turn, lane)) admitNamedFiles(turn, task, lane, assignment);

  const isFirstBuild = assignment.purpose === "build" && !lane.record?.fix;
  const slice = sliceToWorkOn(turn, lane, assignment.purpose);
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
    untested: () => untestedBefore(turn, task, lane),
    testsIn: (commit) => testsIn(turn, commit),
    trial: (ticket) => trialFor(turn, lane, ticket),
    vetCommit(parent, commit, ticket) {
      const lacking = isFirstBuild ? lackingFixtures(turn, lane, commit) : [];
      if (lacking.length > 0) return refuse(lacking.map(fixtureIsMissing));
      if (isFirstBuild) return replanIfOutgrown(turn, task, lane, parent, commit);
      if (isResolving) return null;
      return lane.slice
        ? promoteIfOutgrown(turn, task, lane, parent, commit)
        : sliceOffIfTooLarge(turn, lane, ticket, commit);
    },
  };
  return runWorker(turn, isFirstBuild ? "builder" : "fixer", subject, assignment);
}

function backgroundFor(turn: Turn, task: Task, lane: Lane, slice: Slice): Background {
  const { state } = turn;
  const { plan, criteria } = lane;
  const brief = taskBrief(turn, task, writablePaths(slice.scope), lane);
  const { capsules, omitted } = capsulesFor(state, lane);
  return {
    ...brief,
    notPassedOn: [...brief.notPassedOn, ...omitted],
    titles: titlesFor(turn),
    pullTemplate: worksOf(state, lane).length === 0 ? templateFor(turn, task, lane) : null,
    plan,
    planReview: reviewOfPlan(state, plan),
    criteria,
    capsules,
    scouting: scoutingFor(state),
    research: laneRecordOf(state, lane.id).research,
    mayRequestScope: mayAskForScope(turn, lane),
    isLight: modeOf(state) === "light",
  };
}
