import { GATE_CHECK } from "../core/model/checks.ts";
import type { Projection } from "../core/model/effects.ts";

type CheckProjection = Extract<Projection, { kind: "check" }>;

/** A gate closes before anything else is shown and opens after, so it is never greener than the rest. */
export function checksInOrder(projections: readonly Projection[]): CheckProjection[] {
  const rank = ({ check }: CheckProjection): number => {
    if (check.name !== GATE_CHECK) return 0;
    return check.state === "success" ? 1 : -1;
  };
  return projections.filter((projection) => projection.kind === "check").sort((a, b) => rank(a) - rank(b));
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
