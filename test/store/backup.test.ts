import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { gunzipSync, gzipSync } from "node:zlib";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { restoreBackup } from "../../src/store/backup/backup.ts";
import { openDatabase } from "../../src/store/drivers/database.ts";
import { knownMigrations, tableNames } from "../../src/store/migrations.ts";
import { backUp, expectNoRestoreOver, filledFile } from "./backups.ts";
import { note, temporaryFile, temporaryStore } from "./fixtures.ts";

const key = { repository: 1, number: 1 };

const edited = (change: (text: string) => string) => (bytes: Buffer) =>
  gzipSync(change(gunzipSync(bytes).toString()));

test("a file that holds anything is refused, and left as it was", () => expectNoRestoreOver(temporaryFile()));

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
