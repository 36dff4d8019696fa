import { sql } from "kysely";
import { expect, test, vi } from "vitest";
import type { Clearance, LedgerEvent } from "../../src/core/ledger/events.ts";
import { Board } from "../../src/dashboard/board.ts";
import { openDatabase } from "../../src/store/drivers/database.ts";
import { connectToRead } from "../../src/store/drivers/sqlite.ts";
import { isOnTopic } from "../../src/store/topics.ts";
import { temporaryFile, temporaryStore } from "../store/fixtures.ts";
import { addHeld, addTask, raised, run, started, waiting } from "./ledgers.ts";
import { ALL, DAY, expectOverviewIn, FINISHED, NOW } from "./overview.ts";

test("the longest wait comes first, and a ledger from a newer release hides no other", () =>
  expectOverviewIn(temporaryFile()));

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
  const board = new Board({ ...store, ledger: { read } });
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

test.each(["tasks", "settlements", "findings"] as const)(
  "%s are found by an index, and not in every ledger",
  async (topic) => {
    const path = temporaryFile();
    await (await openDatabase(path)).destroy();
    const db = connectToRead(path);
    const query = sql`explain query plan select repository, number, max(seq), max(at) from ledger
    where ${isOnTopic(topic)} group by repository, number`;
    const plan = JSON.stringify((await query.execute(db)).rows);
    await db.destroy();
    expect(plan).toContain(`INDEX ledger_${topic}`);
  },
);

test("costs and charts read again only the keys that have changed", async () => {
  const store = await temporaryStore();
  for (const number of [1, 2, 3])
    await addTask(store, number, [raised("B1", number), ...run("a", "", 1)], { at: NOW });
  const board = new Board(store);
  const look = async () => (await Promise.all([board.overview(ALL, NOW), board.trends(NOW)]))[0].cost.usd;
  await look();
  const entriesOn = vi.spyOn(store.taskIndex, "entriesOn");
  await addTask(store, 2, run("b", "", 1), { at: NOW });
  expect((await board.overview(ALL, NOW)).cost.usd).toBe(4);
  await look();
  expect(entriesOn.mock.calls).toMatchObject([["settlements", [{ number: 2 }]]]);
});

test("a task counts in the week that it landed, with all its runs, and an unknown cost is never zero", async () => {
  const store = await temporaryStore();
  const monday = Date.UTC(2026, 2, 9);
  await addTask(store, 1, [started(), ...run("a", "", 2)], { at: monday - 200 * DAY });
  await addTask(store, 1, [FINISHED], { at: monday - 1 });
  await addTask(store, 2, [started(), ...run("a", "", 1), FINISHED], { at: monday });
  await addTask(store, 3, [started(), ...run("a", "", null), FINISHED], { at: monday + DAY });
  await addTask(store, 4, [started(), ...run("a", "", 9)], { at: monday });
  await addTask(store, 5, [started(), FINISHED], { at: monday - 77 * DAY - 1 });
  const { weeks } = await new Board(store).trends(monday + 6 * DAY);
  expect(weeks.map(({ landed }) => landed).join("")).toBe("000000000012");
  expect(weeks.slice(-2)).toMatchObject([
    { start: "2026-03-02", cost: { usd: 2 }, unpriced: 0 },
    { start: "2026-03-09", cost: { usd: null, knownUsd: 1 }, unpriced: 1 },
  ]);
});

test("a bot's share is of its findings on pull requests that have closed, by how each last stood", async () => {
  const store = await temporaryStore();
  const by = (author: string, id: string, pull = 1) => raised(id, pull, { source: "bot", author });
  const cleared = (id: string, how: Clearance["how"]): LedgerEvent => ({
    type: "finding.cleared",
    id,
    clearance: { how, by: "", reason: "" },
  });
  await addTask(store, 1, [by("old[bot]", "I1")], { at: 0 });
  await addTask(
    store,
    1,
    [
      ...["B1", "B2", "B3", "B4"].map((id) => by("Copilot", id)),
      by("copilot-pull-request-reviewer[bot]", "B5"),
      raised("B6", 1),
      cleared("B1", "superseded"),
      cleared("B2", "waived"),
      cleared("B3", "duplicate"),
      cleared("B4", "resolved"),
      cleared("B5", "resolved"),
      { type: "finding.reopened", id: "B4" },
    ],
    { at: NOW },
  );
  await addTask(store, 2, [by("Copilot", "B1", 2)], { at: NOW });
  await addHeld(store, 2);
  expect((await new Board(store).trends(NOW)).bots).toEqual([
    { bot: "Copilot", actedOn: 2, dropped: 1, leftOpen: 1, undecided: 1 },
  ]);
});
