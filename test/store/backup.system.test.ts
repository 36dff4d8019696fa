import { PassThrough } from "node:stream";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { sql } from "kysely";
import { expect, test, vi } from "vitest";
import { restoreBackup, writeBackup } from "../../src/store/backup/backup.ts";
import { openDatabase } from "../../src/store/drivers/database.ts";
import { query, sharedPostgres } from "../support/postgres.ts";
import { backUp, contents, expectNoRestoreOver, filledFile } from "./backups.ts";
import { note, temporaryFile, temporaryStore } from "./fixtures.ts";

const postgres = sharedPostgres();
const key = { repository: 1, number: 1 };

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

test("a database that holds anything is refused, and left as it was", async (context) => {
  await expectNoRestoreOver(await (await postgres(context)).createDatabase());
});
