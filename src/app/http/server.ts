import { once } from "node:events";
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type RequestListener,
} from "node:http";
import type { Probot } from "probot";
import { z } from "zod";
import type { Delivery } from "../intake/routing.ts";
import type { Ports } from "../support/ports.ts";
import { within } from "../support/time.ts";

/** GitHub sends nothing larger. */
const MAX_BODY_BYTES = 25 * 1024 * 1024;
/** GitHub gives up on a delivery after 10 s, or 30 s on Enterprise Server. */
const REQUEST_TIMEOUT_MS = 30_000;
/** A failure must be ours to log, before GitHub hangs up. */
const STORE_DEADLINE_MS = 9000;

const header = z.string().min(1).max(200);
const headersSchema = z.object({
  "x-github-delivery": header,
  "x-github-event": header,
  "x-hub-signature-256": header,
});

interface WebhookOptions {
  readonly probot: Probot;
  readonly host: string;
  readonly port: number;
  /** Resolves once the delivery is stored. Without it there is no webhook path. */
  readonly receive: ((delivery: Delivery) => Promise<void>) | undefined;
  readonly report: Ports["report"];
  /** What a GET of each other path gives. */
  readonly pages?: Readonly<Record<string, Page>>;
  /** Answers every request for its path, and for those below. */
  readonly dashboard?: { readonly path: string; readonly listener: RequestListener } | undefined;
  /** Hears of the reply to each request that was not for a page. */
  readonly onReply?: (status: number, seconds: number) => void;
}

interface WebhookServer {
  readonly url: string;
  /** Answers the deliveries that it is storing, and takes no more. */
  close(): Promise<void>;
}

type Reply = readonly [status: number, text: string, headers?: Readonly<Record<string, string>>];

export type Page = (headers: IncomingHttpHeaders) => Promise<Reply>;

const SHUTTING_DOWN: Reply = [503, "The server is shutting down."];
const TOO_LARGE: Reply = [413, "The body is over 25 MB, which is more than GitHub ever sends."];

/**
 * Serves Probot's webhook path with its signature check, but not its middleware: that reads a body of any
 * size, and after 9 s answers 202 whether or not the delivery has been stored.
 */
export async function serveWebhooks(options: WebhookOptions): Promise<WebhookServer> {
  const { probot, host, port, report, receive, dashboard, onReply } = options;
  const pages = new Map(Object.entries(options.pages ?? {}));
  const storing = new Set<Promise<void>>();

  const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, (request, response) => {
    if (dashboard && `${pathOf(request)}/`.startsWith(`${dashboard.path}/`))
      return dashboard.listener(request, response);
    const startedAt = performance.now();
    const page =
      request.method === "GET" || request.method === "HEAD" ? pages.get(pathOf(request)) : undefined;

    function reply([status, text, headers]: Reply): void {
      // Closing spares us the rest of a body that was refused unread.
      if (!page && !request.complete) response.setHeader("connection", "close");
      const body = text.endsWith("\n") ? text : `${text}\n`;
      response.writeHead(status, { "content-type": "text/plain; charset=utf-8", ...headers }).end(body);
      if (!page) onReply?.(status, (performance.now() - startedAt) / 1000);
    }

    function store(delivery: Delivery, storage: Promise<void>): void {
      const stored: Promise<void> = within(STORE_DEADLINE_MS, storage)
        .then(() => reply([200, "ok"]))
        .catch((error: unknown) => {
          report(error, `storing the ${delivery.event} delivery ${delivery.id}`);
          if (error instanceof z.ZodError) reply([400, `Unexpected payload:\n${z.prettifyError(error)}`]);
          else reply([500, "The delivery was not stored. The server's log says why."]);
        })
        .finally(() => storing.delete(stored));
      storing.add(stored);
    }

    if (page) {
      if (!server.listening) return reply(SHUTTING_DOWN);
      return void page(request.headers).then(reply, (error: unknown) => {
        report(error, `serving ${pathOf(request)}`);
        reply([500, "The server's log says what went wrong."]);
      });
    }
    if (!receive) return reply([404, "Not found. This server polls GitHub, and takes no webhooks."]);
    readDelivery(probot, request).then(
      (delivery) => {
        if (!("payload" in delivery)) reply(delivery);
        else if (server.listening) store(delivery, receive(delivery));
        else reply(SHUTTING_DOWN);
      },
      () => reply([400, "The request could not be read."]),
    );
  });

  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const reason = error instanceof Error ? error.message : String(error);
    throw new Error(`Cannot listen on ${host}:${port} (${reason}). Choose another HOST or PORT.`, {
      cause: error,
    });
  }
  const address = server.address();
  const boundPort = typeof address === "object" && address ? address.port : port;

  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${boundPort}${probot.webhookPath}`,
    async close() {
      const closed = once(server.close(), "close");
      await Promise.all(storing);
      server.closeAllConnections();
      await closed;
    },
  };
}

function pathOf(request: IncomingMessage): string {
  return request.url?.split("?")[0]?.replace(/\/$/, "") ?? "";
}

async function readDelivery(probot: Probot, request: IncomingMessage): Promise<Delivery | Reply> {
  if (request.method !== "POST" || pathOf(request) !== probot.webhookPath) {
    return [404, `Not found. Webhooks go to POST ${probot.webhookPath}.`];
  }
  const headers = headersSchema.safeParse(request.headers).data;
  if (!headers) {
    return [
      400,
      "A delivery needs X-GitHub-Delivery, X-GitHub-Event and X-Hub-Signature-256. Give the App a webhook secret.",
    ];
  }
  const body = await readBody(request);
  if (body === null) return TOO_LARGE;
  if (body === "" || !(await probot.webhooks.verify(body, headers["x-hub-signature-256"]))) {
    const text =
      "The signature does not match. WEBHOOK_SECRET must equal the webhook secret in the App's settings.";
    probot.log.warn(text);
    return [400, text];
  }
  try {
    return { id: headers["x-github-delivery"], event: headers["x-github-event"], payload: JSON.parse(body) };
  } catch {
    return [400, "The body is not JSON. Set the webhook's content type to application/json."];
  }
}

/** Null as soon as it is known to be too large. */
async function readBody(request: IncomingMessage): Promise<string | null> {
  if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) return null;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) return null;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString("utf8");
}
