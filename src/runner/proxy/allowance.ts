import {
  CAUTIOUS_RATES,
  DEAREST_RATE,
  LIST_PRICES,
  NO_TOKENS,
  priceOf,
  type Rate,
  rateOf,
  type Tokens,
} from "../../ticket/prices.ts";
import { MAX_MODEL_NAME, MAX_UNPRICED, type Usage } from "../../ticket/result.ts";
import type { AgentCall } from "../../ticket/ticket.ts";
import type { Order } from "./order.ts";

const BYTES_PER_TOKEN = 4;
/** A CLI makes a few requests that are no turn of the model's, as when it compacts its context. */
const SPARE_REQUESTS = 5;
/** Counting tokens is free, and no turn. */
const MAX_COUNTS = 500;

interface Charge {
  readonly order: Order;
  readonly tokens: Tokens | null;
  readonly requestBytes: number;
  readonly replyBytes: number;
  readonly isTurn: boolean;
}

type Terms = Pick<AgentCall, "agent" | "maxTurns" | "maxUsd" | "prices" | "tier">;

/** What one call may still ask of the model. */
export class Allowance {
  readonly #call: Terms;
  readonly #unpriced = new Set<string>();
  #firstOrder: Order | undefined;
  #requests = 0;
  #counts = 0;
  #pricedUsd = 0;
  #assumedUsd = 0;
  #usage: Required<Pick<Usage, "inputTokens" | "outputTokens">> | null = null;

  constructor(call: Terms) {
    this.#call = call;
  }

  /** The cap that forbids another request, if one does. */
  get capReached(): string | null {
    const { maxTurns, maxUsd } = this.#call;
    if (this.#requests >= maxTurns + SPARE_REQUESTS) return `${maxTurns + SPARE_REQUESTS} model requests`;
    if (this.#pricedUsd + this.#assumedUsd < maxUsd) return null;
    const advice =
      this.#assumedUsd > 0
        ? " (at a cautious rate, until `prices` in .github/slicewise.yml has its model)"
        : "";
    return `$${maxUsd}${advice}`;
  }

  /** The token counts hold only what providers reported, while the dollars include estimates. */
  get usage(): Usage {
    const nominalUsd = this.#pricedUsd + this.#assumedUsd;
    const metered = { usd: this.#pricedUsd, unpriced: [...this.#unpriced].slice(0, MAX_UNPRICED) };
    return { ...this.#usage, nominalUsd, ...(this.#firstOrder && { metered }) };
  }

  /** Takes one request to count tokens from their own allowance. Returns false if that is used up. */
  takeCount(): boolean {
    return this.#counts++ < MAX_COUNTS;
  }

  /**
   * A reply that gives no count is charged by the bytes exchanged, so that none is free. One that broke off is
   * no turn, since the agent asks again, and its bytes stand for the output that it had yet to count.
   */
  charge({ order, tokens, requestBytes, replyBytes, isTurn }: Charge): void {
    if (isTurn) this.#requests++;
    this.#firstOrder ??= order;
    const listed = order.model === null ? undefined : rateOf(order.model, this.#call.prices ?? LIST_PRICES);
    const cost = (counted: Tokens): number =>
      order.premium * priceOf(counted, listed ?? this.#cautiousRate(order));
    const byBytes = (bytes: number): Tokens => ({ ...NO_TOKENS, input: bytes / BYTES_PER_TOKEN });
    const usd = tokens
      ? Math.max(cost(tokens), isTurn ? 0 : cost({ ...tokens, output: 0 }) + cost(byBytes(replyBytes)))
      : cost(byBytes(requestBytes + replyBytes));

    if (listed) this.#pricedUsd += usd;
    else this.#assumedUsd += usd;
    if (!listed && order.model !== null) this.#unpriced.add(order.model.slice(0, MAX_MODEL_NAME));
    if (!tokens) return;
    this.#usage = {
      inputTokens: (this.#usage?.inputTokens ?? 0) + tokens.input + tokens.cacheRead + tokens.cacheWrite,
      outputTokens: (this.#usage?.outputTokens ?? 0) + tokens.output,
    };
  }

  /** A built-in agent keeps to one model, which it asks before its shell can. A custom one may use several. */
  #cautiousRate({ model }: Order): Rate {
    const { agent, tier } = this.#call;
    const isItsOwn = typeof agent !== "string" || model === this.#firstOrder?.model;
    return isItsOwn && model !== null ? CAUTIOUS_RATES[tier] : DEAREST_RATE;
  }
}
