import { setImmediate } from "node:timers/promises";
import type { ManualClock } from "../../test/support/clock.ts";

/** The App has come to rest once it has begun no request in this many turns of the event loop. */
const QUIET_TURNS = 8;

interface Sides {
  readonly isAppIdle: () => boolean;
  readonly deliveriesIdle: () => Promise<void>;
}

/**
 * Moves a clock from one timer to the next, whenever the App can do no more without that. A paced App sleeps between
 * writes, so it may never be idle, and its requests are watched instead.
 */
export class Stepper {
  readonly #clock: ManualClock;
  readonly #gapMs: number;
  readonly #sides: Sides;
  readonly #inFlight = new Set<Promise<unknown>>();

  constructor(clock: ManualClock, gapMs: number, sides: Sides) {
    this.#clock = clock;
    this.#gapMs = gapMs;
    this.#sides = sides;
  }

  /** The App's `fetch`. A request is in flight until all of its reply has come. */
  readonly fetch: typeof fetch = (url, init) => {
    const reply = fetch(url, init).then(async (response) => {
      await response.clone().arrayBuffer();
      return response;
    });
    this.#inFlight.add(reply);
    return reply.finally(() => this.#inFlight.delete(reply));
  };

  /** Returns when all that is left waits for the clock. */
  async rest(): Promise<void> {
    for (let quiet = 0; quiet < QUIET_TURNS || !(this.#sides.isAppIdle() || this.#mayBeAsleep()); ) {
      quiet = this.#inFlight.size > 0 ? 0 : quiet + 1;
      await Promise.allSettled([...this.#inFlight, this.#sides.deliveriesIdle()]);
      await setImmediate();
    }
  }

  /** Lets this much time pass, or less if `isDone` holds first. */
  async run(milliseconds: number, isDone = (): boolean => false): Promise<void> {
    const end = this.#clock.now() + milliseconds;
    await this.rest();
    while (this.#clock.now() < end && !isDone()) {
      this.#clock.advance(Math.max(Math.min(this.#nextTimer(), end) - this.#clock.now(), 0));
      await this.rest();
    }
  }

  #mayBeAsleep(): boolean {
    return this.#nextTimer() <= this.#clock.now() + this.#gapMs;
  }

  #nextTimer(): number {
    let next = Number.POSITIVE_INFINITY;
    for (const { time } of this.#clock.timers) next = Math.min(next, time);
    return next;
  }
}
