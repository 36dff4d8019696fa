import { createHash } from "node:crypto";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { viewTask } from "../core/view/task.ts";
import type { Board } from "./board.ts";
import type { Visit } from "./pages/frame.ts";
import { noticePage, signInPage } from "./pages/notices.ts";
import { ENDED_ON_A_PAGE, overviewPage } from "./pages/overview.ts";
import { STYLE } from "./pages/style.ts";
import { taskPage } from "./pages/task.ts";
import { DASHBOARD_PATH, SIGN_OUT_PATH } from "./paths.ts";
import { Sessions } from "./session.ts";

const REFRESH_SECONDS = 5;
const LONGEST_FORM = 4096;

const HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    `style-src 'sha256-${createHash("sha256").update(STYLE).digest("base64")}'`,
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

  function visit(context: Context): Visit {
    const refreshes = context.req.query("refresh") === "on";
    if (refreshes) context.header("refresh", String(REFRESH_SECONDS));
    return { now: now(), refreshes };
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
    const page = Number(/^[1-9]\d{0,5}$/.exec(context.req.query("page") ?? "")?.[0] ?? 1);
    const range = { skip: (page - 1) * ENDED_ON_A_PAGE, take: ENDED_ON_A_PAGE };
    return context.html(overviewPage(await board.overview(range, now()), page, visit(context)));
  });
  app.get(`${DASHBOARD_PATH}/:owner/:name/:number{[1-9][0-9]{0,8}}`, async (context) => {
    const { owner, name, number } = context.req.param();
    const [task] = await board.find(Number(number), `${owner}/${name}`);
    return task ? context.html(taskPage(viewTask(task, task.entries), visit(context))) : context.notFound();
  });

  app.notFound((context) => context.html(noticePage("Not found", "There is no such task or page."), 404));
  app.onError((error, context) => {
    report(error, "serving the dashboard");
    return context.html(noticePage("This page failed", "The server's log says why."), 500);
  });

  return { path: DASHBOARD_PATH, fetch: app.fetch };
}
