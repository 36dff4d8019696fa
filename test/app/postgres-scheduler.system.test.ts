import { sql } from "kysely";
import pg from "pg";
import { beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { PostgresScheduler } from "../../src/app/schedule/postgres-scheduler.ts";
import { runKey } from "../../src/app/schedule/run-key.ts";
import { Service } from "../../src/app/service.ts";
import { systemClock } from "../../src/app/support/time.ts";
import { openDatabase } from "../../src/store/drivers/database.ts";
import { Queue } from "../../src/store/drivers/postgres-queue.ts";
import { openStore } from "../../src/store/store.ts";
import { temporaryStore } from "../store/fixtures.ts";
import { query, sharedPostgres } from "../support/postgres.ts";
import { PATIENTLY } from "../support/serve.ts";
import { latch, SELF } from "./harness.ts";

const postgres = sharedPostgres();
const key = (number: number) => ({ repository: 1, number });
const HOUR = 3_600_000;

let url: string;
beforeEach(async (context) => {
  url = await (await postgres(context)).createDatabase();
});

async function openQueue() {
  const queue = await Queue.open(url, (error) => expect.soft(error).toBeUndefined());
  onTestFinished(() => queue.close());
  return queue;
}

/** `run` may give the time at which its key is next due. With an hour to take over, only jobs wake a key. */
async function startReplica(run: (number: number) => Promise<number | void>, takeoverMs = HOUR) {
  const [store, queue] = [await temporaryStore(url), await openQueue()];
  const report = (error: unknown) => expect.soft(error).toBeUndefined();
  const ports = { store, clock: systemClock, report };
  const scheduler = new PostgresScheduler({
    ...ports,
    queue,
    takeoverMs,
    onTakeover() {},
    onError: report,
    work: (due) =>
      runKey(ports, due, async () => ({
        wakeAt: (await run(due.number)) ?? null,
        isActive: false,
        awaitsCapacity: false,
        endedAs: "finished",
        hasFailed: false,
        heldUntil: null,
      })),
  });
  store.onWanted((wanted, priority) => scheduler.wake(wanted, priority));
  await scheduler.start();
  onTestFinished(() => scheduler.close());
  return { store };
}

const jobs = () => query(url, "select key, locked_by from slicewise_queue.jobs order by id");

test("replicas that start together run each key once at a time, and lose no wake", async () => {
  const running = new Set<number>();
  async function run(number: number) {
    expect.soft(running.has(number), "the key is already running").toBe(false);
    running.add(number);
    await new Promise(setImmediate);
    await replicas[0]?.store.keys.get(key(number));
    running.delete(number);
  }
  const replicas = await Promise.all([1, 2, 3].map(() => startReplica(run)));
  await Promise.all(
    replicas.map(async ({ store }) => {
      for (let count = 0; count < 30; count++) await store.keys.want(1, [count % 3]);
    }),
  );
  await vi.waitFor(async () => expect(await replicas[0]?.store.keys.unfinished()).toEqual([]), PATIENTLY);
});

test("a key runs when its time comes, and a wake does not wait for that", async () => {
  const delays = [HOUR, 50, undefined];
  const run = vi.fn(async () => {
    const delay = delays.shift();
    return delay && Date.now() + delay;
  });
  const { store } = await startReplica(run);
  await store.keys.want(1, [1]);
  await vi.waitFor(
    async () => expect(await jobs()).toEqual([{ key: "1#1 later", locked_by: null }]),
    PATIENTLY,
  );
  await store.keys.want(1, [1]);
  await vi.waitFor(() => expect(run).toHaveBeenCalledTimes(3), PATIENTLY);
});

test("a key whose replica died between the commit and the job is run all the same", async () => {
  const run = vi.fn(async () => {});
  await startReplica(run, 600);
  await (await temporaryStore(url)).keys.want(1, [7]);
  await vi.waitFor(() => expect(run).toHaveBeenCalledWith(7), PATIENTLY);
});

test("a job that a worker locks just as it is added again does not swallow the wake", async () => {
  const queue = await openQueue();
  await queue.add([{ key: key(1), delayMs: 0, priority: "task" }]);
  const worker = new pg.Client(url);
  await worker.connect();
  await worker.query(
    "begin; update slicewise_queue._private_jobs set locked_at = now(), locked_by = 'worker'",
  );
  const added = queue.add([{ key: key(1), delayMs: 0, priority: "task" }]);
  await vi.waitFor(
    async () => expect(await query(url, "select from pg_locks where not granted")).toHaveLength(1),
    PATIENTLY,
  );
  await worker.query("commit");
  await Promise.all([added, worker.end()]);
  expect(await jobs()).toEqual([
    { key: null, locked_by: "worker" },
    { key: "1#1", locked_by: null },
  ]);
});

test("a repository with many jobs waiting does not keep another's first one behind them", async () => {
  const queue = await openQueue();
  await queue.add([1, 2, 3].map((number) => ({ key: key(number), delayMs: 0, priority: "task" })));
  await queue.add([{ key: { repository: 2, number: 101 }, delayMs: 0, priority: "task" }]);
  const started: number[] = [];
  const workers = queue.startWorkers(1, async ({ number }) => void started.push(number));
  await vi.waitFor(() => expect(started).toHaveLength(4), PATIENTLY);
  await workers.stop();
  expect(started).toEqual([1, 101, 2, 3]);
});

test("a person's job runs before a task's and the backlog's, whatever wakes its key afterwards", async () => {
  const queue = await openQueue();
  for (const [number, priority] of [
    [1, "backlog"],
    [2, "task"],
    [3, "person"],
    [3, "backlog"],
  ] as const)
    await queue.add([{ key: key(number), delayMs: 0, priority }]);
  const started: number[] = [];
  const workers = queue.startWorkers(1, async ({ number }) => void started.push(number));
  await vi.waitFor(() => expect(started).toHaveLength(4), PATIENTLY);
  await workers.stop();
  expect(started).toEqual([3, 2, 1, 3]);
});

test("only a silent replica's job is taken over, and the debris is tidied away", async () => {
  const queue = await openQueue();
  const done = latch();
  const run = vi.fn(() => done.opened);
  const workers = queue.startWorkers(1, run);
  await queue.add([{ key: key(1), delayMs: 0, priority: "task" }]);
  await vi.waitFor(() => expect(run).toHaveBeenCalled(), PATIENTLY);
  await queue.add([{ key: key(1), delayMs: 0, priority: "task" }]);
  await queue.beat(workers);
  await query(url, "update slicewise_queue._private_jobs set locked_at = locked_at - interval '2 hours'");
  expect(await queue.takeOver(HOUR)).toBe(0);

  await query(url, "update slicewise_queue.heartbeats set at = at - interval '2 hours'");
  expect(await queue.takeOver(HOUR)).toBe(1);
  await queue.tidy();
  expect(await jobs(), "the superseded job is gone").toEqual([{ key: "1#1", locked_by: null }]);
  done.open();
  await vi.waitFor(async () => expect(await jobs()).toEqual([]), PATIENTLY);
  await workers.stop();
  await queue.tidy();
  expect(await query(url, "select from slicewise_queue._private_job_queues")).toEqual([]);
});

test("a queue that is left locked with no job running is freed", async () => {
  const queue = await openQueue();
  await queue.add([{ key: key(1), delayMs: 0, priority: "task" }]);
  await query(
    url,
    "update slicewise_queue._private_job_queues set locked_by = 'live', locked_at = '2000-01-01'",
  );
  await queue.takeOver(HOUR);
  expect(await query(url, "select locked_by from slicewise_queue._private_job_queues")).toEqual([
    { locked_by: null },
  ]);
});

test("of three replicas, one sweeps in each interval", async () => {
  const github = { repositories: vi.fn(async () => []), repository: vi.fn() };
  const core = { decide: vi.fn(), scopeOf: vi.fn() };
  const [store, queue] = [await temporaryStore(url), await openQueue()];
  const ports = { core, github, store, clock: systemClock, self: SELF, report: vi.fn() };
  for (let count = 0; count < 3; count++) {
    const service = new Service(ports, {
      createScheduler: (options) =>
        new PostgresScheduler({ ...ports, ...options, queue, takeoverMs: HOUR, onTakeover() {} }),
    });
    await service.start(3600);
    await service.close();
  }
  expect(github.repositories).toHaveBeenCalledOnce();
  expect(await queue.claimChore("sweep", 0)).toBe(true);
});

test("commits are synced, even where the database's default is not to", async () => {
  await query(url, `alter database ${url.split("/").at(-1)} set synchronous_commit = off`);
  const db = await openDatabase(url);
  expect((await sql`show synchronous_commit`.execute(db)).rows).toEqual([{ synchronous_commit: "on" }]);
  await db.destroy();
});

test("a database that is missing, or cannot hold all text, is refused with the fix", async (context) => {
  await expect(openStore(`${url}_missing`)).rejects.toThrow(/does not exist\. Create it/);
  const latin = await (await postgres(context)).createDatabase("template template0 encoding 'LATIN1'");
  await expect(openStore(latin)).rejects.toThrow(/encoding is LATIN1.*UTF8/);
});
