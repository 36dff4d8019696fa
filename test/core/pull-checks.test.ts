import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { configSchema } from "../../src/core/config/schema.ts";
import { testCommand, testCommandProblem } from "../../src/core/model/test-command.ts";
import { pointsIn } from "../../src/core/pull/acceptance/points.ts";
import { isHeadOlder } from "../../src/core/pull/head.ts";
import { needOf } from "../../src/core/pull/proof/need.ts";
import { resultOf } from "../../src/core/pull/proof/result.ts";

const entry = { mode: "100644", sha: "a", size: 1 };

/** A path that starts with a minus is deleted. */
function need(
  paths: string,
  settings: object = { verify: ["all"], proof: { test: "run {files}" } },
  isComplete = true,
) {
  const files = paths.split(" ").map((path) => ({
    path: path.replace(/^-/, ""),
    before: entry,
    after: path.startsWith("-") ? null : entry,
  }));
  const found = needOf({ files, mergeBase: "base", isComplete } as any, configSchema.parse(settings));
  return found.kind === "run"
    ? `${found.proof.command}${found.isWholeSuite ? ", controlled" : ""}`
    : found.kind;
}

test.each([
  ["README.md docs/guide.mdx docs/shot.png LICENSE", "exempt"],
  ["a.test.ts -test/old.py CHANGELOG.md", "exempt"],
  ["requirements.txt", "untested"],
  ["docs/conf.py", "untested"],
  ["src/page.mdx", "untested"],
  ["src/a.ts -src/a.test.ts", "untested"],
  ["src/a.ts src/a.test.ts test/helper.ts -src/b.test.ts", "run src/a.test.ts"],
  ["a.py tests/conftest.py tests/test_a.py tests/fixtures/test_b.py", "run tests/test_a.py"],
  ["lib/a.js test/a.js test/support/server.js test/a.json", "run test/a.js"],
  ["lib/a.js test/helpers.js", "all, controlled"],
  ["src/a.ts src/__snapshots__/a.test.ts.snap", "all, controlled"],
])("a change of %s: %s", (paths, expected) => {
  expect(need(paths)).toBe(expected);
});

test("a command that cannot name the tests is controlled, and a change that cannot be listed is never exempt", () => {
  const many = Array.from({ length: 3000 }, (_, index) => `src/${"long/".repeat(8)}${index}.test.ts`);
  expect(need(`a.ts ${many.join(" ")}`)).toBe("all, controlled");
  expect(need("a.rs tests/a.rs", { proof: { test: "cargo test" } })).toBe("cargo test, controlled");
  expect(need("a.ts a.test.ts", {})).toBe("no-command");
  expect(need("README.md", {}, false)).toBe("unlisted");
});

test("every name reaches the program as one argument, and never as an option", () => {
  const names = [
    "a b.js",
    "it's.js",
    "$(echo x)`echo y`$HOME.js",
    "*",
    "a\nb",
    "{folders}$&",
    "--config=x",
    "@args",
  ];
  const printed = execFileSync("bash", ["-c", testCommand("printf '%s\\0' {files}", names)], {
    encoding: "utf8",
  });
  expect(printed.split("\0").slice(0, -1)).toEqual(
    names.map((name) => (/^\w/.test(name) ? name : `./${name}`)),
  );
  expect(testCommand("go test {folders}", ["a_test.go", "x/a_test.go", "x/b_test.go"])).toBe(
    "go test ./ ./x/",
  );
});

test.each([
  "npx vitest run {files}",
  "make && (go test {folders}); echo 'done'",
  "cargo test",
  "run ${FILE} {files}",
])("proof.test may be %s", (command) => expect(testCommandProblem(command)).toBeNull());

test.each([
  'run "{files}"',
  "sh -c 'run {files} -v'",
  'sh -c "run \\" {files} -v"',
  "make test FILES={files}",
  "eval run {files}",
  "echo `run {files} `",
  "run # {files}",
  "run {file}",
  "run { files }",
])("proof.test may not be %s", (command) => {
  expect(configSchema.safeParse({ proof: { test: command } }).error?.message).toContain("{files}");
});

const run = (stage: string, exitCode: number | null, more = {}) =>
  ({ stage, exitCode, command: "test", output: "", flaky: false, ...more }) as any;
const onHead = run("proof-head", 0);

test.each([
  ["proven", [run("proof-base", 1), onHead], []],
  ["proven", [run("proof-base", 139), onHead], [run("verify", 0)]],
  ["proven-by-loading", [run("proof-base", 2, { output: "ImportError: cannot import name" }), onHead], []],
  ["head-not-set-up", [run("setup", 1)], []],
  ["fails-on-head", [run("proof-base", 1), run("proof-head", null)], []],
  ["base-not-set-up", [run("setup", 0), run("setup", 1), onHead], []],
  ["passes-on-base", [run("proof-base", 0), onHead], []],
  ["not-run-on-base", [run("proof-base", null), onHead], []],
  ["not-run-on-base", [run("proof-base", 127), onHead], []],
  ["not-run-on-base", [run("proof-base", 1, { output: "\nNo test files found, exiting" }), onHead], []],
  ["flaky", [run("proof-base", 1), run("proof-head", 0, { flaky: true })], []],
  ["flaky", [run("proof-base", 1), onHead], [run("verify", 0, { flaky: true })]],
  ["base-is-red", [run("proof-base", 1), onHead], [run("verify", 1)]],
  ["fails-on-head", [run("service", 1)], []],
  ["not-run-on-base", [run("service", 1), onHead], []],
  ["proven-by-loading", [run("proof-base", 1, { without: ["web"] }), onHead], []],
])("a proof is %s (%#)", (expected, runs, control) => {
  expect(resultOf(runs, control)).toBe(expected);
});

test.each([
  ["Only prose.", ["The title"]],
  [
    "- One\n  and more\n  - nested\n- [x] Two\n- ~~Three~~\n\n> - Quoted\n\n```\n- Code\n```",
    ["One and more nested", "Two"],
  ],
  [
    "- Background\n\n**Acceptance criteria**\n\n1. First\n2. Second\n\n## Notes\n\n- A note",
    ["First", "Second"],
  ],
  ["Steps to reproduce:\n\n1. Click\n\n### Checklist\n\n- [x] I have read the guide", ["The title"]],
  ["- Fixes #12\n- Fix sorting", ["Fix sorting"]],
])("the points of %j", (body, expected) => {
  expect(pointsIn({ title: "The title", body })).toEqual(expected);
});

test.each([
  ["an earlier decision saw it before the comment", { isOld: true, at: 1000 }, true, true],
  ["this decision saw it first, by a clock that is behind GitHub's", { at: 1000 }, true, false],
  [
    "an earlier decision saw it, when GitHub did not list the comment yet",
    { isOld: true, at: 7000 },
    true,
    false,
  ],
  ["it has only our older check, on a fork", { isFirst: true }, true, false],
  ["it has only our older check, on a branch that had no ledger", { isFirst: true }, false, true],
  ["it has our older check, on a branch that the ledger saw move", { isFirst: false }, false, false],
])("whether a head is older than a command, if %s", (_case, seen, isFork, expected) => {
  const heads = new Map([[1, { head: "a", ...seen }]]);
  const turn = { state: { heads }, isOld: () => "isOld" in seen };
  const pull = { number: 1, head: "a", isFork, checks: [{ isOwn: true, startedAt: 1000 }] };
  expect(isHeadOlder(turn as any, pull as any, { createdAt: 5000 } as any)).toBe(expected);
});
