import { defineConfig } from "vitest/config";

export default defineConfig({
  // Node 20 has no `await using`, so it must be compiled away.
  oxc: { target: "node20" },
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["test/tools/**"],
    // Stories run real git and real child processes; the limit only catches a hang.
    testTimeout: 180_000,
    hookTimeout: 60_000,
  },
});
