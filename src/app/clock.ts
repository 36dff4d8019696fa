import { MINUTE } from "../core/model/time.ts";

/** The source of every timestamp and timer, in milliseconds since the epoch. */
export interface Clock {
  now(): number;
  /** Calls back once `time` has come, never before returning. The function that it gives cancels that. */
  at(time: number, callback: () => void): () => void;
}

/** Timers stand still while a machine sleeps, and overflow past 24 days, so long waits look at the time. */
const LONGEST_TIMER = MINUTE;

export const systemClock: Clock = {
  now: () => Date.now(),
  at(time, callback) {
    const arm = (): NodeJS.Timeout =>
      setTimeout(fire, Math.max(0, Math.min(time - Date.now(), LONGEST_TIMER)));
    let timer = arm();
    function fire(): void {
      if (Date.now() < time) timer = arm();
      else callback();
    }
    return () => clearTimeout(timer);
  },
};
