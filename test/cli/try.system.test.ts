import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { temporaryFolder } from "../store/fixtures.ts";
import { withoutProgress } from "../support/progress.ts";

const slicewiseTry = (...flags: string[]) =>
  execa(process.execPath, ["dist/cli/main.js", "try", ...flags], {
    reject: false,
    stdin: "ignore",
    // A real key in this shell would be passed to a custom agent's job.
    extendEnv: false,
    env: { PATH: process.env.PATH },
  });

test("with no terminal to ask on, it says to add --yes", async () => {
  expect(await slicewiseTry()).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringContaining("--yes"),
  });
});

test("with --yes, it takes the sample from label to merge, in plain text", async () => {
  const { exitCode, stdout, stderr } = await slicewiseTry("--yes");
  expect({ exitCode, stderr: withoutProgress(stderr) }).toEqual({ exitCode: 0, stderr: "" });
  const story = [
    "stand-in",
    "scripted",
    "http://127.0.0.1:\\d+/dashboard\\?token=",
    "verification of the base",
    "The questions",
    "comment on #1: /sw answer",
    "The plan",
    "BLOCKER B1: 1 1/2",
    "fixer",
    "reviewers confirm that B1",
    "The acceptance sheet",
    "comment on #\\d+: /uat defer Print halves",
    "merged into main",
    "The report",
    "L1-1",
    "The follow-up",
    "Print halves",
    "tests on main pass",
  ];
  expect(stdout).toMatch(new RegExp(story.join(".*"), "s"));
  expect(stdout).not.toMatch(/[^\P{Cc}\n\t]|<details|<!--|mermaid|red: Waiting|^ *\d+:\d\d {2}error/mu);
  const lines = stdout.match(/(?<=^ *\d+:\d\d {2}).*/gm) ?? [];
  expect(lines).toEqual([...new Set(lines)]);
});

test("with --yes, an agent that keeps failing ends the run with the reason", async () => {
  const { exitCode, stdout } = await slicewiseTry(
    "--yes",
    "--agent-command",
    "echo out of order >&2; exit 3",
  );
  expect(stdout).toMatch(/can reach the network.*may cost money.*Slicewise is stuck.*out of order/s);
  expect(stdout).not.toContain("scripted");
  expect(exitCode).toBe(1);
});

test("--mode light takes a small fix to its merge, and has a question on it answered", async () => {
  const { exitCode, stdout, stderr } = await slicewiseTry("--yes", "--mode", "light");
  expect({ exitCode, stderr: withoutProgress(stderr) }).toEqual({ exitCode: 0, stderr: "" });
  expect(stdout).toMatch(
    /slicewise:light.*way +light.*The acceptance sheet.*@slicewise what.*EISDIR.*src\/cli\.js:\d+.*tests on main pass/s,
  );
  expect(stdout).not.toContain("The plan");
});

test("SIGTERM keeps what was built, says where, and leaves nothing else", async () => {
  const TMPDIR = temporaryFolder();
  const trial = execa(process.execPath, ["dist/cli/main.js", "try", "--yes", "--sample", "small"], {
    reject: false,
    stdin: "ignore",
    extendEnv: false,
    env: { PATH: process.env.PATH, TMPDIR },
  });
  for await (const line of trial) if (/PR +#2 opened/.test(line)) process.kill(trial.pid!, "SIGTERM");

  const { exitCode, stderr } = await trial;
  const left = readdirSync(TMPDIR).map((name) => join(TMPDIR, name));
  expect({ exitCode, left }).toEqual({ exitCode: 1, left: [expect.stringContaining("slicewise-try-")] });
  expect(stderr).toMatch(new RegExp(`^Interrupted\\.\n.*\nIt is kept in ${left[0]}, `, "m"));
  expect(readFileSync(join(left[0]!, "src/cli.js"), "utf8")).toContain("There is no recipe at");
});
