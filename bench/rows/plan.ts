import { planOf } from "../../test/support/story/toy-agent.ts";
import { atMost, type Figure, range } from "../rig/figures.ts";
import { buildTask, isMerge } from "../rig/task.ts";

const JOB_MS = 5000;
const CHAIN = 3;

/** Times a plan from its acceptance to the last slice's merge. Its chains are equal, so any one is the baseline. */
async function secondsToBuild(chains: number): Promise<number> {
  const slices = range(chains * CHAIN).map(
    (index) => `word${index}${index % CHAIN ? ` after s${index}` : ""}`,
  );
  const { requests, acceptedAt } = await buildTask(planOf(...slices), "real", JOB_MS);
  return ((requests.findLast(isMerge)?.at ?? Number.NaN) - acceptedAt) / 1000;
}

export async function plan(): Promise<Figure[]> {
  const alone = await secondsToBuild(1);
  const value = await secondsToBuild(4);
  return [
    {
      measure: "A 12-slice plan with 5-second jobs",
      unit: "s",
      value,
      baseline: { value: alone, of: "its slowest chain alone" },
      target: atMost(1.15, value / alone, "×"),
    },
  ];
}
