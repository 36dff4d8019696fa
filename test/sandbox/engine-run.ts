import { createWorkflowExecutor } from "../../src/sandbox/actions/engine/workflow-executor.ts";
import type { RunRequest } from "../../src/sandbox/executor.ts";
import { RUN_ID, TOKEN } from "../runner/origin.ts";

interface JobRecord {
  permissions?: object;
  conclusion?: string;
  log: string;
}

/** Starts a workflow, and records what the engine tells the stand-in. Only an `origin` gives it an address. */
export function startWorkflow(
  workflowText: string,
  {
    origin,
    env,
    ...request
  }: Partial<RunRequest> & { origin?: { url: string }; env?: Record<string, string> } = {},
) {
  const jobs: Record<string, JobRecord> = {};
  const artifacts: Record<string, Record<string, string>> = {};
  const done = createWorkflowExecutor({ env })({
    runId: RUN_ID,
    runAttempt: 1,
    repository: "owner/sample",
    defaultBranch: "main",
    ref: "refs/heads/main",
    sha: "a".repeat(40),
    actor: "maintainer",
    workflowPath: ".github/workflows/slicewise.yml",
    workflowText,
    inputs: {},
    secrets: {},
    variables: {},
    apiUrl: origin?.url ?? "",
    serverUrl: origin?.url ?? "",
    signal: new AbortController().signal,
    conclude: () => {},
    expectJob: () => {},
    refuseJob: () => {},
    skipJob: (name) => void (jobs[name] = { conclusion: "skipped", log: "" }),
    startJob(name, permissions) {
      const job: JobRecord = { permissions, log: "" };
      jobs[name] = job;
      return {
        token: TOKEN,
        log: (text) => void (job.log += text),
        endStep: () => {},
        finish: (conclusion) => void (job.conclusion = conclusion),
        async uploadArtifact(artifact, files) {
          artifacts[artifact] = Object.fromEntries(
            [...files].map(([path, bytes]) => [path, Buffer.from(bytes).toString()]),
          );
        },
      };
    },
    ...request,
  });
  return { jobs, artifacts, done };
}

export async function runWorkflow(...args: Parameters<typeof startWorkflow>) {
  const run = startWorkflow(...args);
  await run.done;
  return run;
}
