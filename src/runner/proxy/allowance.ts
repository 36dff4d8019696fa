import type { Usage } from "../../ticket/result.ts";
import type { AgentCall } from "../../ticket/ticket.ts";
import type { Tokens } from "./replies.ts";

/** The proxy knows no prices, so it turns a dollar cap into tokens at a nominal rate. */
const INPUT_TOKENS_PER_USD = { small: 1_000_000, medium: 500_000, large: 250_000 } as const;
const OUTPUT_WEIGHT = 5;
const CACHED_WEIGHT = 0.1;
const BYTES_PER_TOKEN = 4;
/** A CLI makes a few requests that are no turn of the model's, as when it compacts its context. */
const SPARE_REQUESTS = 5;
/** Counting tokens is free, and no turn. */
const MAX_COUNTS = 500;

interface Charge {
  readonly tokens: Tokens | null;
  readonly requestBytes: number;
  readonly replyBytes: number;
  readonly isTurn: boolean;
}

/** What one call may still ask of the model. */
export class Allowance {
  readonly #maxRequests: number;
  readonly #maxUsd: number;
  readonly #maxTokens: number;
  #requests = 0;
  #counts = 0;
  #weightedTokens = 0;
  #usage: Required<Pick<Usage, "inputTokens" | "outputTokens">> | null = null;

  constructor({ maxTurns, maxUsd, tier }: Pick<AgentCall, "maxTurns" | "maxUsd" | "tier">) {
    this.#maxRequests = maxTurns + SPARE_REQUESTS;
    this.#maxUsd = maxUsd;
    this.#maxTokens = Math.ceil(maxUsd * INPUT_TOKENS_PER_USD[tier]);
  }

  /** The cap that forbids another request, if one does. */
  get capReached(): string | null {
    if (this.#requests >= this.#maxRequests) return `${this.#maxRequests} model requests`;
    return this.#weightedTokens >= this.#maxTokens
      ? `$${this.#maxUsd} (taken as ${this.#maxTokens} weighted tokens)`
      : null;
  }

  /** The token counts hold only what providers reported, while `nominalUsd` includes estimates. */
  get usage(): Usage {
    return { ...this.#usage, nominalUsd: (this.#weightedTokens / this.#maxTokens) * this.#maxUsd };
  }

  /** Takes one request to count tokens from their own allowance. Returns false if that is used up. */
  takeCount(): boolean {
    return this.#counts++ < MAX_COUNTS;
  }

  /**
   * A reply that gives no count is charged by the bytes exchanged, so that none is free. One that broke off is
   * no turn, since the agent asks again, and its bytes stand for the output that it had yet to count.
   */
  charge({ tokens, requestBytes, replyBytes, isTurn }: Charge): void {
    if (isTurn) this.#requests++;
    if (!tokens) {
      this.#weightedTokens += (requestBytes + replyBytes) / BYTES_PER_TOKEN;
      return;
    }
    const output = Math.max(tokens.output * OUTPUT_WEIGHT, isTurn ? 0 : replyBytes / BYTES_PER_TOKEN);
    this.#weightedTokens += tokens.input + tokens.cached * CACHED_WEIGHT + output;
    this.#usage = {
      inputTokens: (this.#usage?.inputTokens ?? 0) + tokens.input + tokens.cached,
      outputTokens: (this.#usage?.outputTokens ?? 0) + tokens.output,
    };
  }
}
