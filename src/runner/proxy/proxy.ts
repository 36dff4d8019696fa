import type { IncomingMessage, ServerResponse } from "node:http";
import type { Clock } from "../support/clock.ts";
import { NeedsPerson } from "../support/job.ts";
import { type LoopbackServer, refuse, serveOnLoopback } from "../support/loopback.ts";
import type { Allowance } from "./allowance.ts";
import { BackOff } from "./back-off.ts";
import { type Exchange, exchange } from "./exchange.ts";
import { requestHeaders } from "./headers.ts";
import { type Order, orderIn } from "./order.ts";
import type { SignIn } from "./providers.ts";
import type { Refusal } from "./refusals.ts";
import { requestLine, waitLine } from "./request-log.ts";
import { withoutWebTools } from "./shapes.ts";

/** Such requests are no turns, but an account can be shut for sending them without end. */
const MAX_UNANSWERED = 50;
/** An agent that ends by itself in this time can still say what it cost. */
const GRACE_MS = 2000;
const COUNTS_TOKENS = /(\/count_tokens|\/count-tokens:rawPredict|:countTokens)(\?|$)/;

/** Why the call's latest request got no answer from the model. */
export type Obstacle =
  | { readonly cap: string }
  /** A problem with the set-up, worded for a person. */
  | { readonly problem: string }
  /** `wasAnswered` is set if an earlier request of this call got its answer. */
  | { readonly refusal: Refusal; readonly signIn: SignIn; readonly wasAnswered: boolean };

export interface ModelProxy extends LoopbackServer {
  obstacle(): Obstacle | null;
  /** Aborts if the provider asks for a wait that is too long for the job, which Codex would sleep through. */
  readonly givenUp: AbortSignal;
}

export interface ProxyTerms {
  /** The list grows with each token that the job is issued. */
  readonly secrets: () => readonly string[];
  readonly clock: Clock;
  /** Under a restricted network, the provider must not reach the web on the agent's behalf. */
  readonly isRestricted: boolean;
  log(text: string): void;
}

/** An agent's request, held whole so that it can be sent again. */
interface Asked {
  readonly signIn: SignIn;
  readonly order: Order;
  readonly bytes: number;
  readonly response: ServerResponse;
  /** The signal aborts when the agent hangs up, and so when the proxy closes. */
  readonly signal: AbortSignal;
  readonly send: () => Promise<Response>;
}

/** Holds the keys for one call, and forwards its requests to the model while its allowance lasts. */
export async function startProxy(
  signIns: readonly SignIn[],
  allowance: Allowance,
  terms: ProxyTerms,
): Promise<ModelProxy> {
  const relay = new Relay(allowance, terms);
  const server = await serveOnLoopback((request, body, response) => {
    const signIn = signIns.find(({ provider }) => provider.routes.test(request.url ?? ""));
    return signIn
      ? relay.take(signIn, request, body, response)
      : Promise.resolve(refuse(response, 404, "Slicewise forwards only the model's own routes."));
  });
  return {
    ...server,
    obstacle: () => relay.obstacle,
    givenUp: relay.givingUp.signal,
    async close() {
      await server.close();
      await relay.queue;
    },
  };
}

class Relay {
  obstacle: Obstacle | null = null;
  /** Requests go one at a time: if sent together, all would pass the caps before the first was counted. */
  queue = Promise.resolve();
  readonly givingUp = new AbortController();
  readonly #allowance: Allowance;
  readonly #terms: ProxyTerms;
  readonly #backOff = new BackOff();
  #answered = 0;
  #unanswered = 0;
  /** An agent hangs up when it is stopped, too. Only its asking again shows that the provider had stalled. */
  #stall: Obstacle | null = null;

  constructor(allowance: Allowance, terms: ProxyTerms) {
    this.#allowance = allowance;
    this.#terms = terms;
  }

  async take(
    signIn: SignIn,
    request: IncomingMessage,
    given: Buffer,
    response: ServerResponse,
  ): Promise<void> {
    const body = this.#terms.isRestricted ? withoutWebTools(signIn.provider.vendor, given) : given;
    if ("problem" in body) return this.#stop(response, body.problem);

    const hangUp = new AbortController();
    const { signal } = hangUp;
    response.once("close", () => hangUp.abort());
    const outgoing = { path: request.url ?? "", headers: requestHeaders(request.headers), body };
    const asked = {
      signIn,
      order: orderIn(outgoing.path, body),
      bytes: body.length,
      response,
      signal,
      send: () => signIn.send(outgoing, signal),
    };
    try {
      if (COUNTS_TOKENS.test(outgoing.path)) return await this.#count(asked);
      const turn = this.queue.then(() => (response.destroyed ? undefined : this.#ask(asked)));
      this.queue = turn.catch(() => {});
      await turn;
    } catch (error) {
      if (!(error instanceof NeedsPerson)) throw error;
      this.#stop(response, error.message);
    }
  }

  #stop(response: ServerResponse, problem: string): void {
    this.obstacle = { problem };
    this.#terms.log(`A model request was not sent. ${problem}`);
    refuse(response, 400, problem);
  }

  /** An agent can do without a count, so it gets one try, and its failure explains nothing about the call. */
  async #count(asked: Asked): Promise<void> {
    if (this.#allowance.takeCount()) (await this.#try(asked, "Token count")).finish();
    else refuse(asked.response, 400, "This call has reached Slicewise's cap on counting tokens.");
  }

  async #ask(asked: Asked): Promise<void> {
    const { capReached } = this.#allowance;
    const cap =
      capReached ?? (this.#unanswered >= MAX_UNANSWERED ? `${MAX_UNANSWERED} unanswered requests` : null);
    if (cap) {
      // If the provider left those requests unanswered, its refusal says more than the cap does.
      this.obstacle = capReached ? { cap } : (this.obstacle ?? { cap });
      return refuse(asked.response, 400, `This call has reached Slicewise's cap of ${cap}.`);
    }

    this.obstacle = this.#stall ?? this.obstacle;
    const label = `Model request ${this.#answered + this.#unanswered + 1}`;
    for (;;) {
      await this.#waitForTurn(asked.signal);
      const tried = await this.#try(asked, label);
      if (this.#shouldTryAgain(asked, tried)) continue;
      if (tried.refusal) this.#unanswered++;
      else this.#answered++;
      return tried.finish();
    }
  }

  async #waitForTurn(signal: AbortSignal): Promise<void> {
    const { clock } = this.#terms;
    const wait = this.#backOff.waitAt(clock.now());
    if (wait === 0) return;
    this.#terms.log(waitLine(wait));
    await clock.sleep(wait, signal);
  }

  async #try({ send, response, signal }: Asked, label: string): Promise<Exchange> {
    const { clock } = this.#terms;
    const start = clock.now();
    const tried = await exchange(send, response, this.#terms);
    this.#terms.log(requestLine(label, tried, clock.now() - start, wasAbandoned(tried, signal)));
    return tried;
  }

  /** Charges for a try, and notes what came of it. */
  #shouldTryAgain({ signIn, order, bytes, response, signal }: Asked, tried: Exchange): boolean {
    const { refusal, tokens, replyBytes } = tried;
    const isAbandoned = wasAbandoned(tried, signal);
    // A provider bills for what its model began, and not for what it turned away.
    if (tried.wasWorkedOn || isAbandoned)
      this.#allowance.charge({ order, tokens, requestBytes: bytes, replyBytes, isTurn: !refusal });

    const obstacle = refusal && { refusal, signIn, wasAnswered: this.#answered > 0 };
    this.#stall = isAbandoned ? obstacle : null;
    if (isAbandoned) return false;
    this.obstacle = obstacle;
    const isHiccup = refusal?.kind === "hiccup";
    if (!isHiccup) this.#backOff.reset();
    const isWorthIt = isHiccup && this.#backOff.failedAt(this.#terms.clock.now(), refusal.resumeAt);
    if (!isWorthIt && refusal?.resumeAt !== undefined) this.#giveUpSoon();
    // Only the agent can start again on a stream of which it has seen a part.
    return isWorthIt && !tried.isFinal && !response.headersSent;
  }

  #giveUpSoon(): void {
    const { obstacle } = this;
    setTimeout(() => this.obstacle === obstacle && this.givingUp.abort(), GRACE_MS).unref();
  }
}

function wasAbandoned({ refusal }: Exchange, signal: AbortSignal): boolean {
  return signal.aborted && refusal?.status === null;
}
