/** What tokens cost, for the server and the Action alike. docs/use/cost.md dates the figures. */

import { z } from "zod";

const amount = z.number().nonnegative();

/** Dollars for a million tokens. */
export const rateSchema = z.object({
  input: amount,
  output: amount,
  cacheRead: amount,
  cacheWrite: amount,
  /** A request with more than `tokens` in its prompt costs these multiples, for all of its tokens. */
  longPrompt: z.object({ tokens: amount, input: amount, output: amount }).optional(),
});

export type Rate = z.infer<typeof rateSchema>;

/** Rates by a model's name, in lower case. */
export type Prices = Readonly<Record<string, Rate>>;

interface GivenRate extends Pick<Rate, "input" | "output"> {
  readonly cacheRead?: number | undefined;
  readonly cacheWrite?: number | undefined;
}

export interface Tokens {
  /** This count leaves out the tokens that were read from the cache, or written to it. */
  readonly input: number;
  readonly output: number;
  readonly cacheRead: number;
  readonly cacheWrite: number;
  /** Those of `cacheWrite` that are kept for an hour. */
  readonly longCacheWrite: number;
}

export const NO_TOKENS: Tokens = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, longCacheWrite: 0 };

/** An hour in the cache costs twice the input, where five minutes cost 1.25 times. */
const LONG_CACHE_WRITE = 1.6;

function rate(input: number, output: number, cacheRead = input / 10, cacheWrite = input * 1.25): Rate {
  return { input, output, cacheRead, cacheWrite };
}

/** Fable 5.2's rates, and Sonnet 5.6's for the cache, are taken from their earlier versions. */
const ANTHROPIC: Prices = {
  "claude-haiku-5-5": { ...rate(0.1, 0.5), longPrompt: { tokens: 100_000, input: 5, output: 5 } },
  "claude-haiku-4-5": rate(1, 5),
  "claude-sonnet-5-6": rate(2, 10),
  "claude-sonnet-5-5": rate(2, 10),
  "claude-sonnet-5": rate(2, 10),
  "claude-sonnet-4-6": rate(3, 15),
  "claude-sonnet-4-5": rate(3, 15),
  "claude-opus-5-6": rate(4, 20, 0.2),
  "claude-opus-5-5": rate(4, 20, 0.2),
  "claude-opus-5": rate(5, 25),
  "claude-opus-4-8": rate(5, 25),
  "claude-opus-4-7": rate(5, 25),
  "claude-opus-4-6": rate(5, 25),
  "claude-opus-4-5": rate(5, 25),
  "claude-opus-4-1": rate(15, 75),
  "claude-fable-5-2": rate(10, 50),
  "claude-fable-5-1": rate(10, 50, 0.25),
  "claude-fable-5": rate(10, 50),
};

const longPrompt = { tokens: 272_000, input: 2, output: 1.5 };
/** These rates come from third parties. */
const OPENAI: Prices = {
  "gpt-6-luna": { ...rate(0.1, 0.5), longPrompt },
  "gpt-6.2-sol": { ...rate(2, 10), longPrompt },
  "gpt-6.3-astra": { ...rate(8, 40, 0.4), longPrompt },
  "gpt-6.2-astra": { ...rate(8, 40, 0.4), longPrompt },
  "gpt-6-astra": { ...rate(10, 50), longPrompt },
  "gpt-5.6-luna": { ...rate(0.2, 1.2), longPrompt },
  "gpt-5.6-terra": { ...rate(2, 12), longPrompt },
  "gpt-5.6-sol": { ...rate(5, 30), longPrompt },
};

export const LIST_PRICES: Prices = { ...ANTHROPIC, ...OPENAI };

/** What the pinned Claude Code means by each alias. */
const ALIASES = new Map([
  ["haiku", "claude-haiku-5-5"],
  ["sonnet", "claude-sonnet-5-6"],
  ["opus", "claude-opus-5-6"],
  ["fable", "claude-fable-5-2"],
]);

/**
 * For a call's own model, if it has no price. An older Action counts every model at these rates, so a config that
 * names its own models keeps the room that it had.
 */
export const TIER_RATES = {
  small: rate(1, 5, 0.1, 1),
  medium: rate(2, 10, 0.2, 2),
  large: rate(4, 20, 0.4, 4),
} as const;

/** For any other model with no price, which an agent's shell may have chosen. */
export const DEAREST_RATE = rate(150, 600, 150);

/** The list prices, with the config's in their place. */
export function pricesWith(given: Readonly<Record<string, GivenRate>>): Prices {
  const own = Object.entries(given).map(
    ([model, { input, output, cacheRead, cacheWrite }]): [string, Rate] => [
      idOf(model),
      rate(input, output, cacheRead, cacheWrite),
    ],
  );
  return { ...LIST_PRICES, ...Object.fromEntries(own) };
}

/** A price under a cloud's or a gateway's own id comes before that of the model behind it. */
export function rateOf(model: string, prices: Prices): Rate | undefined {
  const name = [idOf(model), vendorsIdOf(model)].find((each) => Object.hasOwn(prices, each));
  return name === undefined ? undefined : prices[name];
}

export function priceOf(tokens: Tokens, { longPrompt: long, ...each }: Rate): number {
  const isLong = long && tokens.input + tokens.cacheRead + tokens.cacheWrite > long.tokens;
  const written = tokens.cacheWrite + tokens.longCacheWrite * (LONG_CACHE_WRITE - 1);
  const prompt = tokens.input * each.input + tokens.cacheRead * each.cacheRead + written * each.cacheWrite;
  const reply = tokens.output * each.output;
  return (isLong ? prompt * long.input + reply * long.output : prompt + reply) / 1_000_000;
}

/** The name that a request would carry. Claude Code resolves an alias, and takes `[1m]` for a switch. */
export function idOf(model: string): string {
  const name = model.toLowerCase().replace(/\[1m\]$/, "");
  return ALIASES.get(name) ?? name;
}

/** Drops what clouds and gateways add: a path, a region and a vendor before the id, and a date or version after it. */
function vendorsIdOf(model: string): string {
  const id = idOf(model)
    .replace(/^.*\//s, "")
    .replace(/^(?:[a-z-]+\.)?(?:anthropic|openai)\./, "")
    .replace(/(?:[-@]\d{8}|-\d{4}-\d\d-\d\d|[-@]latest|@default)?(?:-v\d(?::\d)?)?$/, "");
  return id.startsWith("claude-") ? id.replaceAll(".", "-") : id;
}
