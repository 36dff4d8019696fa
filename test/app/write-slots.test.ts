import { expect, test } from "vitest";
import type { Pull } from "../../src/core/model/snapshot.ts";
import { Deferred, Refusal } from "../../src/github/errors.ts";
import { START } from "../support/clock.ts";
import { check, decided, snapshotWith, startService } from "./harness.ts";

const hello = { name: "hello", write: { kind: "comment", issue: 1, body: "Hello" } } as const;
const merge = {
  kind: "merge",
  pull: 1,
  sha: "head",
  method: "squash",
  title: "",
  message: "",
  signOff: false,
} as const;
const merging = { name: "merge", write: merge };

function showing(states: Record<string, string>) {
  const checks = Object.entries(states).map(([name, state]) => ({
    isOwn: true,
    name: `slicewise / ${name}`,
    state,
  }));
  return { ...snapshotWith(null), pulls: [{ head: "head", checks } as unknown as Pull] };
}

test("a key that must wait gives up its worker, keeps its place, and can still be woken to close a gate", async () => {
  const app = await startService(() => decided({ writes: [hello] }));
  app.client.acquireWriteSlot.mockImplementation(async (use) => {
    if (use !== "gate") throw new Deferred(START + 600_000);
  });
  await app.wake(1);
  expect(await app.events(1)).toEqual([]);
  expect(app.client.releaseWriteSlot).not.toHaveBeenCalled();

  const closing = check("gate", "failure");
  app.client.snapshot.mockResolvedValue(showing({ gate: "success" }));
  app.decide.mockReturnValue(
    decided({ writes: [hello], projections: [check("BLOCKER", "failure"), closing] }),
  );
  await app.wake(1);
  expect(app.client.project.mock.calls).toEqual([[closing, "gate"]]);

  app.client.acquireWriteSlot.mockResolvedValue();
  await app.advance(600_000);
  expect(app.client.send).toHaveBeenCalledOnce();
  expect(app.client.releaseWriteSlot).toHaveBeenCalledOnce();
});

test.each([
  ["success", "pending", "gate"],
  ["success", "failure", "gate"],
  ["pending", "failure", "verdict"],
  ["failure", "success", "verdict"],
] as const)("a gate that goes from %s to %s is sent as a %s", async (shown, wanted, use) => {
  const app = await startService(() => decided({ projections: [check("gate", wanted)] }));
  app.client.snapshot.mockResolvedValue(showing({ gate: shown }));
  await app.wake(1);
  expect(app.client.acquireWriteSlot.mock.calls).toEqual([[use, check("gate", wanted)]]);
});

test("a gate opens after a check that is shown, and before one that is not", async () => {
  const [minor, gate, blocker] = ["MINOR", "gate", "BLOCKER"].map((name) => check(name, "success"));
  const app = await startService(() => decided({ projections: [minor!, gate!, blocker!] }));
  app.client.snapshot.mockResolvedValue(showing({ gate: "failure", BLOCKER: "failure" }));
  await app.wake(1);
  expect(app.client.project.mock.calls).toEqual([
    [blocker, "verdict"],
    [gate, "verdict"],
    [minor, "write"],
  ]);
});

test("a merge is not sent on a snapshot from before a machine's sleep", async () => {
  const app = await startService();
  app.decide.mockReturnValueOnce(decided({ writes: [merging] }));
  app.client.snapshot.mockImplementationOnce(async () => {
    app.clock.advance(61_000);
    return snapshotWith(null);
  });
  await app.wake(1);
  expect(app.client.snapshot).toHaveBeenCalledTimes(2);
  expect(app.client.send).not.toHaveBeenCalled();
});

test.each([
  ["a merge", 6000, true, false, { writes: [merging] }],
  ["a green gate", 6000, true, false, { projections: [check("gate", "success")] }],
  ["a red gate", 6000, true, true, { projections: [check("gate", "failure")] }],
  ["a merge", 6000, false, true, { writes: [merging] }],
  ["a merge", 5000, true, true, { writes: [merging] }],
])(
  "%s that took %i ms to decide, with news meanwhile (%s), is sent: %s",
  async (_, ms, hasNews, isSent, parts) => {
    const app = await startService();
    app.decide.mockReturnValueOnce(decided(parts));
    app.client.snapshot.mockImplementationOnce(async () => {
      app.clock.advance(ms);
      if (hasNews) await app.store.keys.want(1, [1]);
      return snapshotWith(null);
    });
    await app.wake(1);
    expect(app.client.acquireWriteSlot).toHaveBeenCalledTimes(isSent ? 1 : 0);
  },
);

test("a pull request leaves the merge queue at once, while the key's other writes must wait", async () => {
  const leave = { name: "leave", write: { kind: "dequeue", pullId: "PR" } } as const;
  const app = await startService(() =>
    decided({ writes: [hello, leave], projections: [check("BLOCKER", "failure")] }),
  );
  app.client.acquireWriteSlot.mockImplementation(async (use) => {
    if (use !== "gate") throw new Deferred(START + 600_000);
  });
  await app.wake(1);
  expect(app.client.send.mock.calls.map(([write]) => write)).toEqual([leave.write]);
});

test("a key gives up its place in line when its repository is gone", async () => {
  const app = await startService();
  await app.store.sweeps.setGone(1);
  await app.wake(1);
  expect(app.client.releaseWriteSlot).toHaveBeenCalledOnce();
});

test("a key that says it keeps failing does so in its own turn, ends it, and takes a refusal for the day", async () => {
  const app = await startService();
  app.client.snapshot.mockRejectedValue(new Error("502"));
  app.client.send.mockRejectedValue(new Refusal(403, "The issue is locked."));
  await app.wake(1);
  for (let failures = 2; failures <= 12; failures++) await app.advance(600_000);
  expect(app.client.send).toHaveBeenCalledOnce();
  expect(app.client.releaseWriteSlot).toHaveBeenCalledTimes(12 + 1);
  expect(new Set(app.github.repository.mock.calls.map(([, key]) => key))).toEqual(new Set([1]));
  expect(app.takeErrors()).toHaveLength(12);
});

test("a key keeps its place in the queue, and still backs off, when one effect fails and the next must wait", async () => {
  const app = await startService(() =>
    decided({ writes: [hello], projections: [check("BLOCKER", "failure")] }),
  );
  app.client.project.mockRejectedValue(new Error("502"));
  app.client.acquireWriteSlot.mockResolvedValueOnce().mockRejectedValue(new Deferred(START + 600_000));
  await app.wake(1);
  expect(app.takeErrors()).toEqual(["502"]);
  expect(app.client.releaseWriteSlot).not.toHaveBeenCalled();
  expect(await app.store.keys.get({ repository: 1, number: 1 })).toMatchObject({
    attempts: 1,
    dueAt: START + 2000,
  });
});
