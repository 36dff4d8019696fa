import type { State } from "../../ledger/state.ts";
import type { Spending } from "../../messages/cost.ts";
import { totalCost } from "../../runs/cost.ts";
import type { Turn } from "../../turn/turn.ts";
import { type Lane, ticketsOf } from "./lanes.ts";

/** How many times an agent may answer a review, for the plan and for each slice. */
export function roundBudget({ state, config }: Turn): number | "unlimited" {
  return state.roundBudget?.rounds ?? config.review.rounds;
}

export function hasRoundsLeft(turn: Turn, used: number): boolean {
  const budget = roundBudget(turn);
  return budget === "unlimited" || used < budget;
}

export function spendingOf(state: State, lanes: readonly Lane[]): Spending {
  const bySlice = lanes.map((lane) => {
    const tickets = ticketsOf(state, lane);
    return { id: lane.id, cost: totalCost(tickets), runs: tickets.length };
  });
  return { bySlice, tickets: state.tickets };
}
