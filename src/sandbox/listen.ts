import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";

export interface Listener {
  readonly origin: string;
  serve(handler: Parameters<typeof getRequestListener>[0]): void;
  close(): Promise<void>;
}

/** Takes a free loopback port first, because what is served there needs to know its own address. */
export async function listen(): Promise<Listener> {
  // Never hanging up first spares clients the race between an idle timeout and their next request.
  const server = createServer({ keepAliveTimeout: 0 }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    serve(handler) {
      const listener = getRequestListener(handler, { overrideGlobalObjects: false });
      server.on("request", (request, response) => void listener(request, response));
    },
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
    },
  };
}
