/** What the store promises, in any database. */

import { beforeEach, describe, expect, onTestFinished, type TestContext, test, vi } from "vitest";
import type { LedgerEvent } from "../../src/core/ledger/events.ts";
import { jobName } from "../../src/core/ledger/names.ts";
import { openDatabase } from "../../src/store/drivers/database.ts";
import { knownMigrations, replayMigrations } from "../../src/store/migrations.ts";
import { GuardedTests } from "../../src/store/tables/guarded-tests.ts";
import { Conflict, Ledger } from "../../src/store/tables/ledger.ts";
import { landedEvents } from "../core/pipeline/guarded.ts";
import { issued, note, settled, temporaryStore, verdict } from "./fixtures.ts";

const one = { repository: 1, number: 1 };
const two = { repository: 1, number: 2 };
const day = "2027-01-02";
const at = Date.parse(`${day}T00:00:00Z`);
const key = (number: number, repository = 1) => ({ repository, number });
const lesson = (id: string) => ({ id, text: `Lesson ${id}`, paths: ["src/"] });
const learned = (...ids: string[]): LedgerEvent => ({ type: "lessons.learned", lessons: ids.map(lesson) });
const first = (...events: LedgerEvent[]) => ({ after: [], events, at: 1 });

const RESTING = {
  doneSeq: 1,
  attempts: 0,
  dueAt: null,
  heldUntil: null,
  isActive: false,
  awaitsCapacity: false,
  priority: "backlog",
} as const;

export function describeContract(emptyStore: (context: TestContext) => string | Promise<string>) {
  let url: string;
  beforeEach(async (context) => {
    url = await emptyStore(context);
  });

  describe("a ledger", () => {
    test("numbers its entries from 1, apart from every other", async () => {
      const { ledger } = await temporaryStore(url);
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
      const { ledger } = await temporaryStore(url);
      const winner = await ledger.append(one, { after: [], events: [note("winner")], at });
      await expect(ledger.append(one, { after: [], events: [note("x"), note("y")], at })).rejects.toThrow(
        Conflict,
      );
      expect(await ledger.read(one)).toEqual(winner);
    });

    test("takes more events at once than a statement has parameters", async () => {
      const { ledger } = await temporaryStore(url);
      const events = Array.from({ length: 7000 }, (_, index) => note(`${index}`));
      expect(await ledger.append(one, { after: [], events, at })).toHaveLength(7000);
    });

    test("never stores an event that it could not read back", async () => {
      const { ledger } = await temporaryStore(url);
      const events = [note("fine"), issued("t", Number.NaN)];
      await expect(ledger.append(one, { after: [], events, at })).rejects.toThrow(/Entry 2 .*capUsd/s);
      expect(await ledger.read(one)).toEqual([]);
    });

    test("with an unknown event fails to read, instead of skipping it", async () => {
      const db = await openDatabase(url);
      await db
        .insertInto("ledger")
        .values({ ...one, seq: 1, at, event: '{"type":"later"}' })
        .execute();
      await db.destroy();
      const { ledger } = await temporaryStore(url);
      await expect(ledger.read(one)).rejects.toThrow(/Entry 1 of the ledger of 1#1/);
    });
  });

  describe("a repository's usage", () => {
    test("is the day's costs and the caps in flight, of its other keys", async () => {
      const { ledger, spend } = await temporaryStore(url);
      const yesterday = [issued("old", 100), settled("old", 64), issued("overnight", 4)];
      const after = await ledger.append(one, { after: [], events: yesterday, at: at - 1 });
      await ledger.append(one, { after, events: [issued("a", 9), settled("a", 0.5), issued("b", 2)], at });
      await ledger.append(two, { after: [], events: [issued("own", 16)], at });
      await ledger.append({ repository: 2, number: 1 }, { after: [], events: [issued("afar", 32)], at });
      expect((await spend.ofOthers(two, day)).usage).toEqual({
        runsInFlight: 2,
        runsToday: 2,
        usdToday: 6.5,
      });
    });

    test("lets only one of two keys take the last slot", async () => {
      const { ledger, spend } = await temporaryStore(url);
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
      const { ledger } = await temporaryStore(url);
      await ledger.append(one, { after: [], events: [issued("a", 1)], at });
      expect(
        await ledger.append(two, { after: [], events: [note("a")], at, lastReservation: 0 }),
      ).toHaveLength(1);
    });
  });

  test("lessons belong to the repository, newest first, until any of its keys forgets them", async () => {
    const { ledger, lessons } = await temporaryStore(url);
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
    const { ledger, lessons } = await temporaryStore(url);
    const ids = Array.from({ length: 201 }, (_, index) => `L${index}`);
    await ledger.append(key(1), first(learned(...ids)));
    expect((await lessons.newest(1)).map(({ id }) => id)).toEqual(ids.slice(1).reverse());
  });

  test("an append that fails teaches nothing", async () => {
    const { ledger, lessons } = await temporaryStore(url);
    await ledger.append(key(1), first(issued("1-1", 1)));
    const stale = { ...first(learned("a"), issued("2-1", 1)), lastReservation: 0 };
    await expect(ledger.append(key(2), stale)).rejects.toMatchObject({ name: "Conflict" });
    expect(await lessons.newest(1)).toEqual([]);
  });

  test("a branch leads to the tasks that land on it, in its own repository", async () => {
    const { taskBases } = await temporaryStore(url);
    await taskBases.replace(key(1), "develop");
    await taskBases.replace(key(2), "develop");
    await taskBases.replace(key(2), "next");
    await taskBases.replace(key(3, 2), "develop");
    expect(await taskBases.tasksOn(1, "develop")).toEqual([1]);
    await taskBases.replace(key(1), null);
    expect(await taskBases.branches(1)).toEqual(["next"]);
  });

  test("a base's first pass is known to its repository, and a failure is not", async () => {
    const { ledger, basePasses } = await temporaryStore(url);
    const [green, red] = [jobName.base("green", "set-up"), jobName.base("red", "set-up")];
    const ran = (passed: boolean, run: string) => ({ head: "h", passed, note: "", commands: [], url: run });
    const events = [
      { type: "base.verified-early", job: green, verification: ran(true, "first") },
      { type: "base.verified", job: green, verification: ran(true, "second") },
      { type: "base.verified", job: red, verification: ran(false, "third") },
    ] as const;
    await ledger.append(key(1), { after: [], events, at: 1 });
    const known = [basePasses.runOf(1, green), basePasses.runOf(1, red), basePasses.runOf(2, green)];
    expect(await Promise.all(known)).toEqual(["first", null, null]);
  });

  test("a branch's hosts are those of the last run that passed in its repository", async () => {
    const { ledger, learnedHosts } = await temporaryStore(url);
    const run = { branch: "main", subject: "s", head: "h", url: "u" };
    const events = ["older", "newer", "red"].map((host) => ({
      type: "hosts.learned" as const,
      learning: { ...run, hosts: [host], isComplete: host !== "red" },
    }));
    await ledger.append(key(1), { after: [], events, at: 1 });
    const known = [learnedHosts.of(1, "main"), learnedHosts.of(1, "develop"), learnedHosts.of(2, "main")];
    expect(await Promise.all(known)).toEqual([events[1]!.learning, null, null]);
  });

  test("the tests that a task landed are guarded in its repository, newest task first", async () => {
    const { ledger, guardedTests } = await temporaryStore(url);
    const events = landedEvents();
    const unmerged = await ledger.append(one, { after: [], events: events.slice(0, -1), at });
    expect(await guardedTests.paths(1)).toEqual([]);
    await ledger.append(one, { after: unmerged, events: events.slice(-1), at });
    const second = await ledger.append(two, { after: [], events, at });
    await ledger.append(two, { after: second, events: events.slice(-1), at });
    expect([await guardedTests.paths(1), await guardedTests.paths(2)]).toEqual([["test/greet.test.ts"], []]);
    expect(await guardedTests.at(1, ["test/greet.test.ts"])).toMatchObject([{ task: 2 }, { task: 1 }]);
    expect(await guardedTests.at(1, ["test/other.test.ts"])).toEqual([]);
  });

  test("an upgrade guards what had landed, and passes over a damaged ledger", async () => {
    const db = await openDatabase(url);
    onTestFinished(() => db.destroy());
    const texts = landedEvents().map((event) => JSON.stringify(event));
    const rows = [one, two].flatMap((task) =>
      texts.map((event, index) => ({
        ...task,
        seq: index + 1,
        at,
        event: task === two && !index ? "{" : event,
      })),
    );
    await db.insertInto("ledger").values(rows).execute();
    await db.schema.dropTable("guarded_tests").execute();
    await replayMigrations(
      db,
      knownMigrations().filter((name) => name.endsWith("guarded-tests")),
    );
    expect(await new GuardedTests(db).at(1, null)).toMatchObject([{ task: 1, acceptedBy: "maintainer" }]);
  });

  test("a key sees the other tasks that are under way in its repository", async () => {
    const { keys, ledger, taskIndex } = await temporaryStore(url);
    const started = {
      type: "task.started",
      by: "a",
      label: "b",
      title: "c",
      body: "d",
      eventId: "e",
    } as const;
    const finished = { type: "task.finished" } as const;
    const updated = { type: "request.updated", by: "a", title: "new", body: "edited" } as const;
    const tasks = [[key(1)], [key(2)], [key(3), finished], [key(4, 2)], [key(5), updated]] as const;
    for (const [each, ...later] of tasks) {
      await keys.want(each.repository, [each.number]);
      await keys.finish(each, { ...(await keys.get(each))!, isActive: true });
      await ledger.append(each, { after: [], events: [started, ...later], at: each.number });
    }
    expect(await taskIndex.underWayBeside(key(2))).toEqual([
      { number: 5, title: "new", body: "edited", startedAt: 5 },
      { number: 1, title: "c", body: "d", startedAt: 1 },
    ]);
  });

  test("a key sees the footprints of its repository's other keys", async () => {
    const { footprints } = await temporaryStore(url);
    await footprints.replace(key(1), ["b", "a", "b"]);
    await footprints.replace(key(3, 2), ["c"]);
    await footprints.replace(key(2), ["d"]);
    expect(await footprints.ofOthers(key(2))).toEqual([{ task: 1, paths: ["a", "b"] }]);
    await footprints.replace(key(1), []);
    expect(await footprints.ofOthers(key(2))).toEqual([]);
  });

  test("ids past 32 bits, times and dollars come back as the numbers that they were", async () => {
    const { repositories, keys, ledger, spend } = await temporaryStore(url);
    const ref = { id: 2 ** 53 - 1, owner: "owner", name: "sample", installationId: 5_000_000_000 };
    const big = key(2 ** 31 - 1, ref.id);
    await repositories.see(ref, at);
    await keys.want(ref.id, [big.number]);
    await keys.finish(big, { ...RESTING, dueAt: at + 1 });
    await ledger.append(big, { after: [], events: [issued("a", 0.1), issued("b", 0.2)], at });
    expect(await repositories.get(ref.id)).toMatchObject({ ref, firstSeenAt: at, sweptAt: null });
    expect(await keys.unfinished()).toMatchObject([big]);
    expect((await keys.get(big))?.dueAt).toBe(at + 1);
    expect((await spend.ofOthers(key(1, ref.id), day)).usage.usdToday).toBe(0.1 + 0.2);
  });

  test("any text is kept, NUL and half a surrogate pair included", async () => {
    const text = "nul \0, half \ud83c, quote ', backslash \\ and 🍰";
    const odd = { id: "a\0b", text, paths: [text] };
    const db = await openDatabase(url);
    const written = await new Ledger(db).append(
      one,
      first(note(text), { type: "lessons.learned", lessons: [odd] }),
    );
    await db.destroy();
    const { ledger, lessons, verdicts } = await temporaryStore(url);
    expect(await ledger.read(one)).toEqual(written);
    expect(await lessons.newest(1)).toEqual([odd]);
    expect(await verdicts.pullsAt(1, "a\0b")).toEqual([]);
  });

  test("of many that reach for the last slot at once, exactly one gets it", async () => {
    const { ledger } = await temporaryStore(url);
    const tries = [1, 2, 3, 4, 5, 6].map((number) =>
      ledger.append(key(number), { ...first(issued(`${number}-1`, 1)), lastReservation: 0 }).then(
        () => "reserved",
        (error: Error) => error.name,
      ),
    );
    expect((await Promise.all(tries)).sort()).toEqual([...Array(5).fill("Conflict"), "reserved"]);
  });

  test("of keys that publish a verdict on one commit at once, each sees those before it", async () => {
    const store = await temporaryStore(url);
    const numbers = [1, 2, 3, 4];
    // Has a connection open for each, so that nothing but the store makes them wait.
    await Promise.all(numbers.map(() => store.keys.unfinished()));
    const woken = await Promise.all(
      numbers.map((n) => store.transaction(({ verdicts }) => verdicts.replace(key(n), [verdict(n, "head")]))),
    );
    expect(woken.map(({ length }) => length).sort((a, b) => a - b)).toEqual([0, 1, 2, 3]);
  });

  test("a ledger that the database has lost the end of is read afresh, and gets no gap", async () => {
    const db = await openDatabase(url);
    const ledger = new Ledger(db);
    const after = await ledger.append(one, first(note("kept"), note("lost")));
    await db.deleteFrom("ledger").where("seq", "=", 2).execute();
    await expect(ledger.append(one, { after, events: [note("next")], at })).rejects.toThrow(Conflict);
    expect(await ledger.read(one)).toEqual(after.slice(0, 1));
    await db.destroy();
  });

  test("a key is due while it is wanted or its time has come, unless it is held", async () => {
    const { keys } = await temporaryStore(url);
    await keys.want(1, [1, 2, 3, 4, 5]);
    await keys.finish(key(2), RESTING);
    await keys.finish(key(3), { ...RESTING, dueAt: at });
    await keys.finish(key(4), { ...RESTING, dueAt: at + 1 });
    await keys.finish(key(5), { ...RESTING, doneSeq: 0, heldUntil: at + 1 });
    expect(await keys.due(at)).toEqual([
      { ...key(1), priority: "task" },
      { ...key(3), priority: "backlog" },
    ]);
  });

  test("a transaction that fails stores nothing and wakes nobody", async () => {
    const store = await temporaryStore(url);
    const onWanted = vi.fn();
    store.onWanted(onWanted);
    const deliveries = [{ id: "guid", event: "push" }];
    const failing = store.transaction(async ({ inbox, keys }) => {
      await inbox.addDeliveries(deliveries, at);
      await keys.want(1, [1]);
      throw new Error("interrupted");
    });
    await expect(failing).rejects.toThrow("interrupted");
    expect(onWanted).not.toHaveBeenCalled();
    expect(await store.keys.unfinished()).toEqual([]);
    expect(await store.inbox.addDeliveries([...deliveries, ...deliveries], at)).toEqual(new Set(["guid"]));
    expect(await store.inbox.addDeliveries(deliveries, at)).toEqual(new Set());
  });

  test("an issue belongs to the first task that claims it, until that lets go", async () => {
    const { claims } = await temporaryStore(url);
    await claims.replace(key(1), [3, 4]);
    await claims.replace(key(2), [4, 5]);
    expect(await claims.replace(key(1), [4])).toEqual([3]);
    expect(await claims.ownersOf(1, [3, 4, 5])).toEqual(
      new Map([
        [4, 1],
        [5, 2],
      ]),
    );
  });
}
