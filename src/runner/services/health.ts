import { get } from "node:http";
import { connect } from "node:net";
import type { Service } from "../../ticket/services.ts";
import { type ProcessOptions, runShell } from "../support/process.ts";
import type { Workspace } from "../workspace/workspace.ts";

const LOOPBACK = ["127.0.0.1", "::1"];
/** A port that is only forwarded, as Docker's are, takes a connection and then closes it if nothing is behind it. */
const STAYS_OPEN_MS = 100;
const FIRST_ERROR = 400;
const NOT_FOUND = 404;

export interface Ailment {
  /** A clause, such as "nothing listens on port 3000". */
  readonly reason: string;
  /** The server answers, and does not know the path of its health check. */
  readonly lacksPath?: boolean;
}

/** Checks a service once, and returns null if it is healthy. */
export async function ailmentOf(
  { port, health }: Service,
  { dir: cwd, env, wrapper }: Workspace,
  { signal, secrets }: Pick<ProcessOptions, "signal" | "secrets">,
): Promise<Ailment | null> {
  if (typeof health === "object") {
    const { exitCode, output } = await runShell(health.command, { cwd, env, wrapper, signal, secrets });
    if (exitCode === 0) return null;
    return {
      reason: `its health command ${exitCode === null ? "hung" : "failed"}: ${output.trim().slice(-300)}`,
    };
  }
  const host = await hostServing(port);
  if (!host) return { reason: `nothing listens on port ${port}` };
  if (health === undefined) return null;
  const status = await statusOf(host, port, health, signal);
  if (status !== null && status < FIRST_ERROR) return null;
  return { reason: `GET ${health} got ${status ?? "no answer"}`, lacksPath: status === NOT_FOUND };
}

/** The loopback address at which this port is open, if any. A server for `localhost` may take either. */
export async function hostServing(port: number): Promise<string | undefined> {
  for (const host of LOOPBACK) if (await isOpen(host, port)) return host;
  return undefined;
}

function isOpen(host: string, port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ host, port, timeout: STAYS_OPEN_MS });
    const end = (answer: boolean): void => {
      resolve(answer);
      socket.destroy();
    };
    socket.on("data", () => end(true));
    socket.on("end", () => end(false)).on("error", () => end(false));
    // After a stall, timers run before pending reads, so the reads get one more turn of the event loop.
    socket.on("timeout", () => setImmediate(() => end(!socket.connecting)));
  });
}

/** No redirect is followed, since the runner can reach more than the service's own code can. */
function statusOf(host: string, port: number, path: string, signal: AbortSignal): Promise<number | null> {
  return new Promise((resolve) => {
    const options = { hostname: host, headers: { host: `localhost:${port}` }, signal, agent: false };
    get(`http://localhost:${port}${path}`, options, (response) => {
      resolve(response.statusCode ?? null);
      response.destroy();
    }).on("error", () => resolve(null));
  });
}
