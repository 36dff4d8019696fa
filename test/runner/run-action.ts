import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import type { Ticket } from "../../src/ticket/ticket.ts";
import { type Origin, RUN_ID, TOKEN } from "./origin.ts";
import { plant } from "./programs.ts";

/** Runs an Action's one file as a runner would, and returns its result. */
export async function runAction(origin: Origin, script: string | Buffer, ticket: Ticket) {
  const temp = join(origin.root, "temp");
  await execa(process.execPath, [plant(origin, "action/index.cjs", script)], {
    reject: false,
    extendEnv: false,
    env: {
      PATH: process.env.PATH,
      INPUT_ID: ticket.id,
      INPUT_KIND: ticket.kind,
      INPUT_BLOB: origin.upload(ticket),
      INPUT_TOKEN: TOKEN,
      GITHUB_API_URL: origin.url,
      GITHUB_SERVER_URL: origin.url,
      GITHUB_REPOSITORY: "owner/sample",
      GITHUB_RUN_ID: String(RUN_ID),
      GITHUB_RUN_ATTEMPT: "1",
      GITHUB_WORKSPACE: origin.repo,
      RUNNER_TEMP: temp,
    },
  });
  return JSON.parse(readFileSync(join(temp, "slicewise-result/result.json"), "utf8"));
}
