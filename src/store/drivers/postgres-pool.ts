import pg from "pg";
import { SECOND } from "../../core/model/time.ts";

/** Advisory locks, which every replica on the database shares. */
export const LOCKS = { migrations: 0x51_1ce_001, store: 0x51_1ce_002, queue: 0x51_1ce_003 } as const;

export function createPool(url: string, size: number): pg.Pool {
  const types = new pg.TypeOverrides();
  // Ids, times and sums would come back as strings. All of ours fit in a double.
  for (const type of [pg.types.builtins.INT8, pg.types.builtins.NUMERIC]) types.setTypeParser(type, Number);
  const pool = new pg.Pool({
    connectionString: url,
    fallback_application_name: "slicewise",
    max: size,
    types,
    connectionTimeoutMillis: 10 * SECOND,
    keepAlive: true,
    keepAliveInitialDelayMillis: 10 * SECOND,
    // A replica that freezes in a transaction must not keep its lock from the others.
    idle_in_transaction_session_timeout: 20 * SECOND,
  });
  // An error with no listener would end the process. The pool drops a lost connection, and its queries fail.
  const ignore = (): void => {};
  return pool.on("error", ignore).on("connect", (client) => client.on("error", ignore));
}

/** Runs `work` on one replica at a time, however long it takes. */
export async function whileMigrating<T>(
  pool: pg.Pool,
  work: (client: pg.ClientBase) => Promise<T>,
): Promise<T> {
  const client = await pool.connect();
  try {
    await client.query("select pg_advisory_lock($1)", [LOCKS.migrations]);
    return await work(client);
  } finally {
    // Closing the connection releases the lock.
    client.release(true);
  }
}

/** SQL that begins a transaction and waits for `lock`. `read committed` lets it see the last holder's work. */
export function beginWithLock(lock: number): string {
  return `begin isolation level read committed; select pg_advisory_xact_lock(${lock})`;
}
