import type { Hono } from "hono";
import type { Logger, Probot } from "probot";
import { decide, scopeOf } from "../core/decide.ts";
import { SECOND } from "../core/model/time.ts";
import { Board } from "../dashboard/board.ts";
import type { Identity } from "../github/client/context.ts";
import { createGitHub } from "../github/github.ts";
import { locate, passwordIn } from "../store/drivers/location.ts";
import { openStore } from "../store/store.ts";
import { openAdminSocket } from "./http/admin-socket.ts";
import { createMonitoring } from "./http/health.ts";
import { createRoutes } from "./http/routes.ts";
import type { Delivery } from "./intake/routing.ts";
import { PostgresScheduler } from "./schedule/postgres-scheduler.ts";
import { MOST_PAUSES, type Scheduler, type SchedulerOptions } from "./schedule/scheduler.ts";
import { Service } from "./service.ts";
import { signIn } from "./sign-in.ts";
import { logFailure } from "./support/log-failure.ts";
import type { Metrics } from "./support/metrics.ts";
import type { Ports } from "./support/ports.ts";
import { redactor } from "./support/redact.ts";
import { type Clock, systemClock } from "./support/time.ts";

const STORE_IS_EMPTY =
  "The store is empty. Unless this App is new, stop the server, and correct DATABASE_URL or run " +
  "`slicewise backup --restore FILE` into a new store. Otherwise its open tasks pause, and waivers are forgotten.";

/** The settings that apply whether Slicewise has a server of its own or runs in another's Probot. */
export interface InstanceSettings {
  readonly databaseUrl: string;
  /** At 0, nothing sweeps but a call of `sweep()`. */
  readonly sweepSeconds: number;
  readonly writeGapMs: number;
  /** With PostgreSQL, how long a replica may be silent before its work is taken over. The default is 30. */
  readonly takeoverSeconds?: number | undefined;
  /** Without this token, anyone who can reach the port can read the metrics. */
  readonly metricsToken?: string | undefined;
  /** Without this token there is no dashboard. */
  readonly dashboardToken?: string | undefined;
  /** Goes before `/healthz`, `/readyz` and `/metrics`. */
  readonly monitoringPrefix?: string | undefined;
  readonly clock?: Clock | undefined;
  /** Hears of each failure that is logged, with what the App was doing. */
  readonly onError?: (error: unknown, doing: string) => void;
}

interface Host {
  /** Signs the requests to GitHub. It must be made with `SlicewiseOctokit`. */
  readonly client: Probot;
  readonly log: Logger;
  /** The App's credentials, which are kept out of the log. */
  readonly secrets: readonly (string | undefined)[];
}

/** One Slicewise with its store open, and with no port: the caller brings it webhooks and requests. */
export interface Instance {
  readonly self: Identity;
  readonly service: Service;
  readonly metrics: Metrics;
  readonly routes: Hono;
  readonly dashboardPath: string | undefined;
  readonly receive: (delivery: Delivery) => Promise<void>;
  readonly report: Ports["report"];
  readonly isClosing: () => boolean;
  /** Begins the work. `close` then also closes the server, while the store is still open for its last deliveries. */
  start(server?: { close(): Promise<void> }): Promise<void>;
  /** Lets the passes under way finish, then releases the store. */
  close(): Promise<void>;
}

export async function openInstance(
  settings: InstanceSettings,
  { client, log, secrets }: Host,
): Promise<Instance> {
  const { writeGapMs, metricsToken, dashboardToken, takeoverSeconds = 30, clock = systemClock } = settings;
  const location = locate(settings.databaseUrl);
  const redact = redactor([...secrets, metricsToken, dashboardToken, ...passwordIn(location)]);

  let isDamaged = false;
  function report(error: unknown, doing: string): void {
    const kind = logFailure(log, redact, error, doing);
    isDamaged ||= kind === "damage";
    metrics.failures.inc({ kind });
    settings.onError?.(error, doing);
  }

  const store = await openStore(settings.databaseUrl);
  const { metrics, pages } = createMonitoring({
    store,
    clock,
    report,
    metricsToken,
    isDamaged: () => isDamaged,
  });
  const board = new Board(store);
  /** These run last to first, so that the store closes after all that uses it. */
  const closers: (() => Promise<unknown>)[] = [() => store.close()];
  async function release(): Promise<void> {
    try {
      await closers.pop()?.();
    } finally {
      if (closers.length > 0) await release();
    }
  }
  let closed: Promise<void> | undefined;
  const isClosing = (): boolean => closed !== undefined;

  try {
    let createScheduler: ((options: SchedulerOptions) => Scheduler) | undefined;
    if (location.kind === "postgres") {
      const { Queue } = await import("../store/drivers/postgres-queue.ts");
      const queue = await Queue.open(location.url, (error) =>
        report(error, "sharing work with other replicas"),
      );
      closers.push(() => queue.close());
      const onTakeover = (replicas: number): void => {
        metrics.takeovers.inc(replicas);
        log.warn({ replicas }, `Freed the work of a replica that was silent for ${takeoverSeconds} s.`);
      };
      const takeoverMs = takeoverSeconds * SECOND;
      createScheduler = (shared) =>
        new PostgresScheduler({ ...shared, store, report, queue, takeoverMs, onTakeover });
    } else {
      closers.push(await openAdminSocket(location.path, board, { store, clock, report }));
    }

    // A store that cannot be read is left for the sweep to meet, which closes the gates.
    const repositories = await store.taskIndex.repositories().catch(() => null);
    if (repositories?.size === 0) log.info(STORE_IS_EMPTY);

    const github = createGitHub({
      probot: client,
      writeGapMs,
      paces: store.paces,
      now: () => clock.now(),
      pauseUntil: (time) => new Promise((resolve) => clock.at(time, resolve)),
      mostPauses: MOST_PAUSES,
    });
    const githubWithoutStore = createGitHub({ probot: client, writeGapMs: 0, now: () => clock.now() });
    const self = await signIn(github, clock);
    const service = new Service(
      { core: { decide, scopeOf }, github, githubWithoutStore, store, clock, self, report },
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

    return {
      self,
      service,
      metrics,
      routes: createRoutes({ pages, pagePrefix: settings.monitoringPrefix, dashboard, report, isClosing }),
      dashboardPath: dashboard?.path,
      receive: (delivery) => service.receive(delivery),
      report,
      isClosing,
      start(server) {
        closers.push(() => Promise.all([server?.close(), service.close()]));
        return service.start(settings.sweepSeconds);
      },
      close: () => (closed ??= release()),
    };
  } catch (error) {
    await release();
    throw error;
  }
}
