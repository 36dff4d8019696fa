import { describe, expect, test } from "vitest";
import { eventSchema } from "../../src/core/ledger/events.ts";
import { Damaged, FromNewerRelease, parseStored } from "../../src/store/damage.ts";
import { openDatabase } from "../../src/store/drivers/database.ts";
import type { Store } from "../../src/store/store.ts";
import { temporaryFile, temporaryStore } from "./fixtures.ts";

const lesson = { id: "L1-1", text: "Run the linter.", paths: ["src/"] };

const COLUMNS = [
  {
    table: "footprints",
    row: (paths: string) => ({ repository: 1, number: 1, paths }),
    read: async (store: Store) => (await store.footprints.ofOthers({ repository: 1, number: 2 }))[0]?.paths,
    sound: [["README.md", "src/"]],
    damaged: ["src/", [1]],
  },
  {
    table: "config_bases",
    row: (file: string) => ({ repository: 1, source: "acme/.github", path: "slicewise.yml", file }),
    read: async (store: Store) => (await store.configBases.list(1))[0]?.file,
    sound: [null, { blob: "abc", size: 0 }, { unreadable: "The App may not read it." }],
    damaged: [{}, { blob: "abc" }],
  },
  {
    table: "sweeps",
    row: (marks: string) => ({ repository: 1, marks, is_gone: 0 }),
    read: (store: Store) => store.sweeps.marks(1),
    sound: [{}, { head: "", "watched/1": "abc 12" }],
    damaged: [null, { head: 1 }],
  },
  {
    table: "lessons",
    row: (json: string) => ({ repository: 1, id: lesson.id, ordinal: 1, lesson: json }),
    read: async (store: Store) => (await store.lessons.newest(1))[0],
    sound: [lesson, { ...lesson, text: "", paths: [] }],
    damaged: [{ id: lesson.id }, { ...lesson, paths: "src/" }],
  },
] as const;

describe.for(COLUMNS)("the JSON in $table", ({ table, row, read, sound, damaged }) => {
  async function storeHolding(value: unknown) {
    const url = temporaryFile();
    const db = await openDatabase(url);
    await db
      .insertInto(table)
      .values(row(JSON.stringify(value)))
      .execute();
    await db.destroy();
    return temporaryStore(url);
  }

  test.for(sound.map((value) => ({ value })))("is read as it was stored: $value", async ({ value }) => {
    expect(await read(await storeHolding(value))).toEqual(value);
  });

  test.for(damaged.map((value) => ({ value })))(
    "is refused in the wrong shape: $value",
    async ({ value }) => {
      await expect(read(await storeHolding(value))).rejects.toThrow(Damaged);
    },
  );
});

test.each([
  ["a new type", { type: "task.paused" }, FromNewerRelease],
  ["a new choice", { type: "task.stopped", by: "a", byWriter: true, how: "timeout" }, FromNewerRelease],
  ["a new kind of signal", { type: "signal.seen", signal: { kind: "pinned" } }, FromNewerRelease],
  ["no type", {}, Damaged],
  ["an empty type", { type: "" }, Damaged],
  ["a garbled type", { type: "task.\uFFFD\uFFFDpped" }, Damaged],
  ["one wrong letter in its type", { type: "task.resumet", by: "a" }, Damaged],
  [
    "one wrong letter in a choice",
    { type: "task.stopped", by: "a", byWriter: true, how: "commane" },
    Damaged,
  ],
  ["no choice", { type: "task.stopped", by: "a", byWriter: true }, Damaged],
  ["a field of the wrong type", { type: "review.withdrawn", pull: "1" }, Damaged],
  ["a new choice and a lost field", { type: "task.stopped", by: "a", how: "timeout" }, Damaged],
])("an event with %s is told apart as a newer release's or as damage", (_, event, kind) => {
  expect(() => parseStored(eventSchema, JSON.stringify(event), "It")).toThrow(kind);
});
