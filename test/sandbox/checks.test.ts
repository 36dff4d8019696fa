import { expect, test } from "vitest";
import { at, refusal, startHub } from "./hub.ts";

async function startChecks() {
  const hub = await startHub();
  const { sha } = (await hub.openPull("a/b")).head;
  return { ...hub, sha, gate: { ...at, name: "gate", head_sha: sha } };
}

test("a completed run stays as it ended, and only a new run replaces it", async () => {
  const { app, gate } = await startChecks();
  const { data } = await app.checks.create({ ...gate, status: "in_progress" });
  const run = { ...at, check_run_id: data.id };
  expect(data.pull_requests).toMatchObject([{ number: 1 }]);
  await app.checks.update({ ...run, conclusion: "success", output: { title: "A", summary: "B", text: "C" } });
  const { data: newer } = await app.checks.create(gate);
  await app.checks.update({ ...run, status: "in_progress" });
  await app.checks.update({ ...run, conclusion: "failure", output: { title: "D", summary: "E" } });
  expect((await app.checks.get(run)).data).toMatchObject({
    status: "completed",
    conclusion: "success",
    output: { title: "D", text: null },
  });
  expect((await app.checks.listForRef({ ...at, ref: "a/b" })).data.check_runs).toMatchObject([
    { id: newer.id },
  ]);
  expect(
    (await app.checks.listForRef({ ...at, ref: "a/b", filter: "all", check_name: "gate" })).data.total_count,
  ).toBe(2);
});

test("malformed and oversized runs are refused", async () => {
  const { app, gate } = await startChecks();
  const button = { label: "a", description: "b", identifier: "c" };
  for (const wrong of [
    { head_sha: "f".repeat(40) },
    { status: "completed" },
    { conclusion: "stale" },
    { output: { title: "No summary" } },
    { output: { title: "Bytes", summary: "é".repeat(40_000) } },
    { actions: [button, button, button, button] },
  ]) {
    expect(await refusal(app.checks.create({ ...gate, ...(wrong as object) }))).toMatch(/^422/);
  }
  const { data } = await app.checks.create({
    ...gate,
    output: { title: "Cut", summary: "", text: "é".repeat(40_000) },
  });
  expect(data.output.text?.length).toBeLessThan(33_000);
});

test("only the App that made a run can change it, but a writer can ask for it again", async () => {
  const { app, bot, developer, visitor, gate, sha, sent } = await startChecks();
  expect(await refusal(developer.checks.create(gate))).toMatch(/^403/);
  const run = { ...at, check_run_id: (await app.checks.create({ ...gate, conclusion: "failure" })).data.id };
  expect(await refusal(bot.checks.update({ ...run, conclusion: "success" }))).toMatch(/^403/);
  expect(await refusal(visitor.checks.rerequestRun(run))).toMatch(/^403/);
  await developer.checks.rerequestRun(run);
  const [suite] = (await app.checks.listSuitesForRef({ ...at, ref: sha })).data.check_suites;
  await developer.checks.rerequestSuite({ ...at, check_suite_id: suite?.id ?? 0 });
  expect(sent("check_run.rerequested")).toMatchObject([{ check_run: { conclusion: "failure" } }]);
  expect(sent("check_suite.rerequested")).toMatchObject([{ check_suite: { head_sha: sha } }]);
});

test("the newest status of each context counts", async () => {
  const { app, bot, sha, sent } = await startChecks();
  const combined = async () => (await app.repos.getCombinedStatusForRef({ ...at, ref: sha })).data.state;
  expect(await combined()).toBe("pending");
  await bot.repos.createCommitStatus({ ...at, sha, context: "ci", state: "error" });
  expect(await combined()).toBe("failure");
  await bot.repos.createCommitStatus({ ...at, sha, context: "ci", state: "success" });
  expect(await combined()).toBe("success");
  expect((await app.repos.listCommitStatusesForRef({ ...at, ref: sha })).data).toHaveLength(2);
  expect(sent("status")[0].branches).toMatchObject([{ name: "a/b" }]);
});
