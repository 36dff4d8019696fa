import type { IncomingMessage, ServerResponse } from "node:http";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { SHUTTING_DOWN } from "../intake/handlers.ts";
import type { Ports } from "../support/ports.ts";
import type { Page } from "./health.ts";
import { asLine, PLAIN_TEXT, pathOf, type Reply } from "./reply.ts";

/** A handler for Probot's `addHandler`. It gives false for a request that is not Slicewise's, and leaves it unread. */
export type Routes = (request: IncomingMessage, response: ServerResponse) => boolean;

interface RoutesOptions {
  /** What a GET of each path gives. */
  readonly pages: Readonly<Record<string, Page>>;
  /** Goes before the path of each page. */
  readonly pagePrefix?: string | undefined;
  /** Answers every request for its path, and for those below. */
  readonly dashboard: { readonly path: string; readonly fetch: Hono["fetch"] } | undefined;
  readonly report: Ports["report"];
  readonly isClosing: () => boolean;
}

/** Every route but the webhook's: the probes, the metrics and the dashboard. */
export function createRoutes({
  pages,
  pagePrefix = "",
  dashboard,
  report,
  isClosing,
}: RoutesOptions): Routes {
  const app = new Hono({ strict: false });
  for (const [path, page] of Object.entries(pages)) {
    app.get(`${pagePrefix}${path}`, async ({ req }) =>
      respond(isClosing() ? [503, SHUTTING_DOWN] : await page(req.header())),
    );
  }
  if (dashboard) app.mount(dashboard.path, dashboard.fetch, { replaceRequest: false });
  app.onError((error, { req }) => {
    report(error, `serving ${req.path}`);
    return respond([500, "The server's log says what went wrong."]);
  });

  // The globals belong to the process, which may be another app's. A probe in HTTP/1.0 may name no host.
  const listener = getRequestListener(app.fetch, { overrideGlobalObjects: false, hostname: "localhost" });
  return (request, response) => {
    const { method = "", url } = request;
    const [matches] = app.router.match(method === "HEAD" ? "GET" : method, pathOf(url));
    if (matches.length > 0) void listener(request, response);
    return matches.length > 0;
  };
}

function respond([status, text, headers]: Reply): Response {
  return new Response(asLine(text), { status, headers: { ...PLAIN_TEXT, ...headers } });
}
