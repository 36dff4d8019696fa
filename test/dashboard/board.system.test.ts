import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { readTasks } from "../../src/cli/status/source.ts";
import { Board } from "../../src/dashboard/board.ts";
import { openDatabase } from "../../src/store/drivers/database.ts";
import { openStore } from "../../src/store/store.ts";
import { verdict } from "../store/fixtures.ts";
import { takeBackFrom } from "../support/older-store.ts";
import { query, sharedPostgres } from "../support/postgres.ts";
import { addTask, raised, started } from "./ledgers.ts";
import { ALL, expectOverviewIn, FINISHED, NOW } from "./overview.ts";

const postgres = sharedPostgres();

test("the longest wait comes first, and a ledger from a newer release hides no other", async (context) => {
  await expectOverviewIn(await (await postgres(context)).createDatabase());
});

test("the charts' queries and the upgrade's run on PostgreSQL too", async (context) => {
  const url = await (await postgres(context)).createDatabase();
  const before = await openStore(url);
  await addTask(before, 1, [started(), raised("B1", 2, { source: "bot" }), FINISHED], { at: NOW });
  const checks = [{ name: "slicewise / gate", state: "failure", title: "Held", summary: "" } as const];
  await before.verdicts.replace({ repository: 1, number: 3 }, [{ ...verdict(3, "a"), checks }]);
  await before.close();
  await takeBackFrom("0009", url);

  const store = await openStore(url);
  onTestFinished(() => store.close());
  const { weeks, bots } = await new Board(store).trends(NOW);
  expect([weeks.at(-1)?.landed, bots]).toMatchObject([1, [{ leftOpen: 1 }]]);
  expect((await new Board(store).gates(ALL)).pulls).toMatchObject([
    { number: 3, headline: "Held", since: null },
  ]);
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
