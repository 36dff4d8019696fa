import { spawnSync } from "node:child_process";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { networkInterfaces, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { expect, test } from "vitest";
import { lack } from "./need.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const INSIDE = "SLICEWISE_TEST_NETNS";
const TIMEOUT_MS = 600_000;

/** Runs the arguments that follow it in a new network namespace, with only loopback up. */
const UNSHARE_ARGS = [
  process.getuid?.() === 0 ? "-n" : "-rn",
  "sh",
  "-c",
  'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"',
  "sh",
];

/**
 * Like `describe`, for tests that must not be able to reach the network. Call it once in a file that has no
 * other tests, with `import.meta.url`. The file is run again by a second vitest, in a loopback-only network
 * namespace with a throwaway home and a cleared environment; every server and child that the tests start is
 * in there with them. Outside, it shows as one test.
 */
export function describeInNetns(name: string, fileUrl: string, tests: () => void) {
  if (process.env[INSIDE]) {
    assertInNetns();
    tests();
    return;
  }

  test(`${name} (in a loopback-only network namespace)`, { timeout: TIMEOUT_MS }, async (context) => {
    if (spawnSync("unshare", [...UNSHARE_ARGS, "true"]).status !== 0)
      lack(context, "Needs Linux, `unshare` and `ip`, and root or unprivileged user namespaces.");

    const { PATH, CI, ONLY_PATH } = process.env;
    const home = await mkdtemp(join(tmpdir(), "slicewise-netns-"));
    try {
      const report = join(home, "report.json");
      const vitest = [
        process.execPath,
        join(ROOT, "node_modules/vitest/vitest.mjs"),
        "run",
        fileURLToPath(fileUrl),
      ];
      const reporters = ["--reporter=verbose", "--reporter=json", `--outputFile.json=${report}`];
      const run = await execa("unshare", [...UNSHARE_ARGS, ...vitest, ...reporters, "--maxWorkers=1"], {
        cwd: ROOT,
        extendEnv: false,
        env: { PATH, CI, ONLY_PATH, HOME: home, NO_COLOR: "1", [INSIDE]: "1" },
        all: true,
        reject: false,
        cancelSignal: context.signal,
      });
      expect(run.exitCode, `The tests failed inside the namespace:\n${run.all}`).toBe(0);
      const { numPassedTests, numTotalTests } = JSON.parse(await readFile(report, "utf8"));
      expect(numTotalTests).toBeGreaterThan(0);
      if (numPassedTests < numTotalTests)
        lack(context, `${numTotalTests - numPassedTests} of ${numTotalTests} tests skipped:\n${run.all}`);
    } finally {
      await rm(home, { recursive: true, force: true });
    }
  });
}

/** The real Claude Code CLI. Its path is given out only inside the namespace. */
export function realClaudePath() {
  assertInNetns();
  return join(ROOT, "test/tools/node_modules/.bin/claude");
}

/** The real Codex CLI. Its path is given out only inside the namespace. */
export function realCodexPath() {
  assertInNetns();
  return join(ROOT, "test/tools/node_modules/.bin/codex");
}

function assertInNetns() {
  const loopbackOnly = Object.keys(networkInterfaces()).join() === "lo";
  if (!process.env[INSIDE] || !loopbackOnly) {
    throw new Error("This must run inside describeInNetns, where there is no network but loopback.");
  }
}
