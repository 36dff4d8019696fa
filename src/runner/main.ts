import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { AGENT_NAMES, AGENTS } from "../ticket/agents.ts";
import { RESULT_ARTIFACT, RESULT_FILE } from "../ticket/result.ts";
import { runJob } from "./run.ts";
import { messageOf } from "./support/job.ts";

function variable(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set. Run this Action from .github/workflows/slicewise.yml.`);
  return value;
}

async function main(): Promise<void> {
  const cancellation = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => cancellation.abort(new Error("the job was cancelled.")));
  }

  const tempDir = variable("RUNNER_TEMP");
  const { passed } = await runJob({
    ticketId: variable("INPUT_ID"),
    blob: variable("INPUT_BLOB"),
    kind: variable("INPUT_KIND"),
    token: variable("INPUT_TOKEN"),
    agentPaths: Object.fromEntries(
      AGENT_NAMES.map((name) => [name, process.env[`INPUT_${AGENTS[name].pathInput.toUpperCase()}`]]),
    ),
    // The repository's variable wins over the machine's.
    isolation: process.env.INPUT_ISOLATION || process.env.SLICEWISE_ISOLATION || "on",
    apiUrl: variable("GITHUB_API_URL"),
    serverUrl: variable("GITHUB_SERVER_URL"),
    repository: variable("GITHUB_REPOSITORY"),
    runId: Number(variable("GITHUB_RUN_ID")),
    runAttempt: Number(variable("GITHUB_RUN_ATTEMPT")),
    checkoutDir: variable("GITHUB_WORKSPACE"),
    tempDir,
    env: process.env,
    log: (text) => console.log(text),
    // The workflow's upload step names this path.
    save: async (result) => {
      await mkdir(join(tempDir, RESULT_ARTIFACT), { recursive: true });
      await writeFile(join(tempDir, RESULT_ARTIFACT, RESULT_FILE), JSON.stringify(result));
    },
    signal: cancellation.signal,
  });
  process.exitCode = passed ? 0 : 1;
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
