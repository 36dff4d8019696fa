import PQueue from "p-queue";
import { SECOND } from "../../core/model/time.ts";
import { type Key, keyId } from "../../store/key.ts";
import type { Clock } from "../support/time.ts";

export const KEYS_AT_ONCE = 8;
const RETRY_AFTER_CRASH = 30 * SECOND;

/**
 * Runs keys, never one twice at the same time. The store says what is due; a scheduler only makes it happen
 * soon.
 */
export interface Scheduler {
  /** Resumes the keys that were left unfinished before this process started. */
  start(): Promise<void>;
  wake(key: Key): void;
  /** Whether this process is the one to do a chore that is needed only once in this interval. */
  claimChore(chore: string, intervalMs: number): Promise<boolean>;
  isIdle(): boolean;
  idle(): Promise<void>;
  /** Waits for the runs under way, and starts no more. */
  close(): Promise<void>;
}

export interface SchedulerOptions {
  readonly clock: Clock;
  /** The keys that are wanted, or have a time set. */
  readonly unfinished: () => Promise<Key[]>;
  /** Does what is due for a key, and says when to call again. */
  readonly work: (key: Key) => Promise<number | null>;
  readonly onError: (error: unknown, key: Key) => void;
}

/**
 * The scheduler for a single process: one run at a time for each key, several keys at once. It holds nothing
 * that the store does not, so it can be lost at any moment.
 */
export class LocalScheduler implements Scheduler {
  readonly #options: SchedulerOptions;
  readonly #queue = new PQueue({ concurrency: KEYS_AT_ONCE });
  /**
   * The waiting keys by repository. Repositories are served round-robin, so one with a thousand keys delays
   * no other.
   */
  readonly #waiting = new Map<number, Key[]>();
  readonly #busy = new Map<string, "queued" | "running" | "woken-while-running">();
  readonly #timers = new Map<string, { key: Key; time: number; cancel: () => void }>();
  #isClosed = false;

  constructor(options: SchedulerOptions) {
    this.#options = options;
  }

  async start(): Promise<void> {
    for (const key of await this.#options.unfinished()) this.wake(key);
  }

  async claimChore(): Promise<boolean> {
    return true;
  }

  wake(key: Key): void {
    if (this.#isClosed) return;
    const id = keyId(key);
    const state = this.#busy.get(id);
    if (state === "running") this.#busy.set(id, "woken-while-running");
    if (state !== undefined) return;
    this.#timers.get(id)?.cancel();
    this.#timers.delete(id);
    this.#busy.set(id, "queued");
    const waiting = this.#waiting.get(key.repository);
    if (waiting) waiting.push(key);
    else this.#waiting.set(key.repository, [key]);
    void this.#queue.add(() => this.#runNext());
  }

  isIdle(): boolean {
    return this.#busy.size === 0 && this.#overdue().length === 0;
  }

  async idle(): Promise<void> {
    while (!this.isIdle()) {
      for (const key of this.#overdue()) this.wake(key);
      await this.#queue.onIdle();
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const timer of this.#timers.values()) timer.cancel();
    this.#timers.clear();
    this.#queue.clear();
    this.#waiting.clear();
    await this.#queue.onIdle();
    this.#busy.clear();
  }

  async #runNext(): Promise<void> {
    const [waiting = []] = this.#waiting.values();
    const key = waiting.shift();
    if (!key) return;
    this.#waiting.delete(key.repository);
    if (waiting.length > 0) this.#waiting.set(key.repository, waiting);
    await this.#run(key);
  }

  async #run(key: Key): Promise<void> {
    const { clock, work, onError } = this.#options;
    const id = keyId(key);
    this.#busy.set(id, "running");
    const time = await work(key).catch((error: unknown) => {
      onError(error, key);
      return clock.now() + RETRY_AFTER_CRASH;
    });
    const wasWoken = this.#busy.get(id) === "woken-while-running";
    this.#busy.delete(id);
    if (wasWoken || (time !== null && time <= clock.now())) {
      this.wake(key);
    } else if (time !== null && !this.#isClosed) {
      this.#timers.set(id, { key, time, cancel: clock.at(time, () => this.wake(key)) });
    }
  }

  #overdue(): Key[] {
    const now = this.#options.clock.now();
    return [...this.#timers.values()].filter(({ time }) => time <= now).map(({ key }) => key);
  }
}
