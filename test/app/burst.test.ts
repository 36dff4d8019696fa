import { expect, test } from "vitest";
import type { Projection } from "../../src/core/model/effects.ts";
import type { LedgerEvent } from "../../src/core/ledger/events.ts";
import { check, decided, REPOSITORY, startService } from "./harness.ts";

const gate = check("gate", "failure");
const list = check("BLOCKER", "failure");
const raised: LedgerEvent = {
  type: "finding.raised",
  finding: {
    id: "B1",
    pull: 1,
    severity: "BLOCKER",
    source: "writer",
    author: "maintainer",
    title: "It loses words",
    detail: "",
    path: null,
    line: null,
    url: null,
    threadId: null,
    comment: { id: "1", reviewId: null, createdAt: 0, requestsChanges: false },
    cause: null,
  },
};

/** A key whose every decision would show the list of findings, and whose gate is as given. */
async function startKey(state: "success" | "failure") {
  const checks = [{ name: "slicewise / gate", state, title: "", summary: "" }];
  const verdicts = [{ pull: 1, head: "head", queueHead: null, checks }];
  const app = await startService(() => decided({ verdicts, projections: [list] }));
  return {
    app,
    sees: async (events: LedgerEvent[], projections: Projection[] = [list]) => {
      app.decide.mockReturnValueOnce(decided({ verdicts, events, projections }));
      await app.wake(1);
    },
    takeShown: () => app.client.project.mock.calls.splice(0).map(([projection]) => projection),
  };
}

test("a finding is shown at once, and one that follows it closely when the second is over", async () => {
  const { app, sees, takeShown } = await startKey("failure");
  await sees([raised]);
  expect(takeShown()).toEqual([list]);

  await sees([raised]);
  await app.restart();
  await app.advance(999);
  expect(takeShown()).toEqual([]);
  await app.advance(1);
  expect(takeShown()).toEqual([list]);
});

test("the closing of a gate does not wait for the rest", async () => {
  const { sees, takeShown } = await startKey("failure");
  await sees([raised]);
  takeShown();
  await sees([raised], [list, gate]);
  expect(takeShown()).toEqual([gate]);
});

test.each([
  ["success", 350],
  ["failure", 1000],
] as const)("in a burst, a key whose gate is a %s is read again after %i ms", async (state, rest) => {
  const { app, sees } = await startKey(state);
  await sees([raised]);
  await sees([raised]);
  app.takeDecided();
  await app.wake(1);
  await app.advance(rest - 1);
  expect(app.takeDecided()).toEqual([]);
  await app.advance(1);
  expect(app.takeDecided()).toEqual([1]);
});

test("a first finding is left to the next pass if more news has come meanwhile", async () => {
  const { app, sees, takeShown } = await startKey("failure");
  app.client.project.mockImplementationOnce(() => app.store.keys.want(REPOSITORY.id, [1]));
  await sees([raised], [check("MINOR", "neutral"), gate]);
  expect(takeShown()).toEqual([gate, list]);
});
