/** What runs are charged, what a higher tier may spend, and what a plan says that it will cost. */

import { expect, test } from "vitest";
import { createWorkflowExecutor } from "../../src/sandbox/actions/engine/workflow-executor.ts";
import type { RunExecutor } from "../../src/sandbox/executor.ts";
import { type Story, startAcceptedTask, startStory } from "../support/story/story.ts";
import { Outcome } from "../support/story/toy-agent.ts";

const WORKFLOW = ".github/workflows/slicewise.yml";
const workflowWith = (toolchain: string) => `
name: Slicewise
run-name: Slicewise \${{ inputs.id }}
on: { workflow_dispatch: { inputs: { id: { type: string }, blob: { type: string }, kind: { type: string } } } }
jobs:
  agent:
    runs-on: ubuntu-24.04
    steps:
      - name: Our toolchain
        run: ${toolchain}
      - { name: Think, uses: ./.github/actions/slicewise }
      - name: Hand in
        if: always()
        uses: actions/upload-artifact@v7
        with: { name: slicewise-result, path: result.json, if-no-files-found: error }
`;

async function startFailing(toolchain: string, fail: RunExecutor) {
  const story: Story = await startStory({
    config: { limits: { dailyUsd: 4 } },
    files: { [WORKFLOW]: workflowWith(toolchain) },
    executeRun: (request) => (request.inputs.kind === "agent" ? fail(request) : story.jobs.execute(request)),
  });
  await story.maintainer.labels(await story.maintainer.opensIssue());
  await story.wait({ seconds: 20 });
  return story;
}

const capsOf = ({ jobs }: Story, role: string) =>
  jobs.runs.flatMap(({ ticket }) =>
    ticket.kind === "agent"
      ? ticket.calls.filter((call) => call.role === role).map(({ maxUsd }) => maxUsd)
      : [],
  );

test("runs that never reached the model cost nothing, in the task and in the day, and each says why", async () => {
  const ways: RunExecutor[] = [
    async (request) => request.conclude("startup_failure"),
    async (request) => request.refuseJob("agent"),
  ];
  await using story = await startFailing("exit 1", (request) =>
    (ways.shift() ?? createWorkflowExecutor())(request),
  );
  expect(await story.status()).toContain("before any job started");
  for (const seconds of [30, 20]) await story.wait({ seconds });
  expect(await story.status()).toContain("without getting a runner");
  for (const seconds of [60, 20, 120, 20, 240, 20]) await story.wait({ seconds });

  expect(await story.lastSaid(1)).toMatch(
    /5 outages[^]*at the step "Our toolchain", before Slicewise's Action/,
  );
  expect(await story.status()).toContain("**Cost:** $0.00 ·");
  await story.maintainer.labels(await story.maintainer.opensIssue());
  expect(await story.status(2)).not.toContain("daily limit");
});

test("a failed upload asks a person at once, and is charged in full", async () => {
  let runs = 0;
  await using story = await startFailing("exit 0", async (request) => {
    runs++;
    const job = request.startJob("agent", {});
    for (const name of ["Set up job", "Our toolchain", "Think"]) job.endStep(name, "success");
    job.endStep("Hand in", "failure");
    job.finish("failure");
  });
  await story.wait({ minutes: 10 });

  expect(runs).toBe(1);
  expect(await story.lastSaid(1)).toMatch(/could not upload its result[^]*"Hand in"[^]*artifact storage/);
  expect(await story.status()).toContain("The limits count $1.00 for what is unknown.");
  await story.maintainer.comments(1, "/sw retry");
  expect(runs).toBe(2);
});

test("the released Action's tokens get the config's price, and a model with none is named", async () => {
  const usage = { inputTokens: 100_000, outputTokens: 0, nominalUsd: 0.4 };
  await using story = await startStory({
    config: {
      agent: "codex",
      research: "quick",
      models: { small: "team-small", large: "team-4.1" },
      prices: { "team-4.1": { input: 8, output: 40 } },
    },
    script: {
      scout: ({ usual }) => new Outcome({ report: usual(), usage }),
      planner: ({ usual }) => new Outcome({ report: usual(), usage }),
    },
  });
  await story.maintainer.labels(await story.maintainer.opensIssue());

  expect(await story.status()).toMatch(
    /\$1\.03 plus an unknown amount[^]*count \$0\.40[^]*no price for `team-small`.*`prices:/,
  );
  expect(story.jobs.runs.at(-1)?.ticket).toMatchObject({ version: 1 });
  expect(story.jobs.runs.find(({ role }) => role === "planner")?.ticket).toMatchObject({
    calls: [{ prices: { "team-4.1": { input: 8 } } }],
  });
});

test("two stops at a cap ask a person, and a higher tier has a higher cap, as far as the money goes", async () => {
  const costs = [4, 4, 6, 6, 4];
  await using story = await startAcceptedTask({
    script: {
      builder: ({ count }) =>
        new Outcome({
          outcome: "failed",
          reason: "Claude reached its cap of $4 before it reported.",
          usage: { usd: costs[count - 1] },
        }),
    },
  });
  expect(capsOf(story, "builder")).toEqual([4, 4]);
  expect(await story.lastSaid(1)).toMatch(/keeps reaching its cap[^]*\/sw replan/);

  await story.maintainer.comments(1, "/sw retry");
  await story.maintainer.comments(1, "/sw retry");
  expect(capsOf(story, "builder").slice(2)).toEqual([6.25, 6.25, expect.closeTo(4.93, 1)]);
  expect(await story.lastSaid(1)).toContain("no room for the next run");
});

test("a plan estimates from the repository's other tasks, and its text then stands", async () => {
  await using story = await startStory({
    script: { builder: ({ usual }) => new Outcome({ report: usual(), usage: { usd: 1.5 } }) },
  });
  const { maintainer } = story;
  await maintainer.labels(await maintainer.opensIssue());
  await maintainer.labels(await maintainer.opensIssue());
  const offered = await story.lastSaid(2);
  expect(offered).toContain(
    "no history yet from which to estimate their dollars. Their caps add up to $13.00.",
  );

  await maintainer.comments(1, "/uat accept");
  const third = await maintainer.opensIssue();
  await maintainer.labels(third);
  expect(await story.lastSaid(third)).toContain("They typically cost $1.54, going by 2 runs of 1 task");
  await story.wait({ minutes: 60 });
  expect(await story.lastSaid(2)).toBe(offered);
});
