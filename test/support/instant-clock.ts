import type { Clock } from "../../src/runner/support/clock.ts";

/** A job's clock on which every wait is over at once. */
export class InstantClock implements Clock {
  readonly waits: number[] = [];

  get elapsed() {
    return this.waits.reduce((sum, ms) => sum + ms, 0);
  }

  now() {
    return Date.parse("2030-01-01T00:00Z") + this.elapsed;
  }

  async sleep(ms: number, signal: AbortSignal) {
    signal.throwIfAborted();
    this.waits.push(ms);
  }
}
