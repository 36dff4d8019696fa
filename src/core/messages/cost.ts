import type { Cost } from "../ledger/events.ts";
import type { TicketRecord } from "../ledger/state.ts";
import { code, inline } from "../markdown/write/defuse.ts";
import { blocks, count, folded, inWords, link, price, RUN_OUTCOMES, table, usd } from "./format.ts";

const MAX_RUNS_LISTED = 100;

export interface Spending {
  readonly bySlice: readonly { readonly id: string; readonly cost: Cost; readonly runs: number }[];
  readonly tickets: readonly TicketRecord[];
}

export function costDetails({ bySlice, tickets }: Spending): string {
  const slices = bySlice
    .filter(({ runs }) => runs > 0)
    .map(({ id, cost, runs }) => [id, String(runs), ...figures(cost)]);
  const runs = tickets
    .slice(-MAX_RUNS_LISTED)
    .map(({ activity, tier, settled }) => [
      link(inline(activity), settled?.url),
      tier ?? "",
      RUN_OUTCOMES[settled?.outcome ?? "running"],
      ...(settled ? figures(settled.cost) : ["", "", ""]),
    ]);
  const cut = tickets.length - runs.length;
  return folded(
    "Cost by slice and by run",
    blocks(
      table(["Slice", "Runs", "Dollars", "Tokens", "Minutes"], slices),
      cut > 0 && `The first ${count(cut, "run")} are in the total, but not listed.`,
      table(["Run", "Tier", "Outcome", "Dollars", "Tokens", "Minutes"], runs),
    ),
  );
}

/** Says what the limits count beyond the known cost, and how to give a model its price. */
export function assumedCost({ assumedUsd = 0, unpriced = [] }: Cost): string {
  if (assumedUsd === 0) return "";
  const counted = `The limits count ${usd(assumedUsd)} for what is unknown.`;
  if (unpriced.length === 0) return counted;
  return `${counted} ${noPriceFor(unpriced)} ${SET_A_PRICE}`;
}

export function noPriceFor(models: readonly string[]): string {
  return `There is no price for ${inWords(models.map((model) => code(model)))}, so an assumed rate stands in.`;
}

export const SET_A_PRICE =
  "Set `prices: { MODEL: { input: 3, output: 15 } }` in `.github/slicewise.yml`, in dollars for a million tokens.";

function figures(cost: Cost): string[] {
  const tokens = cost.inputTokens + cost.outputTokens;
  return [price(cost), tokens > 0 ? tokens.toLocaleString("en-US") : "", String(cost.minutes)];
}
