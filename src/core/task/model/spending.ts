import type { State } from "../../ledger/state.ts";
import type { Spending } from "../../messages/cost.ts";
import { totalCost } from "../../runs/cost.ts";
import { type Lane, ticketsOf } from "./lanes.ts";

export function spendingOf(state: State, lanes: readonly Lane[]): Spending {
  const bySlice = lanes.map((lane) => {
    const tickets = ticketsOf(state, lane);
    return { id: lane.id, cost: totalCost(tickets), runs: tickets.length };
  });
  return { bySlice, tickets: state.tickets };
}
