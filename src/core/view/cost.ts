import type { Cost } from "../model/events.ts";
import type { TicketRecord } from "../model/state.ts";

/** Of the runs that have ended. */
export interface CostView {
  /** Null unless every run reported its price. */
  readonly usd: number | null;
  /** What those that did report came to. */
  readonly knownUsd: number;
  readonly tokens: number;
  readonly minutes: number;
  readonly runs: number;
}

export function costOf(tickets: readonly TicketRecord[]): CostView {
  return addUp(tickets.flatMap(({ settled }) => settled?.cost ?? []));
}

export function addUp(costs: readonly Cost[]): CostView {
  const sum = (part: (cost: Cost) => number): number => costs.reduce((total, cost) => total + part(cost), 0);
  const knownUsd = Number(sum(({ usd }) => usd).toFixed(6));
  return {
    usd: costs.every(({ isComplete }) => isComplete) ? knownUsd : null,
    knownUsd,
    tokens: sum(({ inputTokens, outputTokens }) => inputTokens + outputTokens),
    minutes: sum(({ minutes }) => minutes),
    runs: costs.length,
  };
}
