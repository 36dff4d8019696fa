import { Hono } from "hono";
import { SHUTTING_DOWN } from "../intake/handlers.ts";
import type { Ports } from "../support/ports.ts";
import type { Page } from "./health.ts";
import { asLine, PLAIN_TEXT, type Reply } from "./reply.ts";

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
export function createRoutes({ pages, pagePrefix = "", dashboard, report, isClosing }: RoutesOptions): Hono {
  const app = new Hono();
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
  return app;
}

function respond([status, text, headers]: Reply): Response {
  return new Response(asLine(text), { status, headers: { ...PLAIN_TEXT, ...headers } });
}
