import { expect, test } from "vitest";
import { backOffUntil, type History } from "../../src/core/runs/attempts.ts";

test.each([
  [undefined, 30_000],
  [5000, 30_000],
  [300_000, 300_000],
  [86_400_000, 900_000],
])("after an outage whose provider names the time %s, the next run starts at %i", (resumeAt, expected) => {
  expect(backOffUntil({ outagesInARow: [{ at: 0, resumeAt }] } as unknown as History)).toBe(expected);
});
