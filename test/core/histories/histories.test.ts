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
  done: 150,
  stopped: 10,
  waiting: 300,
  landed: 120,
  "slice merged": 100,
  "merged by a person": 40,
  "asked questions": 60,
  promoted: 30,
  "re-planned": 60,
  "slice dropped": 30,
  "scope granted": 40,
  "failed verification": 70,
  "unproven criterion": 20,
  "fix slice": 20,
  synced: 10,
  "conflict resolved": 40,
  "acceptance voided": 3,
  "waiting for a finding's author": 10,
  "out of rounds": 70,
  "out of dollars": 30,
  "out of runs": 40,
  "at a daily limit": 15,
  "out of attempts": 20,
  "too many outages": 10,
  "refused by GitHub": 50,
};

const firstSeeds = Array.from(
  { length: Math.ceil(RUNS / SEEDS_PER_TEST) },
  (_, index) => index * SEEDS_PER_TEST + 1,
);

if (SEED) {
  test(`history ${SEED} keeps the promises`, () => {
    const { reached, story } = play(Number(SEED));
    process.stdout.write(`${story()}\n`);
    expect(["done", "stopped", "waiting"].filter((ending) => reached.has(ending))).toHaveLength(1);
  });
} else {
  test.each(firstSeeds)(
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
}
