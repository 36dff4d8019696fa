import { createHmac } from "node:crypto";
import { execa } from "execa";
import { onTestFinished, vi } from "vitest";
import { inProject } from "../runner/programs.ts";

/** Generous, because it only catches a hang. */
export const PATIENTLY = { timeout: 170_000, interval: 200 };

/** The built CLI, with only these variables. `prefix` is shell code that runs first. */
export function slicewise(
  args: string[],
  env: Record<string, string>,
  cwd: string,
  prefix = ":",
  cli = inProject("dist/cli/main.js"),
) {
  const command = [process.execPath, cli, ...args];
  return execa("/bin/sh", ["-c", `${prefix}; exec "$@"`, "sh", ...command], {
    cwd,
    env,
    extendEnv: false,
    reject: false,
  });
}

/** A real `slicewise serve`, from its first moment. Whoever starts it must stop it. */
export function spawnServer(
  env: Record<string, string>,
  cwd: string,
  { prefix, cli }: { prefix?: string | undefined; cli?: string | undefined },
) {
  const child = slicewise(["serve"], { HOST: "127.0.0.1", PORT: "0", ...env }, cwd, prefix, cli);
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => void (log += chunk));
  return {
    ended: child.then(({ exitCode }) => exitCode),
    log: () => log,
    webhookUrl: () => /Listening for webhooks at (http:[\w.:/]+)/.exec(log)?.[1],
    async stop(this: void, signal: NodeJS.Signals) {
      child.kill(signal);
      return (await child).exitCode;
    },
  };
}

/** A real `slicewise serve`, once it is listening. It ends with the test. */
export async function startServer(env: Record<string, string>, cwd: string, prefix?: string) {
  const server = spawnServer(env, cwd, { prefix });
  const { stop, log } = server;
  onTestFinished(async () => {
    await stop("SIGKILL");
  });
  await Promise.race([vi.waitUntil(server.webhookUrl, PATIENTLY), server.ended]);
  const webhookUrl = server.webhookUrl();
  if (!webhookUrl) throw new Error(`The server did not start:\n${log()}`);

  const get = (path: string, headers = {}) => fetch(new URL(path, webhookUrl), { headers });
  return {
    webhookUrl,
    stop,
    get,
    log,
    async metric(name: string) {
      const text = await (await get("/metrics")).text();
      return Number(new RegExp(`^${name} (.*)$`, "m").exec(text)?.[1]);
    },
    /** Gives the status of the reply. */
    async deliver(id: string, event: string, payload: object) {
      const body = JSON.stringify(payload);
      const signature = createHmac("sha256", env.WEBHOOK_SECRET ?? "")
        .update(body)
        .digest("hex");
      const headers = {
        "x-github-event": event,
        "x-github-delivery": id,
        "x-hub-signature-256": `sha256=${signature}`,
      };
      const reply = await fetch(webhookUrl, { method: "POST", body, headers });
      await reply.text();
      return reply.status;
    },
  };
}
