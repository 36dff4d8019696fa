import { MAX_UNPRICED } from "../../ticket/result.ts";
import type { Config } from "../config/schema.ts";
import type { Cost } from "../ledger/events.ts";
import { NO_COST, type TicketRecord } from "../ledger/state.ts";
import type { Breakdown, Run } from "../model/facts.ts";
import { costOfCall } from "./call-cost.ts";

const BEFORE_THE_ACTION = new Set<Breakdown["at"] | undefined>(["start", "queue", "set-up"]);

type Issued = Pick<TicketRecord, "tier" | "capUsd" | "calls">;

export function costOfRun(ticket: Issued, run: Run | null, prices: Config["prices"]): Cost {
  if (!run) return NO_COST;
  const { result, minutes, breakdown } = run;
  if (result?.kind === "agent" || result?.kind === "error")
    return { ...sumCosts(costsOfCalls(ticket, run, prices).map(({ cost }) => cost)), minutes };
  const calledNoModel =
    ticket.tier === null ||
    result?.kind === "duplicate" ||
    run.status === "queued" ||
    BEFORE_THE_ACTION.has(breakdown?.at);
  // An agent's run that reported no usage may have spent its whole cap.
  return { ...NO_COST, isComplete: calledNoModel, assumedUsd: calledNoModel ? 0 : ticket.capUsd, minutes };
}

/** What each role cost in a run, or null unless all of it is known. */
export function usdByRole(
  ticket: TicketRecord,
  run: Run,
  prices: Config["prices"],
): Record<string, number> | null {
  const totals = new Map<string, number>();
  for (const { role, cost } of costsOfCalls(ticket, run, prices)) {
    if (role === undefined || !cost.isComplete) return null;
    totals.set(role, (totals.get(role) ?? 0) + cost.usd);
  }
  return totals.size > 0 ? Object.fromEntries(totals) : null;
}

function costsOfCalls(
  { calls: issued = [] }: Issued,
  { result }: Run,
  prices: Config["prices"],
): { role: string | undefined; cost: Cost }[] {
  // A cancelled job gives only its calls' usage, in the ticket's order.
  const cancelled = result?.kind === "error" ? (result.usage ?? []) : [];
  const ended =
    result?.kind === "agent"
      ? result.calls
      : cancelled.map((usage, index) => ({ name: issued[index]?.name, usage }));
  return ended.map((each) => {
    const call = issued.find(({ name }) => name === each.name);
    return { role: call?.role, cost: costOfCall(call, each, prices) };
  });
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
  const unpriced = [...new Set(costs.flatMap((cost) => cost.unpriced ?? []))].slice(0, MAX_UNPRICED);
  const sum = costs.reduce(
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
  return unpriced.length > 0 ? { ...sum, unpriced } : sum;
}
