import { expect, test } from "vitest";
import { DEFAULT_CONFIG } from "../../src/core/config/schema.ts";
import { baseHints } from "../../src/core/task/build/base-hints.ts";
import { explainRefusal } from "../../src/runner/network/router.ts";

const PLAIN = {
  checkout: DEFAULT_CONFIG.checkout,
  submodules: [],
  lfsPatterns: [],
  verifiesWithDocker: false,
};
const run = (output: string, exitCode: number | null = 1) =>
  ({ stage: "verify", command: "make test", exitCode, output, flaky: false }) as const;

test.for([
  ["fatal: No names found, cannot describe anything.", 128, "history: full"],
  [
    "fatal: ambiguous argument 'v1.0..HEAD': unknown revision or path not in the working tree.",
    1,
    "history: full",
  ],
  ["fatal: Invalid symmetric difference expression 1cb15d5...3828bda", 1, "history: full"],
  ["LookupError: setuptools-scm was unable to detect version", 1, "history: full"],
  [
    "Error: connect ECONNREFUSED 127.0.0.1:5432",
    1,
    "PostgreSQL, which is not running. Add it under `services:`",
  ],
  ["dial tcp [::1]:6379: connect: connection refused", 1, "Redis"],
  ["connect: connection refused", 1, "a server"],
  ["Could not find a valid Docker environment: connection refused", 1, "`docker: true`"],
  ["bash: docker: command not found", 127, "`docker: true`"],
  ["bash: just: command not found", 127, "A program is missing"],
  ["mkdir: cannot create directory '/opt/x': Read-only file system", 1, "Make it a step"],
] as const)("%j names one setting", ([output, exitCode, setting]) => {
  expect(baseHints([run(output, exitCode)], PLAIN)).toEqual([expect.stringContaining(setting)]);
});

test("an ordinary failure, or the output of a pass, gets no hint", () => {
  expect(baseHints([run("ECONNREFUSED is retried", 0), run("expected 2, got 3")], PLAIN)).toEqual([]);
});

test("submodules and LFS are named whatever was printed, and a setting that is on never is", () => {
  const runs = [run("fatal: bad object 1cb15d5\nCannot connect to the Docker daemon")];
  const repository = { ...PLAIN, submodules: ["vendor/zlib"], lfsPatterns: ["*.png"] };
  expect(baseHints([run("zlib.h: No such file")], repository)).toEqual([
    expect.stringMatching(/`vendor\/zlib`.*submodules: true/),
    expect.stringContaining("lfs: true"),
  ]);
  const checkout = { history: "full", submodules: true, lfs: true } as const;
  expect(baseHints(runs, { ...repository, checkout, verifiesWithDocker: true })).toEqual([]);
});

test("a restricted network is suspected only if the output names no other cause", () => {
  const restricted = { ...PLAIN, network: { hosts: [], refused: [], unproxied: [] } };
  expect(baseHints([run("Request failed with status code 502")], restricted)).toEqual([
    expect.stringMatching(/no_proxy.*`network.mode: open`/),
  ]);
  expect(baseHints([run("just: command not found", 127)], restricted)).toHaveLength(1);
  expect(baseHints([run(explainRefusal("cdn.test", "unlisted"))], restricted)).toEqual([]);
});
