import { configDefaults, defineConfig } from "vitest/config";

/**
 * These files share their worker's modules, so the App, GitHub's descriptions and the compiled validators
 * load once for each core. They must not use `vi.mock` or nock, or import a module that registers hooks.
 */
const SHARING = ["test/{core,docs,sandbox,stories}/**/*.test.ts"];

export default defineConfig({
  // Node 20 has no `await using`, so it must be compiled away.
  oxc: { target: "node20" },
  test: {
    // The default leaves a core free, which on two is half of them.
    maxWorkers: "100%",
    // V8 would otherwise drop and compile again, at each story, the code that the last one used.
    execArgv: ["--no-flush-bytecode", "--max-semi-space-size=64"],
    // Stories run real git and real child processes; the limit only catches a hang.
    testTimeout: 180_000,
    hookTimeout: 60_000,
    projects: [
      {
        extends: true,
        test: {
          name: "isolated",
          include: ["test/**/*.test.ts"],
          exclude: [...configDefaults.exclude, ...SHARING],
        },
      },
      {
        extends: true,
        test: { name: "sharing", include: SHARING, isolate: false, restoreMocks: true, unstubEnvs: true },
      },
    ],
  },
});
