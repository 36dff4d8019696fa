/** A repository's own CI as GitHub really runs it: in stages, with gaps, twice over, and to any end. */

import { expect, test } from "vitest";
import type { JobConclusion, RunRequest } from "../../src/sandbox/executor.ts";
import { REPO } from "../support/story/person.ts";
import { type Story, type StoryOptions, startStory } from "../support/story/story.ts";

const RERUN = "POST /repos/{owner}/{repo}/actions/runs/{run_id}/rerun-failed-jobs";

/** A task that goes the shortest way to its sheet, in a repository with one workflow. */
async function startTask(on: string, before: (story: Story) => void, options: StoryOptions = {}) {
  const files = { ".github/workflows/ci.yml": `name: CI\non: ${on}\njobs: { test: {} }\n` };
  const story = await startStory({ files, ...options });
  before(story);
  await story.maintainer.labels(await story.maintainer.opensIssue(), "slicewise:light");
  return story;
}

function job(request: RunRequest, name: string, conclusion: JobConclusion = "success") {
  request.startJob(name, {}).finish(conclusion);
}

async function isOffered(story: Story) {
  return (await story.said(await story.pullOf("task"))).some((body) => body.includes("Ready for acceptance"));
}

async function headOf(story: Story) {
  return (await story.pull(await story.pullOf("task"))).head.sha;
}

test("a job that needs another is awaited before it exists, and the sweep notices the end of its run", async () => {
  await using story = await startTask("pull_request", ({ jobs }) => {
    jobs.ciRun = async (request, hold) => {
      job(request, "build");
      await hold();
      job(request, "test");
      await hold();
    };
  });
  expect(await story.status()).toContain('Waiting for "CI"');

  // Another App's suite, which stays queued for ever, holds nothing.
  const head_sha = await headOf(story);
  await story.as("hosting[bot]").does((api) => api.checks.createSuite({ ...REPO, head_sha }));
  await story.release();
  await story.wait({ minutes: 1 });
  await story.sweep();
  expect(await isOffered(story)).toBe(false);

  story.github.setWebhookUrl(undefined);
  await story.release();
  await story.sweep();
  expect(await isOffered(story)).toBe(true);
});

test("a job that runs for hours asks nobody, and nor does the gap after it", async () => {
  await using story = await startTask("pull_request", ({ jobs }) => {
    jobs.ciRun = async (request, hold) => {
      const long = request.startJob("test", {});
      await hold();
      long.finish("success");
      await hold();
    };
  });
  await story.wait({ minutes: 61 });
  await story.release();
  await story.sweep();
  expect(await story.status()).toContain('Waiting for "CI"');
  expect((await story.said(1)).join()).not.toContain("has not finished");
});

test.each([
  ["withdraws the old checks", { rerunReopensSuiteLate: false }],
  ["withdraws the old checks, and reopens their suite late", {}],
  ["leaves the old checks", { rerunWithdrawsChecks: false, rerunReopensSuiteLate: false }],
])("a rerun that %s is awaited, whoever asked for it", async (_how, answers) => {
  const CONCLUSIONS = ["failure", "cancelled", "success"] as const;
  await using story = await startTask(
    "pull_request",
    ({ jobs }) => {
      jobs.ciRun = async (request, hold) => {
        if (request.runAttempt > 1) await hold();
        job(request, "test", CONCLUSIONS[request.runAttempt - 1]);
      };
    },
    { answers },
  );
  const { jobs, maintainer } = story;
  expect([await isOffered(story), jobs.count("fixer")]).toEqual([false, 0]);

  const [run_id = 0] = jobs.held.keys();
  await story.release();
  expect(await story.lastSaid(1)).toContain('"test" was cancelled');

  await maintainer.does((api) => api.actions.reRunWorkflow({ ...REPO, run_id }));
  expect(await story.status()).toMatch(/Waiting for "(CI|test)"/);
  await story.release();
  expect([await isOffered(story), jobs.count("fixer")]).toEqual([true, 0]);
});

test("a run that a newer one cancelled is neither rerun nor mended", async () => {
  await using story = await startTask(
    '{ push: { branches: ["slicewise/**"] }, pull_request: {} }',
    ({ jobs }) => {
      jobs.ciRun = async (request, hold) => {
        if (request.event?.name === "push") return job(request, "test (${{ matrix.os }})", "cancelled");
        await hold();
        job(request, "test (linux)");
      };
    },
  );
  await story.release();
  expect(story.writes).not.toContain(RERUN);
  expect([await isOffered(story), story.jobs.count("fixer")]).toEqual([true, 0]);
});

test("a job that fails is not hidden by a namesake that passes in the same run", async () => {
  await using story = await startTask("pull_request", ({ jobs }) => {
    jobs.ciRun = (request) => {
      job(request, "test on linux", "failure");
      job(request, "test on linux");
    };
    jobs.hold(({ role }) => role === "fixer");
  });
  expect([await isOffered(story), story.jobs.count("fixer")]).toEqual([false, 1]);
  expect((await story.said(await story.pullOf("task"))).join()).not.toContain("flaky");
});

test("a run is rerun if the one that cancelled it skipped its tests", async () => {
  await using story = await startTask(
    "{ pull_request: { types: [opened, ready_for_review] } }",
    ({ jobs }) => {
      jobs.ciRun = async (request, hold) => {
        if (request.event?.payload.action === "ready_for_review") {
          job(request, "title");
          return request.skipJob("test");
        }
        await hold();
        job(request, "test (linux)", request.runAttempt === 1 ? "cancelled" : "success");
      };
    },
  );
  await story.release();
  expect([await isOffered(story), story.writes.includes(RERUN)]).toEqual([false, true]);
  await story.release();
  expect([await isOffered(story), story.jobs.count("fixer")]).toEqual([true, 0]);
});

test("a waiver for one workflow's job does not cover its namesake in another", async () => {
  const workflow = (name: string) => `name: ${name}\non: pull_request\njobs: { build: {} }\n`;
  const files = {
    ".github/workflows/ci.yml": workflow("CI"),
    ".github/workflows/docs.yml": workflow("Docs"),
  };
  await using story = await startTask(
    "pull_request",
    ({ jobs }) => {
      jobs.ciRun = async (request, hold) => {
        if (request.workflowPath.endsWith("docs.yml") && request.runAttempt === 1) await hold();
        request.refuseJob("build");
      };
    },
    { files },
  );
  await story.maintainer.comments(await story.pullOf("task"), "/sw waive B1 That runner is away.");
  await story.release();
  expect(await isOffered(story)).toBe(false);
  expect(await story.lastSaid(1)).toMatch(/"build" fails[^]*\/sw waive B2/);
});

test("a workflow that starts when the draft is marked ready is awaited, and asks a person if it cannot start", async () => {
  let start = () => {};
  await using story = await startTask(
    "{ pull_request: { types: [ready_for_review] } }",
    ({ github, jobs }) => {
      start = github.delayWorkflows();
      jobs.ciRun = (request) => request.conclude("startup_failure");
    },
  );
  expect(await story.status()).toContain('Waiting for "CI"');

  await story.maintainer.does(async () => start());
  expect(await story.lastSaid(1)).toMatch(/"CI" could not start[^]*\/sw waive B1/);
  expect([await isOffered(story), story.jobs.count("fixer")]).toEqual([false, 0]);
});

test("a check that wants action asks a person at once, in its own words, and one that gives no verdict goes to no agent", async () => {
  await using story = await startTask(
    "workflow_dispatch",
    ({ jobs }) => jobs.hold(({ role }) => role === "reviewer"),
    {
      repository: { rules: { requiredChecks: [{ context: "sign-off" }] } },
    },
  );
  const check = {
    ...REPO,
    name: "sign-off",
    head_sha: await headOf(story),
    details_url: "https://legal.test/7",
  };
  const output = { title: "Not signed", summary: "Someone from Legal must sign." };
  const legal = story.as("legal[bot]");
  await legal.does((api) => api.checks.create({ ...check, conclusion: "action_required", output }));
  expect(await story.lastSaid(1)).toMatch(/https:\/\/legal\.test\/7[^]*Someone from Legal must sign\./);
  expect(await story.labels(1)).toContain("sw:needs-you");

  await story.release();
  await legal.does((api) => api.checks.create({ ...check, conclusion: "timed_out" }));
  expect(await story.lastSaid(1)).toContain('"sign-off" timed out');
  await legal.does((api) => api.checks.create({ ...check, conclusion: "neutral" }));
  expect([await isOffered(story), story.jobs.count("fixer")]).toEqual([true, 0]);
});
