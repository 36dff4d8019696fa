import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { SEVERITIES, type Severity } from "../../src/core/model/severity.ts";
import { atMost, type Figure, range, secondsFor } from "../rig/figures.ts";
import { Repository } from "../rig/repository.ts";
import { Rig, type RigOptions } from "../rig/rig.ts";

const FINDINGS = 50;
/** With this gap, the last finding is sent 0.9 s after the first. */
const GAP_MS = 900 / (FINDINGS - 1);
/** Requests are counted for this long after a burst, which is longer than the App delays any write. */
const AFTERWARDS_MS = 2500;

/** This burst misses the target: the App rests after each finding, and so posts a verdict for each severity. */
const RISING_IN_MANUAL_TIME = 20;

type Mix = (index: number) => Severity;

export const MIXES = {
  "all BLOCKER": () => "BLOCKER",
  "all MINOR": () => "MINOR",
  rising: (index) => (index < 20 ? "MINOR" : index < 40 ? "IMPORTANT" : "BLOCKER"),
} satisfies Record<string, Mix>;

interface Burst {
  readonly requests: number;
  /** How long the findings took to post, which on a busy machine is longer than was meant. */
  readonly seconds: number;
}

/**
 * Each finding is a thread of its own. The repository is new, so permissions and labels are cold.
 * In manual time the App comes to rest after each finding, so none is spared by the App's being busy.
 */
export async function countBurst(time: RigOptions["time"], mix: Mix, gapMs = GAP_MS): Promise<Burst> {
  await using rig = await Rig.start({ time });
  const repository = await Repository.create(rig);
  const pull = await repository.openPull();
  await rig.rest();
  const raise = (index: number): Promise<unknown> =>
    repository.openThread(pull, `${mix(index)}: word ${index} is wrong`);

  let seconds = ((FINDINGS - 1) * gapMs) / 1000;
  const requests = await rig.requestsFor(async () => {
    if (time === "real") {
      seconds = await secondsFor(() =>
        Promise.all(range(FINDINGS).map((index) => setTimeout(index * gapMs).then(() => raise(index)))),
      );
    } else {
      for (const index of range(FINDINGS)) {
        await raise(index);
        await rig.rest();
        await rig.wait(Math.floor(gapMs));
      }
    }
    await rig.wait(AFTERWARDS_MS);
  });

  for (const severity of SEVERITIES) {
    const count = range(FINDINGS).filter((index) => mix(index) === severity).length;
    const { title } = await repository.check(pull, severity);
    assert.ok(title.startsWith(`${count || "None"} open`), `The ${severity} check says: ${title}`);
  }
  return { requests: requests.length, seconds };
}

export async function burst(): Promise<Figure[]> {
  const figures: Figure[] = [];
  const apart = await countBurst("manual", MIXES["all BLOCKER"], 1000);
  for (const time of ["manual", "real"] as const) {
    for (const [name, mix] of Object.entries(MIXES)) {
      const { requests, seconds } = await countBurst(time, mix);
      figures.push({
        measure: `${FINDINGS} findings in ${seconds.toFixed(1)} s of ${time} time, ${name}`,
        unit: "requests",
        value: requests,
        baseline: { value: apart.requests, of: "BLOCKERs a second apart" },
        target: atMost(15, requests),
        recordedLimit: time === "manual" && name === "rising" ? RISING_IN_MANUAL_TIME : undefined,
      });
    }
  }
  return figures;
}
