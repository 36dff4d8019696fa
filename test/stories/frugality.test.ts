/** The benchmark's rows that count requests, which no machine's speed can change. */

import { expect, test } from "vitest";
import { countBurst, MIXES } from "../../bench/rows/burst.ts";
import { countEchoes } from "../../bench/rows/echo.ts";
import { countRejudging } from "../../bench/rows/rejudge.ts";
import { countSliceWrites, PLANS } from "../../bench/rows/slice.ts";
import { countSweeps } from "../../bench/rows/sweep.ts";
import { REPO } from "../support/story/person.ts";
import { startStory } from "../support/story/story.ts";
import { GATES_ONLY, openIds } from "./gates/acts.ts";

test("an event that cannot change a verdict costs no request", async () => {
  const { idle, finding } = await countEchoes();
  expect(Object.entries(idle).filter(([, requests]) => requests !== 0)).toEqual([]);
  expect(finding).toBeGreaterThan(0);
});

test("judging an unchanged pull request again costs one read", async () => {
  expect((await countRejudging()).warm).toMatchObject([{ route: "/graphql", isWrite: false }]);
});

test.each(["all BLOCKER", "all MINOR"] as const)(
  "50 findings within a second, %s, cost at most 15 requests",
  async (mix) => {
    expect((await countBurst("manual", MIXES[mix])).requests).toBeLessThanOrEqual(15);
  },
);

test("in a burst the gate closes as soon as it is looked at, and the rest is shown within the second", async () => {
  await using story = await startStory(GATES_ONLY);
  const pull = await story.developer.opensPull();
  async function raisesAtOnce(body: string) {
    await story.maintainer.api.issues.createComment({ ...REPO, issue_number: pull, body });
    await story.settle();
  }
  await raisesAtOnce("MINOR: one");
  await raisesAtOnce("MINOR: two");
  await raisesAtOnce("BLOCKER: three");
  await story.wait({ seconds: 0.35 });
  expect([await story.gate(pull), await openIds(story, pull)]).toEqual(["failure", ["M1"]]);
  await story.wait({ seconds: 0.65 });
  expect(await openIds(story, pull)).toEqual(["B1", "M1", "M2"]);
  expect(await story.labels(pull)).toEqual(["sw:severity/blocker"]);
});

test("a clean slice costs at most 40 writes", async () => {
  const writes = await countSliceWrites(PLANS["two in a row"]);
  expect(writes.length / 2).toBeLessThanOrEqual(40);
});

test("an idle sweep costs one request for each repository, and two to list them", async () => {
  expect((await countSweeps(2, 5)).idle * 2).toBe(2 + 2);
});
