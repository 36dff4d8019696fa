import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { obstacleToLanding, obstacleToWork } from "../../src/cli/doctor/blockers.ts";
import { judgeCi } from "../../src/cli/doctor/ci.ts";
import { judgeRun } from "../../src/cli/doctor/trial.ts";
import type { Verdict } from "../../src/cli/doctor/verdict.ts";
import { judgeWorkflow } from "../../src/cli/doctor/workflow.ts";
import { DEFAULT_CONFIG } from "../../src/core/config/schema.ts";
import type { Run } from "../../src/core/model/facts.ts";
import { inProject } from "../runner/programs.ts";

const TEMPLATE = readFileSync(inProject("templates/slicewise.yml"), "utf8");

const told = (verdicts: Verdict[]) =>
  verdicts.map(({ status, summary, fix }) => `${status}: ${summary} ${fix}`).join("\n");

test.each([
  ["${{ inputs.id }}\n", "${{inputs.id}}\n", /^$/],
  ["run-name: Slicewise", "run-name: Ticket", /^fail: `run-name`/],
  ["      blob:\n", "      ticket:\n", /^fail: .*input `blob`.*\nfail: The input `ticket` is required/],
  ["    name: verify", "    name: Tests", /^fail: The workflow has no job named `verify`/],
  ["uses: ./.github/actions/slicewise", "uses: ./other", /^fail: The job `agent` does not use/],
  ["name: slicewise-result", "name: result", /^fail: The job `agent` does not upload/],
  ["contents: read", "contents: write", /^fail: The job `agent` .*a token that writes/],
  ["actions: read", "checks: read", /^fail: The job `agent` may not read/],
  ["cache-mode: read", "", /^warn: The job `agent`.*\nwarn: The job `verify`/],
  ["persist-credentials: false", "fetch-depth: 0", /^warn: `fetch-depth` .*no effect.*history: full[^\n]*$/],
  ["persist-credentials: false", "submodules: recursive", /^warn: `submodules` .*no effect/],
  ["persist-credentials: false", "lfs: true", /^warn: `lfs` .*no effect/],
  ["persist-credentials: false", "lfs: false\n          fetch-depth: 1", /^$/],
  ["persist-credentials: false", "lfs: true\n          repository: acme/tools", /^$/],
  ["name: verify", "name: *verify", /^fail: .*not valid YAML: Unresolved alias/],
  ["jobs:", "jobs: [", /^fail: .*not valid YAML: .* at line \d+/],
])("in the workflow, %j becomes %j", (before, after, expected) => {
  expect(TEMPLATE).toContain(before);
  expect(told(judgeWorkflow(TEMPLATE.replace(before, () => after)))).toMatch(expected);
});

test.each([
  ["[push]", /^$/],
  ["{ pull_request: , push: { branches: [main] } }", /^$/],
  ["{ push: { branches: [main, 'release/*'] } }", /^$/],
  ["{ push: { tags: ['v*'] }, schedule: [{ cron: '0 0 * * *' }] }", /^$/],
  ["{ pull_request: { branches: [main, 'slicewise/**'] } }", /^$/],
  ["{ pull_request: { branches: ['[a-z]+', 'slicewises?/[0-9]+/*'] } }", /^$/],
  ["{ pull_request: { branches: main } }", /^warn: .*skips the slices.*end of `on.pull_request.branches`/],
  ["{ pull_request: { branches: [main, 'slicewise/*'] } }", /^warn: .*skips the slices/],
  ["{ push: { branches: ['*'] } }", /^warn: .*does not run for Slicewise's pull requests\./],
  ["{ push: { branches: ['**', '!slicewise/**'] } }", /^warn: .*does not run/],
  ["{ push: { branches-ignore: ['slicewise/**'] } }", /^warn: .*`on.push.branches-ignore` spare/],
  ["{ pull_request: { branches: ['**+', '?'] } }", /^$/],
  ["{ push: { branches: [*-dev] } }", /^warn: .*not a valid workflow/],
  ["[", /^warn: .*not a valid workflow/],
])("CI on %s", (on, expected) => {
  const setting = { base: "main", landing: "task-branch", required: [] } as const;
  expect(told(judgeCi("ci.yml", `on: ${on}\njobs: { test: {} }`, setting))).toMatch(expected);
});

test("CI that skips another base is given the line that adds it", () => {
  const setting = { base: "develop", landing: "task-branch", required: [], checks: true } as const;
  const on = "{ pull_request: { branches: [main, 'slicewise/**'] } }";
  expect(told(judgeCi("ci.yml", `on: ${on}\njobs: { test: {} }`, setting))).toMatch(
    /does not run[^]*`branches: \[main, "slicewise\/\*\*", develop\]`/,
  );
});

test("CI that skips a landing fails if its check is required, and on trunk no slice is skipped", () => {
  const setting = { base: "main", landing: "trunk", required: ["Test (20)"] } as const;
  const judged = (on: string) =>
    told(judgeCi("ci.yml", `on: ${on}\njobs: { unit: { name: Test } }`, setting));
  expect(judged("{ push: { branches: [main, 'dev/**'] } }")).toMatch(/^fail: .*need its check `Test \(20\)`/);
  expect(judged("{ pull_request: { branches: [main] } }")).toBe("");
});

test.each([
  ["branch_name_pattern", { operator: "starts_with", pattern: "feature/" }, true],
  ["branch_name_pattern", { operator: "regex", pattern: "(?i)^(FEATURE|SLICEWISE)/" }, undefined],
  ["branch_name_pattern", { operator: "regex", pattern: "\\A(?P<kind>\\w+)/.+\\z" }, undefined],
  ["branch_name_pattern", { operator: "regex", pattern: "^[[:alpha:]]+/" }, false],
  ["branch_name_pattern", { operator: "regex", pattern: "(?U)a+" }, false],
  ["branch_name_pattern", { operator: "contains", pattern: "/", negate: true }, true],
  ["commit_author_email_pattern", { operator: "ends_with", pattern: "@example.com" }, true],
  ["committer_email_pattern", { operator: "ends_with", pattern: "github.com" }, undefined],
  ["commit_message_pattern", { operator: "starts_with", pattern: "feat" }, false],
  ["pull_request", {}, true],
  ["required_signatures", undefined, undefined],
  ["a_rule_of_the_future", undefined, undefined],
])("on Slicewise's branches, %s %j is fatal: %s", (type, parameters, isFatal) => {
  const scene = {
    branch: "slicewise/1/s1",
    botEmail: "1+app[bot]@users.noreply.github.com",
    config: DEFAULT_CONFIG,
  };
  expect(obstacleToWork({ type, parameters, ruleset_id: 1 }, scene)?.isFatal).toBe(isFatal);
});

test("where people merge, it is no obstacle that only they may", () => {
  const scene = { branch: "main", botEmail: "", config: { ...DEFAULT_CONFIG, merge: "manual" } } as const;
  expect(obstacleToLanding({ type: "update", ruleset_id: 1 }, scene)).toBeNull();
});

test("a trial passes only if its commands and its run do, and never quotes a secret", () => {
  const run = (command: object, more: Partial<Run> = {}) => {
    const commands = [
      { stage: "setup", command: "make", exitCode: 0, output: "said", flaky: false, ...command },
    ];
    return told(
      judgeRun({
        url: "URL",
        conclusion: "success",
        secrets: [],
        result: { kind: "verify", commands },
        ...more,
      } as Run),
    );
  };
  expect(run({})).toMatch(/^ok: setup `make` passed/);
  expect(run({ flaky: true })).toMatch(/^warn/);
  expect(run({}, { conclusion: "failure" })).toContain(
    "fail: The commands passed, but the run ended in failure",
  );
  expect(run({}, { conclusion: "failure", result: null })).toMatch(/^fail: .*no result/);
  expect(run({ exitCode: 127 })).toMatch(/^fail: .*\n\| said A program is missing/);
  expect(run({ exitCode: null, timedOut: true })).toMatch(/limit of 30 minutes.*`limits\.runMinutes`/s);
  expect(run({ exitCode: 128, output: "fatal: No names found, cannot describe" })).toContain("history: full");
});
