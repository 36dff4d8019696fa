import type { Clock } from "../../src/app/support/time.ts";

export const START = Date.parse("2027-01-02T12:00:00Z");

export class ManualClock implements Clock {
  #now = START;
  readonly timers = new Set<{ time: number; callback: () => void }>();

  now() {
    return this.#now;
  }

  at(time: number, callback: () => void) {
    const timer = { time, callback };
    this.timers.add(timer);
    return () => void this.timers.delete(timer);
  }

  advance(milliseconds: number) {
    this.#now += milliseconds;
    for (const timer of this.timers) {
      if (timer.time <= this.#now && this.timers.delete(timer)) timer.callback();
    }
  }
}
