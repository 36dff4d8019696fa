/** Enough random histories to reach the rare states too. HISTORY_RUNS=20000 plays more. */

import { expect, test } from "vitest";
import { importBundled } from "../../support/bundle.ts";
import { playSeeds } from "./reach.ts";

const { play } = await importBundled<typeof import("./play.ts")>(new URL("play.ts", import.meta.url));

const RUNS = Number(process.env.HISTORY_RUNS ?? 2000);
const SEEDS_PER_TEST = 500;

const firstSeeds = Array.from(
  { length: Math.ceil(RUNS / SEEDS_PER_TEST) },
  (_, index) => index * SEEDS_PER_TEST + 1,
);

test.each(firstSeeds)(
  `${SEEDS_PER_TEST} histories from seed %i keep the promises, and reach every state`,
  async (first) => {
    expect(await playSeeds(play, first, SEEDS_PER_TEST)).toEqual([]);
  },
  // The limit only catches a hang: on a busy machine these take many times their own CPU time.
  900_000,
);
