/** The baseline for acks: Probot's own middleware, and a handler that does nothing. */

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createNodeMiddleware, Probot } from "probot";
import type { AppOptions } from "../../src/app/app.ts";
import type { Call } from "./server.ts";
import { usage } from "./usage.ts";

const { appId, privateKey, webhookSecret, apiUrl } = JSON.parse(
  process.env.BENCH_OPTIONS ?? "",
) as AppOptions;
const probot = new Probot({ appId, privateKey, secret: webhookSecret, baseUrl: apiUrl, logLevel: "error" });
const middleware = await createNodeMiddleware((app) => app.on("issue_comment", () => {}), { probot });
const server = createServer((request, response) => void middleware(request, response));
await once(server.listen(0, "127.0.0.1"), "listening");

// The benchmark asks a bare Probot only for its usage.
process.on("message", ({ id }: Call) => process.send?.({ id, result: usage() }));
process.on("disconnect", () => process.exit());
process.send?.(`http://127.0.0.1:${(server.address() as AddressInfo).port}${probot.webhookPath}`);
