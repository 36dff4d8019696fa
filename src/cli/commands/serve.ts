import { once } from "node:events";
import type { Command } from "commander";
import { keepHeapSmall } from "../../app/support/heap.ts";
import { stopSignal } from "../support/stop-signal.ts";

const VARIABLES = `
With none of the first three variables set, it prints a link that registers a GitHub App.

Variables, from the environment, or .env in the working folder or the data file's:
  APP_ID                   the App's id
  PRIVATE_KEY_PATH         its .pem file; or PRIVATE_KEY, with the key itself
  WEBHOOK_SECRET           its webhook secret (not needed with --poll)
  SLICEWISE_PUBLIC_URL     where GitHub reaches this server, for registering (asked for)
  HOST, PORT               where to listen (localhost, 3000)
  DATABASE_URL             the data file, or a postgres:// URL (./slicewise.db)
  GITHUB_API_URL           GitHub's REST API (https://api.github.com)
  HTTPS_PROXY, HTTP_PROXY  a proxy for requests to GitHub (none)
  NO_PROXY                 the hosts to reach without it
  LOG_LEVEL, LOG_FORMAT    how much to log (info), as pretty or json (pretty)
  SLICEWISE_SWEEP_SECONDS  time between looks for what webhooks missed (60)
  SLICEWISE_WRITE_GAP_MS   least time between writes to GitHub (1000)
  SLICEWISE_METRICS_TOKEN  the bearer token that /metrics asks for (none)
  SLICEWISE_DASHBOARD_TOKEN
                           turns on the dashboard, and is its password (off)
  SLICEWISE_TAKEOVER_SECONDS
                           silence after which a replica's work is taken over (30)`;

/** Kubernetes kills a server after 30 s, so this one gives up sooner and logs why. */
const DRAIN_SECONDS = 25;

export function addServeCommand(program: Command): void {
  program
    .command("serve")
    .description("run the GitHub App")
    .option(
      "--poll",
      "ask GitHub what has changed instead of waiting for webhooks, so that no public URL is needed",
    )
    .addHelpText("after", VARIABLES)
    .action(serve);
}

async function serve({ poll = false }: { readonly poll?: boolean }): Promise<void> {
  // Signals are caught from here on, because work begins and is logged before `startApp` returns.
  const signal = stopSignal();
  const stopped = once(signal, "abort").then(() => setTimeout(giveUpDraining, DRAIN_SECONDS * 1000).unref());
  const { hasAnyCredential, readVariables } = await import("../support/variables.ts");
  const folder = process.cwd();
  const given = readVariables(process.env, folder);
  const start = hasAnyCredential(given)
    ? { variables: given, lastPage: undefined }
    : await (await import("../register/register.ts")).register({ variables: given, folder, poll, signal });
  if (!start) return;

  const { readSettings } = await import("../support/serve-settings.ts");
  const settings = readSettings(start.variables, folder, { poll });
  keepHeapSmall();
  const { startApp } = await import("../../app/app.ts");
  const app = await startApp(settings, start.lastPage);
  await stopped;
  await app.close();
}

function giveUpDraining(): void {
  console.error(
    `Work was still under way after ${DRAIN_SECONDS} seconds. The next start, or another replica, takes it up.`,
  );
  process.exit(1);
}
