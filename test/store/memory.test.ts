import { expect, test } from "vitest";
import type { LedgerEvent } from "../../src/core/model/events.ts";
import { decided, startService } from "../app/harness.ts";
import { issued, temporaryStore } from "./fixtures.ts";

const key = (number: number, repository = 1) => ({ repository, number });
const lesson = (id: string) => ({ id, text: `Lesson ${id}`, paths: ["src/"] });
const learned = (...ids: string[]): LedgerEvent => ({ type: "lessons.learned", lessons: ids.map(lesson) });
const first = (...events: LedgerEvent[]) => ({ after: [], events, at: 1 });

test("lessons belong to the repository, newest first, until any of its keys forgets them", async () => {
  const { ledger, lessons } = await temporaryStore();
  await ledger.append(key(9), first(learned("a", "b")));
  await ledger.append(key(9, 2), first(learned("a")));
  await ledger.append(
    key(2),
    first(learned("c"), { type: "lessons.forgotten", by: "maintainer", ids: ["a"] }),
  );
  expect(await lessons.newest(1)).toEqual([lesson("c"), lesson("b")]);
  expect(await lessons.newest(2)).toEqual([lesson("a")]);
});

test("only the newest 200 lessons are given", async () => {
  const { ledger, lessons } = await temporaryStore();
  const ids = Array.from({ length: 201 }, (_, index) => `L${index}`);
  await ledger.append(key(1), first(learned(...ids)));
  expect((await lessons.newest(1)).map(({ id }) => id)).toEqual(ids.slice(1).reverse());
});

test("an append that fails teaches nothing", async () => {
  const { ledger, lessons } = await temporaryStore();
  await ledger.append(key(1), first(issued("1-1", 1)));
  const stale = { ...first(learned("a"), issued("2-1", 1)), lastReservation: 0 };
  await expect(ledger.append(key(2), stale)).rejects.toMatchObject({ name: "Conflict" });
  expect(await lessons.newest(1)).toEqual([]);
});

test("a key sees the footprints of its repository's other keys", async () => {
  const { footprints } = await temporaryStore();
  await footprints.replace(key(1), ["b", "a", "b"]);
  await footprints.replace(key(3, 2), ["c"]);
  await footprints.replace(key(2), ["d"]);
  expect(await footprints.ofOthers(key(2))).toEqual([{ task: 1, paths: ["a", "b"] }]);
  await footprints.replace(key(1), []);
  expect(await footprints.ofOthers(key(2))).toEqual([]);
});

test("only a change of footprint wakes others, and only those that have one", async () => {
  const paths: Record<number, string[]> = { 1: ["a", "b"], 2: ["c"] };
  const app = await startService(({ number }) => decided({ footprint: paths[number] ?? [] }));
  await app.wake(1, 2, 3);
  app.takeDecided();
  for (const [footprint, woken] of [
    [["b", "a"], [1]],
    [["a"], [1, 2]],
    [[], [1, 2]],
  ] as const) {
    paths[1] = [...footprint];
    await app.wake(1);
    expect([...new Set(app.takeDecided())]).toEqual(woken);
  }
});
