import { MINUTE } from "../../core/model/time.ts";

/** The source of every timestamp and timer, in milliseconds since the epoch. */
export interface Clock {
  now(): number;
  /** Calls back once `time` has come, and never synchronously. Gives a function that cancels the call. */
  at(time: number, callback: () => void): () => void;
}

/** A long wait is cut into timers of this length, since timers pause while a machine sleeps and overflow at 24 days. */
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

/** Gives the earliest of the times. Null stands for never. */
export function earliest(times: readonly (number | null)[]): number | null {
  const set = times.filter((time) => time !== null);
  return set.length > 0 ? Math.min(...set) : null;
}

/** Rejects if `work` takes too long, without cancelling it. A database that has been cut off may never answer. */
export function within<T>(milliseconds: number, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(
      () => reject(new Error(`The store did not answer within ${milliseconds / 1000} seconds.`)),
      milliseconds,
    );
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
