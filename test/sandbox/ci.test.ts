import { expect, test } from "vitest";
import { createWorkflowExecutor } from "../../src/sandbox/actions/engine/workflow-executor.ts";
import { passes } from "../../src/sandbox/actions/filters.ts";
import type { RunExecutor, RunRequest } from "../../src/sandbox/executor.ts";
import { at, refusal, startHub } from "./hub.ts";

async function startCi(workflow: string, execute: RunExecutor = async () => {}, repository = {}) {
  const requests: RunRequest[] = [];
  const hub = await startHub(
    { files: new Map([[".github/workflows/ci.yml", workflow]]), ...repository },
    { executeRun: (request) => (requests.push(request), execute(request)) },
  );
  return {
    ...hub,
    takeRuns: async () => {
      await hub.standIn.idle();
      return requests.splice(0).map(({ event, ref }) => `${event?.name} ${ref}`);
    },
    checksOn: async (ref: string) => {
      await hub.standIn.idle();
      const { check_runs } = (await hub.app.checks.listForRef({ ...at, ref })).data;
      return Object.fromEntries(check_runs.map((check) => [check.name, check]));
    },
  };
}

test.each<[object, string, boolean]>([
  [{}, "refs/tags/v1", true],
  [{ branches: ["main"] }, "refs/heads/main", true],
  [{ branches: ["main"] }, "refs/tags/main", false],
  [{ tags: ["v*"] }, "refs/heads/v1", false],
  [{ branches: ["*"] }, "refs/heads/a/b", false],
  [{ branches: ["**", "!a/**"] }, "refs/heads/a/b/c", false],
  [{ "branches-ignore": ["a/**"] }, "refs/heads/b", true],
  [{ paths: ["**.js"] }, "refs/heads/main", true],
  [{ "paths-ignore": ["src/**"] }, "refs/heads/main", false],
])("the filter %j on a change to src/lib/a.js in %s gives %s", (filters, ref, expected) => {
  expect(passes(filters, { ref, changedPaths: () => ["src/lib/a.js"] })).toBe(expected);
});

test("pushes and pull requests start the workflows that ask for them, the App's too", async () => {
  const { app, commit, takeRuns } = await startCi(
    "on: { push: { branches: [main] }, pull_request: { branches: [main] } }",
  );
  await commit("topic", { a: "1" });
  await commit("side", { b: "1" });
  await app.pulls.create({ ...at, title: "Elsewhere", head: "side", base: "topic" });
  expect(await takeRuns()).toEqual([]);

  await app.pulls.create({ ...at, title: "A change", head: "topic", base: "main" });
  await app.repos.createOrUpdateFileContents({
    ...at,
    branch: "topic",
    path: "c",
    message: "More",
    content: "",
  });
  await commit("topic", { a: "2" }, "Quiet [skip ci]");
  expect(await takeRuns()).toEqual(Array(2).fill("pull_request refs/pull/2/merge"));

  await commit("main", { a: "conflicting" });
  await commit("topic", { a: "3" });
  expect(await takeRuns()).toEqual(["push refs/heads/main"]);
  expect((await app.actions.listWorkflowRunsForRepo({ ...at, event: "push" })).data.total_count).toBe(1);
});

test("a job cannot be rerun while its run is going, or once it has been", async () => {
  let release = () => {};
  const released = new Promise<void>((resolve) => (release = resolve));
  const { app, commit, checksOn, sent, standIn } = await startCi("on: push", async (request) => {
    request.startJob("test", {}).finish("failure");
    await released;
  });
  await commit("main", { a: "1" });
  await expect.poll(() => sent("check_run.completed")).toHaveLength(1);
  const rerun = () =>
    app.actions.reRunJobForWorkflowRun({ ...at, job_id: sent("check_run")[0].check_run.id });
  expect(await refusal(rerun())).toMatch(/^403 This workflow is already running/);
  release();
  await standIn.idle();
  await rerun();
  await checksOn("main");
  expect(await refusal(rerun())).toMatch(/^403 Only jobs from the current attempt/);
});

test("the engine tests a pull request's merge, and reruns one job with those that need it", async () => {
  const { app, commit, checksOn } = await startCi(
    `
on: [pull_request]
jobs:
  lint: { runs-on: ubuntu-latest, steps: [{ run: "true" }] }
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: echo "$GITHUB_EVENT_NAME \${{ github.event.number }} $(cat base head)"; test $GITHUB_RUN_ATTEMPT = 2
  ship: { needs: [lint, test], runs-on: ubuntu-latest, steps: [{ run: "true" }] }
`,
    createWorkflowExecutor(),
  );
  const head = await commit("topic", { head: "head" });
  await commit("main", { base: "base+" });
  await app.pulls.create({ ...at, title: "A change", head: "topic", base: "main" });
  const first = await checksOn(head);
  expect(first).toMatchObject({
    test: { conclusion: "failure", app: { slug: "github-actions" } },
    ship: { conclusion: "skipped" },
  });
  const job = { ...at, job_id: first.test?.id ?? 0 };
  expect((await app.actions.downloadJobLogsForWorkflowRun(job)).data).toContain(
    "Z pull_request 1 base+head\n",
  );

  await app.actions.reRunJobForWorkflowRun(job);
  expect(await checksOn(head)).toMatchObject({
    lint: { id: first.lint?.id },
    test: { conclusion: "success" },
    ship: { conclusion: "success" },
  });
  expect((await app.actions.listWorkflowRunsForRepo(at)).data.workflow_runs).toMatchObject([
    { event: "pull_request", head_sha: head, head_branch: "topic", run_attempt: 2, conclusion: "success" },
  ]);
});

test("a merge group's CI lets the queue move", async () => {
  const { app, openPull, takeRuns } = await startCi(
    "on: [pull_request, merge_group]",
    async (request) => request.startJob("test", {}).finish("success"),
    { rules: { mergeQueue: true, requiredChecks: [{ context: "test" }] } },
  );
  const pull = await openPull();
  await takeRuns();
  await app.graphql(
    "mutation ($id: ID!) { enqueuePullRequest(input: { pullRequestId: $id }) { clientMutationId } }",
    { id: pull.node_id },
  );
  expect(await takeRuns()).toEqual([
    expect.stringMatching(/^merge_group refs\/heads\/gh-readonly-queue\/main\/pr-1-/),
  ]);
  expect((await app.pulls.get(pull.at)).data.merged).toBe(true);
});

test("jobs that share a name are all listed, until a later attempt replaces them", async () => {
  const { app, commit, standIn } = await startCi("on: push", async (request) => {
    request.startJob("test", {}).finish(request.runAttempt === 1 ? "failure" : "success");
    request.startJob("test", {}).finish("success");
  });
  const ref = await commit("main", { a: "1" });
  const conclusions = async () => {
    await standIn.idle();
    const { check_runs } = (await app.checks.listForRef({ ...at, ref })).data;
    return check_runs.map(({ conclusion }) => String(conclusion)).sort();
  };
  expect(await conclusions()).toEqual(["failure", "success"]);

  const [run] = (await app.actions.listWorkflowRunsForRepo(at)).data.workflow_runs;
  await app.actions.reRunWorkflowFailedJobs({ ...at, run_id: run!.id });
  expect(await conclusions()).toEqual(["success", "success"]);
});
