import { defineConfig } from "vitest/config";

export default defineConfig({
  // Node 20 has no `await using`, so it must be compiled away.
  oxc: { target: "node20" },
  test: { include: ["test/release/record/*.spec.ts"], testTimeout: 600_000, hookTimeout: 60_000 },
});
