import { GATE_CHECK } from "../model/checks.ts";
import type { CheckProjection, Projection } from "../model/effects.ts";
import type { Snapshot } from "../model/snapshot.ts";
import type { CheckView } from "../model/verdict.ts";

/** A gate closes before anything else is shown and opens after, so it is never greener than the rest. */
export function checksInOrder(projections: readonly Projection[]): CheckProjection[] {
  const rank = ({ check }: CheckProjection): number => {
    if (check.name !== GATE_CHECK) return 0;
    return check.state === "success" ? 1 : -1;
  };
  return projections.filter((projection) => projection.kind === "check").sort((a, b) => rank(a) - rank(b));
}

export function isGreenGate({ name, state }: CheckView): boolean {
  return name === GATE_CHECK && state === "success";
}

/** Whether this takes a gate from green to anything else, or from anything else to red. */
export function closesGate({ sha, check }: CheckProjection, { pulls }: Snapshot): boolean {
  if (check.name !== GATE_CHECK || check.state === "success") return false;
  const shown = pulls
    .flatMap((pull) => [pull, ...(pull.queue ? [pull.queue] : [])])
    .find(({ head }) => head === sha)
    ?.checks.find(({ isOwn, name }) => isOwn && name === GATE_CHECK);
  return shown?.state === "success" || (check.state === "failure" && shown?.state !== "failure");
}
