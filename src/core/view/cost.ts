import type { Cost } from "../ledger/events.ts";
import type { TicketRecord } from "../ledger/state.ts";
import { sumCosts } from "../runs/cost.ts";

/** The cost of the runs that have ended. */
export interface CostView {
  /** The total price, or null unless every run reported its own. */
  readonly usd: number | null;
  /** The total of the prices that were reported. */
  readonly knownUsd: number;
  readonly tokens: number;
  readonly minutes: number;
  readonly runs: number;
}

export function costOf(tickets: readonly TicketRecord[]): CostView {
  return addUp(tickets.flatMap(({ settled }) => settled?.cost ?? []));
}

export function addUp(costs: readonly Cost[]): CostView {
  const { usd, isComplete, inputTokens, outputTokens, minutes } = sumCosts(costs);
  const knownUsd = Number(usd.toFixed(6));
  const tokens = inputTokens + outputTokens;
  return { usd: isComplete ? knownUsd : null, knownUsd, tokens, minutes, runs: costs.length };
}
