import { type CommandComment, handleCommands, pendingCommands } from "../commands/obey/handle.ts";
import { setSystemBlockers } from "../findings/findings.ts";
import { followMovedTests } from "../gate/guarded-tests.ts";
import type { GateInput } from "../gate/input.ts";
import { CLOSING, DONE } from "../messages/landing.ts";
import { withLessons } from "../messages/lessons.ts";
import { nothingLeft, SLICE_WAS_DROPPED } from "../messages/replanning.ts";
import * as say from "../messages/troubles.ts";
import type { Issue } from "../model/snapshot.ts";
import { type ObservedPull, observePull } from "../pull/observe-pull.ts";
import { judgeOrdinaryPull } from "../pull/ordinary-pull.ts";
import { publishReviews } from "../review/publish.ts";
import { dropUnwantedTickets } from "../runs/job.ts";
import { answerInquiries } from "../talk/answer.ts";
import type { Turn } from "../turn/turn.ts";
import { workInFlight } from "../worker/run-worker.ts";
import { carryOrVoidSheet } from "./acceptance/sheet.ts";
import { advanceLanes } from "./build/advance-lanes.ts";
import { noticeSubIssueEdits } from "./build/sub-issue-edits.ts";
import { dropTestRefs } from "./build/try-on-base.ts";
import { verifyBase, verifyBaseEarly, warnOfRedBase } from "./build/verify-base.ts";
import { obeyOnIssue, obeyOnTask } from "./commands.ts";
import { finishTask } from "./landing/finish.ts";
import { followUpOnGivingUp, keepLessonsOfGivingUp } from "./landing/given-up.ts";
import { followConfiguredBase, followRenamedBase } from "./lifecycle/choose-base.ts";
import { reasonToPause } from "./lifecycle/pause.ts";
import { noticeRestoredTask, recallResumption } from "./lifecycle/restore-notice.ts";
import { recoverFromRestore } from "./lifecycle/restore-recover.ts";
import { noticeEdit, observeEvent, timeOf, unseenEvents } from "./lifecycle/start-stop.ts";
import { hasLanded, isSliceLane, type Lane, lanesOf, pullNumberOf } from "./model/lanes.ts";
import { lostSlices } from "./model/lost-slices.ts";
import { isPlanning, type Task } from "./model/task.ts";
import { forgetFailingChecks } from "./pipeline/ci.ts";
import { reconsiderQueue } from "./pipeline/merge-queue.ts";
import { observeMerge } from "./pipeline/merging.ts";
import { judgeOwnPull } from "./pipeline/own-pull.ts";
import type { Stage } from "./pipeline/pipeline.ts";
import {
  dropClosedSlices,
  dropSlicesLeftBehind,
  lanesBeingClosed,
  settleLostSlices,
  tidyDroppedSlices,
} from "./plan/drop-slices.ts";
import { advancePlanning } from "./plan/planning.ts";
import { noteIssue } from "./status/issue-seen.ts";
import { type Overview, showTask } from "./status/show-task.ts";
import { watchForStalls } from "./status/stalls.ts";
import { talkOn } from "./talk.ts";
import { workOnLane } from "./worker/work-on-lane.ts";

/** Decides for an issue. Once a writer has labelled it, that covers all the task's slices and pull requests. */
export function decideTask(turn: Turn, issue: Issue | undefined): { isActive: boolean } {
  const { state, snapshot } = turn;
  const overview = turn.settle(() => advance(turn, issue));
  showTask(turn, overview);
  noteIssue(turn, issue);
  const isUnderWay = overview.task !== null && !state.stop && !state.isFinished;
  return { isActive: isUnderWay || snapshot.pulls.some((pull) => pull.state === "open") };
}

function advance(turn: Turn, issue: Issue | undefined): Overview {
  const skipped = noticeRestoredTask(turn, issue);
  const observed = observePulls(turn, issue);
  if (issue) takeEventsAndCommands(turn, issue, skipped);

  const task = taskOf(turn, issue);
  // This comes before the task's own work, so that a person who is waiting gets the next free slot.
  answerInquiries(turn, task ? talkOn(turn, task) : undefined);
  const course = task
    ? watchForStalls(turn, task, () => steer(turn, task))
    : { overall: null, stages: new Map<string, Stage>() };
  const lanes = lanesOf(turn.situation.number, turn.state);

  const gateInputs = observed
    .filter(({ pull }) => pull.state === "open")
    .map((seen): GateInput => {
      const { pull } = seen;
      const lane = isHandedOver(turn, issue)
        ? undefined
        : [...lanes, ...lanesBeingClosed(turn)].find(
            (each) => pullNumberOf(turn.state, each) === pull.number,
          );
      const stage = lane && course.stages.get(lane.id);
      const input = lane
        ? judgeOwnPull(turn, lane, seen, lane.record?.dropped ? SLICE_WAS_DROPPED : (stage ?? course.overall))
        : judgeHandedOver(turn, seen);
      return reconsiderQueue(turn, input, !lane ? "not-ours" : stage?.isClear ? "clear" : "held");
    });
  dropUnwantedTickets(turn);
  dropTestRefs(turn);
  return { task, lanes, gateInputs, ...course };
}

function judgeHandedOver(turn: Turn, seen: ObservedPull): GateInput {
  forgetFailingChecks(turn, seen.pull);
  setSystemBlockers(turn, seen.pull.number, "protected", []);
  setSystemBlockers(turn, seen.pull.number, "guarded", []);
  setSystemBlockers(turn, seen.pull.number, "acceptance", []);
  return judgeOrdinaryPull(turn, seen);
}

function taskOf({ state }: Turn, issue: Issue | undefined): Task | null {
  return issue && state.task ? { number: issue.number, issue, start: state.task } : null;
}

/** A task's pull requests become ordinary ones once a writer stops it, it finishes, or its issue is deleted. */
function isHandedOver({ state }: Turn, issue: Issue | undefined): boolean {
  return !issue || state.isFinished || state.stop?.byWriter === true;
}

function observePulls(turn: Turn, issue: Issue | undefined): ObservedPull[] {
  const isOwn = !isHandedOver(turn, issue);
  const observed: ObservedPull[] = [];
  for (const pull of turn.snapshot.pulls) {
    observeMerge(turn, pull);
    followMovedTests(turn, pull);
    // A handed-over landing pull request inherits its slices' findings, so they are read while anything is
    // open.
    if (!isOwn && turn.snapshot.pulls.every(({ state }) => state !== "open")) continue;
    observed.push(observePull(turn, pull, { isOwn }));
    // A finding on a merged slice is answered where it was raised.
    if (pull.state === "merged") publishReviews(turn, pull);
    if (pull.state === "open" && isOwn) carryOrVoidSheet(turn, pull);
  }
  return observed;
}

/** Takes labels, closings and commands in the order that they happened. */
function takeEventsAndCommands(turn: Turn, issue: Issue, skipped: readonly CommandComment[]): void {
  const events = unseenEvents(turn, issue).map((event, index, all) => ({
    at: timeOf(event, all[index + 1]),
    take: () => observeEvent(turn, issue, event),
  }));
  const commands = pendingCommands(turn, turn.snapshot.issues, turn.snapshot.pulls).map((source) => ({
    at: source.comment.createdAt,
    take: () =>
      handleCommands(turn, source, (command) => {
        const task = taskOf(turn, issue);
        return task ? obeyOnTask(turn, task, command, source) : obeyOnIssue(turn, command, source);
      }),
  }));
  const recalled = skipped.map((source) => ({
    at: source.comment.createdAt,
    take: () => recallResumption(turn, issue, source),
  }));
  for (const { take } of [...events, ...recalled, ...commands].sort((a, b) => a.at - b.at)) take();
}

function steer(turn: Turn, task: Task): Pick<Overview, "overall" | "stages"> {
  const { state } = turn;
  if (!state.isFinished) followRenamedBase(turn);
  const lanes = lanesOf(task.number, state);
  const only = (overall: Overview["overall"]): Pick<Overview, "overall" | "stages"> => ({
    overall,
    stages: new Map(),
  });

  if (state.isFinished) return only({ phase: "done", ...DONE });
  const restoring = recoverFromRestore(turn, task, lanes);
  if (restoring) return only(state.stop ? say.stopped(state.stop) : restoring);
  keepLessonsOfGivingUp(turn, task);
  if (hasLanded(task.number, state)) {
    dropSlicesLeftBehind(turn, lanes);
    const hasReported = finishTask(turn, task, lanesOf(task.number, state));
    return only(hasReported ? { phase: "done", ...DONE } : { phase: "land", ...CLOSING });
  }
  if (state.stop || isPlanning(state)) standDown(turn, task, lanes);
  if (state.stop)
    return only(withLessons(say.stopped(state.stop), state.lessons ?? [], followUpOnGivingUp(turn, task)));

  followConfiguredBase(turn);
  const pause = reasonToPause(turn);
  if (pause) {
    turn.letRunsFinish();
    return only(pause);
  }
  noticeEdit(turn, task);
  noticeSubIssueEdits(turn, task, lanes);
  dropClosedSlices(turn, task, lanes);
  tidyDroppedSlices(turn, task, lanes);
  const live = lanesOf(task.number, state);
  const lost = lostSlices(turn, live);
  if (lost.length > 0) {
    turn.letRunsFinish();
    const stage: Stage = { phase: "build", ...settleLostSlices(turn, task, live, lost) };
    return { overall: stage, stages: new Map(lost.map(({ id }) => [id, stage])) };
  }
  if (isPlanning(state)) {
    // This comes first, so that the warning never follows a plan that is posted at the same time.
    warnOfRedBase(turn, task);
    const planning = advancePlanning(turn, task);
    verifyBaseEarly(turn);
    return only(planning);
  }

  if (!live.some(isSliceLane)) return only({ phase: "plan", ...nothingLeft(state.adoptions) });
  const base = verifyBase(turn);
  return base ? only({ phase: "build", ...base }) : { overall: null, stages: advanceLanes(turn, task, live) };
}

/** Records the commits that halted lanes had already pushed. */
function standDown(turn: Turn, task: Task, lanes: readonly Lane[]): void {
  for (const lane of lanes) {
    const work = workInFlight(turn, lane);
    if (work?.isPushed) workOnLane(turn, task, lane, work);
  }
}
