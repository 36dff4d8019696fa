/** Random histories, played against the rules in a small world of their own. HISTORY_SEED=17 tells one, and the system test plays many. */

import { expect, test } from "vitest";
import { play } from "./play.ts";

const SEED = process.env.HISTORY_SEED;

test.each(SEED ? [Number(SEED)] : [])("history %i keeps the promises", async (seed) => {
  const { reached, story } = await play(seed);
  process.stdout.write(`${story()}\n`);
  expect(["done", "stopped", "waiting"].filter((ending) => reached.has(ending))).toHaveLength(1);
});

test("a seed always plays the same history", async () => {
  expect((await play(7)).story()).toBe((await play(7)).story());
});
