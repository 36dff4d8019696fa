/** The benchmark's backlog, at a small size: the default pacing, the sweep on, and GitHub's limits enforced. */

import { expect, test } from "vitest";
import { waitBehindBacklog } from "../../bench/rows/backlog.ts";

test.each([false, true])(
  "people go before a backlog of 100, which gets its gates first, if check runs' being content is %s",
  async (areContent) => {
    const { closing, gate, command, refusals, checks } = await waitBehindBacklog(
      100,
      areContent,
      [5000, 120_000],
    );
    expect(closing.writes).toBeLessThanOrEqual(2);
    expect(Math.max(gate.writes, command.writes)).toBeLessThanOrEqual(10);
    expect(Math.max(closing.seconds, gate.seconds, command.seconds)).toBeLessThanOrEqual(10);
    expect(refusals).toBe(0);

    const first = checks.slice(0, 100);
    expect(first.filter(({ name }) => name !== "slicewise / gate")).toEqual([]);
    expect(checks.length).toBeGreaterThan(100);
    // Eight keys are read at once, so the first two to be ready are not always the newest.
    const pulls = first.slice(2).map(({ pull }) => pull);
    expect(pulls).toEqual(pulls.toSorted((a, b) => b - a));
  },
  120_000,
);
