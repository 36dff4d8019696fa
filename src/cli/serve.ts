import { once } from "node:events";
import type { Command } from "commander";
import { stopSignal } from "./stop-signal.ts";

const VARIABLES = `
Variables, from the environment or from .env in the working folder:
  APP_ID                   the App's id (required)
  PRIVATE_KEY_PATH         its .pem file; or PRIVATE_KEY, with the key itself
  WEBHOOK_SECRET           its webhook secret (required)
  HOST, PORT               where to listen (localhost, 3000)
  DATABASE_URL             the data file (./slicewise.db)
  GITHUB_API_URL           GitHub's REST API (https://api.github.com)
  LOG_LEVEL, LOG_FORMAT    how much to log (info), as pretty or json (pretty)
  SLICEWISE_SWEEP_SECONDS  time between looks for what webhooks missed (60)
  SLICEWISE_WRITE_GAP_MS   least time between writes to GitHub (1000)`;

export function addServeCommand(program: Command): void {
  program.command("serve").description("run the GitHub App").addHelpText("after", VARIABLES).action(serve);
}

async function serve(): Promise<void> {
  const { readSettings } = await import("./serve-settings.ts");
  const settings = readSettings(process.env, process.cwd());
  const { startApp } = await import("../app/app.ts");
  const app = await startApp(settings);
  await once(stopSignal(), "abort");
  await app.close();
}
