import { expect, test, vi } from "vitest";
import type { NamedWrite, Projection } from "../../src/core/model/effects.ts";
import { RateLimited, Refusal } from "../../src/github/errors.ts";
import { Damaged } from "../../src/store/damage.ts";
import { Conflict } from "../../src/store/tables/ledger.ts";
import { START } from "../support/clock.ts";
import { decided, startService } from "./harness.ts";

const hello: NamedWrite = { name: "hello", write: { kind: "comment", issue: 1, body: "Hello" } };
const place = { kind: "comment", issue: 1 };
const react: NamedWrite = { name: "react", write: { kind: "react", commentId: "C1" } };
const labels: Projection = { kind: "labels", issue: 1, add: ["sw:phase/plan"], remove: [] };

/** Asks for each write until it is done, and for a minute after a refusal does not. */
async function wanting(writes: NamedWrite[]) {
  const app = await startService(({ ledger, now }) => {
    const isWanted = ({ name }: NamedWrite) =>
      !ledger.some(
        ({ at, event }) =>
          (event.type === "write.done" || (event.type === "write.refused" && now < at + 60_000)) &&
          event.name === name,
      );
    return decided({ writes: writes.filter(isWanted), projections: [labels] });
  });
  return Object.assign(app, {
    history: async () => (await app.events(1)).map(({ type }) => type.replace("write.", "")),
    markers: () => app.client.send.mock.calls.map(([, marker]) => marker),
  });
}

test("a creation is on record before it is sent, and a step only after", async () => {
  const app = await wanting([hello, react]);
  const recorded: unknown[] = [];
  app.client.send.mockImplementationOnce(async () => {
    recorded.push(...(await app.events(1)));
    return { id: "7" };
  });
  await app.wake(1);
  expect(recorded).toEqual([{ type: "write.intended", name: "hello", marker: app.markers()[0], place }]);
  expect((await app.events(1)).slice(1)).toEqual([
    { type: "write.done", name: "hello", receipt: { id: "7" } },
    { type: "write.done", name: "react", receipt: { id: "sent" } },
  ]);
});

test("a name that is done is never sent again", async () => {
  const app = await startService(() => decided({ writes: [hello, hello, react] }));
  await app.wake(1);
  await app.wake(1);
  expect(app.client.send).toHaveBeenCalledTimes(2);
});

test("a creation whose reply was lost is found, even by the next process", async () => {
  const app = await wanting([hello]);
  app.client.send.mockRejectedValueOnce(new Error("502"));
  app.client.find.mockResolvedValue({ id: "found" });
  await app.wake(1);
  expect(app.takeErrors()).toEqual(["502"]);

  await app.restart();
  await app.advance(2000);
  expect(app.client.find.mock.calls).toEqual([[place, app.markers()[0], START]]);
  expect(app.client.send).toHaveBeenCalledOnce();
  expect((await app.events(1)).at(-1)).toEqual({
    type: "write.done",
    name: "hello",
    receipt: { id: "found" },
  });
});

test("one that a lagging list hid at first is found by the second look", async () => {
  const app = await wanting([hello]);
  app.client.send.mockRejectedValueOnce(new Error("502"));
  app.client.find.mockResolvedValueOnce(null).mockResolvedValueOnce({ id: "found" });
  await app.wake(1);
  await app.advance(2000);
  await app.advance(10_000);
  expect(await app.history()).toEqual(["intended", "missed", "done"]);
  expect(app.client.send).toHaveBeenCalledOnce();
  expect(app.takeErrors()).toEqual(["502"]);
});

test("it is sent again, with the same marker, only after two misses that wakes cannot hurry", async () => {
  const app = await wanting([hello]);
  app.client.send.mockRejectedValueOnce(new Error("502"));
  await app.wake(1);
  await app.wake(1);
  await app.advance(9999);
  await app.wake(1);
  expect(await app.history()).toEqual(["intended", "missed"]);

  await app.advance(1);
  expect(await app.history()).toEqual(["intended", "missed", "missed", "intended", "done"]);
  expect(app.markers()).toEqual([app.markers()[0], app.markers()[0]]);
  expect(app.takeErrors()).toEqual(["502"]);
});

test("a look that fails is not a miss", async () => {
  const app = await wanting([hello]);
  app.client.send.mockRejectedValueOnce(new Error("502"));
  app.client.find.mockRejectedValue(new Error("503"));
  await app.wake(1);
  await app.advance(60_000);
  await app.advance(60_000);
  expect(await app.history()).toEqual(["intended"]);
  expect(new Set(app.takeErrors())).toEqual(new Set(["502", "503"]));
});

test.each([
  { error: new Conflict("grown"), ending: "is tried again, with no failure", errors: [], decisions: [1] },
  { error: new Damaged("zeroed"), ending: "ends the pass", errors: ["zeroed"], decisions: [] },
])("a look whose find meets $error.name in the store $ending", async ({ error, errors, decisions }) => {
  const app = await startService();
  const events = [{ type: "write.intended", name: "hello", marker: "m", place }];
  await app.store.ledger.append({ repository: 1, number: 1 }, { after: [], events, at: START });
  app.client.find.mockResolvedValue({ id: "found" });
  vi.spyOn(app.store.ledger, "append").mockRejectedValueOnce(error);
  await app.wake(1);
  expect(app.takeErrors()).toEqual(errors);
  expect(app.takeDecided()).toEqual(decisions);
  expect(await app.events(1), "no rule decides without the receipt").toHaveLength(1 + decisions.length);
});

test("a creation in doubt is looked for twice, though no rule asks for it any more", async () => {
  const app = await startService(({ ledger }) => decided({ writes: ledger.length === 0 ? [hello] : [] }));
  app.client.send.mockRejectedValueOnce(new Error("502"));
  app.client.find.mockResolvedValueOnce(null).mockResolvedValueOnce({ id: "found" });
  await app.wake(1);
  await app.advance(2000);
  await app.advance(10_000);
  expect((await app.events(1)).at(-1)).toMatchObject({ type: "write.done", receipt: { id: "found" } });
  expect(app.takeErrors()).toEqual(["502"]);
});

test("a creation that always fails is sent ever more seldom", async () => {
  const app = await wanting([hello]);
  app.client.send.mockRejectedValue(new Error("502"));
  await app.wake(1);
  for (let step = 0; step < 60; step++) await app.advance(10_000);
  expect(app.takeErrors()).toHaveLength(6);
});

test("a missing write holds up neither the other writes nor the labels", async () => {
  const app = await wanting([hello, react]);
  app.client.send.mockRejectedValueOnce(new Error("502"));
  await app.wake(1);
  expect(await app.history()).toEqual(["intended", "done", "missed"]);
  expect(app.client.project.mock.calls).toEqual([[labels, "write"]]);
  expect(app.decide).toHaveBeenCalledTimes(2);
  expect(app.takeErrors()).toEqual(["502"]);
});

test("a refusal is recorded, and a later try needs no look and keeps the marker", async () => {
  const app = await wanting([hello]);
  app.client.send.mockRejectedValueOnce(new Refusal(403, "Locked"));
  await app.wake(1);
  expect((await app.events(1)).at(-1)).toEqual({
    type: "write.refused",
    name: "hello",
    status: 403,
    message: "Locked",
  });

  await app.advance(60_000);
  await app.wake(1);
  expect(await app.history()).toEqual(["intended", "refused", "intended", "done"]);
  expect(app.markers()).toEqual([app.markers()[0], app.markers()[0]]);
});

test("after a rate limit nothing is asked of GitHub until it ends, and the write goes after one look", async () => {
  const app = await wanting([hello, react]);
  app.client.send.mockRejectedValueOnce(new RateLimited(START + 15_000));
  await app.wake(1);
  await app.advance(14_999);
  await app.wake(1);
  expect(app.client.snapshot).toHaveBeenCalledOnce();
  expect(app.client.send).toHaveBeenCalledOnce();

  await app.advance(1);
  expect(app.client.send).toHaveBeenCalledTimes(3);
  expect(app.client.find).toHaveBeenCalledOnce();
  expect(app.takeErrors()).toEqual([expect.stringContaining("rate limit")]);
});

test("a step that fails is simply tried again", async () => {
  const app = await wanting([react]);
  app.client.send.mockRejectedValueOnce(new Error("502"));
  await app.wake(1);
  expect(await app.history()).toEqual([]);
  await app.advance(2000);
  expect(await app.history()).toEqual(["done"]);
  expect(app.takeErrors()).toEqual(["502"]);
});
