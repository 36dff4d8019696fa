import { setTimeout as sleep } from "node:timers/promises";
import type { Service } from "../../ticket/services.ts";
import { secretsOf } from "../isolation/environment.ts";
import { type ProcessOutcome, runShell } from "../support/process.ts";
import { Progress } from "../support/progress.ts";
import type { Work } from "../work.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { lacksEntryPoint } from "./absence.ts";
import { ailmentOf, hostServing } from "./health.ts";

const FIRST_PAUSE_MS = 50;
const LONGEST_PAUSE_MS = 1000;
/** One look at a service's health may take this long. */
const CHECK_MS = 10_000;
/** A port closes a moment after its sandbox has ended. */
const PORT_CLOSES_WITHIN_MS = 2000;
const LINES_KEPT = 40;
const CHARACTERS_OF_A_LINE = 300;

/** A service that is not up. */
export interface Fault {
  readonly service: Service;
  /**
   * No code can be the cause of an `outage`. The commit does not have an `absent` service, and a `pathless` one runs
   * but does not know its health path. Only another commit can show whether any of the rest is the fault of this one.
   */
  readonly kind: "outage" | "absent" | "pathless" | "dead";
  /** A sentence that names the service. */
  readonly reason: string;
  readonly exitCode: number | null;
  readonly lastOutput: string;
}

/** Whether the service, or its health path, may simply be yet to be written. */
export function isUnwritten({ kind }: Fault): boolean {
  return kind === "absent" || kind === "pathless";
}

interface Started {
  readonly stopper: AbortController;
  readonly ended: Promise<unknown>;
  readonly lines: string[];
  outcome?: ProcessOutcome;
}

/**
 * Gives `use` a workspace's services, not yet started, and stops them afterwards. A service can write to the
 * workspace at any moment, so until then the runner must not touch its files from outside the sandbox, and
 * after that only once it has called `restoreFolders`.
 */
export async function withServices<T>(
  work: Work,
  workspace: Workspace,
  use: (services: Services) => Promise<T>,
): Promise<T> {
  const services = new Services(work, workspace);
  try {
    return await use(services);
  } finally {
    await services.stop();
  }
}

export class Services {
  readonly #work: Work;
  readonly #workspace: Workspace;
  readonly #started = new Map<Service, Started>();
  #healthy: Service[] = [];
  /** Those that never became healthy, and are running all the same. */
  #ailing: Service[] = [];

  constructor(work: Work, workspace: Workspace) {
    this.#work = work;
    this.#workspace = workspace;
  }

  /** Starts each in turn from the files as they now are. One that is unhealthy is left running. */
  async restart(): Promise<Fault[]> {
    await this.stop();
    const faults: Fault[] = [];
    for (const service of this.#work.ticket.services ?? []) {
      const fault = (await this.#launch(service)) ?? (await this.#awaitHealth(service));
      this.#work.job.log(`[services] ${fault?.reason ?? `${service.name} is up, on port ${service.port}.`}`);
      // The others may have failed for want of this one.
      if (fault?.kind === "outage") return [fault];
      if (!fault) this.#healthy.push(service);
      else if (!this.#ending(service)) this.#ailing.push(service);
      if (fault) faults.push(fault);
    }
    return faults;
  }

  /** As a command does, a service gets one more try. */
  async start(): Promise<Fault[]> {
    const faults = await this.restart();
    return faults.some(({ kind }) => kind === "dead") && !this.#work.signal.aborted ? this.restart() : faults;
  }

  /** A service that has gone down since it started. The workflow's come first, since the others may rest on them. */
  async lost(): Promise<Fault | undefined> {
    const { signal } = this.#work;
    const isOwn = ({ run }: Service): number => Number(run !== undefined);
    for (const service of [...this.#healthy, ...this.#ailing].sort((a, b) => isOwn(a) - isOwn(b))) {
      const ailment = await this.#check(service);
      if (signal.aborted) break;
      const hasSickened = ailment && this.#healthy.includes(service);
      const what = this.#ending(service) ?? (hasSickened && `stopped being healthy: ${ailment.reason}`);
      if (what) return this.#fault(service, isOwn(service) ? "dead" : "outage", what);
    }
    return undefined;
  }

  /** What each running service has printed last. */
  lastOutputs(): string[] {
    return [...this.#started].map(([{ name }, { lines }]) =>
      [`The last output of ${name}:`, ...lines].join("\n"),
    );
  }

  async stop(): Promise<void> {
    for (const { stopper, ended } of [...this.#started.values()].reverse()) {
      stopper.abort(new Error("it is no longer needed."));
      await ended;
    }
    this.#started.clear();
    [this.#healthy, this.#ailing] = [[], []];
  }

  async #launch(service: Service): Promise<Fault | undefined> {
    const { name, port, run } = service;
    if (run === undefined) return undefined;
    // Whatever has the port would answer in place of this commit's code.
    if (!(await isFreeSoon(port))) {
      const what = `cannot start, since port ${port} is in use. Give it a port of its own, keep all of its processes in the foreground, or remove its \`run\` if the workflow starts it`;
      return this.#fault(service, "outage", what);
    }

    const { job, signal } = this.#work;
    const { dir: cwd, env, confine } = this.#workspace;
    job.log(`[services] $ ${run}`);
    const progress = new Progress(name, (text) => job.log(`[${name}] ${text}`));
    const [stopper, lines] = [new AbortController(), [] as string[]];
    const running = runShell(run, {
      cwd,
      env: { ...env, PORT: String(port) },
      signal: AbortSignal.any([signal, stopper.signal]),
      wrapper: confine({ serves: port }),
      secrets: secretsOf(job),
      onLine(line) {
        progress.show(line);
        if (lines.push(line.slice(0, CHARACTERS_OF_A_LINE)) > LINES_KEPT) lines.shift();
      },
    });
    const ended = running.then((outcome) => {
      progress.end(outcome.output);
      started.outcome = outcome;
    });
    const started: Started = { stopper, lines, ended };
    this.#started.set(service, started);
    return undefined;
  }

  async #awaitHealth(service: Service): Promise<Fault | undefined> {
    const { run, startSeconds } = service;
    const deadline = performance.now() + startSeconds * 1000;
    for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(pause * 1.5, LONGEST_PAUSE_MS)) {
      const ailment = await this.#check(service);
      const ending = this.#ending(service);
      if (ending) {
        const isAbsent = lacksEntryPoint(run ?? "", this.#started.get(service)?.outcome?.output ?? "");
        return this.#fault(service, isAbsent ? "absent" : "dead", `${ending} as it started`);
      }
      if (!ailment) return undefined;
      if (performance.now() >= deadline || this.#work.signal.aborted) {
        const kind = run === undefined ? "outage" : ailment.lacksPath ? "pathless" : "dead";
        return this.#fault(service, kind, `was not healthy within ${startSeconds} s: ${ailment.reason}`);
      }
      await sleep(pause);
    }
  }

  async #check(service: Service): ReturnType<typeof ailmentOf> {
    const limit = new AbortController();
    const timer = setTimeout(() => limit.abort(), CHECK_MS);
    const signal = AbortSignal.any([this.#work.signal, limit.signal]);
    const secrets = secretsOf(this.#work.job);
    return ailmentOf(service, this.#workspace, { signal, secrets }).finally(() => clearTimeout(timer));
  }

  #ending(service: Service): string | undefined {
    const { exitCode } = this.#started.get(service)?.outcome ?? {};
    if (exitCode === undefined) return undefined;
    if (exitCode === 0) return "exited with 0 instead of staying in the foreground";
    return exitCode === null ? "was killed" : `exited with ${exitCode}`;
  }

  #fault(service: Service, kind: Fault["kind"], what: string): Fault {
    const { outcome, lines = [] } = this.#started.get(service) ?? {};
    const whose = service.run === undefined ? ", which the workflow is to provide," : "";
    return {
      service,
      kind,
      reason: `The service ${service.name}${whose} ${what}.`,
      exitCode: outcome?.exitCode ?? null,
      lastOutput: lines.join("\n"),
    };
  }
}

async function isFreeSoon(port: number): Promise<boolean> {
  const deadline = performance.now() + PORT_CLOSES_WITHIN_MS;
  while (await hostServing(port)) {
    if (performance.now() >= deadline) return false;
    await sleep(FIRST_PAUSE_MS);
  }
  return true;
}
