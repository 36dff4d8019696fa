import { setTimeout as sleep } from "node:timers/promises";
import type { Priority } from "../../core/model/priority.ts";
import { MINUTE } from "../../core/model/time.ts";
import type { Queue, WakeUpCall, Workers } from "../../store/drivers/postgres-queue.ts";
import type { Key } from "../../store/key.ts";
import { GroupCommit } from "../support/group-commit.ts";
import type { Ports } from "../support/ports.ts";
import { KEYS_AT_ONCE, type Scheduler, type SchedulerOptions } from "./scheduler.ts";

const BEATS_PER_TAKEOVER = 6;
/**
 * After a database outage every replica looks dead, so each waits this many heartbeats before it takes over
 * work.
 */
const BEATS_BEFORE_JUDGING = 3;
const TIDY_EVERY = 10 * MINUTE;
const IDLE_POLL_MS = 20;

interface PostgresSchedulerOptions
  extends Omit<SchedulerOptions, "unfinished">,
    Pick<Ports, "store" | "report"> {
  readonly queue: Queue;
  /** How long a replica may be silent before its work is taken over. */
  readonly takeoverMs: number;
  readonly onTakeover: (replicas: number) => void;
}

/**
 * The scheduler for replicas on PostgreSQL: one run at a time for each key, on whichever replica is free.
 * Jobs are added after the commit that wants a key, and one that is lost on the way is added again from the
 * store.
 */
export class PostgresScheduler implements Scheduler {
  readonly #options: PostgresSchedulerOptions;
  readonly #calls: GroupCommit<WakeUpCall, null>;
  readonly #inFlight = new Set<Promise<void>>();
  readonly #closing = new AbortController();
  #workers: Workers | undefined;
  #replacing: Promise<void> | undefined;
  #beating: Promise<void> | undefined;
  #isTakingWork = true;

  constructor(options: PostgresSchedulerOptions) {
    this.#options = options;
    this.#calls = new GroupCommit(async (calls) => {
      await options.queue.add(calls);
      return calls.map(() => null);
    });
  }

  async start(): Promise<void> {
    this.#workers = this.#startWorkers();
    this.#beating = this.#keepBeating();
    await this.#wakeDueKeys();
  }

  wake(key: Key, priority: Priority): void {
    void this.#track(key, this.#calls.add({ key, delayMs: 0, priority }));
  }

  claimChore(chore: string, intervalMs: number): Promise<boolean> {
    return this.#options.queue.claimChore(chore, intervalMs);
  }

  /** Whether this replica is idle. The others may not be. */
  isIdle(): boolean {
    return this.#inFlight.size === 0;
  }

  /** Waits until no key is due or running, on any replica. */
  async idle(): Promise<void> {
    const { store, clock } = this.#options;
    if (this.#isTakingWork) await this.#wakeDueKeys();
    while (!this.isIdle() || (this.#isTakingWork && (await store.keys.due(clock.now())).length > 0)) {
      await sleep(IDLE_POLL_MS);
    }
  }

  async close(): Promise<void> {
    this.#isTakingWork = false;
    await this.#replacing;
    await this.#stopWorkers();
    // Heartbeats stop only after the workers, so that no other replica takes over work that is still
    // draining.
    this.#closing.abort();
    await this.#beating;
    await this.idle();
  }

  #startWorkers(): Workers {
    return this.#options.queue.startWorkers(KEYS_AT_ONCE, (key) => this.#track(key, this.#run(key)));
  }

  async #stopWorkers(): Promise<void> {
    await this.#workers?.stop().catch((error: unknown) => this.#options.report(error, "handing work back"));
    this.#workers = undefined;
  }

  async #run(key: Key): Promise<void> {
    const { clock, work } = this.#options;
    const next = await work(key);
    if (next) await this.#calls.add({ key, delayMs: next.time - clock.now(), priority: next.priority });
  }

  /** Sends heartbeats. They use real time, not the App's clock, because the database's clock judges silence. */
  async #keepBeating(): Promise<void> {
    const { queue, takeoverMs, report } = this.#options;
    const { signal } = this.#closing;
    let beatsInARow = 0;
    while (!signal.aborted) {
      try {
        if (this.#workers) await queue.beat(this.#workers);
        if (this.#isTakingWork) await this.#patrol(++beatsInARow >= BEATS_BEFORE_JUDGING);
      } catch (error) {
        beatsInARow = 0;
        report(error, "keeping in touch with the other replicas");
      }
      await sleep(takeoverMs / BEATS_PER_TAKEOVER, undefined, { signal }).catch(() => {});
    }
  }

  async #patrol(mayJudge: boolean): Promise<void> {
    const { queue, takeoverMs, onTakeover } = this.#options;
    if (this.#workers?.isSuspect()) this.#replacing ??= this.#replaceWorkers();
    const dead = mayJudge ? await queue.takeOver(takeoverMs) : 0;
    if (dead > 0) onTakeover(dead);
    if (await queue.claimChore("wake", takeoverMs / 2)) await this.#wakeDueKeys();
    if (await queue.claimChore("tidy", TIDY_EVERY)) await queue.tidy();
  }

  async #replaceWorkers(): Promise<void> {
    await this.#stopWorkers();
    if (this.#isTakingWork) this.#workers = this.#startWorkers();
    this.#replacing = undefined;
  }

  async #wakeDueKeys(): Promise<void> {
    const { store, clock } = this.#options;
    for (const key of await store.keys.due(clock.now())) this.wake(key, key.priority);
  }

  /** Tracks a task until it ends. A failure is only reported, since the store still has the key as due. */
  #track(key: Key, task: Promise<unknown>): Promise<void> {
    const tracked: Promise<void> = task
      .then(
        () => {},
        (error: unknown) => this.#options.onError(error, key),
      )
      .finally(() => this.#inFlight.delete(tracked));
    this.#inFlight.add(tracked);
    return tracked;
  }
}
