import { closeSync, existsSync, openSync, readSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { Kysely, SqliteAdapter, SqliteDialect } from "kysely";
import Libsql from "libsql";
import { LRUCache } from "lru-cache";
import { Damaged, isDamage, RESTORE_ADVICE } from "../damage.ts";
import type { Database, Schema } from "../schema.ts";

const CACHED_STATEMENTS = 200;
/** This wait lets `slicewise status` finish reading the file of a server that is starting. */
const WAIT_FOR_LOCK_MS = 2000;
/** This byte of the header is 2 while a file uses a `-wal`, and 1 once it has been closed or restored. */
const WRITE_VERSION_OFFSET = 18;

/** Opens the data file for this process alone. */
export function connectToFile(path: string): Database {
  if (existsSync(path)) refuseDamage(path);
  const file = new Libsql(path, { timeout: WAIT_FOR_LOCK_MS });
  try {
    // The lock keeps a second server out. `full` puts each commit on the disk before it is acknowledged.
    file.exec("pragma locking_mode = exclusive; pragma journal_mode = wal; pragma synchronous = full");
    file.exec("begin exclusive; commit");
  } catch (error) {
    file.close();
    throw error;
  }
  const statements = new LRUCache<string, Libsql.Statement>({
    max: CACHED_STATEMENTS,
    memoMethod: (sql) => file.prepare(sql),
  });
  const database = {
    prepare: (sql: string) => statements.memo(sql),
    get inTransaction() {
      return file.inTransaction;
    },
    close: () => release(file),
  };
  return new Kysely<Schema>({ dialect: new AtomicSqliteDialect({ database }) });
}

/** Checks every page and index, through a connection that cannot change the file. */
function refuseDamage(path: string): void {
  refuseForeignWal(path);
  const file = new Libsql(`${pathToFileURL(path).href}?mode=ro`, { timeout: WAIT_FOR_LOCK_MS });
  try {
    // A constraint tests the answer, since a prepared statement would hold the lock until it is garbage collected.
    file.exec(`pragma temp_store = memory;
      create temp table answers (answer text check (answer = 'ok'));
      insert into answers select * from pragma_integrity_check(1)`);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "SQLITE_CONSTRAINT_CHECK")
      throw new Damaged("SQLite's integrity check failed", { cause: error });
    // After a crash, a reader cannot roll back a journal, and needs shared memory that some volumes lack. The
    // server's own connection has neither trouble, so such a start goes unchecked.
    if (!/^SQLITE_(?:READONLY|CANTOPEN|IOERR_SHM)/.test(String(code))) throw error;
  } finally {
    file.close();
  }
}

/** SQLite would lay any `-wal` of the right name over the file, and the mixture may pass its integrity check. */
function refuseForeignWal(path: string): void {
  const wal = `${path}-wal`;
  if (!statSync(wal, { throwIfNoEntry: false })?.size) return;
  const version = Buffer.alloc(1);
  const descriptor = openSync(path, "r");
  try {
    readSync(descriptor, version, 0, 1, WRITE_VERSION_OFFSET);
  } finally {
    closeSync(descriptor);
  }
  if (version[0] !== 1) return;
  throw new Error(`${wal} is left from another data file, and would corrupt this one. Move it elsewhere.`);
}

/** Opens a data file that no server holds. It cannot create the file or change it. */
export function connectToRead(path: string): Database {
  refuseDamage(path);
  const database = new Libsql(`${pathToFileURL(path).href}?mode=ro`);
  return new Kysely<Schema>({ dialect: new SqliteDialect({ database }) });
}

/**
 * Unlocks and closes the file. libsql alone would keep the lock until its last statement is garbage
 * collected.
 */
function release(file: Libsql.Database): void {
  try {
    // The lock cannot be given up in WAL mode, and goes only with the next read.
    file.exec("pragma journal_mode = delete; pragma locking_mode = normal; select 1 from sqlite_master");
  } finally {
    file.close();
  }
}

/** Tells Kysely that SQLite can change its schema in a transaction, so that no migration is left half done. */
class AtomicSqliteDialect extends SqliteDialect {
  override createAdapter(): SqliteAdapter {
    return new AtomicSqliteAdapter();
  }
}

class AtomicSqliteAdapter extends SqliteAdapter {
  override get supportsTransactionalDdl(): boolean {
    return true;
  }
}

export function explainFileError(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  if (message.includes("database is locked")) {
    return "another Slicewise server has it open. Stop that one, or give this one its own DATABASE_URL.";
  }
  if (message.includes("Unable to open connection")) {
    return "it cannot be opened. Check that its folder exists and is writable, or change DATABASE_URL.";
  }
  if (message.includes("not a database")) {
    return `it is not a Slicewise database, or its start is damaged. Point DATABASE_URL at the right file. If this is the one: ${RESTORE_ADVICE}`;
  }
  return isDamage(error)
    ? `it is damaged (${message}), and has been left as it is. ${RESTORE_ADVICE}`
    : message;
}
