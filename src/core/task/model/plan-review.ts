import type { PlanVote, State } from "../../ledger/state.ts";
import type { Plan } from "../../model/plan.ts";
import type { PlanObjection } from "../../model/reports.ts";

/** What reviewers said of a plan. A small revision that they did not read keeps what they said of the version before. */
export function reviewOfPlan(
  { plans }: Pick<State, "plans">,
  plan: Plan,
): { votes: readonly PlanVote[]; objections: readonly PlanObjection[] } {
  const upToIt = plans.slice(0, plans.findLastIndex((version) => version.plan === plan) + 1);
  const read = upToIt.at(-1)?.isUnread
    ? upToIt.findLast(({ objections, isUnread }) => objections !== null && !isUnread)
    : upToIt.at(-1);
  return { votes: read?.votes ?? [], objections: read?.objections ?? [] };
}
