import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { type Kysely, sql } from "kysely";
import { z } from "zod";
import { MISSING_ADVICE, parseStored } from "../damage.ts";
import { openDatabase } from "../drivers/database.ts";
import { appliedMigrations, knownMigrations, replayMigrations, tableNames } from "../migrations.ts";
import { type Database, isSqlite } from "../schema.ts";
import { entryName } from "../tables/ledger.ts";
import { type Batch, FORMAT, type Line, newerRelease, readBackup } from "./format.ts";

const ROWS_IN_A_LINE = 200;

type Row = Batch["rows"][number];
type OnDamage = (problem: string) => void;
type AnyTables = Kysely<Record<string, Row>>;

/** Writes every table as it stood at one moment. It never migrates, so it is safe just before an upgrade. */
export async function writeBackup(url: string, output: Writable): Promise<void> {
  const db = await openDatabase(url, { shouldMigrate: false });
  try {
    const snapshot = db.transaction().setIsolationLevel("repeatable read").setAccessMode("read only");
    await snapshot.execute((tx) => pipeline(textOf(linesOf(tx)), createGzip(), output));
  } finally {
    await db.destroy();
  }
}

/**
 * Reads a whole backup, and counts its rows. A ledger entry that was damaged before it was saved goes to
 * `onDamage`, since the other ledgers are still worth having.
 */
export async function checkBackup(path: string, onDamage?: OnDamage): Promise<number> {
  let rows = 0;
  for await (const part of readBackup(path)) {
    if (!("rows" in part)) continue;
    rows += part.rows.length;
    if (onDamage && part.table === "ledger") for (const row of part.rows) checkEntry(row, onDamage);
  }
  return rows;
}

/** Any JSON will do, because a backup may be of another release's store. */
function checkEntry({ repository, number, seq, event }: Row, onDamage: OnDamage): void {
  const key = { repository: Number(repository), number: Number(number) };
  try {
    parseStored(z.unknown(), String(event), entryName(key, Number(seq)));
  } catch (error) {
    onDamage((error as Error).message);
  }
}

/** Fills an empty store, wholly or not at all, and counts the rows. */
export async function restoreBackup(url: string, path: string, onDamage?: OnDamage): Promise<number> {
  // The file is checked first, so that a bad one is refused before a store is made for it.
  const rows = await checkBackup(path, onDamage);
  const migrations = await migrationsOf(path);
  const db = await openDatabase(url);
  try {
    await db.transaction().execute(async (tx) => {
      await waitPatiently(tx);
      // The rows go into the schema that they were saved from, so that later migrations convert them as
      // usual.
      await dropEmptyTables(tx);
      await replayMigrations(tx, migrations);
      for await (const part of readBackup(path)) {
        if ("rows" in part)
          await (tx as unknown as AnyTables).insertInto(part.table).values(part.rows).execute();
      }
      await replayMigrations(tx, knownMigrations().slice(migrations.length));
    });
    return rows;
  } finally {
    await db.destroy();
  }
}

async function migrationsOf(path: string): Promise<string[]> {
  const known = knownMigrations();
  for await (const part of readBackup(path)) {
    if (!("migrations" in part)) break;
    const unknown = part.migrations.find((name, index) => name !== known[index]);
    if (unknown) throw newerRelease(`migration ${unknown}`);
    return part.migrations;
  }
  return [];
}

async function dropEmptyTables(tx: Database): Promise<void> {
  for (const table of await tableNames(tx)) {
    const { rows } = await sql`select 1 from ${sql.id(table)} limit 1`.execute(tx);
    if (rows.length > 0) {
      throw new Error(
        `the store is not empty (its table ${table} has rows). ` +
          "Set DATABASE_URL to a new file or a new database.",
      );
    }
    await tx.schema.dropTable(table).execute();
  }
}

async function* linesOf(tx: Database): AsyncGenerator<Line> {
  await waitPatiently(tx);
  const migrations = await appliedMigrations(tx);
  if (migrations.length === 0)
    throw new Error(`Slicewise has never used this database, or it has been emptied. ${MISSING_ADVICE}`);
  yield { ...FORMAT, migrations };
  let end = 0;
  for (const table of await tableNames(tx)) {
    for await (const rows of isSqlite(tx) ? sqliteRows(tx, table) : postgresRows(tx, table)) {
      end += rows.length;
      yield { table, rows };
    }
  }
  yield { end };
}

async function* textOf(lines: AsyncIterable<Line>): AsyncGenerator<string> {
  for await (const line of lines) yield `${JSON.stringify(line)}\n`;
}

async function* sqliteRows(tx: Database, table: string): AsyncGenerator<Row[]> {
  let rows: Row[] = [];
  for await (const row of (tx as unknown as AnyTables).selectFrom(table).selectAll().stream()) {
    if (rows.push(row) < ROWS_IN_A_LINE) continue;
    yield rows;
    rows = [];
  }
  if (rows.length > 0) yield rows;
}

async function* postgresRows(tx: Database, table: string): AsyncGenerator<Row[]> {
  await sql`declare backup cursor for select * from ${sql.id(table)}`.execute(tx);
  for (;;) {
    const { rows } = await sql<Row>`fetch ${sql.lit(ROWS_IN_A_LINE)} from backup`.execute(tx);
    if (rows.length === 0) break;
    yield rows;
  }
  await sql`close backup`.execute(tx);
}

/** Lifts PostgreSQL's idle limit, so that a slow disk at our end does not abort the transaction. */
async function waitPatiently(tx: Database): Promise<void> {
  if (!isSqlite(tx)) await sql`set local idle_in_transaction_session_timeout = 0`.execute(tx);
}
