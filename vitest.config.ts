import { availableParallelism } from "node:os";
import { configDefaults, defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

/**
 * These use nock or fake timers, which patch globals. All other files share their worker's modules, so the
 * App, GitHub's descriptions and the compiled validators load once for each core.
 */
const ISOLATED = ["test/github/**/*.test.ts", "test/app/scheduler.test.ts", "test/probot/receive.test.ts"];

/** With no earlier run to go by, vitest takes a small file for a quick one, and these would end the run alone. */
const SMALL_BUT_SLOW = /\/test\/(core\/histories\/histories|end-to-end\/.*|cli\/try)\.test\.ts$/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ project, moduleId }: TestSpecification): number =>
      project.name === "isolated" ? 0 : SMALL_BUT_SLOW.test(moduleId) ? 1 : 2;
    return (await super.sort(files)).toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  // Node 20 has no `await using`, so it must be compiled away.
  oxc: { target: "node20" },
  test: {
    // One more than the cores, since the tests of real servers spend much of their time waiting.
    maxWorkers: availableParallelism() + 1,
    // V8 would otherwise compile again, at each story, what the last one used. No core is free to help it collect.
    execArgv: ["--no-flush-bytecode", "--max-semi-space-size=64", "--single-threaded-gc"],
    sequence: { sequencer: SlowFirst },
    // Stories run real git and real child processes; the limit only catches a hang.
    testTimeout: 180_000,
    hookTimeout: 60_000,
    projects: [
      { extends: true, test: { name: "isolated", include: ISOLATED } },
      {
        extends: true,
        test: {
          name: "sharing",
          include: ["test/**/*.test.ts"],
          exclude: [...configDefaults.exclude, ...ISOLATED],
          isolate: false,
          restoreMocks: true,
          unstubEnvs: true,
        },
      },
    ],
  },
});
