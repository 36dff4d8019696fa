// docs/develop/testing.md says what each suite is for.
import { availableParallelism } from "node:os";
import { configDefaults, defineConfig, type TestProjectInlineConfiguration } from "vitest/config";

const SYSTEM = "test/**/*.system.test.ts";
const HISTORIES = "test/core/histories/**/*.test.ts";
const UNIT = "test/{core,app,store}/**/*.test.ts";
/** Importing nock takes over a process's HTTP, so these share workers only with each other. */
const NOCK = ["test/github/**/*.test.ts", "test/probot/receive.test.ts"];

function project(
  name: string,
  include: string[],
  exclude: string[],
  settings = {},
): TestProjectInlineConfiguration {
  return {
    extends: true,
    test: { name, include, exclude: [...configDefaults.exclude, ...exclude], ...settings },
  };
}

export default defineConfig({
  // Node 20 has no `await using`, so it must be compiled away.
  oxc: { target: "node20" },
  test: {
    maxWorkers: availableParallelism(),
    // A worker keeps its modules, so the App and GitHub's descriptions load once for each core.
    isolate: false,
    restoreMocks: true,
    unstubEnvs: true,
    // V8 would otherwise compile again, at each story, what the last one used. No core is free to help it collect.
    execArgv: ["--no-flush-bytecode", "--max-semi-space-size=64", "--single-threaded-gc"],
    // Tests run real git and real child processes; the limit only catches a hang.
    testTimeout: 180_000,
    hookTimeout: 60_000,
    projects: [
      project("unit", [UNIT], [SYSTEM, HISTORIES]),
      project("nock", NOCK, [SYSTEM]),
      project("histories", [HISTORIES], [SYSTEM]),
      project("stories", ["test/**/*.test.ts"], [SYSTEM, UNIT, ...NOCK]),
      // It has a worker more than there are cores, since real servers spend much of their time waiting.
      project("system", [SYSTEM], [], {
        maxWorkers: availableParallelism() + 1,
        sequence: { groupOrder: 1 },
      }),
    ],
  },
});
