import type { Plan } from "../../src/core/model/plan.ts";
import { planOf } from "../../test/support/story/toy-agent.ts";
import { atMost, type Figure } from "../rig/figures.ts";
import type { AppRequest } from "../rig/rig.ts";
import { buildTask, isMerge } from "../rig/task.ts";

/** Two slices in a row cost the most for each: they share no status edit, and only two share a task's fixed writes. */
export const PLANS = {
  "two in a row": planOf("apple", "pear after s1"),
  "three side by side": planOf("apple", "pear", "plum"),
};

/** Counts from the first sub-issue until the last merge is tidied up and shown, without the landing's first run. */
export async function countSliceWrites(plan: Plan): Promise<AppRequest[]> {
  const all = (await buildTask(plan, "manual")).requests.filter(({ isWrite }) => isWrite);
  const first = all.findIndex(({ route }) => route?.endsWith("/issues"));
  const lastMerge = all.findLastIndex(isMerge);
  const afterwards = all.slice(lastMerge);
  const landing = afterwards.findIndex(({ route }) => route?.endsWith("/pulls"));
  const tidying = afterwards.slice(0, landing).filter(({ route = "" }) => !/(blobs|dispatches)$/.test(route));
  return [...all.slice(first, lastMerge), ...tidying];
}

export async function slice(): Promise<Figure[]> {
  const figures: Figure[] = [];
  for (const [name, plan] of Object.entries(PLANS)) {
    const writes = await countSliceWrites(plan);
    const work = writes.filter(({ route = "" }) => !/check-runs|labels|issues\/comments/.test(route));
    const value = writes.length / plan.slices.length;
    figures.push({
      measure: `A clean slice from sub-issue to merge, ${name}`,
      unit: "writes",
      value,
      baseline: { value: work.length / plan.slices.length, of: "without checks, labels and status" },
      target: atMost(40, value),
    });
  }
  return figures;
}
