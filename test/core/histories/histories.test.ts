/**
 * Random histories, played against the rules in a small world of their own.
 * HISTORY_SEED=17 plays one and prints its story; HISTORY_RUNS=20000 plays more.
 */

import { expect, test } from "vitest";
import { bundledPlay } from "./bundled.ts";

const play = bundledPlay();

const SEED = process.env.HISTORY_SEED;
const RUNS = Number(process.env.HISTORY_RUNS ?? 2000);
const SEEDS_PER_TEST = 500;

/** How many histories in a thousand must get there, lest the test pass by never reaching what it guards. */
const MUST_REACH = {
  done: 130,
  stopped: 10,
  waiting: 300,
  landed: 100,
  "slice merged": 100,
  "merged by a person": 35,
  "asked questions": 45,
  promoted: 30,
  "re-planned": 60,
  "slice dropped": 15,
  "scope granted": 35,
  "failed verification": 70,
  "unproven criterion": 15,
  "fix slice": 10,
  synced: 4,
  "conflict resolved": 35,
  "acceptance voided": 2,
  "waiting for a finding's author": 10,
  "out of rounds": 70,
  "out of dollars": 30,
  "out of runs": 40,
  "at a daily limit": 10,
  "out of attempts": 10,
  "too many outages": 4,
  "refused by GitHub": 50,
};

const firstSeeds = Array.from(
  { length: Math.ceil(RUNS / SEEDS_PER_TEST) },
  (_, index) => index * SEEDS_PER_TEST + 1,
);

test.each(SEED ? [Number(SEED)] : [])("history %i keeps the promises", (seed) => {
  const { reached, story } = play(seed);
  process.stdout.write(`${story()}\n`);
  expect(["done", "stopped", "waiting"].filter((ending) => reached.has(ending))).toHaveLength(1);
});

test.each(SEED ? [] : firstSeeds)(
  `${SEEDS_PER_TEST} histories from seed %i keep the promises, and reach every state`,
  async (first) => {
    const histories: ReadonlySet<string>[] = [];
    for (let seed = first; seed < first + SEEDS_PER_TEST; seed++) {
      histories.push(play(seed).reached);
      // Lets the worker answer the test runner.
      await new Promise(setImmediate);
    }
    const tooRare = Object.entries(MUST_REACH)
      .map(([state, rate]) => ({
        state,
        least: Math.ceil((rate * SEEDS_PER_TEST) / 1000),
        reached: histories.filter((reached) => reached.has(state)).length,
      }))
      .filter(({ least, reached }) => reached < least);
    expect(tooRare).toEqual([]);
  },
  // Only to catch a hang: on a busy machine these take many times their own CPU time.
  900_000,
);

test("a seed always plays the same history", () => {
  expect(play(7).story()).toBe(play(7).story());
});
