import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import type { RunningJob, RunRequest } from "../../executor.ts";
import type { Contexts, Variables } from "../../../expressions/evaluate.ts";
import type { JobLog } from "./job-log.ts";

/** How long a hosted runner lets a cancelled step clean up. */
const STOP_GRACE_MS = 7500;
/** A background process can hold a step's pipes open long after the step. */
const DRAIN_GRACE_MS = 1000;

/** What a step of any kind runs with. A step fails by throwing. */
export interface StepPlace {
  readonly request: RunRequest;
  readonly job: RunningJob;
  readonly log: JobLog;
  readonly contexts: Contexts;
  readonly workspace: string;
  /** A folder for this step alone. */
  readonly stepDir: string;
  /** The step's whole environment. Nothing is inherited from this process. */
  readonly env: Variables;
  readonly signal: AbortSignal;
  /** Registers a clean-up to run when the job ends. */
  readonly defer: (cleanUp: () => void) => void;
}

export async function runProgram(
  place: StepPlace,
  program: string,
  args: readonly string[],
  { cwd = place.workspace, env = {} }: { cwd?: string; env?: Variables } = {},
): Promise<void> {
  place.signal.throwIfAborted();
  const child = spawn(program, args, {
    cwd,
    env: { ...place.env, ...env },
    stdio: ["ignore", "pipe", "pipe"],
    detached: true,
  });
  await once(child, "spawn");

  /** Signals the step's process group, and returns false if the group is empty. */
  const signalGroup = (signal: NodeJS.Signals | 0): boolean => {
    try {
      return child.pid !== undefined && process.kill(-child.pid, signal);
    } catch {
      return false;
    }
  };
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input, crlfDelay: Infinity }).on("line", (line) => place.log.fromStep(line));
  }

  let killTimer: NodeJS.Timeout | undefined;
  const stop = (): void => {
    signalGroup("SIGTERM");
    killTimer = setTimeout(signalGroup, STOP_GRACE_MS, "SIGKILL");
  };
  if (place.signal.aborted) stop();
  else place.signal.addEventListener("abort", stop);

  const closed = once(child, "close");
  await once(child, "exit");
  place.signal.removeEventListener("abort", stop);
  clearTimeout(killTimer);
  await new Promise<void>((resolve) => {
    const drainTimer = setTimeout(() => setImmediate(resolve), DRAIN_GRACE_MS);
    void closed.then(() => {
      clearTimeout(drainTimer);
      resolve();
    });
  });

  // What a step starts in the background lives until the job ends, as on a hosted runner.
  const leftProcesses = signalGroup(0);
  place.defer(() => {
    if (leftProcesses) signalGroup("SIGKILL");
    child.stdout.destroy();
    child.stderr.destroy();
  });

  place.signal.throwIfAborted();
  if (child.exitCode !== 0)
    throw new Error(`Process completed with exit code ${child.exitCode ?? child.signalCode}.`);
}
