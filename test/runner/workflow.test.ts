import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { RESULT_ARTIFACT, RESULT_FILE, resultSchema } from "../../src/ticket/result.ts";
import { runTitle, type Ticket } from "../../src/ticket/ticket.ts";
import { startWorkflow } from "../sandbox/engine-run.ts";
import { commandTicket, isRunning, startOrigin, verifyTicket } from "./origin.ts";

const inProject = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const workflowText = readFileSync(inProject("templates/slicewise.yml"), "utf8");

// Bundled here, so that the test never runs a stale dist/.
const bundle = buildSync({
  entryPoints: [inProject("src/runner/main.ts")],
  bundle: true,
  platform: "node",
  write: false,
});
const installed = {
  ".github/actions/slicewise/action.yml": readFileSync(inProject("templates/action.yml")),
  ".github/actions/slicewise/index.cjs": bundle.outputFiles[0]?.text ?? "",
};

function dispatch(
  origin: Awaited<ReturnType<typeof startOrigin>>,
  ticket: Ticket,
  signal = new AbortController().signal,
) {
  const { jobs, artifacts, done } = startWorkflow(workflowText, {
    origin,
    sha: origin.head,
    inputs: { id: ticket.id, kind: ticket.kind, blob: origin.upload(ticket) },
    secrets: { ANTHROPIC_API_KEY: "dummy" },
    signal,
  });
  return done.then(() => ({
    jobs,
    result: resultSchema.parse(JSON.parse(artifacts[RESULT_ARTIFACT]?.[RESULT_FILE] ?? "null")),
  }));
}

test("the workflow keeps its public names, and gives verification no secret", () => {
  const workflow = parse(workflowText);

  expect(workflow["run-name"]).toBe(runTitle("${{ inputs.id }}"));
  expect(Object.keys(workflow.on.workflow_dispatch.inputs)).toEqual(["id", "blob", "kind"]);
  expect(workflow["cache-mode"]).toBe("none");
  expect(JSON.stringify({ ...workflow, jobs: workflow.jobs.verify })).not.toContain("secrets");
});

test("an agent ticket runs in the agent job, with the key and a read-only token", async () => {
  await using origin = await startOrigin(installed);
  const command = `test "$(grep -ci authorization .git/config)" = 0; printf '{"report":"%s"}' "$ANTHROPIC_API_KEY"`;
  const { jobs, result } = await dispatch(origin, commandTicket(origin.head, command));

  expect(result).toMatchObject({ kind: "agent", calls: [{ report: "dummy" }] });
  expect(jobs).toMatchObject({ agent: { conclusion: "success" }, verify: { conclusion: "skipped" } });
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
    cancellation.signal,
  );

  await expect.poll(() => existsSync(pidFile), { timeout: 60_000 }).toBe(true);
  cancellation.abort();
  expect(await running).toMatchObject({
    jobs: { agent: { conclusion: "cancelled" } },
    result: { kind: "error" },
  });
  expect(isRunning(readFileSync(pidFile, "utf8"))).toBe(false);
});
