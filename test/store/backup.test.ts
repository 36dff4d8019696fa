import { createWriteStream, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";
import { gunzipSync, gzipSync } from "node:zlib";
import { sql } from "kysely";
import { expect, test, vi } from "vitest";
import { restoreBackup, writeBackup } from "../../src/store/backup/backup.ts";
import { openDatabase } from "../../src/store/drivers/database.ts";
import { knownMigrations, tableNames } from "../../src/store/migrations.ts";
import { openStore } from "../../src/store/store.ts";
import { query, sharedPostgres } from "../support/postgres.ts";
import { note, temporaryFile, temporaryFolder, temporaryStore } from "./fixtures.ts";

const postgres = sharedPostgres();
const key = { repository: 1, number: 1 };

/** Puts rows in every table that the schema has, whichever those are. */
async function filledFile(rows = 3) {
  const file = temporaryFile();
  const db = await openDatabase(file);
  await db.transaction().execute(async (tx) => {
    for (const { name, columns } of await tx.introspection.getTables()) {
      for (let row = 1; row <= rows; row++) {
        const values: Record<string, unknown> = {
          bigint: 2 ** 53 - row,
          integer: row,
          "double precision": row / 7,
        };
        const cells = columns.map(({ dataType, isNullable }, index) =>
          isNullable && index > 0 && row === 1
            ? null
            : (values[dataType.toLowerCase()] ?? `🍰 '\\\u2028\n${row}`),
        );
        await sql`insert into ${sql.id(name)} values (${sql.join(cells)})`.execute(tx);
      }
    }
  });
  await db.destroy();
  return file;
}

async function contents(url: string) {
  const db = await openDatabase(url);
  const tables: Record<string, string[]> = {};
  for (const name of await tableNames(db)) {
    const { rows } = await sql`select * from ${sql.id(name)}`.execute(db);
    tables[name] = rows.map((row) => JSON.stringify(row)).sort();
  }
  await db.destroy();
  return tables;
}

async function backUp(url: string) {
  const path = join(temporaryFolder(), "backup.gz");
  await writeBackup(url, createWriteStream(path));
  return path;
}

const edited = (change: (text: string) => string) => (bytes: Buffer) =>
  gzipSync(change(gunzipSync(bytes).toString()));

test("every row of every table goes from a file to PostgreSQL and back", async (context) => {
  const [file, database, again] = [
    await filledFile(201),
    await (await postgres(context)).createDatabase(),
    temporaryFile(),
  ];
  const original = await contents(file);
  expect(original.ledger).toHaveLength(201);
  expect(await restoreBackup(database, await backUp(file))).toBe(201 * Object.keys(original).length);
  expect(await contents(database)).toEqual(original);
  await restoreBackup(again, await backUp(database));
  expect(await contents(again)).toEqual(original);
});

test("a backup of PostgreSQL shows one moment, and holds up no writer", async (context) => {
  const url = await (await postgres(context)).createDatabase();
  const store = await temporaryStore(url);
  await store.ledger.append(key, { after: [], events: [note("before")], at: 1 });
  // Stops the backup at a table that sorts before the ledger.
  const db = await openDatabase(url);
  const blocker = await db.startTransaction().setAccessMode("read only").execute();
  await sql`lock table footprints`.execute(blocker);
  const output = new PassThrough();
  const done = Promise.all([buffer(output), writeBackup(url, output)]);
  await vi.waitFor(
    async () => expect(await query(url, "select from pg_locks where not granted")).toHaveLength(1),
    60_000,
  );
  await store.ledger.append({ ...key, number: 2 }, { after: [], events: [note("during")], at: 2 });
  await blocker.commit().execute();
  await db.destroy();
  const text = gunzipSync((await done)[0]).toString();
  expect(text).toContain("before");
  expect(text).not.toContain("during");
});

test.for(["a file", "PostgreSQL"])(
  "%s that holds anything is refused, and left as it was",
  async (kind, context) => {
    const url = kind === "a file" ? temporaryFile() : await (await postgres(context)).createDatabase();
    const store = await openStore(url);
    await store.keys.want(1, [1]);
    await store.close();
    const before = await contents(url);
    await expect(restoreBackup(url, await backUp(await filledFile()))).rejects.toThrow(
      /not empty .*keys.*new file/,
    );
    expect(await contents(url)).toEqual(before);
  },
);

test("an older release's store is backed up unmigrated, and migrated as it is restored", async () => {
  const [old, restored] = [temporaryFile(), temporaryFile()];
  const db = await openDatabase(old);
  await db
    .insertInto("ledger")
    .values({ ...key, seq: 1, at: 1, event: JSON.stringify(note("old")) })
    .execute();
  for (const table of await tableNames(db))
    if (table !== "ledger") await db.schema.dropTable(table).execute();
  await sql`delete from kysely_migration where name > '0001-initial'`.execute(db);
  await db.destroy();

  const path = await backUp(old);
  expect(gunzipSync(readFileSync(path)).toString()).toContain('"migrations":["0001-initial"]');
  await restoreBackup(restored, path);
  const store = await temporaryStore(restored);
  expect(await store.ledger.read(key)).toEqual([{ seq: 1, at: 1, event: note("old") }]);
  expect(await store.lessons.newest(1)).toEqual([]);
});

const DAMAGED = /cut short or damaged\. Copy it again/;
test.each<[string, (bytes: Buffer) => Buffer, RegExp]>([
  ["cut in half", (bytes) => bytes.subarray(0, bytes.length / 2), DAMAGED],
  ["without its last byte", (bytes) => bytes.subarray(0, -1), DAMAGED],
  ["that is empty", () => Buffer.alloc(0), DAMAGED],
  ["with bytes overwritten", (bytes) => bytes.fill(7, 200, 210), DAMAGED],
  ["without its last line", edited((text) => text.replace(/.*\n$/, "")), DAMAGED],
  ["without a table", edited((text) => text.replace(/\{"table":"ledger"[^\n]*\n/, "")), DAMAGED],
  ["that is not gzip", () => Buffer.from("SQLite format 3\0"), /not a Slicewise backup\. Name a file/],
  ["of something else", () => gzipSync("CREATE TABLE"), /not a Slicewise backup/],
  [
    "in a newer format",
    edited((text) => text.replace('"version":1', '"version":2')),
    /newer release.*Upgrade/,
  ],
  [
    "of a newer schema",
    edited((text) => text.replace(`"${knownMigrations().at(-1)}"`, '$&,"9999-later"')),
    /newer release of Slicewise \(migration 9999-later\)\. Upgrade/,
  ],
])("a backup %s is refused before any store is made", async (_, spoil, reason) => {
  const [path, target] = [await backUp(await filledFile()), temporaryFile()];
  writeFileSync(path, spoil(readFileSync(path)));
  await expect(restoreBackup(target, path)).rejects.toThrow(reason);
  expect(existsSync(target)).toBe(false);
});

test("a restore that fails part of the way leaves the store empty, for the next", async () => {
  const [path, bad, target] = [await backUp(await filledFile()), temporaryFile(), temporaryFile()];
  writeFileSync(
    bad,
    edited((text) => text.replace('"table":"verdicts"', '"table":"unknown"'))(readFileSync(path)),
  );
  await expect(restoreBackup(target, bad)).rejects.toThrow(/unknown/);
  expect(await restoreBackup(target, path)).toBeGreaterThan(0);
});
