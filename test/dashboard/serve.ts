import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished } from "vitest";
import { listenerFor } from "../../src/app/http/adapters.ts";
import { Board } from "../../src/dashboard/board.ts";
import { createDashboard } from "../../src/dashboard/server.ts";
import { temporaryStore } from "../store/fixtures.ts";

export const TOKEN = "5c1e9a7b3d0f4e6a8b2c";

export async function listen(listener: (...exchange: Parameters<RequestListener>) => unknown) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export async function startDashboard({ token = TOKEN, now = Date.now } = {}) {
  const store = await temporaryStore();
  const report = expect.unreachable;
  const dashboard = createDashboard({ token, board: new Board(store), now, report });
  return {
    store,
    origin: await listen(listenerFor(dashboard)),
  };
}
