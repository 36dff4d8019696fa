import { GATE_CHECK } from "../../core/model/checks.ts";
import type { Projection } from "../../core/model/effects.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import type { CheckView } from "../../core/model/verdict.ts";

type CheckProjection = Extract<Projection, { kind: "check" }>;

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

/** The checks that one run has sent. A snapshot may lag behind them, and must not set off the same ones again. */
export class SentChecks {
  readonly #latest = new Map<string, string>();

  has({ sha, check }: CheckProjection): boolean {
    return this.#latest.get(`${sha} ${check.name}`) === JSON.stringify(check);
  }

  add({ sha, check }: CheckProjection): void {
    this.#latest.set(`${sha} ${check.name}`, JSON.stringify(check));
  }
}
