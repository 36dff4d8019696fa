/** The App against the stand-in, with a count of what it asks. Run from the project's root. */

import { mkdir, mkdtemp, readFile, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { setImmediate, setTimeout } from "node:timers/promises";
import type { AppOptions } from "../../src/app/app.ts";
import type { RunExecutor } from "../../src/sandbox/executor.ts";
import { GITHUB_LIMITS, NO_LIMITS } from "../../src/sandbox/meter.ts";
import {
  type Exchange,
  type StandIn,
  type StandInOptions,
  startStandIn,
} from "../../src/sandbox/stand-in.ts";
import type { Answers } from "../../src/sandbox/state/answers.ts";
import { ManualClock } from "../../test/support/clock.ts";
import { serveApart, serveHere, type Server } from "./server.ts";
import { Stepper } from "./stepper.ts";

export const SELF = "slicewise[bot]";

/** What `slicewise serve` does unless it is told otherwise. */
const DEFAULT_PACING = { sweepSeconds: 60, writeGapMs: 1000 };
const NO_PACING = { sweepSeconds: 0, writeGapMs: 0 };
const LONGEST_CLOSING_MS = 600_000;

export interface AppRequest extends Exchange {
  readonly isWrite: boolean;
  /** When the stand-in answered it, by `performance.now()`. */
  readonly at: number;
}

export interface RigOptions {
  /**
   * In real time the App has its own process. Otherwise it shares this one, and every run is the same. Only
   * `paced` time has the default pacing, the sweep and GitHub's limits, and there `wait` steps from timer to timer.
   */
  readonly time: "real" | "manual" | "paced";
  readonly answers?: Partial<Answers>;
  /** Fills GitHub before the App first starts. */
  readonly prepare?: (rig: Rig) => Promise<void>;
  readonly executeRun?: (folder: string) => RunExecutor;
  readonly onEvent?: StandInOptions["onEvent"];
}

export class Rig {
  github!: StandIn;
  server!: Server;
  readonly folder: string;
  readonly #clock: ManualClock | undefined;
  readonly #listeners = new Set<(request: AppRequest) => void>();
  #stepper: Stepper | undefined;
  #exchanges = 0;

  private constructor(folder: string, clock: ManualClock | undefined) {
    this.folder = folder;
    this.#clock = clock;
  }

  static async start({ time, answers, prepare, executeRun, onEvent }: RigOptions): Promise<Rig> {
    // The system's temporary folder may be in memory, and these syncs must reach a disk.
    const parent = resolve("node_modules/.cache/bench");
    await mkdir(parent, { recursive: true });
    const clock = time === "real" ? undefined : new ManualClock();
    const rig = new Rig(await mkdtemp(join(parent, "rig-")), clock);
    rig.github = await startStandIn({
      limits: time === "paced" ? GITHUB_LIMITS : NO_LIMITS,
      answers,
      manifest: await readFile("app.yml", "utf8"),
      executeRun: executeRun?.(rig.folder) ?? (async () => {}),
      now: () => new Date(clock?.now() ?? Date.now()),
      onExchange: (exchange) => rig.#observe(exchange),
      onEvent,
    });
    if (time === "paced") {
      rig.#stepper = new Stepper(rig.clock, DEFAULT_PACING.writeGapMs, {
        isAppIdle: () => rig.server.isIdle?.() ?? true,
        deliveriesIdle: () => rig.github.deliveriesIdle(),
      });
    }
    await prepare?.(rig);
    await rig.startServer();
    return rig;
  }

  get clock(): ManualClock {
    if (!this.#clock) throw new Error("A rig in real time has no clock to move.");
    return this.#clock;
  }

  get appOptions(): AppOptions {
    const { id, privateKey, webhookSecret } = this.github.app;
    return {
      appId: id,
      privateKey,
      webhookSecret,
      apiUrl: this.github.apiUrl,
      databaseUrl: join(this.folder, "slicewise.db"),
      port: 0,
      ...(this.#stepper ? { ...DEFAULT_PACING, fetch: this.#stepper.fetch } : NO_PACING),
      logLevel: "silent",
      clock: this.#clock,
    };
  }

  async startServer(): Promise<void> {
    this.server = await (this.#clock ? serveHere : serveApart)(this.appOptions);
    this.github.setWebhookUrl(this.server.webhookUrl);
  }

  /** Tells the listener of the App's requests, except those for tokens. Gives a function that stops it. */
  listen(listener: (request: AppRequest) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** Gives the App's requests from the start of `action` until the App is idle after it. */
  async requestsFor(action: () => Promise<unknown>): Promise<AppRequest[]> {
    const requests: AppRequest[] = [];
    const stop = this.listen((request) => requests.push(request));
    await action();
    await this.rest();
    stop();
    return requests;
  }

  /** Returns when only timers and Actions runs are left. */
  rest(): Promise<void> {
    return this.#stepper?.rest() ?? this.#quiet(() => this.github.deliveriesIdle());
  }

  /** Returns when only timers are left. */
  finishRuns(): Promise<void> {
    return this.#quiet(() => this.github.idle());
  }

  /** Lets time pass. In paced time, it stops early once `isDone` holds. */
  async wait(milliseconds: number, isDone?: () => boolean): Promise<void> {
    if (this.#stepper) return this.#stepper.run(milliseconds, isDone);
    if (this.#clock) this.#clock.advance(milliseconds);
    else await setTimeout(milliseconds);
    await this.rest();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    try {
      // A paced App finishes its passes only if the clock moves on.
      const isIdle = (): boolean => this.server.isIdle?.() ?? true;
      await Promise.all([this.server.close(), this.#stepper?.run(LONGEST_CLOSING_MS, isIdle)]);
    } finally {
      await this.github.close();
      await rm(this.folder, { recursive: true, force: true });
    }
  }

  async #quiet(standInIdle: () => Promise<void>): Promise<void> {
    for (let quietLooks = 0; quietLooks < 2; ) {
      const before = this.#exchanges;
      await standInIdle();
      await (this.#stepper?.rest() ?? this.server.idle());
      await setImmediate();
      quietLooks = this.#exchanges === before ? quietLooks + 1 : 0;
    }
  }

  #observe(exchange: Exchange): void {
    this.#exchanges++;
    const { who, method, route, requestBody } = exchange;
    if ((who !== SELF && who !== "app") || route?.endsWith("/access_tokens")) return;
    const isWrite =
      route === "/graphql" ? /^\s*mutation/.test((requestBody as { query: string }).query) : method !== "GET";
    const request = { ...exchange, isWrite, at: performance.now() };
    for (const listener of this.#listeners) listener(request);
  }
}
