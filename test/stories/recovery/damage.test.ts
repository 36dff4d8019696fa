import { readFile, writeFile } from "node:fs/promises";
import { type Kysely, sql } from "kysely";
import { expect, onTestFinished, test, vi } from "vitest";
import { openDatabase } from "../../../src/store/drivers/database.ts";
import { product, SELF, startAcceptedTask, startStory, type Story } from "../../support/story/story.ts";
import { GATES_ONLY } from "../gates/acts.ts";
import { sweepLater } from "./acts.ts";

const CLOSED = { state: "action_required", title: expect.stringContaining("records are damaged") };

async function changeStore(story: Story, change: (db: Kysely<any>) => { execute(): Promise<unknown> }) {
  await story.stopApp();
  const db = await openDatabase(story.dataFile);
  await change(db).execute();
  await db.destroy();
  await story.startApp();
}

function get(story: Story, path: string) {
  return fetch(new URL(path, story.webhookUrl));
}

test("a data file with a zeroed page is refused at start, with advice", async () => {
  await using story = await startStory(GATES_ONLY);
  await story.developer.opensPull();
  await story.stopApp();
  const db = await openDatabase(story.dataFile);
  const { rows } = await sql<{ end: number; size: number }>`
    select rootpage * page_size as end, page_size as size from sqlite_master, pragma_page_size where name = 'ledger'
  `.execute(db);
  await db.destroy();
  const { end, size } = rows[0]!;
  await writeFile(story.dataFile, (await readFile(story.dataFile)).fill(0, end - size, end));

  await expect(story.startApp()).rejects.toThrow(/damaged.*slicewise backup --restore/);
});

test("a ledger that no longer parses closes its gate alone, fails /readyz, and is got over by a restore", async () => {
  await using story = await startStory(GATES_ONLY);
  const { developer, colleague } = story;
  const [pull, other] = [await developer.opensPull(), await colleague.opensPull({ files: { a: "a" } })];
  await colleague.comments(pull, "MINOR: A dull word");
  await changeStore(story, (db) => db.updateTable("ledger").set({ event: "\0\0" }));

  await colleague.comments(pull, "blocker: This loses data");
  expect(await story.check(pull)).toMatchObject(CLOSED);
  expect(await story.gate(other)).toBe("success");
  expect((await get(story, "/readyz")).status).toBe(503);
  expect(await (await get(story, "/metrics")).text()).toContain('slicewise_failures_total{kind="damage"}');
  expect(story.errors.splice(0).join()).toContain("Entry 1 of the ledger");

  await changeStore(story, (db) => db.deleteFrom("ledger"));
  expect((await story.check(pull)).title).toBe("Held by 1 BLOCKER (B1)");
  expect(await story.lastSaid(pull), "the closed gate had kept its record").toContain(
    "lost some of its records",
  );
  expect((await get(story, "/readyz")).status).toBe(200);
});

test("an event from a newer release closes its gate alone, asks for an upgrade, and is no damage", async () => {
  await using story = await startStory(GATES_ONLY);
  const { developer, colleague } = story;
  const [pull, other] = [await developer.opensPull(), await colleague.opensPull({ files: { a: "a" } })];
  await colleague.comments(pull, "MINOR: A dull word");
  const rename = (from: string, to: string) =>
    changeStore(story, (db) =>
      db
        .updateTable("ledger")
        .set((eb) => ({ event: eb.fn("replace", ["event", eb.val(from), eb.val(to)]) })),
    );
  await rename("finding.raised", "finding.foreseen");

  for (const number of [pull, other]) await colleague.comments(number, "blocker: This loses data");
  expect(await story.check(pull)).toMatchObject({
    state: "action_required",
    summary: expect.stringContaining("to upgrade it"),
  });
  expect((await story.check(other)).title).toBe("Held by 1 BLOCKER (B1)");
  expect((await get(story, "/readyz")).status).toBe(200);
  expect(await (await get(story, "/metrics")).text()).toContain('failures_total{kind="newer_release"}');
  expect(story.errors.splice(0).join()).toContain("Upgrade this server: no restore is needed.");

  await rename("finding.foreseen", "finding.raised");
  await story.wait({ minutes: 1 });
  expect((await story.check(pull)).title).toBe("Held by 1 BLOCKER (B1)");
  expect(await story.said(pull), "no record was lost").toEqual([]);
});

test("a delivery that a damaged store refuses closes its gate, even if GitHub fails at first", async () => {
  await using story = await startStory(GATES_ONLY);
  const pull = await story.developer.opensPull();
  const corrupt = Object.assign(new Error("database disk image is malformed"), { code: "SQLITE_CORRUPT" });
  const refusing = vi.spyOn(product.Inbox.prototype, "addDeliveries").mockRejectedValue(corrupt);
  onTestFinished(() => refusing.mockRestore());

  story.github.intercept(({ who }) => (who === SELF ? { when: "before", status: 500 } : undefined));
  await story.colleague.comments(pull, "blocker: This loses data");
  story.github.intercept(undefined);
  expect(await story.gate(pull)).toBe("success");
  await story.wait({ minutes: 1 });
  expect(await story.check(pull)).toMatchObject(CLOSED);
  expect(story.errors.splice(0).join()).toContain("malformed");
});

test("a sweep that meets damage closes the gates of what has changed, though the limiter's row is damaged too", async () => {
  await using story = await startStory({ ...GATES_ONLY, polls: true });
  const pull = await story.developer.opensPull();
  await sweepLater(story);
  expect(await story.gate(pull)).toBe("success");
  await story.colleague.comments(pull, "blocker: This loses data");
  await changeStore(story, (db) => db.updateTable("paces").set({ pace: "{" }).where("installation", "!=", 0));
  expect(await story.check(pull)).toMatchObject(CLOSED);
  expect(story.errors.splice(0).join()).toContain("A stored pace is not JSON");
});

test("a gap in a task's ledger closes the gate of its pull request", async () => {
  await using story = await startAcceptedTask();
  const pull = await story.pullOf("task");
  await changeStore(story, (db) => db.deleteFrom("ledger").where("seq", "=", 5));
  await story.maintainer.comments(1, "/uat accept");
  expect(await story.check(pull)).toMatchObject(CLOSED);
  expect(story.errors.splice(0).join()).toContain("is missing");
});
