import { expect } from "vitest";
import { readTasks } from "../../src/cli/status/source.ts";
import type { LedgerEvent } from "../../src/core/ledger/events.ts";
import { openDatabase } from "../../src/store/drivers/database.ts";
import { openStore } from "../../src/store/store.ts";
import { addHeld, addTask, raised, run, started, waiting } from "./ledgers.ts";

export const DAY = 86_400_000;
export const NOW = 100 * DAY;
export const ALL = { skip: 0, take: Infinity };
export const FINISHED: LedgerEvent = { type: "task.finished" };
const STOPPED: LedgerEvent = { type: "task.stopped", by: "maintainer", byWriter: true, how: "command" };

/** Fills an empty store with tasks in every state, and checks their order. */
export async function expectOverviewIn(url: string) {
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
  await addHeld(store, 6);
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
    costOutsideTasks: { usd: 1, runs: 1 },
    gates: { open: 1, held: 1, needPerson: 1, pulls: [{ number: 6 }] },
    unreadable: [{ number: 7, problem: expect.stringContaining("newer release of Slicewise. Upgrade") }],
  });
  expect(await readTasks(url, (source) => source.find(6)), "a pull request is no task").toEqual([]);
}
