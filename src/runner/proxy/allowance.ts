import {
  DEAREST_RATE,
  idOf,
  LIST_PRICES,
  NO_TOKENS,
  priceOf,
  type Rate,
  rateOf,
  TIER_RATES,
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

type Terms = Pick<AgentCall, "agent" | "maxTurns" | "maxUsd" | "model" | "prices" | "tier">;

/** What one call may still ask of the model. */
export class Allowance {
  readonly #call: Terms;
  readonly #unpriced = new Set<string>();
  readonly #ownModels: Set<string>;
  #isMetered = false;
  #requests = 0;
  #counts = 0;
  #pricedUsd = 0;
  #assumedUsd = 0;
  #usage: Required<Pick<Usage, "inputTokens" | "outputTokens">> | null = null;

  /** `deployments` are the other models that the workflow tells the agent to use. */
  constructor(call: Terms, deployments: readonly string[]) {
    this.#call = call;
    this.#ownModels = new Set([...deployments, ...(call.model ? [call.model] : [])].map(idOf));
  }

  /** The cap that forbids another request, if one does. */
  get capReached(): string | null {
    const { maxTurns, maxUsd } = this.#call;
    if (this.#requests >= maxTurns + SPARE_REQUESTS) return `${maxTurns + SPARE_REQUESTS} model requests`;
    if (this.#pricedUsd + this.#assumedUsd < maxUsd) return null;
    const advice =
      this.#assumedUsd > 0
        ? " (at an assumed rate, until `prices` in .github/slicewise.yml has its model)"
        : "";
    return `$${maxUsd}${advice}`;
  }

  /** The token counts hold only what providers reported, while the dollars include estimates. */
  get usage(): Usage {
    const nominalUsd = this.#pricedUsd + this.#assumedUsd;
    const metered = { usd: this.#pricedUsd, unpriced: [...this.#unpriced].slice(0, MAX_UNPRICED) };
    return { ...this.#usage, nominalUsd, ...(this.#isMetered && { metered }) };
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
    // An agent asks the model before its shell can.
    if (!this.#isMetered && order.model !== null) this.#ownModels.add(idOf(order.model));
    this.#isMetered = true;
    const listed = order.model === null ? undefined : rateOf(order.model, this.#call.prices ?? LIST_PRICES);
    const cost = (counted: Tokens): number =>
      order.premium * priceOf(counted, listed ?? this.#assumedRate(order));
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

  /** A built-in agent keeps to its own models, while a custom one may use any. */
  #assumedRate({ model }: Order): Rate {
    const { agent, tier } = this.#call;
    const isItsOwn = typeof agent !== "string" || (model !== null && this.#ownModels.has(idOf(model)));
    return isItsOwn ? TIER_RATES[tier] : DEAREST_RATE;
  }
}
