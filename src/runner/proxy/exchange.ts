/** One try at a request. Its reply is held back until it has content, so that a failure can be tried again unseen. */

import type { ServerResponse } from "node:http";
import type { Tokens } from "../../ticket/prices.ts";
import type { Clock } from "../support/clock.ts";
import { messageOf, NeedsPerson } from "../support/job.ts";
import { refuse } from "../support/loopback.ts";
import { mask } from "../support/mask.ts";
import { replyHeaders, requestIdIn } from "./headers.ts";
import { type Refusal, refusalOf, statusOf } from "./refusals.ts";
import { ERROR_EVENT, hasContent, isWhole, readReply } from "./replies.ts";

/** A CLI starts to watch for a stall only once its stream has opened. */
const LONGEST_HOLD_MS = 15_000;

export interface Exchange {
  /** The refusal is null if the model answered in full. */
  readonly refusal: Refusal | null;
  /** The provider has said that trying again is of no use. */
  readonly isFinal: boolean;
  /** The model got past a stream's opening, or began to send a reply that is no stream, and so had finished. */
  readonly wasWorkedOn: boolean;
  readonly status: number | null;
  readonly requestId: string | null;
  readonly tokens: Tokens | null;
  readonly replyBytes: number;
  /** Gives the agent whatever is still held back, and ends its reply. */
  finish(): void;
}

/** It rejects only with `NeedsPerson`. Once `response.headersSent` is set, the agent has seen part of this try. */
export async function exchange(
  send: () => Promise<Response>,
  response: ServerResponse,
  { secrets, clock }: { readonly secrets: () => readonly string[]; readonly clock: Clock },
): Promise<Exchange> {
  let held: HeldReply | undefined;
  let cut: string | undefined;
  try {
    held = new HeldReply(await send(), response, secrets());
    await held.read();
  } catch (error) {
    if (error instanceof NeedsPerson) throw error;
    cut = messageOf(error);
  }

  const { reply, text = "" } = held ?? {};
  const { tokens, error } = readReply(text);
  let refusal: Refusal | null = null;
  if (reply && !reply.ok)
    refusal = refusalOf(reply.status, reply.headers, error ?? { message: text }, clock.now());
  else if (reply && error) refusal = refusalOf(statusOf(error), reply.headers, error, clock.now());
  else if (!isWhole(text, cut !== undefined))
    refusal = { kind: "hiccup", status: null, message: cut ?? "The reply ended half-way." };

  // A provider may quote the key that it refuses.
  const masked = refusal && { ...refusal, message: mask(refusal.message, secrets()) };
  return {
    refusal: masked,
    isFinal: reply?.ok === false && reply.headers.get("x-should-retry") === "false",
    wasWorkedOn:
      !refusal || response.headersSent || (reply?.ok === true && !isStream(reply) && cut !== undefined),
    status: reply?.status ?? null,
    requestId: reply ? requestIdIn(reply.headers) : null,
    tokens,
    replyBytes: Buffer.byteLength(text),
    finish: () => (masked?.status === null ? refuse(response, 502, masked.message, false) : held?.end()),
  };
}

function isStream({ ok, headers }: Response): boolean {
  return ok && /event-stream/.test(headers.get("content-type") ?? "");
}

class HeldReply {
  readonly reply: Response;
  /** All that the provider has sent. */
  text = "";
  readonly #response: ServerResponse;
  readonly #secrets: readonly string[];
  #wholeLines = "";
  #lastLine = "";
  #hasFailed = false;

  constructor(reply: Response, response: ServerResponse, secrets: readonly string[]) {
    this.reply = reply;
    this.#response = response;
    this.#secrets = secrets;
  }

  /** Reads to the end. Only a stream is passed on meanwhile, from its first content. */
  async read(): Promise<void> {
    const isStreamed = isStream(this.reply);
    const timer = isStreamed ? setTimeout(() => this.#release(), LONGEST_HOLD_MS) : undefined;
    const decoder = new TextDecoder();
    try {
      for await (const chunk of (this.reply.body ?? []) as AsyncIterable<Uint8Array>) {
        const more = decoder.decode(chunk, { stream: true });
        const end = more.lastIndexOf("\n") + 1;
        this.text += more;
        if (end > 0) this.#wholeLines += this.#lastLine + more.slice(0, end);
        this.#lastLine = (end > 0 ? "" : this.#lastLine) + more.slice(end);
        if (isStreamed && (this.#response.headersSent || hasContent(this.#wholeLines))) this.#release();
      }
    } finally {
      clearTimeout(timer);
    }
  }

  end(): void {
    this.#wholeLines += this.#lastLine;
    this.#release();
    this.#response.end();
  }

  #release(): void {
    const { ok, status, headers } = this.reply;
    if (!this.#response.headersSent) {
      // The proxy has done the retrying, and Claude Code would spend three more minutes even on a wrong key.
      this.#response.writeHead(status, {
        ...(!ok && { "x-should-retry": "false" }),
        ...replyHeaders(headers),
      });
      this.#response.flushHeaders();
    }
    // An error may run over several lines. A sound reply is left alone, since a header's value may be a plain word.
    this.#hasFailed ||= !ok || ERROR_EVENT.test(this.#wholeLines);
    this.#response.write(this.#hasFailed ? mask(this.#wholeLines, this.#secrets) : this.#wholeLines);
    this.#wholeLines = "";
  }
}
