import { readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { openAdminSocket } from "../../src/app/http/admin-socket.ts";
import { checkStore } from "../../src/cli/doctor/store.ts";
import { readTasks } from "../../src/cli/status/source.ts";
import { Board } from "../../src/dashboard/board.ts";
import { openDatabase } from "../../src/store/drivers/database.ts";
import { openStore } from "../../src/store/store.ts";
import { addTask, started } from "../dashboard/ledgers.ts";
import { ALL } from "../dashboard/overview.ts";
import { temporaryFile } from "../store/fixtures.ts";
import { ManualClock } from "../support/clock.ts";

const ADVICE = /damaged.*slicewise backup --restore/;

const overviewOf = (file: string) => readTasks(file, (source) => source.overview(ALL, 0));
const doctor = async (file: string) => [await checkStore("slicewise.db", dirname(file))].flat();

async function twoTasks() {
  const file = temporaryFile();
  const store = await openStore(file);
  for (const number of [1, 2]) await addTask(store, number, [started()], { at: 1 });
  await store.close();
  return file;
}

test("doctor passes a sound store, and skips one that is not there", async () => {
  expect(await doctor(await twoTasks())).toMatchObject([{ status: "ok" }]);
  expect(await doctor(temporaryFile())).toMatchObject([
    { status: "skip", summary: expect.stringMatching(/no data file.*If the store is lost/) },
  ]);
});

test.each([
  ["a zeroed page that they do not read", (bytes: Buffer) => bytes.fill(0, bytes.length - 4096), ADVICE],
  ["half of it gone", (bytes: Buffer) => bytes.subarray(0, bytes.length / 2), ADVICE],
  ["nothing in it", () => Buffer.alloc(0), /emptied.*slicewise backup --restore/],
])("status and doctor refuse a data file with %s, and say what to do", async (_, spoil, advice) => {
  const file = await twoTasks();
  writeFileSync(file, spoil(readFileSync(file)));
  await expect(overviewOf(file)).rejects.toThrow(advice);
  expect(await doctor(file)).toMatchObject([{ status: "fail", fix: expect.stringMatching(advice) }]);
});

test("a damaged entry hides no task, its own included, whether or not a server answers", async () => {
  const file = await twoTasks();
  const db = await openDatabase(file);
  await db.updateTable("ledger").set({ event: '{"type":"task.sta' }).where("number", "=", 2).execute();
  await db.destroy();
  const findIt = () => readTasks(file, (source) => source.find(2));

  const store = await openStore(file);
  const close = await openAdminSocket(file, new Board(store), {
    store,
    clock: new ManualClock(),
    report() {},
  });
  await expect(findIt().finally(close)).rejects.toThrow(ADVICE);
  await store.close();

  await expect(findIt()).rejects.toThrow(ADVICE);
  expect(await overviewOf(file)).toMatchObject({ tasks: [{ number: 1 }], unreadable: [{ number: 2 }] });
  expect(await doctor(file)).toMatchObject([
    { status: "fail", summary: expect.stringContaining("#2"), fix: expect.stringMatching(ADVICE) },
  ]);
});
