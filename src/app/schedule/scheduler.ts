import PQueue from "p-queue";
import { type Priority, rankOf } from "../../core/model/priority.ts";
import { SECOND } from "../../core/model/time.ts";
import { type Key, keyId } from "../../store/key.ts";
import type { WantedKey } from "../../store/tables/keys.ts";
import type { Clock } from "../support/time.ts";
import { WaitingKeys } from "./waiting-keys.ts";

export const KEYS_AT_ONCE = 8;
/** The other workers never sleep between two effects, so that installations which write slowly hold up no other. */
export const MOST_PAUSES = KEYS_AT_ONCE - 2;
const RETRY_AFTER_CRASH = 30 * SECOND;

/** When a key is to run again. */
export interface NextRun {
  readonly time: number;
  readonly priority: Priority;
}

/**
 * Runs keys, never one twice at the same time. The store says what is due; a scheduler only makes it happen
 * soon.
 */
export interface Scheduler {
  /** Resumes the keys that were left unfinished before this process started. */
  start(): Promise<void>;
  wake(key: Key, priority: Priority): void;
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
  readonly unfinished: () => Promise<WantedKey[]>;
  /** Does what is due for a key, and says when to call again. */
  readonly work: (key: Key) => Promise<NextRun | null>;
  readonly onError: (error: unknown, key: Key) => void;
}

interface Timer extends NextRun {
  readonly key: Key;
  readonly cancel: () => void;
}

/**
 * The scheduler for a single process: one run at a time for each key, several keys at once. It holds nothing
 * that the store does not, so it can be lost at any moment.
 */
export class LocalScheduler implements Scheduler {
  readonly #options: SchedulerOptions;
  readonly #queue = new PQueue({ concurrency: KEYS_AT_ONCE });
  readonly #waiting = new WaitingKeys();
  readonly #busy = new Map<string, "queued" | "running">();
  readonly #wokenWhileRunning = new Map<string, Priority>();
  readonly #timers = new Map<string, Timer>();
  #isClosed = false;

  constructor(options: SchedulerOptions) {
    this.#options = options;
  }

  async start(): Promise<void> {
    for (const key of await this.#options.unfinished()) this.wake(key, key.priority);
  }

  async claimChore(): Promise<boolean> {
    return true;
  }

  wake(key: Key, priority: Priority): void {
    if (this.#isClosed) return;
    const id = keyId(key);
    const state = this.#busy.get(id);
    if (state === "running") {
      const before = this.#wokenWhileRunning.get(id) ?? priority;
      this.#wokenWhileRunning.set(id, rankOf(before) < rankOf(priority) ? before : priority);
      return;
    }
    this.#waiting.add(key, priority);
    if (state === "queued") return;
    this.#timers.get(id)?.cancel();
    this.#timers.delete(id);
    this.#busy.set(id, "queued");
    void this.#queue.add(() => this.#runNext());
  }

  isIdle(): boolean {
    return this.#busy.size === 0 && this.#overdue().length === 0;
  }

  async idle(): Promise<void> {
    while (!this.isIdle()) {
      for (const { key, priority } of this.#overdue()) this.wake(key, priority);
      await this.#queue.onIdle();
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    for (const timer of this.#timers.values()) timer.cancel();
    this.#timers.clear();
    this.#queue.clear();
    await this.#queue.onIdle();
    this.#busy.clear();
  }

  async #runNext(): Promise<void> {
    const key = this.#waiting.take();
    if (!key) return;
    const { clock, work, onError } = this.#options;
    const id = keyId(key);
    this.#busy.set(id, "running");
    const next = await work(key).catch((error: unknown): NextRun => {
      onError(error, key);
      return { time: clock.now() + RETRY_AFTER_CRASH, priority: "task" };
    });
    const woken = this.#wokenWhileRunning.get(id);
    this.#wokenWhileRunning.delete(id);
    this.#busy.delete(id);
    if (woken) {
      this.wake(key, woken);
    } else if (next && next.time <= clock.now()) {
      this.wake(key, next.priority);
    } else if (next && !this.#isClosed) {
      this.#timers.set(id, {
        ...next,
        key,
        cancel: clock.at(next.time, () => this.wake(key, next.priority)),
      });
    }
  }

  #overdue(): Timer[] {
    const now = this.#options.clock.now();
    return [...this.#timers.values()].filter(({ time }) => time <= now);
  }
}
