import { createHash } from "node:crypto";
import { once } from "node:events";
import { expect, test } from "vitest";
import type { RunExecutor, RunRequest } from "../../src/sandbox/executor.ts";
import { at, refusal, startHub } from "./hub.ts";

const workflow = { ...at, workflow_id: "work.yml" };

async function startActions(executeRun: RunExecutor) {
  const hub = await startHub({ secrets: { KEY: "dummy" } }, { executeRun });
  return {
    ...hub,
    dispatch: async (more = {}) => {
      const request = { ...workflow, ref: "main", inputs: { id: "t1" }, return_run_details: true, ...more };
      const { data } = await hub.app.actions.createWorkflowDispatch(request);
      return { ...at, run_id: (data as any).workflow_run_id as number };
    },
  };
}

test("a dispatch runs in the background and leaves jobs, logs, checks and artifacts", async () => {
  const requests: RunRequest[] = [];
  const { app, standIn, dispatch, sent, clock } = await startActions(async (request) => {
    requests.push(request);
    request.skipJob("verify");
    const job = request.startJob("agent", {});
    job.log("working\n");
    await job.uploadArtifact("result", new Map([["result.json", Buffer.from("{}")]]));
    job.finish("success");
  });
  const run = await dispatch();
  await standIn.idle();
  expect(requests).toMatchObject([
    { inputs: { id: "t1", kind: "agent" }, secrets: { KEY: "dummy" }, ref: "refs/heads/main" },
  ]);
  expect((await app.actions.getWorkflowRun(run)).data).toMatchObject({
    display_title: "Ticket t1",
    conclusion: "success",
    actor: { login: "slicewise[bot]" },
  });
  expect(sent("workflow_run").map(({ action }) => action)).toEqual(["requested", "in_progress", "completed"]);
  const { jobs } = (await app.actions.listJobsForWorkflowRun(run)).data;
  expect(jobs).toMatchObject([{ conclusion: "skipped" }, { name: "agent", conclusion: "success" }]);
  expect((await app.actions.downloadJobLogsForWorkflowRun({ ...at, job_id: jobs[1]?.id ?? 0 })).data).toMatch(
    /Z working\n$/,
  );
  expect((await app.checks.listForRef({ ...at, ref: "main" })).data.check_runs[0]?.app?.slug).toBe(
    "github-actions",
  );

  const [artifact] = (await app.actions.listWorkflowRunArtifacts({ ...run, name: "result" })).data.artifacts;
  expect((await app.actions.listArtifactsForRepo(at)).data.artifacts).toEqual([artifact]);
  expect((await app.actions.getArtifact({ ...at, artifact_id: artifact?.id ?? 0 })).data).toEqual(artifact);
  expect((await app.actions.getJobForWorkflowRun({ ...at, job_id: jobs[1]?.id ?? 0 })).data).toEqual(jobs[1]);
  const zip = await app.actions.downloadArtifact({
    ...at,
    artifact_id: artifact?.id ?? 0,
    archive_format: "zip",
  });
  expect(
    `sha256:${createHash("sha256")
      .update(Buffer.from(zip.data as ArrayBuffer))
      .digest("hex")}`,
  ).toBe(artifact?.digest);
  expect(new URL(zip.url).origin).not.toBe(standIn.apiUrl);
  expect((await fetch(zip.url, { headers: { authorization: `token ${app.token}` } })).status).toBe(400);
  clock.ms += 60_000;
  expect((await fetch(zip.url)).status).toBe(403);
});

test("a dispatch is checked against the workflow file", async () => {
  const { app, dispatch, commit } = await startActions(async () => {});
  const sha = await commit("topic", { ".github/workflows/new.yml": "on: workflow_dispatch\n" });
  await commit("main", { ".github/workflows/ci.yml": "on: push\n" });
  expect(await refusal(dispatch({ inputs: { id: "t", extra: "x" } }))).toMatch(/^422 Unexpected inputs/);
  expect(await refusal(dispatch({ inputs: {} }))).toMatch(/^422 Required input/);
  expect(await refusal(dispatch({ inputs: { id: "t", kind: "other" } }))).toMatch(/^422.*allowed values/);
  expect(await refusal(dispatch({ inputs: { id: "x".repeat(65_536) } }))).toMatch(/^422.*too large/);
  expect(await refusal(dispatch({ ref: sha }))).toMatch(/^422 No ref/);
  expect(await refusal(dispatch({ workflow_id: "ci.yml" }))).toMatch(/^422.*trigger/);
  expect(await refusal(dispatch({ workflow_id: "new.yml", ref: "topic" }))).toMatch(/^404/);
  expect((await app.actions.listRepoWorkflows(at)).data.total_count).toBe(2);
  expect((await app.actions.getWorkflow(workflow)).data.name).toBe("Work");
  expect(
    (await app.actions.createWorkflowDispatch({ ...workflow, ref: "main", inputs: { id: "t" } })).status,
  ).toBe(204);
});

test("a job's token has only its permissions, and dies when the run is cancelled", async () => {
  let announce: (token: string) => void;
  const token = new Promise<string>((resolve) => (announce = resolve));
  const { app, standIn, client, dispatch } = await startActions(async (request) => {
    announce(request.startJob("agent", { "pull-requests": "read" }).token);
    await once(request.signal, "abort");
  });
  const run = await dispatch();
  const job = client(await token);
  await standIn.deliveriesIdle();
  expect(standIn.isIdle()).toBe(false);
  expect((await job.pulls.list(at)).status).toBe(200);
  expect(await refusal(job.git.createBlob({ ...at, content: "x" }))).toMatch(/^403/);
  expect(await refusal(app.actions.reRunWorkflow(run))).toMatch(/^403/);
  await app.actions.cancelWorkflowRun(run);
  await standIn.idle();
  expect((await app.actions.getWorkflowRun(run)).data.conclusion).toBe("cancelled");
  expect(await refusal(job.pulls.list(at))).toMatch(/^401/);
  expect(await refusal(app.actions.cancelWorkflowRun(run))).toMatch(/^409/);
});

test("a crash fails the run, and a rerun is a new attempt of it", async () => {
  const { app, developer, standIn, dispatch } = await startActions(async (request) => {
    const job = request.startJob("agent", {});
    if (request.runAttempt === 1) throw new Error("Crashed");
    job.finish("success");
  });
  const run = await dispatch();
  await standIn.idle();
  const count = async (filter: object) =>
    (await app.actions.listWorkflowRuns({ ...workflow, ...filter })).data.total_count;
  expect(
    await count({
      status: "failure",
      event: "workflow_dispatch",
      branch: "main",
      created: ">=2030-01-01T00:00:00Z",
    }),
  ).toBe(1);
  expect([await count({ actor: "developer" }), await count({ created: ">2030-01-01" })]).toEqual([0, 0]);
  await developer.actions.reRunWorkflow(run);
  await standIn.idle();
  expect((await app.actions.listWorkflowRunsForRepo(at)).data.workflow_runs).toMatchObject([
    { run_attempt: 2, conclusion: "success", triggering_actor: { login: "developer" } },
  ]);
  expect(
    (await app.actions.listJobsForWorkflowRunAttempt({ ...run, attempt_number: 1 })).data.jobs,
  ).toMatchObject([{ conclusion: "failure" }]);
});
