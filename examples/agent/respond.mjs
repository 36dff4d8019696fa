import { plan, reviewPlan, scout, scribe } from "./plan.mjs";
import { audit, review } from "./review.mjs";
import { build, fix } from "./work.mjs";

const ROLES = new Map([
  ["scout", scout],
  ["planner", plan],
  ["plan-reviewer", reviewPlan],
  ["builder", build],
  ["fixer", fix],
  ["reviewer", review],
  ["auditor", audit],
  ["scribe", scribe],
]);

/** Keeps no state between calls: all that it knows is in the context and the workspace. */
export async function respond({ role, context, workspace }) {
  const play = ROLES.get(role);
  if (!play)
    throw new Error(`The scripted agent has no role "${role}". It plays ${[...ROLES.keys()].join(", ")}.`);
  return { report: await play(context, workspace), usage: { usd: 0 } };
}
