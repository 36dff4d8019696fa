import { expect, test } from "vitest";
import { callsFor, judgeCall } from "../../src/cli/doctor/trial-calls.ts";
import { judgeAgentJob, judgeIsolation } from "../../src/cli/doctor/trial.ts";
import { trialContext, trialPrompt } from "../../src/cli/doctor/trial-task.ts";
import { type Config, DEFAULT_CONFIG } from "../../src/core/config/schema.ts";
import { REPORTS } from "../../src/core/model/reports.ts";
import { ROLES } from "../../src/core/model/roles.ts";
import { renderPrompt } from "../../src/core/prompts/render.ts";

const HEAD = "a".repeat(40);
const MINE = { command: "mine" };
const USUAL = ["claude builder medium", "claude planner large", "claude scribe small"];

test.for<[string, Partial<Config>, string[]]>([
  ["by default, one for each tier", {}, USUAL],
  [
    "one model on every tier, as a writer and a reader",
    { models: { small: "one", medium: "one", large: "one" } },
    USUAL.slice(0, 2),
  ],
  [
    "another vendor's reviewer",
    { roles: { reviewer: { agent: "codex" } } },
    ["claude builder medium", "claude planner large", "codex reviewer large", "claude scribe small"],
  ],
  ["an effort", { roles: { scout: { effort: "low" } } }, [...USUAL, "claude scout small"]],
  ["a custom agent", { agent: MINE }, ["mine builder medium", "mine scout small"]],
  ["a tester that is never called", { roles: { tester: { agent: "codex" } } }, USUAL],
  [
    "a tester",
    { roles: { tester: { agent: "codex" } }, proof: { ...DEFAULT_CONFIG.proof, acceptanceTests: true } },
    [...USUAL, "codex builder medium"],
  ],
  ["a custom fixer", { roles: { fixer: { agent: MINE } } }, [...USUAL, "mine fixer medium"]],
  [
    "a custom scribe, which also builds docs",
    { roles: { scribe: { agent: MINE } } },
    [...USUAL.slice(0, 2), "claude scout small", "mine scribe small", "mine builder small"],
  ],
])("the calls: %s", ([, config, expected]) => {
  const calls = callsFor({ ...DEFAULT_CONFIG, ...config }, HEAD);
  const told = calls.map(
    ({ agent, role, tier }) => `${typeof agent === "string" ? agent : agent.command} ${role} ${tier}`,
  );
  expect(told).toEqual(expected);
  expect(new Set(calls.map(({ name }) => name)).size).toBe(calls.length);
});

test.for(ROLES)("the %s is asked for a valid report, and its context makes a whole prompt", (role) => {
  const report = JSON.parse(trialPrompt(role, "read").trim().split("\n").at(-1)!);
  expect(REPORTS[role].safeParse(report).error).toBeUndefined();
  expect(renderPrompt(role, trialContext(role, DEFAULT_CONFIG, HEAD))).not.toContain("undefined");
});

test("a call that reaches its cap has found the model, and only warns", () => {
  const [call] = callsFor(DEFAULT_CONFIG, HEAD);
  const calls = [{ name: call!.name, outcome: "failed", reason: "Its cap.", atCap: true }];
  expect(judgeCall(call!, { calls, changes: [] } as never, { url: "URL" }).status).toBe("warn");
});

test("what an older Action does not say is never taken for a pass", () => {
  const result = { kind: "agent", calls: [{ outcome: "reported" }], changes: [{}] };
  const run = { url: "URL", secrets: [], result } as never;
  const toUpdate = { status: "warn", fix: expect.stringContaining("slicewise init") };
  expect([...judgeAgentJob(run, null), ...judgeIsolation([{ run }])]).toMatchObject([toUpdate, toUpdate]);
});
