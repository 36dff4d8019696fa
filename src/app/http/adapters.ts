/** Joins Hono's routes to Node's HTTP server, and to a host Probot's. */

import type { IncomingMessage, ServerResponse } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";

export function listenerFor(app: {
  readonly fetch: Parameters<typeof getRequestListener>[0];
}): (request: IncomingMessage, response: ServerResponse) => Promise<void> {
  return getRequestListener(app.fetch, {
    // The globals belong to the process, which may be another app's.
    overrideGlobalObjects: false,
    // A probe that speaks HTTP/1.0 may name no host.
    hostname: "localhost",
  });
}

/** Makes a handler for Probot's `addHandler`. A request that matches no route is left untouched, for other apps. */
export function handlerFor(routes: Hono): (request: IncomingMessage, response: ServerResponse) => boolean {
  const app = new Hono({ strict: false }).route("/", routes);
  const listener = listenerFor(app);
  return (request, response) => {
    const { method = "", url = "" } = request;
    const path = url.split("?", 1)[0]?.replace(/\/$/, "") ?? "";
    const [matches] = app.router.match(method === "HEAD" ? "GET" : method, path);
    if (matches.length > 0) void listener(request, response);
    return matches.length > 0;
  };
}
