import { protectedPaths } from "../../change/protected.ts";
import * as say from "../../messages/plan.ts";
import { reviseWithoutFinding } from "../../messages/review.ts";
import type { Progress } from "../../model/progress.ts";
import { isAtLeast } from "../../model/severity.ts";
import type { PlanVersion } from "../../model/state.ts";
import type { RoleFacts } from "../../prompts/contexts.ts";
import { SCOUT_QUESTIONS } from "../../prompts/scout.ts";
import { panelOf } from "../../review/panel.ts";
import { refuse, runAgents } from "../../runs/agent-job.ts";
import { totalCost } from "../../runs/cost.ts";
import { DONE } from "../../runs/job.ts";
import { usdLimit } from "../../runs/limits.ts";
import type { Turn } from "../../turn/turn.ts";
import { hasRoundsLeft, roundBudget } from "../budget.ts";
import { offer } from "../offers.ts";
import { type Task, taskBrief } from "../task.ts";
import { checkPlan } from "./check-plan.ts";

/** From the label to an adopted plan: scouts, planner, plan reviewers, and a person. */
export function advancePlanning(turn: Turn, task: Task): Progress {
  const { research, plans } = turn.state;
  if (!research) return scout(turn, task);

  const latest = plans.at(-1);
  if (!latest || latest.returns.length > 0) return draft(turn, task, latest);
  if (!latest.objections) return reviewPlan(turn, task, latest);

  const isContested = latest.objections.some(({ severity }) => isAtLeast(severity, "IMPORTANT"));
  const revisions = plans.length - 1 - (plans.findLastIndex(({ returns }) => returns.length > 0) + 1);
  if (isContested && hasRoundsLeft(turn, revisions)) return draft(turn, task, latest);

  const needsAcceptance = isContested || task.start.label !== "slicewise:afk";
  const url = offer(
    turn,
    { pull: null, content: String(plans.length), head: null },
    { on: task.number, body: () => planComment(turn, task, latest, needsAcceptance) },
  );
  if (url && !needsAcceptance) adoptPlan(turn, null);
  return url ? say.awaitingAcceptance(url) : say.POSTING_PLAN;
}

/** Fixes how the task lands, so that a later change of config cannot move work in flight. */
export function adoptPlan(turn: Turn, by: string | null): void {
  const { defaultBranch } = turn.snapshot.repository;
  turn.record("plan.adopted", { by, landing: turn.config.landing, defaultBranch });
}

function planComment(turn: Turn, task: Task, version: PlanVersion, needsAcceptance: boolean): string {
  return say.planComment({
    labeller: task.start.by,
    number: turn.state.plans.length,
    plan: version.plan,
    objections: version.objections ?? [],
    requestedChanges: turn.state.plans.at(-2)?.returns ?? [],
    needsAcceptance,
    config: turn.config,
    rounds: roundBudget(turn),
    usdLimit: usdLimit(turn),
    spent: totalCost(turn.state.tickets),
  });
}

function scout(turn: Turn, task: Task): Progress {
  const questions = SCOUT_QUESTIONS[turn.config.research];
  return runAgents(turn, {
    role: "scout",
    name: `scout/${turn.config.research}`,
    activity: say.SCOUTING,
    head: turn.snapshot.repository.defaultHead,
    calls: questions.map((question, index) => ({
      name: `scout-${index + 1}`,
      facts: () => ({ ...taskBrief(turn, task), question }),
    })),
    receive: ({ reports }) => {
      const research = reports.map(({ report }, index) => ({ ...report, question: questions[index] ?? "" }));
      turn.record("scouts.reported", { research });
      return DONE;
    },
  });
}

function draft(turn: Turn, task: Task, previous: PlanVersion | undefined): Progress {
  const number = turn.state.plans.length + 1;
  const facts = (): RoleFacts["planner"] => ({
    ...planningFacts(turn, task),
    previous: previous ? { plan: previous.plan, objections: previous.objections ?? [] } : null,
  });
  return runAgents(turn, {
    role: "planner",
    // One more request for changes starts the draft again, so that none is lost.
    name: `plan/${number}/${previous?.returns.length ?? 0}`,
    activity: say.drafting(number),
    head: turn.snapshot.repository.defaultHead,
    calls: [{ name: "planner", facts }],
    receive: ({ reports: [{ report: plan }] }) => {
      const faults = checkPlan(plan, turn.config);
      if (faults.length > 0) return refuse(faults);
      turn.record("plan.drafted", { plan });
      return DONE;
    },
  });
}

function reviewPlan(turn: Turn, task: Task, { plan }: PlanVersion): Progress {
  const number = turn.state.plans.length;
  return runAgents(turn, {
    role: "plan-reviewer",
    name: `plan-review/${number}`,
    activity: say.reviewingPlan(number),
    head: turn.snapshot.repository.defaultHead,
    calls: panelOf(turn).map(({ name, axes }) => ({
      name,
      facts: () => ({ ...planningFacts(turn, task), axes, plan }),
    })),
    receive: ({ reports }) => {
      const silent = reports.filter(({ report }) => report.vote === "REVISE" && report.findings.length === 0);
      if (silent.length > 0) return refuse(silent.map(({ name }) => reviseWithoutFinding(name)));
      turn.record("plan.reviewed", { objections: reports.flatMap(({ report }) => report.findings) });
      return DONE;
    },
  });
}

function planningFacts(turn: Turn, task: Task): Omit<RoleFacts["planner"], "previous"> {
  const { config, state } = turn;
  const research = state.research ?? [];
  const paths = research.flatMap(({ places }) => places.map(({ path }) => path));
  return {
    ...taskBrief(turn, task, paths),
    research,
    setup: config.setup,
    verify: config.verify,
    sliceLines: config.limits.sliceLines,
    protectedPaths: protectedPaths(config),
    requestedChanges: state.plans.flatMap(({ returns }) => returns.map(({ text }) => text)),
  };
}
