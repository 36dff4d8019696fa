import type { CheckProjection, Projection } from "../../core/model/effects.ts";

/**
 * The checks that one run of a key has sent. A snapshot may lag behind them, and they must not be sent again.
 */
export class SentChecks {
  readonly #latest = new Map<string, string>();

  has(projection: Projection): boolean {
    return (
      projection.kind === "check" && this.#latest.get(idOf(projection)) === JSON.stringify(projection.check)
    );
  }

  add(projection: Projection): void {
    if (projection.kind === "check") this.#latest.set(idOf(projection), JSON.stringify(projection.check));
  }
}

function idOf({ sha, check }: CheckProjection): string {
  return `${sha} ${check.name}`;
}
