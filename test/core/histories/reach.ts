import type { play } from "./play.ts";

/** How many histories in a thousand must get there, lest the test pass by never reaching what it guards. */
const MUST_REACH = {
  done: 100,
  stopped: 10,
  waiting: 300,
  landed: 65,
  "slice merged": 75,
  "merged by a person": 35,
  "asked questions": 45,
  promoted: 30,
  "re-planned": 50,
  "slice dropped": 5,
  "scope granted": 25,
  "failed verification": 70,
  "unproven criterion": 10,
  "fix slice": 7,
  synced: 4,
  "conflict resolved": 30,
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
  "merged after CI": 28,
  "branch put back": 13,
  "config changed under a pull request": 45,
  "offer tampered with": 25,
  "landed after an approval": 4,
  "landed through the queue": 4,
  "left the queue": 3,
  "lost reply found": 110,
  "restore noticed": 30,
  "review beside verification": 150,
  "audit beside the review": 150,
  "rest of a panel": 10,
  "small fix": 10,
  "fix on a landing": 2,
  "named file written": 5,
  "built to a raised size": 2,

  "cleared with an acceptance test": 30,
  "acceptance test edited by a worker": 5,
  "acceptance test upheld": 4,
  "acceptance test ruled wrong": 1,

  "built the light way": 50,
  "merged with a fitted panel of 1": 35,
  "merged with a fitted panel of 3": 12,
  "process switched": 40,
  "promoted for its size": 8,
  "promoted for its sensitive path": 4,
  "promoted for its config": 2,
  "scouts for the planner": 45,
  "small revision": 4,
  "nothing to build, by the planner": 35,
  "nothing to build, by the builder": 6,
  "started again by a reply": 35,

  "answered while running": 120,
  "answered while waiting": 100,
  "answered while stopped": 12,
  "answered while finished": 5,
  "answered in a thread": 25,
  "answered beside the planner's questions": 3,
  "no answer, with a reason": 60,
  "request became a fix": 30,
  "request went to the planner": 18,
  "request taken back": 15,
  "a plain comment started nothing": 70,
  "a bot's mention started nothing": 15,
  "a stranger's mention started nothing": 20,
  hint: 60,
  "talk cut off": 7,
};

/** Plays the seeds from 1 on, each of which throws if it breaks a promise. Gives the states that were too rare. */
export async function playSeeds(playOne: typeof play, count: number) {
  const histories: ReadonlySet<string>[] = [];
  for (let seed = 1; seed <= count; seed++) {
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
