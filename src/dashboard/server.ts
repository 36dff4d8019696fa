import { createHash } from "node:crypto";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { viewTask } from "../core/view/task.ts";
import type { Board } from "./board.ts";
import { type Visit, within } from "./pages/frame.ts";
import { gatesPage, HELD_ON_A_PAGE } from "./pages/gates.ts";
import { noticePage, signInPage } from "./pages/notices.ts";
import { ENDED_ON_A_PAGE, overviewPage } from "./pages/overview.ts";
import { REFRESH_SCRIPT } from "./pages/refresh.ts";
import { STYLE } from "./pages/style.ts";
import { taskPage } from "./pages/task.ts";
import { trendsPage } from "./pages/trends.ts";
import { DASHBOARD_PATH, GATES_PATH, SIGN_OUT_PATH, taskPath, TRENDS_PATH } from "./paths.ts";
import { Sessions } from "./session.ts";

const LONGEST_FORM = 4096;

const HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    `style-src ${hashOf(STYLE)}`,
    `script-src ${hashOf(REFRESH_SCRIPT)}`,
    "connect-src 'self'",
    "img-src data:",
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
  ].join("; "),
  "cache-control": "no-store",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
};

interface DashboardOptions {
  readonly token: string;
  readonly board: Board;
  readonly now: () => number;
  readonly report: (error: unknown, doing: string) => void;
}

export function createDashboard({ token, board, now, report }: DashboardOptions): {
  path: string;
  fetch: Hono["fetch"];
} {
  const sessions = new Sessions(token, now);
  const app = new Hono({ strict: false });

  function signIn(context: Context, given: string): Response | Promise<Response> {
    if (!sessions.open(context, given)) return context.html(signInPage({ wasRefused: true }), 401);
    // The redirect drops the token from the address, so that it is not kept in the history or copied.
    return context.redirect(new URL(context.req.url).pathname, 303);
  }

  function visitOf({ req }: Context): Visit {
    const page = Number(/^[1-9]\d{0,5}$/.exec(req.query("page") ?? "")?.[0] ?? 1);
    const path = new URL(req.url).pathname.replace(/\/$/, "");
    return { now: now(), path, page, refreshes: req.query("refresh") === "on" };
  }

  app.use(async (context, next) => {
    for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
    await next();
  });
  app.post(SIGN_OUT_PATH, (context) => {
    sessions.close(context);
    return context.redirect(DASHBOARD_PATH, 303);
  });
  const onError = (context: Context): Response => context.text("That is too long to be the token.", 413);
  app.post("*", bodyLimit({ maxSize: LONGEST_FORM, onError }), async (context) =>
    signIn(context, new URLSearchParams(await context.req.text()).get("token") ?? ""),
  );
  // Every route below this one needs a session.
  app.use(async (context, next) => {
    const given = context.req.query("token");
    if (given !== undefined) return signIn(context, given);
    return sessions.isOpen(context) ? next() : context.html(signInPage({ wasRefused: false }), 401);
  });

  app.get(DASHBOARD_PATH, async (context) => {
    const visit = visitOf(context);
    const overview = await board.overview(rangeOf(visit, ENDED_ON_A_PAGE), visit.now);
    return (
      pastTheEnd(context, visit, overview.ended / ENDED_ON_A_PAGE) ??
      context.html(overviewPage(overview, visit))
    );
  });
  app.get(GATES_PATH, async (context) => {
    const visit = visitOf(context);
    const gates = await board.gates(rangeOf(visit, HELD_ON_A_PAGE));
    return pastTheEnd(context, visit, gates.held / HELD_ON_A_PAGE) ?? context.html(gatesPage(gates, visit));
  });
  app.get(TRENDS_PATH, async (context) =>
    context.html(trendsPage(await board.trends(now()), visitOf(context))),
  );
  app.get(`${DASHBOARD_PATH}/:owner/:name/:number{[1-9][0-9]{0,8}}`, async (context) => {
    const { owner, name, number } = context.req.param();
    const visit = visitOf(context);
    const [task] = await board.find(Number(number), `${owner}/${name}`);
    if (!task) return context.notFound();
    if (task.number !== Number(number)) return context.redirect(within(taskPath(task), visit));
    return context.html(taskPage(viewTask(task, task.entries), visit));
  });

  app.notFound((context) => context.html(noticePage("Not found", "There is no such task or page."), 404));
  app.onError((error, context) => {
    report(error, "serving the dashboard");
    return context.html(noticePage("This page failed", "The server's log says why."), 500);
  });

  return { path: DASHBOARD_PATH, fetch: app.fetch };
}

function hashOf(source: string): string {
  return `'sha256-${createHash("sha256").update(source).digest("base64")}'`;
}

function rangeOf({ page }: Visit, size: number): { skip: number; take: number } {
  return { skip: (page - 1) * size, take: size };
}

/** A redirect to a list's last page, if a later one was asked for. */
function pastTheEnd(context: Context, visit: Visit, pages: number): Response | null {
  const last = Math.max(1, Math.ceil(pages));
  return visit.page > last ? context.redirect(within(visit.path, visit, last)) : null;
}
