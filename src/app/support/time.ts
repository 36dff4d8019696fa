import { MINUTE } from "../../core/model/time.ts";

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

/** The first of some times, where null is never. */
export function earliest(times: readonly (number | null)[]): number | null {
  const set = times.filter((time) => time !== null);
  return set.length > 0 ? Math.min(...set) : null;
}

/** Stops waiting for `work`, which goes on. A database that has been cut off may never answer. */
export function within<T>(milliseconds: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(
      () => reject(new Error(`The store did not answer within ${milliseconds / 1000} seconds.`)),
      milliseconds,
    );
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
