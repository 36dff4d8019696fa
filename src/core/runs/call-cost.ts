/** What one agent's call cost, by the proxy's count and the agent's own word. */

import { NO_TOKENS, priceOf, pricesWith, rateOf, TIER_RATES, type Tokens } from "../../ticket/prices.ts";
import type { Usage } from "../../ticket/result.ts";
import type { Config } from "../config/schema.ts";
import type { Cost } from "../ledger/events.ts";
import { NO_COST, type TicketRecord } from "../ledger/state.ts";
import type { Tier } from "../model/roles.ts";

export type IssuedCall = NonNullable<TicketRecord["calls"]>[number];

/** Less than this is left over from adding fractions. */
const ROUNDING = 1e-9;

/** `call` is missing for a ticket that an older server issued. */
export function costOfCall(
  call: IssuedCall | undefined,
  { usage, outcome }: { readonly usage: Usage; readonly outcome?: string },
  given: Config["prices"],
): Cost {
  const { inputTokens = 0, outputTokens = 0, usd: reported, nominalUsd, metered } = usage;
  const cost = { ...NO_COST, inputTokens, outputTokens };
  const isBuiltIn = call?.isBuiltIn ?? false;
  // A custom agent may have reached a model without the proxy, unless it was the proxy that stopped it.
  const wasNeverAnswered =
    !nominalUsd &&
    inputTokens + outputTokens === 0 &&
    (outcome === "outage" || (isBuiltIn && nominalUsd === 0));
  if (wasNeverAnswered) return { ...cost, usd: reported ?? 0 };

  const count = metered ? { ...metered, total: nominalUsd ?? metered.usd } : countAgain(call, usage, given);
  if (!count) {
    const isComplete = reported !== undefined;
    return { ...cost, usd: reported ?? 0, isComplete, assumedUsd: isComplete ? 0 : (nominalUsd ?? 0) };
  }

  // A built-in agent's estimate knows neither the config's prices nor what its shell asked for.
  const isCountBetter = isBuiltIn && count.unpriced.length === 0 && (metered || hasOwnPrice(call, given));
  const usd = isCountBetter ? count.usd : Math.max(count.usd, reported ?? 0);
  const assumedUsd = count.total - usd > ROUNDING ? count.total - usd : 0;
  return {
    ...cost,
    usd,
    isComplete: assumedUsd === 0,
    assumedUsd,
    ...(assumedUsd > 0 && { unpriced: count.unpriced }),
  };
}

function hasOwnPrice(call: IssuedCall | undefined, given: Config["prices"]): boolean {
  const model = call?.model ?? "";
  return rateOf(model, pricesWith(given)) !== rateOf(model, pricesWith({}));
}

/** Prices the tokens that an older Action counted, as those of the model that the ticket named. */
function countAgain(
  call: IssuedCall | undefined,
  { inputTokens, outputTokens = 0, nominalUsd }: Usage,
  given: Config["prices"],
): { usd: number; total: number; unpriced: string[] } | null {
  if (!call?.model || inputTokens === undefined || !nominalUsd) return null;
  const rate = rateOf(call.model, pricesWith(given));
  if (!rate) return { usd: 0, total: nominalUsd, unpriced: [call.model] };
  const tokens = tokensBehind(call.tier, inputTokens, outputTokens, nominalUsd);
  // The totals do not show how long any one prompt was.
  const usd = priceOf(tokens, { ...rate, longPrompt: undefined });
  return { usd, total: usd, unpriced: [] };
}

/** An older Action's dollars show how much of the input was cached. The rest is taken as written to the cache. */
function tokensBehind(tier: Tier, input: number, output: number, nominalUsd: number): Tokens {
  const rate = TIER_RATES[tier];
  const saved = input * rate.input + output * rate.output - nominalUsd * 1_000_000;
  const cacheRead = Math.min(Math.max(saved / (rate.input - rate.cacheRead), 0), input);
  return { ...NO_TOKENS, output, cacheRead, cacheWrite: input - cacheRead };
}
