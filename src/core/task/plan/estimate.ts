/** What a plan's agents will cost, by what each role has cost in this repository. */

import type { Estimate } from "../../messages/estimate.ts";
import type { PastRun } from "../../model/facts.ts";
import { needsTester, type Plan } from "../../model/plan.ts";
import type { Role } from "../../model/roles.ts";
import { capOfCall, tierOf } from "../../runs/agent-job.ts";
import type { Turn } from "../../turn/turn.ts";

/** One role's part in a run that lies ahead. */
export interface Ahead {
  readonly role: Role;
  readonly capUsd: number;
}

/** These make up most of any plan's cost, so there is no estimate without them. */
const MAIN_ROLES: readonly Role[] = ["builder", "reviewer"];

/** Covers the slices that are not `merged`, if their reviews find nothing. */
export function estimateFor(turn: Turn, plan: Plan, merged: readonly string[]): Estimate {
  const { config, state, situation } = turn;
  const slices = plan.slices.filter(({ id }) => !merged.includes(id));
  const hasLanding = plan.slices.length > 1 && config.landing === "task-branch";
  const part = (role: Role, calls = 1, tier = tierOf(config, role)): Ahead => ({
    role,
    capUsd: calls * capOfCall(turn, role, tier),
  });
  const ahead = [
    ...(needsTester(plan, merged, config.proof.acceptanceTests)
      ? [part("builder", 1, tierOf(config, "tester"))]
      : []),
    ...slices.flatMap(({ tier }) => [
      part("builder", 1, tier ?? undefined),
      part("reviewer", config.review.reviewers === 1 ? 1 : 3),
    ]),
    ...(hasLanding ? [part("scribe"), part("auditor")] : slices.map(() => part("auditor"))),
  ];
  const own = state.tickets.flatMap(({ settled }) =>
    settled?.usdByRole ? [{ key: situation.number, usdByRole: settled.usdByRole }] : [],
  );
  return estimate(ahead, [...turn.facts.get("pastRuns", {}), ...own]);
}

/** The range adds up each role's tenth and ninetieth percentiles. A role that has never run may reach its cap. */
export function estimate(ahead: readonly Ahead[], past: readonly PastRun[]): Estimate {
  const capUsd = ahead.reduce((sum, part) => sum + part.capUsd, 0);
  const costsOf = (role: Role): number[] =>
    past.flatMap(({ usdByRole }) => usdByRole[role] ?? []).sort((a, b) => a - b);
  if (MAIN_ROLES.some((role) => costsOf(role).length === 0)) return { capUsd, history: null };

  const total = (pick: (costs: readonly number[], capUsd: number) => number): number =>
    ahead.reduce((sum, part) => sum + pick(costsOf(part.role), part.capUsd), 0);
  const used = past.filter(({ usdByRole }) => ahead.some(({ role }) => role in usdByRole));
  const history = {
    low: total((costs) => percentile(costs, 10) ?? 0),
    typical: total((costs) => median(costs)),
    high: total((costs, cap) => percentile(costs, 90) ?? cap),
    runs: used.length,
    tasks: new Set(used.map(({ key }) => key)).size,
  };
  return { capUsd, history };
}

function percentile(sorted: readonly number[], percent: number): number | undefined {
  return sorted[Math.ceil((sorted.length * percent) / 100) - 1];
}

function median(sorted: readonly number[]): number {
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? 0) + (sorted[Math.ceil(middle)] ?? 0)) / 2;
}
