import type { Cost } from "../ledger/events.ts";
import type { Run } from "../model/facts.ts";
import { NO_COST, type TicketRecord } from "../ledger/state.ts";

export function costOfRun(ticket: TicketRecord, run: Run | null): Cost {
  if (!run) return NO_COST;
  const { result, minutes } = run;
  if (result?.kind !== "agent" && result?.kind !== "error") {
    const calledNoModel = ticket.tier === null || result?.kind === "duplicate" || run.status === "queued";
    // An agent's run that reported no usage may have spent its whole cap.
    return { ...NO_COST, isComplete: calledNoModel, assumedUsd: calledNoModel ? 0 : ticket.capUsd, minutes };
  }
  const usages = result.kind === "agent" ? result.calls.map(({ usage }) => usage) : (result.usage ?? []);
  const calls = usages.map((usage) => ({
    inputTokens: usage.inputTokens ?? 0,
    outputTokens: usage.outputTokens ?? 0,
    usd: usage.usd ?? 0,
    isComplete: usage.usd !== undefined,
    assumedUsd: usage.usd === undefined ? usage.nominalUsd : 0,
    minutes: 0,
  }));
  return { ...sumCosts(calls), minutes };
}

export function totalCost(tickets: readonly TicketRecord[]): Cost {
  return sumCosts(tickets.map(({ settled }) => settled?.cost ?? NO_COST));
}

/** What a cost takes from the dollar limits. */
export function countedUsd({ usd, assumedUsd = 0 }: Cost): number {
  return usd + assumedUsd;
}

/** What has been spent, plus the caps of what is still in flight. */
export function committedUsd(tickets: readonly TicketRecord[]): number {
  return tickets.reduce(
    (total, { settled, capUsd }) => total + (settled ? countedUsd(settled.cost) : capUsd),
    0,
  );
}

export function sumCosts(costs: readonly Cost[]): Cost {
  return costs.reduce(
    (total, cost) => ({
      inputTokens: total.inputTokens + cost.inputTokens,
      outputTokens: total.outputTokens + cost.outputTokens,
      usd: total.usd + cost.usd,
      isComplete: total.isComplete && cost.isComplete,
      assumedUsd: (total.assumedUsd ?? 0) + (cost.assumedUsd ?? 0),
      minutes: total.minutes + cost.minutes,
    }),
    NO_COST,
  );
}
