import type { play } from "./play.ts";

/** How many histories in a thousand must get there, lest the test pass by never reaching what it guards. */
const MUST_REACH = {
  done: 130,
  stopped: 10,
  waiting: 300,
  landed: 80,
  "slice merged": 100,
  "merged by a person": 35,
  "asked questions": 45,
  promoted: 30,
  "re-planned": 50,
  "slice dropped": 8,
  "scope granted": 25,
  "failed verification": 70,
  "unproven criterion": 10,
  "fix slice": 10,
  synced: 4,
  "conflict resolved": 35,
  "acceptance voided": 15,
  "waiting for a finding's author": 10,
  "out of rounds": 70,
  "out of dollars": 30,
  "out of runs": 40,
  "at a daily limit": 10,
  "out of attempts": 10,
  "too many outages": 4,
  "refused by GitHub": 100,
  "CI rerun": 45,
  "merged after CI": 40,
  "branch put back": 15,
  "config changed under a pull request": 45,
  "offer tampered with": 25,
  "landed after an approval": 4,
  "landed through the queue": 4,
  "left the queue": 4,
  "lost reply found": 110,
  "restore noticed": 30,
};

/** Plays a stretch of seeds, each of which throws if it breaks a promise. Gives the states that were too rare. */
export async function playSeeds(playOne: typeof play, first: number, count: number) {
  const histories: ReadonlySet<string>[] = [];
  for (let seed = first; seed < first + count; seed++) {
    histories.push((await playOne(seed)).reached);
    // This lets the worker answer the test runner.
    await new Promise(setImmediate);
  }
  return Object.entries(MUST_REACH)
    .map(([state, rate]) => ({
      state,
      least: Math.round((rate * count) / 1000),
      reached: histories.filter((reached) => reached.has(state)).length,
    }))
    .filter(({ least, reached }) => reached < least);
}
