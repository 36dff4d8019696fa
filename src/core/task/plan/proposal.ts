import { saysSomething } from "../../briefing/comments.ts";
import { sizeLimit } from "../../change/size.ts";
import type { PlanVersion } from "../../ledger/state.ts";
import * as say from "../../messages/plan.ts";
import { baseBranchOf } from "../../runs/base.ts";
import { MAX_COMMENTS } from "../../runs/brief.ts";
import { totalCost } from "../../runs/cost.ts";
import { usdLimit } from "../../runs/limits.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { visibleDescription } from "../../words/visible-words.ts";
import { roundBudget } from "../../worker/fix-rounds.ts";
import { isFinished, isSliceLane, lanesOf, pullNumberOf } from "../model/lanes.ts";
import { offer, offersFor } from "../../offer/offers.ts";
import { reviewOfPlan } from "../model/plan-review.ts";
import { hasTester, modeOf, type Task } from "../model/task.ts";
import { looseContracts } from "./check-plan.ts";
import { dropSlice } from "./drop-slices.ts";
import { estimateFor } from "./estimate.ts";
import { existingSubIssues } from "./facts.ts";
import { handOver } from "./handover.ts";
import { overlapsWith } from "./overlaps.ts";
import { altersMergedCriteria, replanFacts } from "./replan.ts";

/** The most plans that a task adopts without a person. One that keeps needing new plans is not going well. */
export const MAX_UNATTENDED_PLANS = 3;

/**
 * Posts a reviewed plan for a person to accept. In `afk` mode it is usually adopted as soon as it is posted.
 */
export function proposePlan(turn: Turn, task: Task, version: PlanVersion, isContested: boolean): Progress {
  const { state } = turn;
  const needsAcceptance =
    isContested ||
    modeOf(state) !== "afk" ||
    state.adoptions >= MAX_UNATTENDED_PLANS ||
    altersMergedCriteria(state, version.plan, replanFacts(turn, task));
  const terms = { pull: null, content: String(state.plans.length), head: null };
  const { url, asking } = offer(turn, terms, () => planComment(turn, task, version, needsAcceptance));
  if (url && !needsAcceptance) adoptPlan(turn, task, null);
  return url ? say.awaitingAcceptance(url) : (asking ?? say.POSTING_PLAN);
}

/**
 * Adopts the latest plan. The first one fixes how the task lands, so that a change of config cannot move work
 * in flight.
 */
export function adoptPlan(turn: Turn, task: Task, by: string | null): void {
  const { state } = turn;
  const ids = state.plans.at(-1)?.plan.slices.map(({ id }) => id) ?? [];
  for (const lane of lanesOf(task.number, state).filter(isSliceLane)) {
    if (!ids.includes(lane.id) && !isFinished(state, lane)) dropSlice(turn, lane, null);
  }
  withdrawSheets(turn, task);
  const landing = state.adopted?.landing ?? turn.config.landing;
  const defaultBranch = baseBranchOf(turn);
  const isLone = landing === "task-branch" && ids.length === 1 && state.adopted?.isLone !== false;
  turn.record("plan.adopted", {
    by,
    landing,
    defaultBranch,
    isLone,
    watchesSubIssues: true,
    ...(hasTester(turn) && { hasTester: true }),
  });
  const patch = state.plans.at(-1)?.patch;
  if (patch) handOver(turn, task, patch);
}

/** Voids the open acceptance sheets, since each describes work done to the previous plan. */
function withdrawSheets(turn: Turn, task: Task): void {
  const { state } = turn;
  for (const lane of lanesOf(task.number, state).filter((each) => !isFinished(state, each))) {
    const pull = pullNumberOf(state, lane);
    const sheet = pull ? offersFor(state, pull).at(-1) : undefined;
    if (sheet && !sheet.voided) turn.record("offer.voided", { name: sheet.name, reason: say.PLAN_REPLACED });
  }
}

function planComment(
  turn: Turn,
  task: Task,
  { plan, isUnread }: PlanVersion,
  needsAcceptance: boolean,
): string {
  const { state } = turn;
  // A plan that is posted again after tampering is the same version, and tells of the same changes.
  const offers = offersFor(state, null).filter(
    ({ name, content }, index, all) => !state.tamperings.has(name) || all[index + 1]?.content !== content,
  );
  const previousNumber = Number(offers.at(-2)?.content ?? 0);
  const commenters = task.issue.comments.filter(
    ({ author, isHidden }) => author.login !== turn.situation.self && !isHidden,
  );
  const logins = [...new Set(commenters.map(({ author }) => author.login))];
  const writers = turn.facts.writers(logins, { fresh: false });
  const { usable, leftOut } = existingSubIssues(turn, task);
  const unplanned = usable.filter(({ number }) => !plan.slices.some(({ issue }) => issue === number));
  const merged = lanesOf(task.number, state)
    .filter((lane) => isFinished(state, lane))
    .map(({ id }) => id);

  return say.planComment({
    labeller: task.start.by,
    number: offers.length,
    plan,
    previous: state.plans[previousNumber - 1]?.plan ?? null,
    ...reviewOfPlan(state, plan),
    isUnread,
    requestedChanges: state.plans.slice(Math.max(0, previousNumber - 1)).flatMap(({ returns }) => returns),
    replanReasons: state.replanReasons,
    merged,
    looseContracts: looseContracts(plan, merged),
    interview: state.interview,
    ignoredCommenters: logins.filter((login) => !writers.has(login)),
    olderComments: Math.max(
      0,
      commenters.filter((comment) => writers.has(comment.author.login) && saysSomething(comment)).length -
        MAX_COMMENTS,
    ),
    unplannedIssues: [...unplanned, ...leftOut].map(({ number }) => number),
    partlyHiddenIssues: usable
      .filter((issue) => visibleDescription(issue).hidden.length > 0)
      .map(({ number }) => number),
    overlaps: overlapsWith(turn, plan.slices),
    needsAcceptance,
    base: state.base?.branch ?? null,
    config: turn.config,
    rounds: roundBudget(turn),
    usdLimit: usdLimit(turn),
    sizeLimit: sizeLimit(turn),
    spent: totalCost(state.tickets),
    runs: state.tickets.length,
    estimate: estimateFor(turn, plan, merged),
  });
}
