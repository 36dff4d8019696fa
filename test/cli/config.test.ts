import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { expect, onTestFinished, test, vi } from "vitest";
import { addConfigCommand } from "../../src/cli/commands/config.ts";

async function check(text: string | null, ...flags: string[]) {
  const folder = await mkdtemp(join(tmpdir(), "slicewise-config-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const file = join(folder, "slicewise.yml");
  if (text !== null) await writeFile(file, text);
  await writeFile(join(folder, "base.yml"), "verify: make\nmerge: manual");

  const printed = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    vi.spyOn(process[stream], "write").mockImplementation((chunk) =>
      Boolean((printed[stream] += String(chunk))),
    );
  }
  const program = new Command();
  addConfigCommand(program);
  await program
    .parseAsync(["config", "check", file, ...flags.map((flag) => flag.replace("FOLDER", folder))], {
      from: "user",
    })
    .finally(vi.restoreAllMocks);
  const exitCode = process.exitCode ?? 0;
  process.exitCode = undefined;
  return { ...printed, exitCode };
}

test("prints the resolved config in a form that reads back the same", async () => {
  const first = await check("verify: npm test");
  expect(first).toMatchObject({
    exitCode: 0,
    stderr: "",
    stdout: expect.stringContaining("sliceLines: 400"),
  });
  expect(await check(first.stdout)).toEqual(first);
});

test("prints JSON, and notes that no task can start without verify", async () => {
  const { stdout, stderr, exitCode } = await check("merge: Manual", "--json");
  expect(JSON.parse(stdout)).toMatchObject({ merge: "manual", verify: [] });
  expect(stderr).toContain("no task can start");
  expect(exitCode).toBe(0);
});

test("shows no default that an unread base might set, and merges a copy of it", async () => {
  const text = "_extends: settings\nverify: npm test";
  expect(await check(text)).toEqual({
    exitCode: 0,
    stdout: "_extends: settings\nverify:\n  - npm test\n",
    stderr: expect.stringContaining("the base settings was not read"),
  });
  const { stdout, stderr } = await check(text, "--base", "FOLDER/base.yml", "--json");
  expect(JSON.parse(stdout)).toMatchObject({
    verify: ["make", "npm test"],
    merge: "manual",
    agent: "claude",
  });
  expect(stderr).toBe("");
  expect((await check(text, "--base", "FOLDER/lost.yml")).stderr).toMatch(
    /In its base .*lost.yml: There is no/,
  );
  expect((await check("", "--base", "FOLDER/base.yml")).stderr).toContain("No _extends leads to");
});

test.each([
  ["a wrong value", "merge: manul", "Did you mean manual?"],
  ["a missing file", null, "There is no such file."],
  ["an oversize file", "#".repeat(100_000), "larger than 32 KiB"],
])("fails on %s", async (_name, text, problem) => {
  expect(await check(text)).toEqual({ exitCode: 1, stdout: "", stderr: expect.stringContaining(problem) });
  const { stdout } = await check(text, "--json");
  expect(JSON.parse(stdout)).toEqual({ problems: [expect.stringContaining(problem)] });
});
