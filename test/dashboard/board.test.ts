import { expect, test, vi } from "vitest";
import type { LedgerEvent } from "../../src/core/ledger/events.ts";
import { Board } from "../../src/dashboard/board.ts";
import { temporaryFile, temporaryStore } from "../store/fixtures.ts";
import { addTask, started, waiting } from "./ledgers.ts";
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
