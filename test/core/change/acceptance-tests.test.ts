import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { changedTestSettings } from "../../../src/core/change/test-settings.ts";
import { DEFAULT_CONFIG } from "../../../src/core/config/schema.ts";
import type { DiffFile } from "../../../src/core/model/facts.ts";
import { checkTests } from "../../../src/core/task/build/check-tests.ts";
import { failsAlone } from "../../../src/core/task/build/try-on-base.ts";
import type { Turn } from "../../../src/core/turn/turn.ts";
import { planOf } from "../../support/story/toy-agent.ts";

const turn = {
  config: { ...DEFAULT_CONFIG, verify: ["make"], protected: ["test/golden/"] },
  state: { adopted: { plan: planOf("apple", "pear") }, acceptanceTests: [] },
  facts: {
    get: () => ({
      entries: new Map([["test/old.sh", { mode: "100644", sha: "old", size: 1 }]]),
      isTruncated: false,
    }),
    require() {},
  },
} as unknown as Turn;

const of = (criterion: string, files: string[], command = `run ${criterion}`) => ({
  criterion,
  files,
  command,
});

test.for<[string, ReturnType<typeof of>[], fault: string | null, written?: string[]]>([
  ["a new test and its fixture", [of("C1", ["test/a.sh", "testdata/a.txt"])], null],
  ["a file that exists", [of("C1", ["test/old.sh"])], "exists already"],
  ["source", [of("C1", ["src/a.js"])], "not a test"],
  ["a manifest among the tests", [of("C1", ["test/package.json"])], "not a test"],
  ["what pytest loads for every test", [of("C1", ["test/conftest.py"])], "not a test"],
  ["a builder's test file", [of("C1", ["test/Apple.sh"])], "taken by other work"],
  ["a protected path", [of("C1", ["test/golden/a.sh"])], "is protected"],
  ["a file of two criteria", [of("C1", ["test/a.sh"]), of("C2", ["test/a.sh"])], "exactly one test"],
  ["a file of none", [], "exactly one test", ["test/a.sh"]],
  ["a file that it did not write", [of("C1", ["test/a.sh"])], "not in the change", []],
  ["another criterion", [of("C3", ["test/a.sh"])], "not asked for"],
  ["one criterion twice", [of("C1", ["test/a.sh"]), of("C1", ["test/b.sh"], "b")], "listed twice"],
  ["the builder's command", [of("C1", ["test/a.sh"], "sh test/apple.sh")], "runs this test alone"],
  [
    "a command that runs the builder's test",
    [of("C1", ["test/a.sh"], "bash ./test/apple.sh")],
    "a builder's test",
  ],
  ["one command twice", [of("C1", ["test/a.sh"], "a"), of("C2", ["test/b.sh"], "a")], "runs this test alone"],
])("the tester hands in %s", ([, tests, fault, written = tests.flatMap(({ files }) => files)]) => {
  const changes = [...new Set(written)].map((path) => ({
    action: "write" as const,
    path,
    mode: "100644",
    base64: "",
  }));
  expect(checkTests(turn, { head: "base", asked: ["C1", "C2"], tests, changes })).toEqual(
    [fault ?? []].flat().map((words) => expect.stringContaining(words)),
  );
});

test.for<[path: string, line: string, isNamed: boolean]>([
  ["vitest.config.ts", "+  exclude: ['**/a*']", true],
  ["tests/conftest.py", "+collect_ignore_glob = ['*']", true],
  ["package.json", '+  "test": "true",', true],
  ["ci/skipped.txt", "+cart_acceptance", true],
  ["package.json", '+  "left-pad": "latest",', false],
  ["README.md", "+See test/cart_acceptance.py.", false],
  ["src/cart.py", "+total = 3", false],
])("a change to %s with %j may keep a test from running: %s", ([path, patch, isNamed]) => {
  expect(changedTestSettings([{ path, patch } as DiffFile], ["test/cart_acceptance.py"])).toEqual(
    isNamed ? [path] : [],
  );
});

test.for<[command: string, exitCode: number]>([
  ["test 'a b' = c # it's red", 0],
  ["false\ntrue", 0],
  ["false | cat", 0],
  ["true", 3],
  ["./no-such-runner test/a.sh", 127],
  ["false )", 2],
])("on the base, the script for %j exits with %i", ([command, exitCode]) => {
  const script = failsAlone({ command, files: [] }, []);
  expect(spawnSync("bash", ["-eo", "pipefail", "-c", script]).status).toBe(exitCode);
});
