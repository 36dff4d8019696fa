import { jobName } from "../../ledger/names.ts";
import type { PlanVersion, State, TicketRecord } from "../../ledger/state.ts";
import { HAS_A_PLAN_TOO, MERGED_WORK_REMAINS } from "../../messages/no-change.ts";
import * as say from "../../messages/plan.ts";
import { reviseWithoutFinding } from "../../messages/review.ts";
import { KEEPS_CHANGING } from "../../messages/way.ts";
import type { Phase } from "../../model/labels.ts";
import { MAX_LINES } from "../../model/plan.ts";
import type { Report } from "../../model/reports.ts";
import type { RoleFacts } from "../../prompts/contexts.ts";
import { panelOf } from "../../review/panel.ts";
import { refuse, runAgents } from "../../runs/agent-job.ts";
import { DONE, type Settlement } from "../../runs/job.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { patchAt } from "../../worker/patch-at.ts";
import { hasRoundsLeft } from "../../worker/fix-rounds.ts";
import { panelForPlan } from "../model/reviewers.ts";
import { modeOf, type Task } from "../model/task.ts";
import { checkPlan } from "./check-plan.ts";
import { earlierTasks, planningFacts, planningHead } from "./facts.ts";
import { ignoredPathFaults } from "./ignored-paths.ts";
import { awaitReply, isAwaitingReply, takePlannersFinding } from "./no-change.ts";
import { adoptPlan, MAX_UNATTENDED_PLANS, proposePlan } from "./proposal.ts";
import { awaitAnswer } from "./questions.ts";
import { checkReplan, withMergedSlices } from "./replan.ts";
import { mayScout, sendScouts } from "./scouts.ts";
import { isContested, isSmallRevision } from "./small-revision.ts";
import { isWayOpen, promote, takeDraft } from "./way.ts";

/** Takes a task from its label to an adopted plan: scouts, planner, questions, plan reviewers, and a person. */
export function advancePlanning(turn: Turn, task: Task): Progress & { phase: Phase } {
  const { state } = turn;
  const isLight = modeOf(state) === "light";
  const latest = state.plans.at(-1);
  if (state.noChange && isAwaitingReply(state))
    return { phase: "understand", ...awaitReply(turn, task, state.noChange) };
  const scouting = sendScouts(turn, task);
  if (scouting) return { phase: "understand", ...scouting };
  if (state.interview && !state.interview.answer) {
    return { phase: "understand", ...awaitAnswer(turn, task, state.interview.questions) };
  }
  if (!latest) return { phase: "understand", ...draft(turn, task, latest) };
  return { phase: "plan", ...refine(turn, task, latest, isLight) };
}

function refine(turn: Turn, task: Task, latest: PlanVersion, isLight: boolean): Progress {
  if (latest.isOutdated) return draft(turn, task, latest);
  if (isLight) {
    if (turn.state.adoptions < MAX_UNATTENDED_PLANS) adoptPlan(turn, task, null);
    else promote(turn, task, KEEPS_CHANGING);
    return say.POSTING_PLAN;
  }
  if (!latest.objections && isSmallRevision(turn, latest)) turn.record("plan.review-skipped", {});
  if (!latest.objections) return reviewPlan(turn, task, latest);

  const { plans } = turn.state;
  const revisions = plans.length - 1 - (plans.findLastIndex(({ isOutdated }) => isOutdated) + 1);
  if (isContested(latest) && hasRoundsLeft(turn, revisions)) return draft(turn, task, latest);
  return proposePlan(turn, task, latest, isContested(latest));
}

/**
 * The planner may ask questions once, before the first plan is shown, and only in the mode where a person
 * answers.
 */
function mayAsk(state: State): boolean {
  return modeOf(state) === "full" && !state.interview && !state.adopted && state.offers.length === 0;
}

function draft(turn: Turn, task: Task, previous: PlanVersion | undefined): Progress {
  const { state } = turn;
  const isLight = modeOf(state) === "light";
  const facts = (): RoleFacts["planner"] => ({
    ...planningFacts(turn, task),
    mayAsk: mayAsk(state),
    mayScout: mayScout(turn),
    mayGoLight: isWayOpen(turn),
    earlierTasks: earlierTasks(turn, task),
    earlierNoChange: state.noChange && { kind: state.noChange.kind, reason: state.noChange.reason },
    previous: previous ? { plan: previous.plan, objections: previous.objections ?? [] } : null,
  });
  const drafting = isWayOpen(turn) ? say.LOOKING : say.DRAFTING;
  return runAgents(turn, {
    role: "planner",
    name: jobName.plan(state.plans.length + 1, state.planInputs),
    activity: isLight ? say.SCOPING : previous ? say.REVISING : drafting,
    head: planningHead(turn, task),
    tier: isLight ? "medium" : null,
    calls: [{ name: "planner", facts }],
    receive: ({ reports: [{ report }], ticket }) => receiveDraft(turn, task, report, ticket),
  });
}

function receiveDraft(turn: Turn, task: Task, report: Report<"planner">, ticket: TicketRecord): Settlement {
  const { state } = turn;
  const { questions, scoutQuestions, noChange, editsForPerson, ...drafted } = report;
  const { replan, subIssues } = planningFacts(turn, task);
  const edits = [...(noChange?.edits ?? []), ...(editsForPerson ?? [])];
  if (noChange) {
    if (drafted.slices.length + drafted.criteria.length > 0) return refuse([HAS_A_PLAN_TOO]);
    if (replan?.merged.length) return refuse([MERGED_WORK_REMAINS]);
    return takePlannersFinding(turn, { ...noChange, edits }, ticket);
  }
  if (scoutQuestions?.length && mayScout(turn)) {
    turn.record("scouts.requested", { questions: scoutQuestions });
    return DONE;
  }
  // Merged slices are put back into any plan, so this would pass for one with nothing left to build.
  if (scoutQuestions?.length && drafted.slices.length === 0) return refuse([say.NO_SCOUTS]);

  const unasked = mayAsk(state) || state.interview ? [] : questions.map(say.assumedAnswer);
  const assumptions = [...drafted.assumptions, ...unasked].slice(0, MAX_LINES);
  const plan = withMergedSlices(state, { ...drafted, assumptions }, replan);
  const faults = [
    ...checkReplan(state, plan, replan),
    ...checkPlan(plan, { config: turn.config, replan, subIssues }),
  ];
  if (faults.length === 0) faults.push(...ignoredPathFaults(turn, plan, ticket.head));
  if (faults.length > 0) return refuse(faults);
  const handover = patchAt(turn, ticket.head, edits);
  if ("faults" in handover) return refuse(handover.faults);

  if (questions.length > 0 && mayAsk(state)) turn.record("questions.asked", { questions });
  takeDraft(turn, task, { plan, ...(handover.patch && { patch: handover.patch }) }, questions);
  return DONE;
}

function reviewPlan(turn: Turn, task: Task, { plan }: PlanVersion): Progress {
  return runAgents(turn, {
    role: "plan-reviewer",
    name: jobName.planReview(turn.state.plans.length),
    activity: say.REVIEWING_PLAN,
    head: planningHead(turn, task),
    calls: panelOf(panelForPlan(turn, plan).reviewers).map(({ name, axes }) => ({
      name,
      facts: () => ({ ...planningFacts(turn, task), axes, plan }),
    })),
    faultsIn: ({ name, report }) =>
      report.vote === "REVISE" && report.findings.length === 0 ? [reviseWithoutFinding(name)] : [],
    receive: ({ reports }) => {
      turn.record("plan.reviewed", {
        objections: reports.flatMap(({ report }) => report.findings),
        votes: reports.map(({ name, report: { vote, summary } }) => ({ name, vote, summary })),
      });
      return DONE;
    },
  });
}
