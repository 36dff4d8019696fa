import { expect, test } from "vitest";
import { decided, startService } from "../app/harness.ts";

test("only a change of footprint wakes others, and only those that have one", async () => {
  const paths: Record<number, string[]> = { 1: ["a", "b"], 2: ["c"] };
  const app = await startService(({ number }) => decided({ footprint: paths[number] ?? [] }));
  await app.wake(1, 2, 3);
  app.takeDecided();
  for (const [footprint, woken] of [
    [["b", "a"], [1]],
    [["a"], [1, 2]],
    [[], [1, 2]],
  ] as const) {
    paths[1] = [...footprint];
    await app.wake(1);
    expect([...new Set(app.takeDecided())]).toEqual(woken);
  }
});
