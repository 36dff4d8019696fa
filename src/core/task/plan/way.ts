import { writablePaths } from "../../change/scope.ts";
import type { Config } from "../../config/schema.ts";
import type { EventData } from "../../ledger/events.ts";
import { writeName } from "../../ledger/names.ts";
import { blocks } from "../../messages/format.ts";
import * as say from "../../messages/way.ts";
import type { Plan, Question } from "../../model/plan.ts";
import { riskIn } from "../../review/panel-size.ts";
import type { Turn } from "../../turn/turn.ts";
import { isLightByLabel, modeOf, type Task } from "../model/task.ts";

/** Whether a task goes the light way, and when it must leave it. No agent has a say, beyond its plan's data. */

/** Whether the task's first plan is still to come, and will decide its way. */
export function isWayOpen({ config, state }: Turn): boolean {
  return config.process === "auto" && state.plans.length === 0 && !isLightByLabel(state);
}

/** Records a valid draft, with the way that it sets the task on. */
export function takeDraft(
  turn: Turn,
  task: Task,
  draft: EventData<"plan.drafted">,
  questions: readonly Question[],
): void {
  const { config, state } = turn;
  const { plan } = draft;
  const obstacle = obstacleInPlan(plan, questions, config);
  if (isWayOpen(turn)) {
    const files = new Set(writablePaths(plan.slices.flatMap(({ scope }) => scope)));
    turn.record("way.chosen", { isLight: obstacle === null, reason: obstacle ?? say.small(files.size) });
  }
  turn.record("plan.drafted", draft);
  if (modeOf(state) !== "light" || obstacle === null) return;
  // A writer who chose the label has answered for everything but the size.
  if (!isLightByLabel(state) || plan.slices.length > 1) promote(turn, task, obstacle);
}

function obstacleInPlan(plan: Plan, questions: readonly Question[], config: Config): string | null {
  if (plan.slices.length > 1) return say.NEEDS_SEVERAL_SLICES;
  if (questions.length > 0) return say.HAS_QUESTIONS;
  return obstacleInPaths(writablePaths(plan.slices.flatMap(({ scope }) => scope)), plan, config);
}

function obstacleInPaths(paths: readonly string[], plan: Plan | null, config: Config): string | null {
  if (config.process !== "auto") return say.PROCESS_IS_FULL;
  const directory = paths.find((path) => path.endsWith("/"));
  return riskIn(paths, plan, config) ?? (directory === undefined ? null : say.anywhereIn(directory));
}

/** Promotes a task that code made light, if it could not have been with these paths. Returns whether it did. */
export function promoteForPaths(turn: Turn, task: Task, paths: readonly string[]): boolean {
  const obstacle = turn.state.way?.isLight ? obstacleInPaths(paths, null, turn.config) : null;
  if (obstacle !== null) promote(turn, task, obstacle);
  return obstacle !== null;
}

export function promote(turn: Turn, task: Task, reason: string, advice?: string): void {
  turn.record("task.promoted", { reason });
  turn.say(writeName.promoted, task.number, blocks(say.promoted(reason, task.start.label), advice));
}
