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
import { type Key, keyColumns, keyId } from "../key.ts";
import { inBatches } from "../schema.ts";
import { beginInTurn, createPool, LOCKS, whileMigrating } from "./postgres-pool.ts";

/** Nothing in it needs a backup: all can be made again from the store. */
const SCHEMA = "slicewise_queue";
const TASK = "reconcile";
const CONNECTIONS = 6;
/** A notification usually comes first. */
const POLL_MS = 1000;
/** By then a finished job's queue has most likely been unlocked, which nothing announces. */
const UNLOCK_MS = 25;

const TABLES = `
  create table if not exists ${SCHEMA}.heartbeats (pool text primary key, process text not null, at timestamptz not null);
  create table if not exists ${SCHEMA}.turns (chore text primary key, at timestamptz not null)`;

const keySchema = z.object({ repository: z.number(), number: z.number() });

export interface WakeUpCall {
  readonly key: Key;
  readonly delayMs: number;
}

/** This replica's workers. */
export interface Workers {
  readonly id: string;
  /** Whether the database has failed them, so that they may hold a job without knowing it. */
  isSuspect(): boolean;
  /** Waits for the jobs under way, and lets go of any others. */
  stop(): Promise<void>;
}

/** graphile-worker, with a queue for each key, and what it lacks: noticing that a replica has died. */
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

  /** A key has at most one job waiting to run now, and one for later: sharing one would lose the earlier time. */
  async add(calls: readonly WakeUpCall[]): Promise<void> {
    const byName = new Map(
      calls.map((call) => [`${keyId(call.key)}${call.delayMs > 0 ? " later" : ""}`, call]),
    );
    for (const batch of inBatches([...byName])) {
      // A job that a worker locks at the same moment is neither replaced nor returned.
      for (let missing = batch; missing.length > 0; ) {
        const [now, later] = [
          missing.filter(([, c]) => c.delayMs <= 0),
          missing.filter(([, c]) => c.delayMs > 0),
        ];
        const added = await this.#inTurn(async (client) => [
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
        // Unbatched, a completion that fails is an unhandled rejection, which ends the process.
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

  /** Frees the jobs of workers that have been silent this long, and counts those. Alone, it would take 4 hours. */
  async takeOver(silenceMs: number): Promise<number> {
    const longAgo = "now() - $1 * interval '1 millisecond'";
    await this.#pool.query(`delete from ${SCHEMA}.heartbeats where at < ${longAgo}`, [silenceMs]);
    const { rows } = await this.#pool.query<{ locked_by: string }>(
      `select distinct locked_by from ${SCHEMA}.jobs
        where locked_at < ${longAgo} and locked_by not in (select pool from ${SCHEMA}.heartbeats)`,
      [silenceMs],
    );
    if (rows.length > 0) await this.#utils.forceUnlockWorkers(rows.map((row) => row.locked_by));
    // A replica that was only frozen deletes its job on waking. Whoever took that over then unlocks nothing.
    await this.#pool.query(
      `update ${SCHEMA}._private_job_queues queue set locked_at = null, locked_by = null
        where locked_at < ${longAgo} and not exists
          (select from ${SCHEMA}._private_jobs where job_queue_id = queue.id and locked_at is not null)`,
      [silenceMs],
    );
    return rows.length;
  }

  /** True for only one of the replicas that ask within this interval. */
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
    // A job that was added while its queue was being deleted would have none, and so wait for nothing.
    await this.#inTurn(() => this.#utils.cleanup({ tasks: ["DELETE_PERMAFAILED_JOBS", "GC_JOB_QUEUES"] }));
  }

  async close(): Promise<void> {
    await this.#utils.release();
    await this.#pool.end();
  }

  async #inTurn<T>(work: (client: pg.ClientBase) => Promise<T>): Promise<T> {
    const client = await this.#pool.connect();
    try {
      await client.query(beginInTurn(LOCKS.queue));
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

/** Gives the names of the jobs that are now waiting. Delays count from the database's clock, as its workers do. */
async function addJobs(
  client: pg.ClientBase,
  calls: readonly (readonly [name: string, WakeUpCall])[],
  { keepsPlace }: { keepsPlace: boolean },
): Promise<string[]> {
  if (calls.length === 0) return [];
  // Each repository's first key goes before any one's second, so that a busy one holds up no other.
  const counts = new Map<number, number>();
  const specs = calls.map(([name, { key, delayMs }]) => {
    const priority = counts.get(key.repository) ?? 0;
    counts.set(key.repository, priority + 1);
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
