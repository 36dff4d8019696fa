import { EventEmitter } from "node:events";
import { hostname } from "node:os";
import {
  Logger,
  makeWorkerUtils,
  runTaskList,
  type WorkerEvents,
  type WorkerPool,
  type WorkerUtils,
} from "graphile-worker";
import type pg from "pg";
import { z } from "zod";
import { type Priority, rankOf } from "../../core/model/priority.ts";
import { type Key, keyColumns, keyId } from "../key.ts";
import { inBatches } from "../schema.ts";
import { beginWithLock, createPool, LOCKS, whileMigrating } from "./postgres-pool.ts";

/** The queue's schema needs no backup, since all of it can be rebuilt from the store. */
const SCHEMA = "slicewise_queue";
const TASK = "reconcile";
const CONNECTIONS = 6;
/** Polling is a fallback: a notification usually announces a job first. */
const POLL_MS = 1000;
/** How long after a job ends to look for the key's next one. Nothing announces that its queue is unlocked. */
const UNLOCK_MS = 25;
/** Each of our priorities has this many of graphile-worker's, which end at 32,767. */
const ROUNDS = 10_000;

/** `turns` holds the time when each periodic chore was last claimed. */
const TABLES = `
  create table if not exists ${SCHEMA}.heartbeats (pool text primary key, process text not null, at timestamptz not null);
  create table if not exists ${SCHEMA}.turns (chore text primary key, at timestamptz not null)`;

const keySchema = z.object({ repository: z.number(), number: z.number() });

export interface WakeUpCall {
  readonly key: Key;
  readonly delayMs: number;
  readonly priority: Priority;
}

/** This replica's workers. */
export interface Workers {
  readonly id: string;
  /** Whether the workers have met a database error, after which they may hold a job without knowing it. */
  isSuspect(): boolean;
  /** Waits for the jobs under way, and lets go of any others. */
  stop(): Promise<void>;
}

/** Wraps graphile-worker with a queue for each key, and adds what it lacks: noticing that a replica has died. */
export class Queue {
  readonly #pool: pg.Pool;
  readonly #utils: WorkerUtils;
  readonly #logger: Logger;

  static async open(url: string, onError: (error: Error) => void): Promise<Queue> {
    const pgPool = createPool(url, CONNECTIONS);
    const logger = new Logger(() => (level, message) => {
      if ((level as string) === "error") onError(new Error(message));
    });
    try {
      const utils = await whileMigrating(pgPool, async (client) => {
        const made = await makeWorkerUtils({ pgPool, schema: SCHEMA, logger });
        await client.query(TABLES);
        return made;
      });
      return new Queue(pgPool, utils, logger);
    } catch (error) {
      await pgPool.end();
      throw error;
    }
  }

  private constructor(pool: pg.Pool, utils: WorkerUtils, logger: Logger) {
    this.#pool = pool;
    this.#utils = utils;
    this.#logger = logger;
  }

  /**
   * Adds jobs. A key has at most one for later and one for each priority, since a shared job would lose the
   * earlier time or the higher priority.
   */
  async add(calls: readonly WakeUpCall[]): Promise<void> {
    const byName = new Map(calls.map((call) => [nameOf(call), call]));
    for (const batch of inBatches([...byName])) {
      // A job that a worker locks at the same moment is neither replaced nor returned.
      for (let missing = batch; missing.length > 0; ) {
        const [now, later] = [
          missing.filter(([, c]) => c.delayMs <= 0),
          missing.filter(([, c]) => c.delayMs > 0),
        ];
        const added = await this.#withQueueLock(async (client) => [
          ...(await addJobs(client, now, { keepsPlace: true })),
          ...(await addJobs(client, later, { keepsPlace: false })),
        ]);
        missing = missing.filter(([name]) => !added.includes(name));
      }
    }
  }

  startWorkers(concurrency: number, run: (key: Key) => Promise<void>): Workers {
    let isSuspect = false;
    let isRunning = true;
    const events = new EventEmitter() as WorkerEvents;
    const pool: WorkerPool = runTaskList(
      {
        schema: SCHEMA,
        logger: this.#logger,
        events,
        concurrency,
        pollInterval: POLL_MS,
        noHandleSignals: true,
        // Without batching, a completion that fails is an unhandled rejection, which ends the process.
        preset: { worker: { completeJobBatchDelay: 0, failJobBatchDelay: 0 } },
      },
      { [TASK]: (payload) => run(keySchema.parse(payload)) },
      this.#pool,
    );
    const suspect = (): void => void (isSuspect = true);
    pool.promise.then(suspect, suspect);
    events.on("worker:getJob:error", suspect);
    events.on("pool:gracefulShutdown", () => void (isRunning = false));
    events.on("job:complete", () => setTimeout(() => isRunning && pool.nudge(1), UNLOCK_MS).unref());

    return {
      id: pool.id,
      isSuspect: () => isSuspect,
      stop: async () => {
        await Promise.allSettled([isRunning && pool.gracefulShutdown(), pool.promise]);
        await this.#utils.forceUnlockWorkers([pool.id]);
        await this.#pool.query(`delete from ${SCHEMA}.heartbeats where pool = $1`, [pool.id]);
      },
    };
  }

  async beat(workers: Workers): Promise<void> {
    await this.#pool.query(
      `insert into ${SCHEMA}.heartbeats values ($1, $2, now()) on conflict (pool) do update set at = now()`,
      [workers.id, `${hostname()}:${process.pid}`],
    );
  }

  /** Frees the jobs of workers silent this long, and counts those workers. graphile-worker would wait 4 hours. */
  async takeOver(silenceMs: number): Promise<number> {
    const longAgo = "now() - $1 * interval '1 millisecond'";
    await this.#pool.query(`delete from ${SCHEMA}.heartbeats where at < ${longAgo}`, [silenceMs]);
    const { rows } = await this.#pool.query<{ locked_by: string }>(
      `select distinct locked_by from ${SCHEMA}.jobs
        where locked_at < ${longAgo} and locked_by not in (select pool from ${SCHEMA}.heartbeats)`,
      [silenceMs],
    );
    if (rows.length > 0) await this.#utils.forceUnlockWorkers(rows.map((row) => row.locked_by));
    // A frozen replica deletes its job when it wakes, so the replica that took the job over never unlocks its
    // queue.
    await this.#pool.query(
      `update ${SCHEMA}._private_job_queues queue set locked_at = null, locked_by = null
        where locked_at < ${longAgo} and not exists
          (select from ${SCHEMA}._private_jobs where job_queue_id = queue.id and locked_at is not null)`,
      [silenceMs],
    );
    return rows.length;
  }

  /** Claims a periodic chore. Of the replicas that ask within one interval, only the first gets true. */
  async claimChore(chore: string, intervalMs: number): Promise<boolean> {
    const { rowCount } = await this.#pool.query(
      `insert into ${SCHEMA}.turns values ($1, now()) on conflict (chore) do update set at = now()
        where turns.at <= now() - $2 * interval '1 millisecond'`,
      [chore, intervalMs],
    );
    return rowCount === 1;
  }

  /** Deletes the jobs that were superseded and then died, and the queues of keys that have no job. */
  async tidy(): Promise<void> {
    // The lock keeps `add` out: a job added while its queue is deleted would run without waiting for its key.
    await this.#withQueueLock(() =>
      this.#utils.cleanup({ tasks: ["DELETE_PERMAFAILED_JOBS", "GC_JOB_QUEUES"] }),
    );
  }

  async close(): Promise<void> {
    await this.#utils.release();
    await this.#pool.end();
  }

  async #withQueueLock<T>(work: (client: pg.ClientBase) => Promise<T>): Promise<T> {
    const client = await this.#pool.connect();
    try {
      await client.query(beginWithLock(LOCKS.queue));
      const result = await work(client);
      await client.query("commit");
      client.release();
      return result;
    } catch (error) {
      client.release(true);
      throw error;
    }
  }
}

function nameOf({ key, delayMs, priority }: WakeUpCall): string {
  if (delayMs > 0) return `${keyId(key)} later`;
  return priority === "task" ? keyId(key) : `${keyId(key)} ${priority}`;
}

/**
 * Returns the names of the jobs now waiting. Delays count from the database's clock, which the workers use
 * too.
 */
async function addJobs(
  client: pg.ClientBase,
  calls: readonly (readonly [name: string, WakeUpCall])[],
  { keepsPlace }: { keepsPlace: boolean },
): Promise<string[]> {
  if (calls.length === 0) return [];
  // Every repository's first key goes before any repository's second, so that a busy one holds up no other.
  const counts = new Map<string, number>();
  const specs = calls.map(([name, { key, delayMs, priority: ours }]) => {
    const group = `${ours} ${key.repository}`;
    const round = counts.get(group) ?? 0;
    counts.set(group, round + 1);
    const priority = rankOf(ours) * ROUNDS + Math.min(round, ROUNDS - 1);
    return { name, queue: keyId(key), payload: keyColumns(key), delay: Math.max(delayMs, 0), priority };
  });
  const { rows } = await client.query<{ key: string }>(
    `select key from ${SCHEMA}.add_jobs(array(
      select ('${TASK}', payload, queue, now() + delay * interval '1 millisecond', null, name, priority, null)::${SCHEMA}.job_spec
        from json_to_recordset($1) as spec(name text, queue text, payload json, delay float8, priority int)), $2)`,
    [JSON.stringify(specs), keepsPlace],
  );
  return rows.map((row) => row.key);
}
