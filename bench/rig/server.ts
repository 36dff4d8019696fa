import { fork } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { type AppOptions, startApp } from "../../src/app/app.ts";
import { RateLimited } from "../../src/github/errors.ts";
import type { Usage } from "./usage.ts";

export interface Call {
  readonly id: number;
  readonly name: "sweep" | "idle" | "usage";
}

export interface Server {
  readonly webhookUrl: string;
  sweep(): Promise<void>;
  idle(): Promise<void>;
  /** Only an App in this process can tell. */
  isIdle?(): boolean;
  usage(): Promise<Usage>;
  close(): Promise<void>;
}

/**
 * Runs the App in this process, on a clock that the caller moves. Closing it throws if the App logged a
 * failure other than a rate limit, which a row counts at the stand-in.
 */
export async function serveHere(options: AppOptions): Promise<Server> {
  const errors: unknown[] = [];
  const onError = (error: unknown): void => {
    if (!(error instanceof RateLimited)) errors.push(error);
  };
  const app = await startApp({ ...options, onError });
  return {
    ...app,
    usage: () => Promise.reject(new Error("The App shares this process, so it has no usage of its own.")),
    async close() {
      await app.close();
      if (errors.length > 0) throw new AggregateError(errors, "The App logged failures.");
    },
  };
}

/** With BENCH_PROFILE set to a folder, each process leaves a CPU profile there. */
export async function serveApart(
  options: AppOptions,
  program: "server-process" | "bare-probot" = "server-process",
): Promise<Server> {
  const profiles = process.env.BENCH_PROFILE;
  const child = fork(fileURLToPath(new URL(`${program}.mjs`, import.meta.url)), {
    env: { BENCH_OPTIONS: JSON.stringify(options) },
    execArgv: profiles ? ["--cpu-prof", `--cpu-prof-dir=${profiles}`] : [],
  });
  const exited = once(child, "exit");
  const failure = async (): Promise<never> => {
    await exited;
    throw new Error(`${program} stopped before it had answered.`);
  };
  const [webhookUrl] = (await Promise.race([once(child, "message"), failure()])) as [string];

  const waiting = new Map<number, (result: unknown) => void>();
  child.on("message", ({ id, result }: { id: number; result: unknown }) => waiting.get(id)?.(result));
  function call<Result>(name: Call["name"]): Promise<Result> {
    const id = waiting.size;
    const answer = new Promise((resolve) => waiting.set(id, resolve));
    child.send({ id, name } satisfies Call);
    return Promise.race([answer as Promise<Result>, failure()]);
  }

  return {
    webhookUrl,
    sweep: () => call("sweep"),
    idle: () => call("idle"),
    usage: () => call("usage"),
    async close() {
      if (child.connected) child.disconnect();
      await exited;
    },
  };
}
