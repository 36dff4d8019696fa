import { observeFindings, type Uncounted } from "../gate/observe.ts";
import type { Case } from "../gate/verdict.ts";
import { CLOSING, DONE } from "../messages/landing.ts";
import * as say from "../messages/troubles.ts";
import type { Progress } from "../model/progress.ts";
import type { Issue } from "../model/snapshot.ts";
import { publishReviews } from "../review/publish.ts";
import { judgeOrdinaryPull } from "../review/requested.ts";
import { hasWorkflow } from "../runs/brief.ts";
import { dropUnwantedTickets } from "../runs/job.ts";
import { obeyAnywhere } from "../steering/common.ts";
import { hear, unheard } from "../steering/hear.ts";
import type { Turn } from "../turn/turn.ts";
import { advanceLanes } from "./building.ts";
import { obeyOnTask } from "./commands.ts";
import { voidOutdatedSheet } from "./landing/acceptance.ts";
import { finishTask } from "./landing/finish.ts";
import { isMerged, isSliceLane, type Lane, lanesOf, pullOf } from "./lanes.ts";
import { observeEvent, unseenEvents } from "./lifecycle.ts";
import { observeMerge } from "./merging.ts";
import { flagFailingChecks } from "./outside-checks.ts";
import { judgeOwnPull } from "./own-pull.ts";
import { advancePlanning } from "./plan/planning.ts";
import { type Overview, present } from "./present.ts";
import { runWorker, workInFlight } from "./slice/work.ts";
import type { Task } from "./task.ts";

/** An issue: a task if a writer has labelled it, with all its slices and pull requests. */
export function decideTask(turn: Turn, issue: Issue | undefined): { isActive: boolean } {
  const { state, snapshot } = turn;
  const overview = turn.settle(() => advance(turn, issue));
  present(turn, overview);
  const isUnderWay = overview.task !== null && !state.stop && !state.isFinished;
  return { isActive: isUnderWay || snapshot.pulls.some((pull) => pull.state === "open") };
}

function advance(turn: Turn, issue: Issue | undefined): Overview {
  const uncounted = observePulls(turn, issue);
  if (issue) listen(turn, issue);

  const task = taskOf(turn, issue);
  const lanes = lanesOf(turn.situation.number, turn.state);
  const course = task ? steer(turn, task, lanes) : { overall: null, stages: new Map() };

  const cases = lanes.flatMap((lane): Case[] => {
    const pull = pullOf(turn, lane);
    if (pull?.state !== "open") return [];
    const remarks = uncounted.get(pull.number) ?? [];
    if (isHandedOver(turn, issue)) return [judgeOrdinaryPull(turn, pull, remarks)];
    return [judgeOwnPull(turn, lane, pull, remarks, course.stages.get(lane.id) ?? course.overall)];
  });
  dropUnwantedTickets(turn);
  return { task, lanes, cases, ...course };
}

function taskOf({ state }: Turn, issue: Issue | undefined): Task | null {
  return issue && state.task ? { number: issue.number, issue, start: state.task } : null;
}

/** After a writer's stop, or the task's end or deletion, its pull requests are ordinary ones. */
function isHandedOver({ state }: Turn, issue: Issue | undefined): boolean {
  return !issue || state.isFinished || state.stop?.byWriter === true;
}

function observePulls(turn: Turn, issue: Issue | undefined): Map<number, Uncounted[]> {
  const isOwn = !isHandedOver(turn, issue);
  const uncounted = new Map<number, Uncounted[]>();
  for (const pull of turn.snapshot.pulls) {
    observeMerge(turn, pull);
    // People who take over the landing pull request also take over what was said of its slices.
    if (!isOwn && turn.snapshot.pulls.every(({ state }) => state !== "open")) continue;
    uncounted.set(pull.number, observeFindings(turn, pull, { isOwn }));
    // A finding on a merged slice is answered where it was raised.
    if (pull.state === "merged") publishReviews(turn, pull);
    if (pull.state !== "open") continue;
    flagFailingChecks(turn, isOwn ? pull : { ...pull, checks: [] });
    if (isOwn) voidOutdatedSheet(turn, pull);
  }
  return uncounted;
}

/** Takes labels, closings and commands in the order that they happened. */
function listen(turn: Turn, issue: Issue): void {
  const events = unseenEvents(turn, issue).map((event) => ({
    at: event.at,
    take: () => observeEvent(turn, issue, event),
  }));
  const commands = unheard(turn, turn.snapshot.issues, turn.snapshot.pulls).map((utterance) => ({
    at: utterance.comment.createdAt,
    take: () =>
      hear(turn, utterance, (command) => {
        const task = taskOf(turn, issue);
        return task ? obeyOnTask(turn, task, command, utterance) : obeyAnywhere(turn, command, utterance);
      }),
  }));
  for (const { take } of [...events, ...commands].sort((a, b) => a.at - b.at)) take();
}

function steer(turn: Turn, task: Task, lanes: readonly Lane[]): Pick<Overview, "overall" | "stages"> {
  const { state } = turn;
  const only = (overall: Overview["overall"]): Pick<Overview, "overall" | "stages"> => ({
    overall,
    stages: new Map(),
  });

  if (state.isFinished) return only({ phase: "done", ...DONE });
  const hasLanded = lanes.length > 0 && lanes.every((lane) => !lane.lands || isMerged(state, lane));
  if (hasLanded)
    return only(finishTask(turn, task, lanes) ? { phase: "done", ...DONE } : { phase: "land", ...CLOSING });

  if (state.stop) {
    recordPushedWork(turn, task, lanes);
    return only(say.stopped(state.stop));
  }
  const pause = reasonToPause(turn);
  if (pause) {
    // What is running is paid for, so it is left to finish.
    for (const { id } of state.tickets) turn.wishes.tickets.add(id);
    return only(pause);
  }
  if (!state.adopted)
    return only({ phase: state.research ? "plan" : "understand", ...advancePlanning(turn, task) });
  return { overall: null, stages: advanceLanes(turn, task, lanes) };
}

/** A commit that reached its branch just before the stop must not be forgotten. */
function recordPushedWork(turn: Turn, task: Task, lanes: readonly Lane[]): void {
  for (const lane of lanes.filter(isSliceLane)) {
    const work = workInFlight(turn, lane);
    if (work?.isPushed) runWorker(turn, task, lane, work);
  }
}

function reasonToPause(turn: Turn): Progress | null {
  const { configProblems, snapshot } = turn.situation;
  const { configBlob } = snapshot.repository;
  if (configProblems.length > 0) return say.invalidConfig(configBlob, configProblems);
  if (turn.config.verify.length === 0) return say.noVerifyCommand(configBlob);
  return hasWorkflow(turn) ? null : say.NO_WORKFLOW;
}
