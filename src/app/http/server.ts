import { once } from "node:events";
import { createServer } from "node:http";
import { Hono } from "hono";
import { listenerFor } from "./adapters.ts";
import type { WebhookRoute } from "./webhook.ts";

/** GitHub gives up on a delivery after 10 s, or 30 s on Enterprise Server. */
const REQUEST_TIMEOUT_MS = 30_000;

interface ServerOptions {
  readonly host: string;
  readonly port: number;
  readonly routes: Hono;
  /** Gets every request that `routes` leaves. */
  readonly webhook: WebhookRoute;
}

export interface HttpServer {
  readonly origin: string;
  /** Answers the deliveries that it is storing, and takes no more. */
  close(): Promise<void>;
}

/** Opens the port of `slicewise serve`. */
export async function listen({ host, port, routes, webhook }: ServerOptions): Promise<HttpServer> {
  const listener = listenerFor(new Hono({ strict: false }).route("/", routes).route("/", webhook.routes));
  const server = createServer(
    { requestTimeout: REQUEST_TIMEOUT_MS },
    (request, response) => void listener(request, response),
  );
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
    origin: `http://${host.includes(":") ? `[${host}]` : host}:${boundPort}`,
    async close() {
      const closed = once(server.close(), "close");
      await webhook.drain();
      server.closeAllConnections();
      await closed;
    },
  };
}
