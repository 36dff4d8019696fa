import type { IncomingMessage, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../support/job.ts";
import { type LoopbackServer, refuse, serveOnLoopback } from "../support/loopback.ts";
import { mask } from "../support/text.ts";
import type { Allowance } from "./allowance.ts";
import { passesInReply, passesInRequest, type SignIn, SignInRefused } from "./providers.ts";
import { readRefusal, readReply, type Refusal } from "./replies.ts";

/** Codex gives up at its first 429, so the waiting is done here, for every agent alike. */
const RATE_LIMIT_DELAYS_MS = [250, 1000];
const MAX_WAIT_MS = 60_000;
/** Refused requests cost nothing, but an account can be shut for sending them without end. */
const MAX_REFUSALS = 50;

/** Why the call's latest request got no answer from the model. */
export type Obstacle = { readonly cap: string } | { readonly refusal: Refusal; readonly signIn: SignIn };

export interface ModelProxy extends LoopbackServer {
  obstacle(): Obstacle | null;
}

/** Holds the keys for one call, and forwards its requests to the model while its allowance lasts. */
export async function startProxy(
  signIns: readonly SignIn[],
  allowance: Allowance,
  secrets: readonly string[],
): Promise<ModelProxy> {
  const closing = new AbortController();
  const { signal } = closing;
  let obstacle: Obstacle | null = null;
  let refusals = 0;

  const relay = async (
    signIn: SignIn,
    request: IncomingMessage,
    body: Buffer,
    response: ServerResponse,
  ): Promise<void> => {
    const cap =
      allowance.capReached ?? (refusals >= MAX_REFUSALS ? `${MAX_REFUSALS} refused requests` : null);
    if (cap) {
      obstacle = { cap };
      return refuse(response, 400, `This call has reached Slicewise's cap of ${cap}.`);
    }

    let refusal: Refusal | null;
    try {
      const reply = await send(signIn, request, body, signal);
      refusal = reply instanceof Response ? await pass(reply, response, allowance, body.length) : reply;
    } catch (error) {
      refusal = {
        status: null,
        message: messageOf(error),
        ...(error instanceof SignInRefused && { status: 401, isOfSignIn: true }),
      };
    }
    // A provider may quote the key that it refuses.
    obstacle = refusal && { signIn, refusal: { ...refusal, message: mask(refusal.message, secrets) } };
    if (!obstacle) return;
    refusals++;
    const { status, message } = obstacle.refusal;
    if (!response.writableEnded) refuse(response, status !== null && status >= 400 ? status : 502, message);
  };

  // Requests go one at a time: if sent together, all would pass the caps before the first was counted.
  let queue = Promise.resolve();
  const server = await serveOnLoopback((request, body, response) => {
    const signIn = signIns.find(({ provider }) => provider.routes.test(request.url ?? ""));
    if (!signIn)
      return Promise.resolve(refuse(response, 404, "Slicewise forwards only the model's own routes."));
    const turn = queue.then(() => (response.destroyed ? undefined : relay(signIn, request, body, response)));
    queue = turn.catch(() => {});
    return turn;
  });

  return {
    ...server,
    obstacle: () => obstacle,
    async close() {
      closing.abort();
      await Promise.all([server.close(), queue]);
    },
  };
}

async function send(
  signIn: SignIn,
  request: IncomingMessage,
  body: Buffer,
  signal: AbortSignal,
): Promise<Response | Refusal> {
  const passed = Object.entries(request.headers).filter(([name]) => passesInRequest(name));
  const headers = Object.fromEntries(passed.map(([name, value]) => [name, String(value)]));

  for (let attempt = 0; ; attempt++) {
    const reply = await signIn.send({ path: request.url ?? "", headers, body }, signal);
    if (reply.ok) return reply;
    const refusal = readRefusal(reply.status, reply.headers, await reply.text(), Date.now());
    const delay = RATE_LIMIT_DELAYS_MS[attempt];
    const wait = (refusal.resumeAt ?? 0) - Date.now();
    if (reply.status !== 429 || delay === undefined || wait > MAX_WAIT_MS) return refusal;
    await sleep(Math.max(delay, wait), undefined, { signal });
  }
}

/** Reads the reply to its end even if the agent hangs up, since the count of tokens comes last. */
async function pass(
  reply: Response,
  response: ServerResponse,
  allowance: Allowance,
  requestBytes: number,
): Promise<Refusal | null> {
  const headers = [...reply.headers].filter(([name]) => passesInReply(name));
  response.writeHead(reply.status, Object.fromEntries(headers));
  const chunks: Uint8Array[] = [];
  let refusal: Refusal | null;
  try {
    for await (const chunk of (reply.body ?? []) as AsyncIterable<Uint8Array>) {
      chunks.push(chunk);
      response.write(chunk);
    }
    response.end();
  } finally {
    const whole = Buffer.concat(chunks);
    const read = readReply(whole.toString());
    allowance.charge(read.tokens, requestBytes + whole.length);
    refusal = read.refusal;
  }
  return refusal;
}
