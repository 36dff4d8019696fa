import { isDeepStrictEqual } from "node:util";
import { type Entry, eventSchema, type LedgerEvent } from "../../../src/core/ledger/events.ts";
import { promised } from "./oracle/breach.ts";

/** The task's ledger. A backup may have been made after any of its commits. */
export class Store {
  ledger: readonly Entry[] = [];
  listeningSince = 0;
  /** A restore takes a restart. */
  isFirstLook = true;
  readonly #lengths: number[] = [];

  get commits() {
    return this.#lengths.length;
  }

  /** The next decision reads what a real store would give back. */
  append(events: readonly LedgerEvent[], at: number) {
    if (events.length === 0) return this.ledger;
    const entries = events.map((event, index) => {
      const written: unknown = JSON.parse(JSON.stringify(event));
      const stored = eventSchema.parse(written);
      promised(isDeepStrictEqual(stored, written), `The event ${event.type} does not survive the store`);
      return { seq: this.ledger.length + index + 1, at, event: stored };
    });
    this.#lengths.push(this.ledger.length);
    return (this.ledger = [...this.ledger, ...entries]);
  }

  /** Undoes this many commits, and gives the entries that are lost. A store that is new begins to listen now. */
  restore(age: number, now: number) {
    const [length = 0] = this.#lengths.splice(-age);
    const lost = this.ledger.slice(length);
    this.ledger = this.ledger.slice(0, length);
    this.isFirstLook = true;
    if (age === Infinity) this.listeningSince = now;
    return lost;
  }
}
