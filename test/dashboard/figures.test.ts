import { expect, test } from "vitest";
import { gateCounts } from "../../src/core/view/words.ts";
import { trendsPage } from "../../src/dashboard/pages/trends.ts";

test.each([
  [0, "0%"],
  [1, "1%"],
  [299, "99%"],
  [300, "100%"],
])("a bot with %i of 300 findings acted on has %s", async (actedOn, shown) => {
  const bots = [{ bot: "critic[bot]", actedOn, dropped: 0, leftOpen: 300 - actedOn, undecided: 0 }];
  const page = trendsPage({ weeks: [], bots }, { now: 0, path: "", page: 1, refreshes: false });
  expect((await page).toString()).toContain(`>${shown} · ${actedOn} of 300<`);
});

test.each([
  [0, 1, "The one open pull request is not held"],
  [1, 1, "The one open pull request is held"],
  [0, 2, "None of 2 open pull requests is held"],
  [2, 3, "2 of 3 open pull requests are held"],
])("%i held of %i reads: %s", (held, open, words) => {
  expect(gateCounts({ open, held })).toBe(words);
});
