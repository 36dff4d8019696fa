import {
  CompiledQuery,
  type DatabaseConnection,
  type Driver,
  Kysely,
  PostgresDialect,
  PostgresDriver,
  PostgresQueryCompiler,
  type QueryCompiler,
  type TransactionSettings,
  type ValueNode,
} from "kysely";
import type pg from "pg";
import { isDamage, RESTORE_ADVICE } from "../damage.ts";
import { migrate } from "../migrations.ts";
import { type Database, POSTGRES_SCHEMA, type Schema } from "../schema.ts";
import { beginWithLock, createPool, LOCKS, whileMigrating } from "./postgres-pool.ts";

const CONNECTIONS = 8;

/** A delivery is acknowledged on commit, so a commit must have reached the disk, whatever the default. */
const SESSION_SETTINGS = `
  select set_config('search_path', '${POSTGRES_SCHEMA}', false),
    case current_setting('synchronous_commit') when 'off' then set_config('synchronous_commit', 'on', false) end`;

export async function openPostgres(url: string, shouldMigrate: boolean): Promise<Database> {
  const pool = createPool(url, CONNECTIONS);
  const db = new Kysely<Schema>({ dialect: new StoreDialect(pool) });
  try {
    await refuseOtherEncodings(pool);
    if (shouldMigrate) await whileMigrating(pool, () => migrate(db));
    return db;
  } catch (error) {
    await pool.end();
    throw new Error(`Cannot use the PostgreSQL database that DATABASE_URL names: ${explain(error)}`, {
      cause: error,
    });
  }
}

async function refuseOtherEncodings(pool: pg.Pool): Promise<void> {
  const { rows } = await pool.query<{ server_encoding: string }>("show server_encoding");
  const encoding = rows[0]?.server_encoding;
  // SQL_ASCII keeps whatever bytes it is given.
  if (encoding !== "UTF8" && encoding !== "SQL_ASCII") {
    throw new Error(
      `its encoding is ${encoding}, which cannot hold all text. Create one with ENCODING 'UTF8'.`,
    );
  }
}

/** Makes PostgreSQL behave as the embedded store does, so that one set of queries is right on both. */
class StoreDialect extends PostgresDialect {
  readonly #pool: pg.Pool;

  constructor(pool: pg.Pool) {
    super({ pool });
    this.#pool = pool;
  }

  override createDriver(): Driver {
    return new SerializingDriver({
      pool: this.#pool,
      async onCreateConnection(connection) {
        await connection.executeQuery(CompiledQuery.raw(SESSION_SETTINGS));
      },
    });
  }

  override createQueryCompiler(): QueryCompiler {
    return new NulFreeCompiler();
  }
}

/**
 * Runs writing transactions one at a time. Side by side, two keys could each publish a verdict on one commit,
 * see nothing of the other's, and wake nobody.
 */
class SerializingDriver extends PostgresDriver {
  override async beginTransaction(
    connection: DatabaseConnection,
    settings: TransactionSettings,
  ): Promise<void> {
    if (settings.accessMode === "read only") return super.beginTransaction(connection, settings);
    try {
      await connection.executeQuery(CompiledQuery.raw(beginWithLock(LOCKS.store)));
    } catch (error) {
      await connection.executeQuery(CompiledQuery.raw("rollback")).catch(() => {});
      throw error;
    }
  }
}

/** PostgreSQL refuses NUL in text. JSON escapes it, so this touches only names and ids. */
class NulFreeCompiler extends PostgresQueryCompiler {
  protected override addParameter(value: ValueNode["value"]): void {
    super.addParameter(typeof value === "string" ? value.replaceAll("\0", "\uFFFD") : value);
  }
}

function explain(error: unknown): string {
  const { code = "", message } = error as NodeJS.ErrnoException;
  if (code === "ERR_INVALID_URL") return "the URL is malformed. Percent-encode any symbols in its password.";
  if (isDamage(error)) return `it is damaged (${message}). ${RESTORE_ADVICE}`;
  if (code === "3D000") return `${message}. Create it, or correct DATABASE_URL.`;
  if (code === "42501") return `${message}. Let the user own the database, or grant it CREATE on it.`;
  if (code.startsWith("28")) return `${message}. Check the user and password.`;
  if (/^E[A-Z_]+$/.test(code) || /timeout/i.test(message)) {
    return `it cannot be reached (${message || code}). Check that it is running, and the host and port.`;
  }
  return message;
}
