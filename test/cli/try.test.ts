import { execa } from "execa";
import { expect, test } from "vitest";

const slicewiseTry = (...flags: string[]) =>
  execa(process.execPath, ["dist/cli/main.js", "try", ...flags], { reject: false, stdin: "ignore" });

test("with no terminal to ask on, it says to add --yes", async () => {
  expect(await slicewiseTry()).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringContaining("--yes"),
  });
});

test("with --yes, it takes the sample from label to merge, in plain text", async () => {
  const { exitCode, stdout, stderr } = await slicewiseTry("--yes");
  expect({ exitCode, stderr }).toEqual({ exitCode: 0, stderr: "" });
  const story = [
    "stand-in",
    "scripted",
    "The plan",
    "BLOCKER B1: 1 1/2",
    "fixer",
    "The acceptance sheet",
    "merged into main",
    "The report",
    "tests on main pass",
  ];
  expect(stdout).toMatch(new RegExp(story.join(".*"), "s"));
  expect(stdout).not.toMatch(/[^\P{Cc}\n\t]|<details|<!--|^ *\d+:\d\d {2}error/mu);
});

test("with --yes, an agent that keeps failing ends the run with the reason", async () => {
  const { exitCode, stdout } = await slicewiseTry(
    "--yes",
    "--agent-command",
    "echo out of order >&2; exit 3",
  );
  expect(stdout).toMatch(/Slicewise is stuck.*out of order/s);
  expect(stdout).not.toContain("scripted");
  expect(exitCode).toBe(1);
});
