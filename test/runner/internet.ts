/** The outside world for tests of the restricted network. All of it is on loopback. */

import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import type { Wire } from "../../src/runner/network/wire.ts";

/** From a range that is kept for documentation. No test dials it. */
export const PUBLIC_ADDRESS = "203.0.113.7";

/** A server on loopback, until the test ends. */
export async function serve(listener: (...exchange: Parameters<RequestListener>) => unknown) {
  const server = createServer((request, response) => void listener(request, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { server, port: (server.address() as AddressInfo).port };
}

/** Every name resolves, and every address leads to one server. It has `files`, and otherwise greets. */
export async function startInternet(addresses: Record<string, string[]> = {}) {
  const files = new Map<string, string | Buffer>();
  const seen = { names: [] as string[], dialled: [] as string[], requests: [] as string[] };
  const { port } = await serve(async (request, response) => {
    const { method, headers, url } = request;
    seen.requests.push(`${method} ${headers.host}${url} ${await text(request)}`.trim());
    const type = url?.endsWith("/") ? "text/html" : "application/json";
    response
      .setHeader("content-type", type)
      .end(files.get(`${headers.host}${url}`) ?? `Hello from ${headers.host}\n`);
  });
  const wire: Wire = {
    async resolve(name) {
      seen.names.push(name);
      return addresses[name] ?? [PUBLIC_ADDRESS];
    },
    async dial(address, asked) {
      seen.dialled.push(`${address}:${asked}`);
      const socket = connect(port, "127.0.0.1");
      await once(socket, "connect");
      return socket;
    },
  };
  return { ...seen, port, files, wire };
}

export const restrictedTo = (...hosts: string[]) => ({
  version: 4 as const,
  network: { mode: "restricted" as const, hosts },
});

export const LEARNING = { version: 4 as const, network: { mode: "learning" as const, hosts: [] } };
