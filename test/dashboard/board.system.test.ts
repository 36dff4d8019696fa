import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { readTasks } from "../../src/cli/status/source.ts";
import { openDatabase } from "../../src/store/drivers/database.ts";
import { query, sharedPostgres } from "../support/postgres.ts";
import { ALL, expectOverviewIn, NOW } from "./overview.ts";

const postgres = sharedPostgres();

test("the longest wait comes first, and a ledger from a newer release hides no other", async (context) => {
  await expectOverviewIn(await (await postgres(context)).createDatabase());
});

test("reading never sets a database up, and leaves one from an older release as it is", async (context) => {
  const look = (url: string) => readTasks(url, (source) => source.overview(ALL, NOW));
  const url = await (await postgres(context)).createDatabase();
  await expect(look(url)).rejects.toThrow("Slicewise has never used it");
  expect(await query(url, "select * from pg_namespace where nspname like 'slicewise%'")).toEqual([]);

  const db = await openDatabase(url);
  onTestFinished(() => db.destroy());
  await sql`delete from kysely_migration where name > '0002'`.execute(db);
  expect((await look(url)).tasks).toEqual([]);
  expect((await sql`select * from kysely_migration`.execute(db)).rows).toHaveLength(1);
});
