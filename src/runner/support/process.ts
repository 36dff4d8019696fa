import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { createInterface } from "node:readline";
import { messageOf, type Variables } from "./job.ts";
import { Transcript, type TranscriptOptions } from "./transcript.ts";

/** Time for a program to stop its own children, which may lead other process groups. */
const STOP_GRACE_MS = 2000;
/** A child that left the group can hold the pipes open for ever. */
const DRAIN_GRACE_MS = 1000;

interface Command {
  readonly program: string;
  readonly args: readonly string[];
  readonly cwd: string;
  /** If set, these replace the program's variables. */
  readonly env?: Variables;
  readonly attendant?: Attendant | undefined;
}

/**
 * Looks after a process, with which it shares Node's IPC channel. The function that it returns is called once
 * the process has ended, and gives notes for the end of its output.
 */
export type Attendant = (child: ChildProcess) => (hasFailed: boolean) => string[];

/** Gives the command that runs another in isolation. */
export type Wrapper = (command: Command, env: Variables) => Command;

export interface ProcessOptions extends TranscriptOptions {
  readonly cwd: string;
  /** The whole environment: nothing is inherited. */
  readonly env: Variables;
  readonly signal: AbortSignal;
  readonly input?: string | Buffer | undefined;
  /**
   * If set, standard output is kept whole and apart from `output`, and a program that prints more bytes is
   * stopped.
   */
  readonly maxStdout?: number;
  /** Gets each line of the standard output that `maxStdout` keeps, as it comes, and unmasked. */
  readonly onStdoutLine?: (line: string) => void;
  readonly wrapper?: Wrapper | undefined;
}

export interface ProcessOutcome {
  readonly ending: "exited" | "stopped" | "overflowed" | "not-started";
  /** The code is null unless the program exited by itself. */
  readonly exitCode: number | null;
  readonly stdout: Buffer;
  /**
   * What the program printed, cleaned, masked and capped. If there is no exit code, the text ends with the
   * reason.
   */
  readonly output: string;
}

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** Runs a command as a workflow's `shell: bash` would, so that a pipe cannot hide a failure. */
export function runShell(command: string, options: ProcessOptions): Promise<ProcessOutcome> {
  return runProcess("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", "--", command], options);
}

/** Runs a program in a process group of its own, which ends with it. Never rejects. */
export async function runProcess(
  program: string,
  args: readonly string[],
  {
    cwd,
    env,
    signal,
    input,
    maxStdout,
    onStdoutLine,
    wrapper = (command) => command,
    ...options
  }: ProcessOptions,
): Promise<ProcessOutcome> {
  const output = new Transcript(options);
  const stdout: Buffer[] = [];
  let stdoutBytes = 0;
  let interruption: "stopped" | "overflowed" | undefined;
  let killTimer: NodeJS.Timeout | undefined;
  let release: ReturnType<Attendant> | undefined;

  const outcome = (ending: ProcessOutcome["ending"], exitCode: number | null, note = ""): ProcessOutcome => {
    const notes = [...(release?.(exitCode !== 0) ?? []), note].filter(Boolean).map((text) => `[${text}]`);
    return { ending, exitCode, stdout: Buffer.concat(stdout), output: output.end(...notes) };
  };
  if (signal.aborted) return outcome("stopped", null, `Not run: ${messageOf(signal.reason)}`);

  try {
    const command = wrapper({ program, args, cwd }, env);
    const child = spawn(command.program, command.args, {
      cwd: command.cwd,
      env: command.env ?? env,
      detached: true,
      stdio: ["pipe", "pipe", "pipe", ...(command.attendant ? ["ipc" as const] : [])],
    }) as ChildProcessWithoutNullStreams;
    release = command.attendant?.(child);
    const interrupt = (why: "stopped" | "overflowed"): void => {
      if (interruption) return;
      interruption = why;
      killGroup(child, "SIGTERM");
      killTimer = setTimeout(() => killGroup(child, "SIGKILL"), STOP_GRACE_MS);
    };
    const onAbort = (): void => interrupt("stopped");
    signal.addEventListener("abort", onAbort);

    child.stderr.setEncoding("utf8").on("data", (text: string) => output.append("stderr", text));
    if (maxStdout === undefined) {
      child.stdout.setEncoding("utf8").on("data", (text: string) => output.append("stdout", text));
    } else {
      child.stdout.on("data", (chunk: Buffer) => {
        stdoutBytes += chunk.length;
        if (stdoutBytes > maxStdout) interrupt("overflowed");
        else stdout.push(chunk);
      });
      if (onStdoutLine) {
        createInterface({ input: child.stdout }).on("line", (line) => {
          if (interruption !== "overflowed") onStdoutLine(line);
        });
      }
    }
    // A program may exit without reading its input.
    child.stdin.on("error", () => {}).end(input);

    const exitCode = await ended(child).finally(() => signal.removeEventListener("abort", onAbort));
    if (interruption === "stopped") return outcome("stopped", null, `Stopped: ${messageOf(signal.reason)}`);
    if (interruption === "overflowed") return outcome("overflowed", null, "Stopped: it printed too much.");
    return outcome("exited", exitCode, exitCode === null ? `Killed by ${child.signalCode}.` : "");
  } catch (error) {
    return outcome("not-started", null, `Could not start: ${messageOf(error)}`);
  } finally {
    clearTimeout(killTimer);
  }
}

function ended(child: ChildProcess): Promise<number | null> {
  return new Promise((resolve, reject) => {
    let drainTimer: NodeJS.Timeout | undefined;
    child.on("error", reject);
    child.on("exit", () => {
      killGroup(child, "SIGKILL");
      // After a stall, timers run before pending reads, so the reads get one more turn of the event loop.
      drainTimer = setTimeout(() => setImmediate(closePipes, child), DRAIN_GRACE_MS);
    });
    child.on("close", (exitCode) => {
      clearTimeout(drainTimer);
      resolve(exitCode);
    });
  });
}

function closePipes(child: ChildProcess): void {
  for (const pipe of child.stdio) pipe?.destroy();
}

function killGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (pid !== undefined) process.kill(-pid, signal);
  } catch {
    // The group is already empty.
  }
}
