import type { Cost } from "../model/events.ts";
import type { Run } from "../model/facts.ts";
import { NO_COST, type TicketRecord } from "../model/state.ts";

export function costOfRun(ticket: TicketRecord, run: Run | null): Cost {
  if (!run) return NO_COST;
  const { result, minutes } = run;
  if (result?.kind !== "agent") {
    // An agent's run that left no account of itself may still have spent money.
    const calledNoModel = ticket.tier === null || result?.kind === "error" || result?.kind === "duplicate";
    return { ...NO_COST, isComplete: calledNoModel, minutes };
  }
  const calls = result.calls.map(({ usage }) => ({
    inputTokens: usage.inputTokens ?? 0,
    outputTokens: usage.outputTokens ?? 0,
    usd: usage.usd ?? 0,
    isComplete: usage.usd !== undefined,
    minutes: 0,
  }));
  return { ...sum(calls), minutes };
}

export function totalCost(tickets: readonly TicketRecord[]): Cost {
  return sum(tickets.map(({ settled }) => settled?.cost ?? NO_COST));
}

/** What has been spent, plus the caps of what is still in flight. */
export function committedUsd(tickets: readonly TicketRecord[]): number {
  return tickets.reduce((total, ticket) => total + (ticket.settled?.cost.usd ?? ticket.capUsd), 0);
}

function sum(costs: readonly Cost[]): Cost {
  return costs.reduce(
    (total, cost) => ({
      inputTokens: total.inputTokens + cost.inputTokens,
      outputTokens: total.outputTokens + cost.outputTokens,
      usd: total.usd + cost.usd,
      isComplete: total.isComplete && cost.isComplete,
      minutes: total.minutes + cost.minutes,
    }),
    NO_COST,
  );
}
