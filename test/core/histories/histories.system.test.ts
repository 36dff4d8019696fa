/** Enough random histories to reach the rare states too. HISTORY_RUNS=20000 plays more. */

import { expect, test } from "vitest";
import { importBundled } from "../../support/bundle.ts";
import { playSeeds } from "./reach.ts";

const { play } = await importBundled<typeof import("./play.ts")>(new URL("play.ts", import.meta.url));

const RUNS = Number(process.env.HISTORY_RUNS ?? 2000);

test(
  `${RUNS} histories keep the promises, and reach every state`,
  async () => {
    expect(await playSeeds(play, RUNS)).toEqual([]);
  },
  // The limit only catches a hang: on a busy machine these take many times their own CPU time.
  RUNS * 1800,
);
