import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { configSchema } from "../../src/core/config/schema.ts";
import { RESULT_ARTIFACT, RESULT_FILE, resultSchema, TRANSCRIPTS_ARTIFACT } from "../../src/ticket/result.ts";
import { runTitle, type Ticket } from "../../src/ticket/ticket.ts";
import { startWorkflow } from "../sandbox/engine-run.ts";
import { commandTicket, isRunning, type Origin, startOrigin, verifyTicket } from "./origin.ts";
import { installedAction } from "./programs.ts";
import { needBubblewrap } from "../support/need.ts";

const installed = installedAction();
const workflowText = installed[".github/workflows/slicewise.yml"];

function dispatch(origin: Origin, ticket: Ticket, request: Parameters<typeof startWorkflow>[1] = {}) {
  const { jobs, artifacts, done } = startWorkflow(workflowText, {
    origin,
    sha: origin.head,
    inputs: { id: ticket.id, kind: ticket.kind, blob: origin.upload(ticket) },
    ...request,
  });
  return done.then(() => ({
    jobs,
    artifacts,
    result: resultSchema.parse(JSON.parse(artifacts[RESULT_ARTIFACT]?.[RESULT_FILE] ?? "null")),
  }));
}

test("the workflow keeps its public names, and gives verification no secret", () => {
  const workflow = parse(workflowText);

  expect(workflow["run-name"]).toBe(runTitle("${{ inputs.id }}"));
  expect(Object.keys(workflow.on.workflow_dispatch.inputs)).toEqual(["id", "blob", "kind"]);
  expect(workflow["cache-mode"]).toBe("read");
  expect(JSON.stringify({ ...workflow, jobs: workflow.jobs.verify })).not.toContain("secrets");
});

test("each job outlasts the longest time limit that a config can set", () => {
  const { agent, verify } = parse(workflowText).jobs;
  const runMinutes = Math.min(agent["timeout-minutes"], verify["timeout-minutes"]) - 10;

  expect(configSchema.safeParse({ limits: { runMinutes: 1 } }).success).toBe(true);
  expect(configSchema.safeParse({ limits: { runMinutes: runMinutes + 1 } }).success).toBe(false);
});

test("an agent ticket runs in the agent job, with a proxy token and a read-only job token", async (context) => {
  needBubblewrap(context);
  await using origin = await startOrigin(installed);
  const command = `test "$(grep -ci authorization .git/config)" = 0; printf '{"report":"%s"}' "$ANTHROPIC_API_KEY"`;
  const ticket = { ...commandTicket(origin.head, command), transcripts: true };
  const { jobs, artifacts, result } = await dispatch(origin, ticket, {
    secrets: { ANTHROPIC_API_KEY: "dummy" },
  });

  expect(result).toMatchObject({ kind: "agent", calls: [{ report: expect.stringMatching(/^slicewise-/) }] });
  expect(jobs).toMatchObject({ agent: { conclusion: "success" }, verify: { conclusion: "skipped" } });
  expect(artifacts[TRANSCRIPTS_ARTIFACT]?.["call.jsonl"]).toContain("Do the work.");
  expect(jobs.agent?.permissions).toEqual({ contents: "read", actions: "read" });
});

test("a failed verification fails its job, and its result is still uploaded", async () => {
  await using origin = await startOrigin(installed);
  const { jobs, result } = await dispatch(origin, verifyTicket(origin.head, { commands: ["exit 7"] }));

  expect(result).toMatchObject({ kind: "verify", commands: [{ exitCode: 7 }] });
  expect(jobs).toMatchObject({ agent: { conclusion: "skipped" }, verify: { conclusion: "failure" } });
  expect(jobs.verify?.permissions).toEqual({ contents: "read", actions: "read" });
});

test("cancelling the run stops the agent", async () => {
  await using origin = await startOrigin(installed);
  const pidFile = join(origin.root, "pid");
  const cancellation = new AbortController();
  const running = dispatch(
    origin,
    commandTicket(origin.head, `echo $$ > pid; mv pid ${pidFile}; sleep 600`),
    { signal: cancellation.signal },
  );

  await expect.poll(() => existsSync(pidFile), { timeout: 60_000 }).toBe(true);
  cancellation.abort();
  expect(await running).toMatchObject({
    jobs: { agent: { conclusion: "cancelled" } },
    result: { kind: "error" },
  });
  expect(isRunning(readFileSync(pidFile, "utf8"))).toBe(false);
});
