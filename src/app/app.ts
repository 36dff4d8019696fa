import { type Options, Probot } from "probot";
import { decide, scopeOf } from "../core/decide.ts";
import { SECOND } from "../core/model/time.ts";
import { Board } from "../dashboard/board.ts";
import { SlicewiseOctokit } from "../github/client/octokit.ts";
import { RateLimited, RepositoryGone } from "../github/errors.ts";
import { createGitHub } from "../github/github.ts";
import { locate, passwordIn } from "../store/drivers/location.ts";
import { openStore } from "../store/store.ts";
import { openControl } from "./http/admin-socket.ts";
import { createMonitoring } from "./http/health.ts";
import { serveWebhooks } from "./http/server.ts";
import { PostgresScheduler } from "./schedule/postgres-scheduler.ts";
import type { Scheduler, SchedulerOptions } from "./schedule/scheduler.ts";
import { Service } from "./service.ts";
import { signIn } from "./sign-in.ts";
import { redactor } from "./support/redact.ts";
import { type Clock, systemClock } from "./support/time.ts";

export interface AppOptions {
  readonly appId: number | string;
  readonly privateKey: string;
  /** Without one it runs on the sweep alone, and opens a port only for the dashboard. */
  readonly webhookSecret: string | undefined;
  readonly apiUrl?: string | undefined;
  readonly databaseUrl: string;
  /** Loopback unless set. */
  readonly host?: string | undefined;
  /** 0 picks a free one. */
  readonly port: number;
  /** With 0, only `sweep()` sweeps. */
  readonly sweepSeconds: number;
  readonly writeGapMs: number;
  /** With PostgreSQL, how long a replica may be silent before its work is taken over. By default 30. */
  readonly takeoverSeconds?: number | undefined;
  /** Without it, anyone who can reach the port can read the metrics. */
  readonly metricsToken?: string | undefined;
  /** Without it there is no dashboard. */
  readonly dashboardToken?: string | undefined;
  readonly logLevel?: Options["logLevel"] | "silent";
  readonly logFormat?: Options["logFormat"];
  readonly clock?: Clock | undefined;
  /** Hears of each failure that is logged, with what the App was doing. */
  readonly onError?: (error: unknown, doing: string) => void;
}

export interface App {
  /** Empty where it runs on the sweep alone. */
  readonly webhookUrl: string;
  /** Resolves once the keys that it found are woken; `idle()` waits for their work. */
  sweep(): Promise<void>;
  /** Resolves when nothing is running or due now. */
  idle(): Promise<void>;
  isIdle(): boolean;
  /** Lets the passes under way finish, then releases the port and the store. */
  close(): Promise<void>;
}

export async function startApp(options: AppOptions): Promise<App> {
  const { appId, privateKey, writeGapMs, host = "127.0.0.1", port, clock = systemClock } = options;
  const probot = await new Probot({
    appId,
    privateKey,
    secret: options.webhookSecret,
    baseUrl: options.apiUrl,
    // Probot hands this to pino, which also knows "silent".
    logLevel: options.logLevel as Options["logLevel"],
    logFormat: options.logFormat,
    Octokit: SlicewiseOctokit,
  }).ready();

  const location = locate(options.databaseUrl);
  const { webhookSecret, metricsToken, dashboardToken, takeoverSeconds = 30 } = options;
  const redact = redactor([privateKey, webhookSecret, metricsToken, dashboardToken, ...passwordIn(location)]);

  function report(error: unknown, doing: string): void {
    // Not the error itself: Octokit's carry the whole request.
    const { message, stack = "" } = error instanceof Error ? error : new Error(String(error));
    const kind = kindOf(error);
    if (kind === "error")
      probot.log.error({ kind, stack: redact(stack) }, redact(`Failed ${doing}: ${message}`));
    else probot.log.warn({ kind }, redact(`Stopped ${doing}: ${message}`));
    metrics.failures.inc({ kind });
    options.onError?.(error, doing);
  }

  const store = await openStore(options.databaseUrl);
  const { metrics, pages } = createMonitoring({ store, clock, report, metricsToken });
  const board = new Board(store);
  /** In the reverse of the order in which they are let go. */
  const held: (() => Promise<unknown>)[] = [() => store.close()];
  async function release(): Promise<void> {
    try {
      await held.pop()?.();
    } finally {
      if (held.length > 0) await release();
    }
  }

  try {
    let createScheduler: ((options: SchedulerOptions) => Scheduler) | undefined;
    if (location.kind === "postgres") {
      const { Queue } = await import("../store/drivers/postgres-queue.ts");
      const queue = await Queue.open(location.url, (error) =>
        report(error, "sharing work with other replicas"),
      );
      held.push(() => queue.close());
      const onTakeover = (replicas: number): void => {
        metrics.takeovers.inc(replicas);
        probot.log.warn(
          { replicas },
          `Freed the work of a replica that was silent for ${takeoverSeconds} s.`,
        );
      };
      const takeoverMs = takeoverSeconds * SECOND;
      createScheduler = (shared) =>
        new PostgresScheduler({ ...shared, store, report, queue, takeoverMs, onTakeover });
    } else {
      held.push(await openControl(location.path, board, { store, clock, report }));
    }

    const github = createGitHub({
      probot,
      writeGapMs,
      paces: store.paces,
      now: () => clock.now(),
      pauseUntil: (time) => new Promise((resolve) => clock.at(time, resolve)),
    });
    const self = await signIn(github, clock);
    const service = new Service(
      { core: { decide, scopeOf }, github, store, clock, self, report },
      { createScheduler, metrics },
    );
    const dashboard =
      dashboardToken === undefined
        ? undefined
        : (await import("../dashboard/server.ts")).createDashboard({
            token: dashboardToken,
            board,
            now: () => clock.now(),
            report,
          });
    const polls = webhookSecret === undefined;
    const server =
      polls && !dashboard
        ? null
        : await serveWebhooks({
            probot,
            host,
            port,
            report,
            pages,
            dashboard,
            receive: polls ? undefined : (delivery) => service.receive(delivery),
            onReply: (status, seconds) => metrics.webhooks.observe({ status }, seconds),
          });
    held.push(() => Promise.all([server?.close(), service.close()]));
    await service.start(options.sweepSeconds);
    const webhookUrl = server && !polls ? server.url : "";
    const source = polls
      ? `Polling GitHub every ${options.sweepSeconds} s.`
      : `Listening for webhooks at ${webhookUrl}`;
    probot.log.info(`Running as ${self.login}. ${source}`);
    if (server && dashboard)
      probot.log.info(`The dashboard is at ${new URL(dashboard.path, server.url).href}`);

    let closed: Promise<void> | undefined;
    return {
      webhookUrl,
      sweep: () => service.sweep(),
      idle: () => service.idle(),
      isIdle: () => service.isIdle(),
      close: () => (closed ??= release()),
    };
  } catch (error) {
    await release();
    throw error;
  }
}

function kindOf(error: unknown): "rate_limited" | "repository_gone" | "error" {
  if (error instanceof RateLimited) return "rate_limited";
  return error instanceof RepositoryGone ? "repository_gone" : "error";
}
