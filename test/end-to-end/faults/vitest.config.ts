import { defineConfig } from "vitest/config";

export default defineConfig({
  // Node 20 has no `await using`, so it must be compiled away.
  oxc: { target: "node20" },
  test: {
    include: ["test/end-to-end/faults/*.spec.ts"],
    reporters: ["verbose"],
    maxConcurrency: 10,
    // A play that is stuck says so long before.
    testTimeout: 7_200_000,
    hookTimeout: 300_000,
  },
});
