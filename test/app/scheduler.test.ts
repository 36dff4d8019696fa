import { afterEach, expect, test, vi } from "vitest";
import { LocalScheduler } from "../../src/app/schedule/scheduler.ts";
import { systemClock } from "../../src/app/support/time.ts";
import { ManualClock, START } from "../support/clock.ts";
import { latch } from "./harness.ts";

const key = (number: number) => ({ repository: 1, number });

function schedule(run: (number: number) => Promise<number | null>) {
  const clock = new ManualClock();
  const started: number[] = [];
  const onError = vi.fn();
  const scheduler = new LocalScheduler({
    clock,
    onError,
    unfinished: async () => [],
    async work({ number }) {
      started.push(number);
      const time = await run(number);
      return time === null ? null : { time, priority: "task" };
    },
  });
  return { scheduler, clock, started, onError };
}

afterEach(() => void vi.useRealTimers());

test("keys run side by side, but each only once at a time", async () => {
  const { open, opened } = latch();
  const { scheduler, started } = schedule(() => opened.then(() => null));
  for (const number of [1, 1, 2, 1]) scheduler.wake(key(number), "task");
  expect(started).toEqual([1, 2]);
  expect(scheduler.isIdle()).toBe(false);
  open();
  await scheduler.idle();
  expect(started).toEqual([1, 2, 1]);
});

test("a key with more to do goes behind those that are waiting", async () => {
  const { open, opened } = latch();
  const { scheduler, started } = schedule(async (number) => {
    if (number === 1) return started.length < 10 ? START : null;
    if (number <= 8) await opened;
    return null;
  });
  for (let number = 1; number <= 9; number++) scheduler.wake(key(number), "task");
  await vi.waitFor(() => expect(started).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 1]));
  open();
  await scheduler.idle();
});

test("a repository with many keys waiting takes turns with the others", async () => {
  const { scheduler, started } = schedule(async () => null);
  for (let number = 1; number <= 20; number++) scheduler.wake(key(number), "task");
  for (const number of [101, 102]) scheduler.wake({ repository: 2, number }, "task");
  await scheduler.idle();
  expect(started.slice(8, 14)).toEqual([9, 101, 10, 102, 11, 12]);
  expect(started).toHaveLength(22);
});

test("people run before tasks, and tasks before the backlog, though each gets a turn", async () => {
  const { scheduler, started } = schedule(async () => null);
  for (let number = 1; number <= 12; number++) scheduler.wake(key(number), "backlog");
  for (const number of [21, 22]) scheduler.wake(key(number), "task");
  for (const number of [31, 32, 33, 34, 35, 36, 12, 37]) scheduler.wake(key(number), "person");
  scheduler.wake(key(31), "backlog");
  await scheduler.idle();
  expect(started.slice(8)).toEqual([31, 32, 33, 21, 34, 35, 36, 9, 12, 37, 22, 10, 11]);
});

test("a run that crashes is reported and comes round again", async () => {
  const { scheduler, clock, started, onError } = schedule(() => Promise.reject(new Error("disk full")));
  scheduler.wake(key(1), "task");
  await scheduler.idle();
  expect(onError).toHaveBeenCalledExactlyOnceWith(new Error("disk full"), key(1));
  clock.advance(30_000);
  await scheduler.idle();
  expect(started).toEqual([1, 1]);
});

test("closing waits for what is running, starts nothing more and leaves no timer", async () => {
  const { open, opened } = latch();
  const { scheduler, clock, started } = schedule(() => opened.then(() => START + 1000));
  for (let number = 1; number <= 20; number++) scheduler.wake(key(number), "task");
  const closed = scheduler.close();
  expect(scheduler.isIdle()).toBe(false);
  open();
  await closed;
  expect(started).toHaveLength(8);
  expect(clock.timers.size).toBe(0);
  expect(scheduler.isIdle()).toBe(true);
});

test("the system clock waits longer than a timer can, and can be cancelled", () => {
  vi.useFakeTimers();
  const month = 30 * 24 * 3_600_000;
  const [kept, cancelled] = [vi.fn(), vi.fn()];
  systemClock.at(Date.now() + month, kept);
  const cancel = systemClock.at(Date.now() + month, cancelled);
  vi.advanceTimersByTime(month - 1);
  expect(kept).not.toHaveBeenCalled();
  cancel();
  vi.advanceTimersByTime(1);
  expect(kept).toHaveBeenCalledOnce();
  expect(cancelled).not.toHaveBeenCalled();
});
