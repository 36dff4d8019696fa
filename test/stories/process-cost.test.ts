/** The benchmark's `process` row, which runs on a simulated clock. docs/use/cost.md gives these counts. */

import { expect, test } from "vitest";
import { longestChain } from "../../bench/process/play.ts";
import { countWork, targetOf, WORK } from "../../bench/rows/process.ts";

test.for<[keyof typeof WORK, runsInARow: number, runs: number, calls: number, accepts: number]>([
  ["A small change", 3, 5, 3, 1],
  ["A small change with `slicewise:light`", 3, 5, 3, 1],
  ["Nothing to build", 1, 2, 1, 0],
  ["A question", 1, 1, 1, 0],
  ["A small `/uat fix`", 2, 4, 2, 1],
  ["Three slices", 7, 17, 11, 2],
])(
  "%s: %i runs in a row, %i runs, %i calls, %i accepts",
  async ([name, runsInARow, runs, calls, accepts]) => {
    const counts = await countWork(WORK[name]);
    expect(counts).toMatchObject({ runsInARow, runs, calls, accepts });
    expect(targetOf(WORK[name].limits, counts), JSON.stringify(counts)).toMatchObject({ isMet: true });
  },
);

test.for([
  ["0-5 0-3", 1],
  ["0-5 5-9", 2],
  ["0-9 1-2 3-4 9-10", 3],
] as const)("the runs %s are %i in a row", ([times, length]) => {
  const spans = times.split(" ").map((span) => span.split("-").map(Number));
  expect(longestChain(spans.map(([start = 0, end = 0]) => ({ start, end })))).toBe(length);
});

test("one count over its limit misses the target", () => {
  const counts = { runsInARow: 3, runs: 5, calls: 3, accepts: 1, seconds: 1, usd: 1, timesFloor: 1.76 };
  expect(targetOf(WORK["A small change"].limits, counts)?.isMet).toBe(false);
});
