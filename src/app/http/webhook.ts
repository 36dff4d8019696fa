import type { IncomingMessage } from "node:http";
import { setImmediate } from "node:timers/promises";
import type { HttpBindings } from "@hono/node-server";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { Hono } from "hono";
import type { Probot } from "probot";
import { z } from "zod";
import { DeliveryNotStored, SHUTTING_DOWN } from "../intake/handlers.ts";
import { type Delivery, ROUTED_EVENTS } from "../intake/routing.ts";
import { asLine, PLAIN_TEXT, type Reply } from "./reply.ts";

/** GitHub sends nothing larger. */
const MAX_BODY_BYTES = 25 * 1024 * 1024;

const header = z.string().min(1).max(200);
const headersSchema = z.object({
  "x-github-delivery": header,
  "x-github-event": header,
  "x-hub-signature-256": header,
});

const OK: Reply = [200, "ok"];
const TOO_LARGE: Reply = [413, "The body is over 25 MB, which is more than GitHub ever sends."];
const UNREADABLE: Reply = [400, "The request could not be read."];
const WRONG_SIGNATURE =
  "The signature does not match. WEBHOOK_SECRET must equal the webhook secret in the App's settings.";

interface WebhookOptions {
  /** The Probot whose handlers take the deliveries. A server that polls has none. */
  readonly receiver: Probot | undefined;
  readonly warn: (text: string) => void;
  readonly onReply?: (status: number, seconds: number) => void;
}

export interface WebhookRoute {
  /** Answers every request: one that is not a delivery gets a 404. */
  readonly routes: Hono<{ Bindings: HttpBindings }>;
  /** Refuses further deliveries, and resolves when those with the handlers have been answered. */
  drain(): Promise<void>;
}

/**
 * Takes the place of Probot's middleware, which reads a body of any size, and after 9 s answers 202 whether or
 * not the delivery has been stored.
 */
export function createWebhookRoute({ receiver, warn, onReply }: WebhookOptions): WebhookRoute {
  const storing = new Set<Promise<Response>>();
  let isDraining = false;

  // Node's own request and response are used, because making a `Response` adds a sixth to an ack's cost.
  function replier({ incoming, outgoing }: HttpBindings): (reply: Reply) => Response {
    const startedAt = performance.now();
    return ([status, text]) => {
      // Closing the connection saves reading the rest of a body that was refused.
      if (!incoming.complete) outgoing.setHeader("connection", "close");
      outgoing.writeHead(status, PLAIN_TEXT).end(asLine(text));
      onReply?.(status, (performance.now() - startedAt) / 1000);
      return RESPONSE_ALREADY_SENT;
    };
  }

  const routes: WebhookRoute["routes"] = new Hono();
  if (receiver) {
    routes.post(receiver.webhookPath, async ({ env }) => {
      const reply = replier(env);
      const delivery = await readDelivery(receiver, env.incoming, warn).catch(() => UNREADABLE);
      if (!("payload" in delivery)) return reply(delivery);
      if (isDraining) return reply([503, SHUTTING_DOWN]);
      const answered = deliver(receiver, delivery).then(reply);
      storing.add(answered);
      await answered;
      storing.delete(answered);
      return answered;
    });
  }
  const notFound = receiver
    ? `Not found. Webhooks go to POST ${receiver.webhookPath}.`
    : "Not found. This server polls GitHub, and takes no webhooks.";
  routes.all("*", async ({ env }) => {
    const reply = replier(env);
    // A request without a body counts as complete only a moment later, and can then keep its connection.
    await setImmediate();
    return reply([404, notFound]);
  });

  return {
    routes,
    async drain() {
      isDraining = true;
      await Promise.all(storing);
    },
  };
}

async function deliver(receiver: Probot, { id, event, payload }: Delivery): Promise<Reply> {
  // Probot looks names up in a plain object, where an event named `error` or `__proto__` would find something.
  if (!ROUTED_EVENTS.includes(event)) return OK;
  try {
    // `Object` lets a body such as `null` reach the handlers, which say what it lacks.
    const delivery = { id, name: event, payload: Object(payload) as unknown };
    // `probot.receive` does the same, but also logs the whole payload at the debug level.
    await receiver.webhooks.receive(delivery as Parameters<Probot["receive"]>[0]);
    return OK;
  } catch (error) {
    const failure: unknown = error instanceof AggregateError ? error.errors[0] : error;
    return failure instanceof DeliveryNotStored ? [failure.status, failure.message] : UNREADABLE;
  }
}

async function readDelivery(
  receiver: Probot,
  request: IncomingMessage,
  warn: WebhookOptions["warn"],
): Promise<Delivery | Reply> {
  const headers = headersSchema.safeParse(request.headers).data;
  if (!headers) {
    return [
      400,
      "A delivery needs X-GitHub-Delivery, X-GitHub-Event and X-Hub-Signature-256. Give the App a webhook secret.",
    ];
  }
  const body = await readBody(request);
  if (body === null) return TOO_LARGE;
  if (body === "" || !(await receiver.webhooks.verify(body, headers["x-hub-signature-256"]))) {
    warn(WRONG_SIGNATURE);
    return [400, WRONG_SIGNATURE];
  }
  try {
    return { id: headers["x-github-delivery"], event: headers["x-github-event"], payload: JSON.parse(body) };
  } catch {
    return [400, "The body is not JSON. Set the webhook's content type to application/json."];
  }
}

/** Gives null as soon as the body is known to be too large. Events cost less here than an async iterator. */
function readBody(request: IncomingMessage): Promise<string | null> {
  return new Promise((resolve, reject) => {
    if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) return resolve(null);
    const chunks: Buffer[] = [];
    let size = 0;
    request.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_BODY_BYTES) return void chunks.push(chunk);
      request.pause();
      resolve(null);
    });
    request.on("end", () => resolve(String(chunks.length === 1 ? chunks[0] : Buffer.concat(chunks))));
    request.on("error", reject);
  });
}
