import { appendFile, cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { respond } from "../../examples/agent/respond.mjs";
import { isInScope, scopeOverlap } from "../../src/core/change/scope.ts";
import { REPORTS, type Report, testerReport } from "../../src/core/model/reports.ts";
import { ROLES, type Role } from "../../src/core/model/roles.ts";
import type { Context, OpenFinding } from "../../src/core/prompts/contexts.ts";
import { contexts } from "../core/prompts/contexts.ts";

const title = (await readFile("examples/sample-task.md", "utf8")).split("\n")[0]!.slice("# ".length);
const request = { number: 1, title, body: "", comments: [] };

async function checkOut() {
  const workspace = await mkdtemp(join(tmpdir(), "slicewise-sample-"));
  onTestFinished(() => rm(workspace, { recursive: true }));
  await cp("examples/sample-repo", workspace, { recursive: true });
  const run = (command: string) => execa(command, { shell: true, cwd: workspace, reject: false });
  async function play<R extends Role>(role: R, facts: Partial<Context<R>> = {}) {
    const { report, usage } = await respond({
      role,
      workspace,
      context: { ...contexts()[role], request, ...facts },
    });
    expect(usage).toEqual({ usd: 0 });
    return REPORTS[role].parse(report) as Report<R>;
  }
  const plan = await play("planner", { requestedChanges: [] });
  return { workspace, run, play, plan };
}

const change = {
  base: "a",
  head: "b",
  files: [{ path: "src/quantity.js", status: "modified", patch: null }],
} as const;
const firstRound = { change, openFindings: [], otherFindings: [] };

function open(title: string, answer: OpenFinding["answer"] = null): OpenFinding {
  return { ...contexts().fixer.findings[0]!, title, answer };
}

test.each(ROLES)("the %s's report is valid", async (role) => {
  const { play } = await checkOut();
  await expect(play(role)).resolves.toBeTypeOf("object");
});

test("the tester's tests fail on the base, and catch the bug that the builder's miss", async () => {
  const { workspace, run, play, plan } = await checkOut();
  const tester = { cases: [], takenPaths: [], testCommand: null, sentBack: [] };
  const context = { ...contexts().builder, plan, criteria: plan.criteria, tester };
  const tests =
    testerReport.parse((await respond({ role: "builder", workspace, context })).report).tests ?? [];
  const exitCodes = () => Promise.all(tests.map(async ({ command }) => (await run(command)).exitCode));
  expect(await exitCodes()).toEqual([1, 1, 1]);

  for (const slice of plan.slices) await play("builder", { slice });
  expect(await exitCodes()).toEqual([1, 0, 0]);
  const failure = {
    stage: "verify",
    command: tests[0]!.command,
    exitCode: 1,
    output: "",
    flaky: false,
  } as const;
  await play("fixer", { findings: [], failedVerification: [failure], conflict: null });
  expect(await exitCodes()).toEqual([0, 0, 0]);
});

test("two slices are independent, and the third follows one of them", async () => {
  const { slices } = (await checkOut()).plan;
  expect(slices.map(({ blockedBy }) => blockedBy)).toEqual([[], [], ["s2"]]);
  expect(slices.slice(1).map(({ scope }) => scopeOverlap(slices[0]!.scope, scope))).toEqual([null, null]);
});

test("the planner asks only when it may, and owns up to an answer that it cannot build", async () => {
  const { play } = await checkOut();
  const { questions } = await play("planner", { mayAsk: true, interview: null });
  expect(questions).toHaveLength(1);
  expect((await play("planner", { mayAsk: false, mode: "afk", interview: null })).questions).toEqual([]);

  const assumed = async (answer: string) => {
    const facts = { mayAsk: false, interview: { questions, answer }, requestedChanges: [] };
    return (await play("planner", facts)).assumptions.at(-1);
  };
  for (const answer of ["", "1a", "Keep them apart."]) expect(await assumed(answer)).toContain("as answered");
  for (const answer of ["1b", "Do not keep them apart"]) expect(await assumed(answer)).toContain("scripted");
});

test("the scribe draws a lesson from the bug, and from nothing else", async () => {
  const { play } = await checkOut();
  const lessonsFrom = async (what: string) =>
    (await play("scribe", { setbacks: [{ what, path: null }] })).lessons;
  expect(await lessonsFrom("BLOCKER: 1 1/2 is read as 10.5")).toMatchObject([
    { paths: expect.arrayContaining(["src/quantity.js"]) },
  ]);
  expect(await lessonsFrom("A vague name")).toEqual([]);
});

test.each([[["s1"]], [["s2", "s3", "s1"]]])(
  "each of %j stays in scope, and goes from red to green",
  async (order) => {
    const { run, play, plan } = await checkOut();
    expect((await run("node --test && git init -q")).exitCode).toBe(0);
    for (const id of order) {
      const slice = plan.slices.find((candidate) => candidate.id === id)!;
      await run("git add -A");
      await play("builder", { slice });
      const changed = (await run("git ls-files --modified --others")).stdout.split("\n");
      expect(changed).toEqual(expect.arrayContaining(slice.testFiles));
      expect(changed.filter((path) => !isInScope(path, slice.scope))).toEqual([]);

      await run(`git add ${slice.testFiles.join(" ")} && git checkout -- . && git clean -fd`);
      expect(await run(slice.provingCommand!)).toMatchObject({
        exitCode: 1,
        stdout: expect.not.stringContaining("ERR_MODULE_NOT_FOUND"),
      });
      await play("builder", { slice });
      expect((await run(`${slice.provingCommand} && node --test`)).exitCode).toBe(0);
    }
  },
);

test("the first attempt has a real bug, which is found on its line, mended and judged fixed", async () => {
  const { workspace, run, play, plan } = await checkOut();
  const slice = plan.slices[0]!;
  const source = join(workspace, "src/quantity.js");
  await writeFile(join(workspace, "jam.txt"), "Jam\nServes 1\n1 1/2 cup sugar\n");
  const doubled = async () => (await run("node bin/pantry.js scale jam.txt 2")).stdout;

  await play("builder", { slice });
  expect(await doubled()).toContain("21 cup sugar");
  const buggy = `// Moves every line down.\n${await readFile(source, "utf8")}`;
  await writeFile(source, buggy);

  expect(await play("reviewer", { ...firstRound, axes: ["tests"] })).toMatchObject({ vote: "ACCEPT" });
  expect(await play("reviewer", { ...firstRound, plan: null })).toMatchObject({ vote: "ACCEPT" });
  const { vote, findings } = await play("reviewer", { ...firstRound, axes: ["correctness"] });
  expect({ vote, findings }).toMatchObject({ vote: "REVISE", findings: [{ severity: "BLOCKER" }] });
  expect(buggy.split("\n")[findings[0]!.line! - 1]).toContain("return whole +");

  const openFindings = [open(findings[0]!.title, { outcome: "fixed", explanation: "Trust me." })];
  const reviewAgain = () => play("reviewer", { ...firstRound, openFindings });
  expect(await reviewAgain()).toMatchObject({
    vote: "REVISE",
    findings: [],
    judgements: [{ verdict: "open" }],
  });

  const fix = await play("fixer", { slice, findings: openFindings, failedVerification: [] });
  expect(fix.answers).toMatchObject([{ id: "B1", outcome: "fixed" }]);
  expect(await doubled()).toContain("3 cup sugar");
  expect(await reviewAgain()).toMatchObject({ vote: "ACCEPT", judgements: [{ verdict: "fixed" }] });
  expect((await run("node --test")).exitCode).toBe(0);
  await writeFile(source, buggy);
  expect((await run(slice.provingCommand!)).exitCode).toBe(1);
});

test("it disputes any other finding, and accepts such a dispute", async () => {
  const { play } = await checkOut();
  const { status, answers } = await play("fixer", { findings: [open("Rename it")], failedVerification: [] });
  expect({ status, answers }).toMatchObject({ status: "DONE", answers: [{ outcome: "disputed" }] });
  const review = await play("reviewer", { openFindings: [open("Rename it", answers[0])] });
  expect(review).toMatchObject({ vote: "ACCEPT", judgements: [{ verdict: "dispute-accepted" }] });
});

test("the auditor counts a criterion only if its test exists and was run", async () => {
  const { workspace, play, plan } = await checkOut();
  await play("builder", { slice: plan.slices[0]! });
  await appendFile(join(workspace, "test/shop.test.js"), "// Empty.\n");
  const proven = async (exitCode: number) => {
    const verification = [
      { stage: "verify", command: "node --test", exitCode, output: "", flaky: false },
    ] as const;
    const { evidence } = await play("auditor", { criteria: plan.criteria, verification });
    return evidence.map(({ isProven }) => isProven);
  };
  expect(await proven(0)).toEqual([true, false, false]);
  expect(await proven(1)).toEqual([false, false, false]);
});

test("as a command, it prints one report, and refuses to plan any other task", async () => {
  const call = (context: object) =>
    execa(process.execPath, ["examples/agent.mjs"], {
      input: JSON.stringify({ version: 1, role: "planner", context, workspace: tmpdir() }),
      reject: false,
    });
  expect(JSON.parse((await call({ ...contexts().planner, request })).stdout).report.slices).toHaveLength(3);
  expect(await call(contexts().planner)).toMatchObject({
    exitCode: 1,
    stdout: "",
    stderr: expect.stringContaining("can plan only the sample task"),
  });
});
