/** Whole trials, in this process, with a maintainer who follows a script. */

import { execFileSync } from "node:child_process";
import { resolve } from "node:path";
import { expect, test, vi } from "vitest";
import { issueFrom } from "../../src/cli/support/issue-text.ts";
import { Progress } from "../../src/cli/support/progress.ts";
import { shellQuote } from "../../src/cli/support/shell-quote.ts";
import { BARE_ENVIRONMENT } from "../../src/cli/try/git.ts";
import type { Request } from "../../src/cli/try/inbox.ts";
import { agreeingMaintainer, type Maintainer, type Move } from "../../src/cli/try/maintainer.ts";
import { ownTrial } from "../../src/cli/try/own-trial.ts";
import { play } from "../../src/cli/try/play.ts";
import { sampleTrial } from "../../src/cli/try/sample-trial.ts";
import type { Mode, Trial } from "../../src/cli/try/trial.ts";
import { temporaryFolder } from "../store/fixtures.ts";

const agentCommand = [process.execPath, resolve("test/cli/one-slice-agent.mjs")].map(shellQuote).join(" ");
const signal = new AbortController().signal;

function tinyRepository(config: string) {
  const directory = temporaryFolder();
  const sh = (script: string) =>
    execFileSync("sh", ["-ec", script], { cwd: directory, env: BARE_ENVIRONMENT, encoding: "utf8" }).trim();
  sh(`git init -q -b main; mkdir .github test; touch old.txt test/base.sh; git add -A
    git -c user.name=maintainer -c user.email=maintainer@example.com commit -qm Start
    echo '${config}' > .github/slicewise.yml`);
  const trialOf = (issue: string, mode?: Mode) =>
    ownTrial({ directory, task: issueFrom(issue), mode, agentCommand, env: {} });
  return { sh, trialOf };
}

async function outcomeOf(
  trial: Trial,
  options: { maintainer: Maintainer; mode?: Mode; signal: AbortSignal },
) {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  using progress = new Progress({ isTTY: false, write() {} });
  const failure = await play(trial, { mode: undefined, progress, ...options }).then(
    () => null,
    (error: Error) => error.message,
  );
  return { failure, printed: log.mock.calls.join("\n") };
}

test("a maintainer disputes an answer, talks over the result, and has it kept when interrupted", async () => {
  const { sh, trialOf } = tinyRepository("verify: [ls]");
  const interruption = new AbortController();
  const script: [Request["kind"], (on: number) => Move][] = [
    ["nothing", (on) => ({ on, body: "/sw answer There is no script for it." })],
    ["result", (on) => ({ on, body: "@slicewise what greets?" })],
    ["result", () => ({ on: 1, body: "Looks fine to me." })],
    ["result", () => ({ on: 1, body: "I will read it tomorrow." })],
    ["result", () => ({ on: 1, body: "/uat" })],
    ["result", () => ({ on: 1, body: "/sw stop" })],
    ["stopped", (on) => (interruption.abort(), { on, body: "/sw retry" })],
  ];
  const asked: [string, number, readonly number[]][] = [];
  const maintainer: Maintainer = {
    consents: async () => true,
    respond: async ({ kind, number }, openPulls) =>
      script[asked.push([kind, number, openPulls]) - 1]?.[1](number) ?? "stop",
  };

  const trial = await trialOf("Does it greet?", "light");
  const { failure, printed } = await outcomeOf(trial, {
    maintainer,
    mode: "light",
    signal: interruption.signal,
  });

  expect(
    asked.map(([kind]) => kind),
    printed,
  ).toEqual(script.map(([kind]) => kind));
  expect(asked[5]).toEqual(["result", 3, [3]]);
  const story = [
    "add the label slicewise:light",
    "The answer.*Nothing to build.*It seems to greet already",
    "builder",
    "The acceptance sheet",
    "scout, to answer your comment",
    "Slicewise says \\(a comment on #3\\).*Nothing greets yet",
    "Slicewise says \\(a comment on #1\\).*does not move the task on",
    "tomorrow.*reply +none",
    "awaits acceptance",
    "The task is stopped",
    "What was built.*test/greet.sh",
  ];
  expect(printed).toMatch(new RegExp(story.join(".*"), "s"));
  expect(printed.match(/┌ The acceptance sheet/g)).toHaveLength(1);
  expect(printed).not.toMatch(/stuck|┌ The plan/);

  const branch = "slicewise-try-does-it-greet-unfinished";
  expect(failure).toMatch(new RegExp(`^Interrupted\\.\n.*kept on the new branch ${branch}\\.`, "s"));
  expect(sh(`cd /; ${failure?.split("\n").at(-1)} --format=%B --name-status`)).toMatch(
    /^Does it greet\?\n\nThe trial ended early.*\n+A\tgreet\nD\told\.txt\nA\ttest\/greet\.sh$/,
  );
  expect(sh("git branch --show-current; git status --short")).toBe("main\n?? .github/");
});

test("with --yes, an answer that there is nothing to build ends the trial well", async () => {
  const trial = await sampleTrial({ sample: "question", mode: "afk", agentCommand: undefined, signal });
  const maintainer = agreeingMaintainer(trial.remarks);
  const { failure, printed } = await outcomeOf(trial, { maintainer, mode: "afk", signal });

  expect(failure).toBeNull();
  expect(printed).toMatch(/label slicewise:afk.*The answer.*src\/recipe\.js:3.*nothing to keep\.$/s);
  expect(printed.match(/(?<= {2}run +)\w.*/g)).toContain("planner");
  expect(printed).not.toMatch(/stuck|builder/);
});

test.each([
  [1, "Nothing was committed, so there is nothing to keep."],
  [9, "What was built could not be kept. git was killed"],
])("if keeping the work fails up to %i times, it says: %s", async (failures, ending) => {
  const trial = await sampleTrial({ sample: "small", mode: undefined, agentCommand: undefined, signal });
  let tries = 0;
  const keep: Trial["keep"] = (...args) =>
    tries++ < failures ? Promise.reject(new Error("git was killed")) : trial.keep(...args);
  const options = { maintainer: agreeingMaintainer([]), signal: AbortSignal.abort() };
  expect((await outcomeOf({ ...trial, keep }, options)).failure).toBe(`Interrupted.\n${ending}`);
});

test.each([
  [undefined, "{ process: auto, verify: [ls] }", ["auto", "auto", "auto"]],
  ["afk", "{ process: auto, verify: [ls] }", ["auto", "auto", "auto"]],
  ["full", "{ process: auto, verify: [ls] }", ["full", "standard", 3]],
  [
    "full",
    "{ process: auto, verify: [ls], research: quick, review: { reviewers: 1 } }",
    ["full", "quick", 1],
  ],
] as const)(
  "--mode %s on %s gives the process, research and reviewers %j",
  async (mode, written, expected) => {
    const { config } = (await tinyRepository(written).trialOf("Say hello", mode)).project;
    expect([config.process, config.research, config.review.reviewers]).toEqual(expected);
  },
);

test.each([
  [undefined, undefined, "Read fractions", "full"],
  [undefined, "light", "Say which recipe", "auto"],
  ["feature", "light", "Read fractions", "full"],
  ["small", undefined, "Say which recipe", "auto"],
  ["small", "full", "Say which recipe", "full"],
] as const)(
  "--sample %s and --mode %s give the issue %j under process: %s",
  async (sample, mode, title, process) => {
    const { task, config } = (await sampleTrial({ sample, mode, agentCommand: undefined, signal })).project;
    expect([task.title, config.process]).toEqual([expect.stringContaining(title), process]);
  },
);
