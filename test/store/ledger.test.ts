import { describe, expect, test } from "vitest";
import { openDatabase } from "../../src/store/database.ts";
import { Conflict } from "../../src/store/ledger.ts";
import { issued, note, settled, temporaryFile, temporaryStore } from "./fixtures.ts";

const one = { repository: 1, number: 1 };
const two = { repository: 1, number: 2 };
const day = "2027-01-02";
const at = Date.parse(`${day}T00:00:00Z`);

describe("a ledger", () => {
  test("numbers its entries from 1, apart from every other", async () => {
    const { ledger } = await temporaryStore();
    const after = await ledger.append(one, { after: [], events: [note("a"), note("b")], at: 10 });
    await ledger.append(one, { after, events: [note("c")], at: 20 });
    expect(await ledger.read(one)).toEqual([
      { seq: 1, at: 10, event: note("a") },
      { seq: 2, at: 10, event: note("b") },
      { seq: 3, at: 20, event: note("c") },
    ]);
    expect(await ledger.read(two)).toEqual([]);
    expect(await ledger.read({ repository: 2, number: 1 })).toEqual([]);
  });

  test("refuses the whole of an append that was decided on an older state", async () => {
    const { ledger } = await temporaryStore();
    const winner = await ledger.append(one, { after: [], events: [note("winner")], at });
    await expect(ledger.append(one, { after: [], events: [note("x"), note("y")], at })).rejects.toThrow(
      Conflict,
    );
    expect(await ledger.read(one)).toEqual(winner);
  });

  test("takes more events at once than a statement has parameters", async () => {
    const { ledger } = await temporaryStore();
    const events = Array.from({ length: 7000 }, (_, index) => note(`${index}`));
    expect(await ledger.append(one, { after: [], events, at })).toHaveLength(7000);
  });

  test("never stores an event that it could not read back", async () => {
    const { ledger } = await temporaryStore();
    const events = [note("fine"), issued("t", Number.NaN)];
    await expect(ledger.append(one, { after: [], events, at })).rejects.toThrow(/Entry 2 .*capUsd/s);
    expect(await ledger.read(one)).toEqual([]);
  });

  test("with an unknown event fails to read, instead of skipping it", async () => {
    const file = temporaryFile();
    const db = await openDatabase(file);
    await db
      .insertInto("ledger")
      .values({ ...one, seq: 1, at, event: '{"type":"later"}' })
      .execute();
    await db.destroy();
    const { ledger } = await temporaryStore(file);
    await expect(ledger.read(one)).rejects.toThrow(/Entry 1 of the ledger of 1#1/);
  });
});

describe("a repository's usage", () => {
  test("is the day's costs and the caps in flight, of its other keys", async () => {
    const { ledger, spend } = await temporaryStore();
    const yesterday = [issued("old", 100), settled("old", 64), issued("overnight", 4)];
    const after = await ledger.append(one, { after: [], events: yesterday, at: at - 1 });
    await ledger.append(one, { after, events: [issued("a", 9), settled("a", 0.5), issued("b", 2)], at });
    await ledger.append(two, { after: [], events: [issued("own", 16)], at });
    await ledger.append({ repository: 2, number: 1 }, { after: [], events: [issued("afar", 32)], at });
    expect((await spend.ofOthers(two, day)).usage).toEqual({ runsInFlight: 2, runsToday: 2, usdToday: 6.5 });
  });

  test("lets only one of two keys take the last slot", async () => {
    const { ledger, spend } = await temporaryStore();
    const { lastReservation } = await spend.ofOthers(two, day);
    await ledger.append(one, { after: [], events: [issued("a", 1), issued("b", 1)], at, lastReservation });

    const events = [note("building"), issued("c", 1)];
    await expect(ledger.append(two, { after: [], events, at, lastReservation })).rejects.toThrow(Conflict);
    expect(await ledger.read(two)).toEqual([]);

    const reread = await spend.ofOthers(two, day);
    expect(reread.usage.runsInFlight).toBe(2);
    await ledger.append(two, { after: [], events, at, lastReservation: reread.lastReservation });
    expect((await spend.ofOthers(one, day)).usage.runsInFlight).toBe(1);
  });

  test("does not hold up an append that reserves nothing", async () => {
    const { ledger } = await temporaryStore();
    await ledger.append(one, { after: [], events: [issued("a", 1)], at });
    expect(await ledger.append(two, { after: [], events: [note("a")], at, lastReservation: 0 })).toHaveLength(
      1,
    );
  });
});
