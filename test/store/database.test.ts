import { copyFileSync, existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { Damaged, isDamage } from "../../src/store/damage.ts";
import { openDatabase } from "../../src/store/drivers/database.ts";
import { openToRead } from "../../src/store/drivers/read-only.ts";
import { openStore } from "../../src/store/store.ts";
import { Ledger } from "../../src/store/tables/ledger.ts";
import { note, temporaryFile, temporaryFolder, temporaryStore } from "./fixtures.ts";

const key = { repository: 5_000_000_000, number: 7 };

test("a closed store leaves one file, which reopens in the same process with all that it held", async () => {
  const file = temporaryFile();
  const first = await openStore(file);
  const events = [note("nul \0, quote ' and 🍰")];
  const ledger = await first.ledger.append(key, { after: [], events, at: 1_800_000_000_000 });
  await first.keys.want(key.repository, [key.number]);
  await first.close();
  expect(readdirSync(dirname(file))).toEqual(["slicewise.db"]);

  const second = await temporaryStore(file);
  expect(await second.ledger.read(key)).toEqual(ledger);
  expect(await second.keys.unfinished()).toMatchObject([key]);
});

test("a second server on one file is refused, and the first carries on", async () => {
  const file = temporaryFile();
  await (await openStore(file)).close();
  const first = await temporaryStore(file);
  await expect(openStore(file)).rejects.toThrow(/another Slicewise server has it open/);
  expect(await first.ledger.append(key, { after: [], events: [note("still here")], at: 1 })).toHaveLength(1);
});

test("commits are synced to the disk", async () => {
  const db = await openDatabase(temporaryFile());
  const { rows } = await sql`pragma synchronous`.execute(db);
  await db.destroy();
  expect(rows).toEqual([{ synchronous: 2 }]);
});

test("a database from a newer release is refused, and let go", async () => {
  const file = temporaryFile();
  const db = await openDatabase(file);
  await sql`insert into kysely_migration values ('9999-later', '2099-01-01T00:00:00.000Z')`.execute(db);
  await db.destroy();
  await expect(openStore(file)).rejects.toThrow(/newer release of Slicewise \(migration 9999-later\)/);
  await expect(openStore(file)).rejects.toThrow(/newer release/);
});

test("a migration that fails half way changes nothing", async () => {
  const file = temporaryFile();
  const db = await openDatabase(file);
  await sql`delete from kysely_migration`.execute(db);
  await db.schema.dropTable("ledger").execute();
  await db.destroy();
  // Had the first attempt left its `ledger` table behind, the second would fail on that instead.
  await expect(openStore(file)).rejects.toThrow(/"spend" already exists/);
  await expect(openStore(file)).rejects.toThrow(/"spend" already exists/);
});

test.each([
  ["file:", (file: string) => `file:${file}`],
  ["file://", (file: string) => pathToFileURL(file).href],
])("the file can be named by a %s URL", async (_, urlOf) => {
  const file = join(temporaryFolder(), "my data.db");
  await temporaryStore(urlOf(file));
  expect(existsSync(file)).toBe(true);
});

test.each([
  [
    "another kind of database",
    "mysql://user:hunter2@127.0.0.1/slicewise",
    /mysql:\/\/ URL.*file or in PostgreSQL/,
  ],
  ["a malformed URL", "postgres://user:hunter2@127.0.0.1:port/slicewise", /malformed. Percent-encode/],
])("%s is refused without repeating its password", async (_, url, reason) => {
  const error = await openStore(url).catch(String);
  expect(error).toMatch(reason);
  expect(error).not.toContain("hunter2");
});

test("a full disk is named as the cause, and writes work again once there is room", async () => {
  const db = await openDatabase(temporaryFile());
  const ledger = new Ledger(db);
  const append = () => ledger.append(key, { after: [], events: [note("x".repeat(100_000))], at: 1 });
  await sql`pragma max_page_count = 1`.execute(db);
  await expect(append()).rejects.toThrow(/disk is full/);
  await sql`pragma max_page_count = 1000`.execute(db);
  expect(await append()).toHaveLength(1);
  await db.destroy();
});

test("a missing folder and a foreign file are explained", async () => {
  await expect(openStore(join(temporaryFolder(), "no/such.db"))).rejects.toThrow(/its folder exists/);
  const file = temporaryFile();
  writeFileSync(file, "plain text ".repeat(100));
  await expect(openStore(file)).rejects.toThrow(/not a Slicewise database/);
});

test("whichever page of a data file is zeroed, it is refused and left as it is, or its reader is told", async () => {
  const [file, PAGE] = [temporaryFile(), 4096];
  const store = await openStore(file);
  const events = [note("short"), note("long ".repeat(2000))];
  await store.ledger.append(key, { after: [], events, at: 1 });
  await store.close();
  const sound = readFileSync(file);

  const refusals = [];
  const readings = [];
  for (let start = 0; start < sound.length; start += PAGE) {
    const [copy, bytes] = [`${file}-${start}`, Buffer.from(sound).fill(0, start, start + PAGE)];
    writeFileSync(copy, bytes);
    const opened = await openStore(copy).catch((error: Error) => error);
    if (opened instanceof Error) {
      refusals.push({ message: opened.message, isUntouched: readFileSync(copy).equals(bytes) });
    } else {
      readings.push(await opened.ledger.read(key).catch((error) => error));
      await opened.close();
    }
  }
  const refused = {
    message: expect.stringMatching(/damaged.*slicewise backup --restore/),
    isUntouched: true,
  };
  expect(refusals).toEqual(Array(sound.length / PAGE - 1).fill(refused));
  // SQLite keeps no checksums, so it cannot tell that the end of the long row is gone.
  expect(readings).toEqual([expect.any(Damaged)]);
});

test("a file that a crash has left opens where SQLite can have no shared memory", async () => {
  const [file, crashed] = [temporaryFile(), temporaryFile()];
  const store = await temporaryStore(file);
  const ledger = await store.ledger.append(key, { after: [], events: [note("kept")], at: 1 });
  for (const suffix of ["", "-wal"]) copyFileSync(file + suffix, crashed + suffix);
  // SQLite follows no link here, so it fails as on a volume that cannot map files.
  symlinkSync("nowhere", `${crashed}-shm`);
  expect(await (await temporaryStore(crashed)).ledger.read(key)).toEqual(ledger);
});

test("a -wal that another data file has left is refused, and neither file is touched", async () => {
  const [old, restored] = [temporaryFile(), temporaryFile()];
  await (await temporaryStore(old)).ledger.append(key, { after: [], events: [note("stale")], at: 1 });
  await (await openStore(restored)).close();
  copyFileSync(`${old}-wal`, `${restored}-wal`);
  const contents = () => ["", "-wal"].map((suffix) => readFileSync(restored + suffix).toString("base64"));
  const before = contents();
  await expect(openStore(restored)).rejects.toThrow(`${restored}-wal is left from another data file`);
  await expect(openToRead({ kind: "file", path: restored })).rejects.toThrow("Move it elsewhere");
  expect(contents()).toEqual(before);
});

test("a ledger with an entry missing is damaged", async () => {
  const file = temporaryFile();
  const db = await openDatabase(file);
  const rows = [1, 3].map((seq) => ({ ...key, seq, at: 1, event: JSON.stringify(note("a")) }));
  await db.insertInto("ledger").values(rows).execute();
  await db.destroy();
  await expect((await temporaryStore(file)).ledger.read(key)).rejects.toThrow(
    new Damaged("Entry 2 of the ledger of 5000000000#7 is missing."),
  );
});

test.each([
  ["SQLITE_CORRUPT", true],
  ["SQLITE_CORRUPT_INDEX", true],
  ["XX001", true],
  ["XX002", true],
  ["SQLITE_FULL", false],
  ["SQLITE_BUSY", false],
  ["57P01", false],
  ["ECONNRESET", false],
])("the database's error %s is damage: %s", (code, expected) => {
  expect(isDamage(new Error("wrapped", { cause: Object.assign(new Error("failed"), { code }) }))).toBe(
    expected,
  );
});
