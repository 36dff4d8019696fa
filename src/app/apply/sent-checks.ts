import type { CheckProjection } from "../../core/model/effects.ts";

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
