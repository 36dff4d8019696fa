import { sql } from "kysely";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { readTasks } from "../../src/cli/status/source.ts";
import type { LedgerEvent } from "../../src/core/ledger/events.ts";
import { Board } from "../../src/dashboard/board.ts";
import { openDatabase } from "../../src/store/drivers/database.ts";
import { openStore } from "../../src/store/store.ts";
import { temporaryFile, temporaryStore } from "../store/fixtures.ts";
import { query, sharedPostgres } from "../support/postgres.ts";
import { addTask, raised, run, started, waiting } from "./ledgers.ts";

const postgres = sharedPostgres();
const DAY = 86_400_000;
const NOW = 100 * DAY;
const ALL = { skip: 0, take: Infinity };
const FINISHED: LedgerEvent = { type: "task.finished" };
const STOPPED: LedgerEvent = { type: "task.stopped", by: "maintainer", byWriter: true, how: "command" };

describe.for(["a file", "PostgreSQL"])("in %s", (kind) => {
  test("the longest wait comes first, and a ledger from a newer release hides no other", async (context) => {
    const url = kind === "a file" ? temporaryFile() : await (await postgres(context)).createDatabase();
    const store = await openStore(url);
    await addTask(store, 1, [started(), ...run("old", "Planning", 50), FINISHED], { at: NOW - 31 * DAY });
    await addTask(store, 2, [started(), ...run("a", "Planning", 2), STOPPED], { at: NOW - 5 });
    await addTask(store, 3, [started(), STOPPED, { type: "task.resumed", by: "maintainer" }], {
      at: NOW - 4,
    });
    await addTask(store, 4, [started(), waiting("Later")], { at: NOW - 2 });
    await addTask(store, 5, [started(), waiting("Earlier")], { at: NOW - 3 });
    await addTask(store, 6, [raised("B1", 6), ...run("review/6", "Reviewing #6", 1)], { at: NOW });
    await addTask(store, 7, [started()], { at: NOW });
    await store.close();
    const db = await openDatabase(url);
    const event = '{"type":"task.teleported"}';
    await db.insertInto("ledger").values({ repository: 1, number: 7, seq: 2, at: NOW, event }).execute();
    await db.destroy();

    const overview = await readTasks(url, (source) => source.overview(ALL, NOW));
    expect(overview.tasks.map(({ number, state }) => `${number} ${state}`)).toEqual([
      "5 waiting",
      "4 waiting",
      "3 working",
      "2 stopped",
      "1 done",
    ]);
    expect(overview).toMatchObject({
      ended: 2,
      cost: { usd: 3, runs: 2 },
      unreadable: [{ number: 7, problem: expect.stringContaining("not an event that this release knows") }],
    });
    expect(await readTasks(url, (source) => source.find(6)), "a pull request is no task").toEqual([]);
  });
});

test.each([
  ["a comment of its own", "ask/people/0", null],
  ["an acceptance sheet", "offer/1", "https://github.example/sheet"],
])("a wait on %s keeps its age and its place when the status changes", async (_what, name, askedAt) => {
  const store = await temporaryStore();
  const asked: LedgerEvent = { type: "write.done", name, receipt: { url: "https://github.example/sheet" } };
  await addTask(store, 1, [started(), waiting("Newer")], { at: NOW - DAY });
  await addTask(store, 2, [started(), waiting("Older", { askedAt }), asked], { at: NOW - 2 * DAY });
  await addTask(store, 2, [waiting("Older, reworded", { askedAt })], { at: NOW });

  const { tasks } = await new Board(store).overview(ALL, NOW);
  expect(tasks.map(({ number, waits }) => [number, Date.parse(waits[0]?.since ?? "")])).toEqual([
    [2, NOW - 2 * DAY],
    [1, NOW - DAY],
  ]);
});

test("it reads only the ledgers that it lists, and again only those that have changed", async () => {
  const store = await temporaryStore();
  for (let number = 1; number <= 30; number++)
    await addTask(store, number, [started(), FINISHED], { at: number });
  await addTask(store, 31, [started()]);
  const read = vi.fn((key) => store.ledger.read(key));
  const board = new Board({ taskIndex: store.taskIndex, ledger: { read } });
  async function look() {
    read.mockClear();
    const { tasks } = await board.overview({ skip: 2, take: 2 }, NOW);
    return { listed: tasks.map(({ number, state }) => `${number} ${state}`), reads: read.mock.calls.length };
  }

  expect(await look()).toEqual({ listed: ["31 working", "28 done", "27 done"], reads: 3 });
  expect((await look()).reads).toBe(0);
  await addTask(store, 31, [waiting("Stuck")]);
  expect(await look()).toEqual({ listed: ["31 waiting", "28 done", "27 done"], reads: 1 });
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
