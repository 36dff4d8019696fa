import type { Turn } from "../turn/turn.ts";

/** How many times an agent may answer a review, for the plan and for each slice. */
export function roundBudget({ state, config }: Turn): number | "unlimited" {
  return state.roundBudget?.rounds ?? config.review.rounds;
}

export function hasRoundsLeft(turn: Turn, used: number): boolean {
  const budget = roundBudget(turn);
  return budget === "unlimited" || used < budget;
}
