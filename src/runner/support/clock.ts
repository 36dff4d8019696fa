import { setTimeout } from "node:timers/promises";

export interface Clock {
  now(): number;
  /** Rejects if the signal aborts first. */
  sleep(ms: number, signal: AbortSignal): Promise<void>;
}

export const REAL_CLOCK: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) => setTimeout(ms, undefined, { signal }),
};
