import { expect, test } from "vitest";
import { Deferred } from "../../src/github/errors.ts";
import { START } from "../support/clock.ts";
import { check, decided, probeOf, SELF, startService } from "./harness.ts";

type App = Awaited<ReturnType<typeof startService>>;

/** The key and priority of each run since the last call. */
function takeRuns({ github }: App) {
  const runs = github.repository.mock.calls.flatMap(([, key, priority]) =>
    key ? [`${key} ${priority}`] : [],
  );
  github.repository.mockClear();
  return runs;
}

const pull = { pull_request: { number: 4, head: { ref: "feature", repo: { id: 1 } } } };

test.each([
  ["a new pull request", "pull_request", pull, "person"],
  ["a comment", "issue_comment", { issue: { number: 4, pull_request: {} } }, "person"],
  ["the App's own push", "pull_request", { ...pull, sender: { login: SELF.login } }, "task"],
])("%s sets the priority of its key", async (_name, event, fields, priority) => {
  const app = await startService();
  await app.deliver(event, fields);
  expect(takeRuns(app)).toEqual([`4 ${priority}`]);
});

test("the backlog is the old pull requests of a first sweep, newest first", async () => {
  const app = await startService();
  const item = (number: number, minutesAgo: number, isPull = true) => ({
    number,
    isPull,
    labels: isPull ? [] : ["slicewise"],
    updatedAt: app.clock.now() - minutesAgo * 60_000,
  });
  async function sweep(...items: ReturnType<typeof item>[]) {
    app.client.probe.mockResolvedValue(probeOf({ newest: items.slice(0, 1) }));
    app.client.updatedSince.mockResolvedValue(items);
    await app.service.sweep();
    await app.service.idle();
    return takeRuns(app);
  }
  expect(await sweep(item(1, 1), item(2, 60), item(3, 70), item(4, 80, false))).toEqual([
    "1 person",
    "4 task",
    "3 backlog",
    "2 backlog",
  ]);
  app.clock.advance(3_600_000);
  expect(await sweep(item(2, 1), item(3, 30))).toEqual(["2 person", "3 task"]);
});

test("a key keeps its priority until its writes are sent, unless a wake raises it", async () => {
  const app = await startService(() => decided({ projections: [check("gate", "success")] }));
  app.client.acquireWriteSlot.mockRejectedValue(new Deferred(START + 600_000));
  for (const priority of ["backlog", "task", "person", "backlog"] as const) {
    await app.store.keys.want(1, [1], priority);
    await app.service.idle();
  }
  app.client.acquireWriteSlot.mockResolvedValue();
  await app.restart();
  await app.advance(600_000);
  await app.wake(1);
  expect(takeRuns(app)).toEqual(
    ["backlog", "task", "person", "person", "person", "task"].map((each) => `1 ${each}`),
  );
});

const late = { number: 4, isPull: true, labels: [], updatedAt: START - 1_800_000 };

test.each([
  ["a comment that a sweep finds late", "task", { newest: [late] }],
  ["its entering the merge queue", "task", { queued: [4] }],
  ["a push to the default branch", "backlog", { defaultHead: "moved" }],
  ["a change in its checks", "backlog", { watched: new Map([[4, { digest: "new", isIssue: false }]]) }],
])("after %s, a pull request of the backlog has the priority %s", async (_name, priority, change) => {
  const isActive = !("queued" in change);
  const app = await startService(() => decided({ projections: [check("MINOR", "success")], isActive }));
  app.client.acquireWriteSlot.mockRejectedValue(new Deferred(START + 600_000));
  app.client.probe.mockResolvedValue(
    probeOf({ newest: [{ ...late, number: 9, updatedAt: START - 3_600_000 }] }),
  );
  await app.service.sweep();
  await app.store.keys.want(1, [4], "backlog");
  await app.service.idle();
  takeRuns(app);

  app.client.probe.mockResolvedValue(probeOf(change));
  app.client.updatedSince.mockResolvedValue("newest" in change ? [late] : []);
  await app.service.sweep();
  await app.service.idle();
  expect(takeRuns(app)).toEqual([`4 ${priority}`]);
});

test("a key that may not be read yet makes no request, logs nothing, keeps its place and comes back", async () => {
  const app = await startService();
  app.client.admitRun.mockRejectedValueOnce(new Deferred(START + 1000));
  await app.wake(1);
  expect(app.client.snapshot).not.toHaveBeenCalled();
  expect(app.client.releaseWriteSlot).not.toHaveBeenCalled();
  await app.advance(1000);
  expect(app.takeDecided()).toEqual([1]);
});
