import { describe, expect, test } from "vitest";
import type { NamedWrite, Projection } from "../../src/core/model/effects.ts";
import { factKey, type FactRequest, type RepositoryUsage } from "../../src/core/model/facts.ts";
import { RepositoryGone } from "../../src/github/errors.ts";
import { issued, note, settled, verdict } from "../store/fixtures.ts";
import { START } from "../support/clock.ts";
import { check, decided, latch, NO_SCOPE, SELF, snapshotWith, startService } from "./harness.ts";

const labels: Projection = { kind: "labels", issue: 1, add: ["sw:phase/plan"], remove: [] };
const status: Projection = { kind: "edit-comment", commentId: "1", body: "Planning" };

function step(name: string): NamedWrite {
  return { name, write: { kind: "react", commentId: name } };
}

describe("a decision", () => {
  test("knows who the App is, and since when it has listened", async () => {
    const app = await startService();
    await app.advance(1000);
    await app.wake(1);
    await app.wake(1);
    const [first, second] = app.decide.mock.calls.map(([situation]) => situation);
    expect(first).toMatchObject({
      number: 1,
      self: SELF.login,
      now: START + 1000,
      listeningSince: START - 300_000,
    });
    expect(first?.nonce).toMatch(/^[a-z0-9]+$/);
    expect(first?.nonce).not.toBe(second?.nonce);
  });

  test("gets the facts that it asks for, which last for one pass", async () => {
    const text: FactRequest = { kind: "text", query: { blob: "naïve" } };
    const run: FactRequest = { kind: "run", query: { ticket: "1-1-a", runId: null } };
    const app = await startService(({ facts }) =>
      facts.size === 0 ? { kind: "needs-facts", requests: [text, run, run] } : decided(),
    );
    await app.wake(1);
    expect(app.decide.mock.lastCall?.[0].facts).toEqual(
      new Map([
        [factKey(text), "naïve"],
        [factKey(run), null],
      ]),
    );
    await app.wake(1);
    expect(app.client.run).toHaveBeenCalledTimes(2);
  });

  test("that keeps asking for a fact that it has is an error, not a loop", async () => {
    const app = await startService(() => ({
      kind: "needs-facts",
      requests: [{ kind: "text", query: { blob: "a" } }],
    }));
    await app.wake(1);
    expect(app.takeErrors()).toEqual([expect.stringContaining("only for facts that it has")]);
  });

  test("is made under the last valid config while the current one is bad, also after a restart", async () => {
    const app = await startService();
    async function underConfig(blob: string | null) {
      app.client.snapshot.mockResolvedValue(snapshotWith(blob));
      await app.wake(1);
      const situation = app.decide.mock.lastCall?.[0];
      return [situation?.config.merge, situation?.configProblems];
    }
    expect(await underConfig("typo")).toEqual(["auto", [expect.stringContaining("Line 1: merge")]]);
    expect(await underConfig("manual")).toEqual(["manual", []]);
    expect(await underConfig("manual")).toEqual(["manual", []]);
    expect(app.client.configFile).toHaveBeenCalledTimes(2);
    await app.restart();
    expect(await underConfig("typo")).toEqual(["manual", [expect.stringContaining("Line 1: merge")]]);
    expect(await underConfig(null)).toEqual(["auto", []]);
    expect(await underConfig("typo")).toEqual(["auto", [expect.stringContaining("Line 1: merge")]]);
  });
});

describe("effects", () => {
  test.each([
    ["failure", ["gate", "BLOCKER", "MINOR"]],
    ["pending", ["gate", "BLOCKER", "MINOR"]],
    ["success", ["BLOCKER", "MINOR", "gate"]],
  ] as const)(
    "go out as checks, writes, then labels, with a %s gate at the safe end",
    async (state, order) => {
      const checks = [check("BLOCKER", state), check("gate", state), check("MINOR", state)];
      const app = await startService(({ ledger }) =>
        ledger.length === 0
          ? decided({ writes: [step("a"), step("b")], projections: [status, ...checks] })
          : decided({ projections: [labels] }),
      );
      const shown = ["BLOCKER", "MINOR"].map((name) => ({ isOwn: true, name: `slicewise / ${name}` }));
      app.client.snapshot.mockResolvedValue({
        ...snapshotWith(null),
        pulls: [{ head: "head", checks: shown } as any],
      });
      const sent: string[] = [];
      app.client.project.mockImplementation(
        async (p) => void sent.push(p.kind === "check" ? p.check.name : p.kind),
      );
      app.client.send.mockImplementation(async (write) => {
        sent.push("commentId" in write ? write.commentId : write.kind);
        return {};
      });
      await app.wake(1);
      expect(sent).toEqual([...order.map((name) => `slicewise / ${name}`), "a", "b", "labels"]);
    },
  );

  test("carry on past a projection that fails, which is then tried again", async () => {
    const app = await startService(() => decided({ projections: [labels, status] }));
    app.client.project.mockRejectedValueOnce(new Error("502"));
    await app.wake(1);
    await app.advance(2000);
    expect(app.client.project.mock.calls.map(([sent]) => sent)).toEqual([labels, status, labels, status]);
    expect(app.takeErrors()).toEqual(["502"]);
  });

  test.each([
    [true, 2],
    [false, 1],
  ])(
    "of a check are read back only where a merge awaits them (%s), and not resent if they lag",
    async (mergeAwaitsChecks, passes) => {
      const app = await startService(() =>
        decided({ mergeAwaitsChecks, projections: [check("gate", "success")] }),
      );
      await app.wake(1);
      expect(app.decide).toHaveBeenCalledTimes(passes);
      expect(app.client.project).toHaveBeenCalledOnce();
    },
  );

  test("that only reword a pending check wait for the last pass, as labels do", async () => {
    const reworded = { ...check("gate", "pending"), pendingId: "7" } as Projection;
    const app = await startService(({ ledger }) =>
      decided({ writes: ledger.length === 0 ? [step("a")] : [], projections: [reworded] }),
    );
    await app.wake(1);
    expect(app.client.project).toHaveBeenCalledOnce();
    expect(app.client.project).toHaveBeenCalledAfter(app.client.send);
  });

  test("of a long chain are shown on the way, and the chain is finished", async () => {
    const app = await startService(({ ledger }) =>
      decided(ledger.length < 30 ? { writes: [step(`${ledger.length}`)], projections: [status] } : {}),
    );
    await app.wake(1);
    expect(app.client.send).toHaveBeenCalledTimes(30);
    expect(app.client.project).toHaveBeenCalledOnce();
  });
});

describe("a key", () => {
  test("is woken at the time that it asked for, also by the next process", async () => {
    const app = await startService(({ now }) => decided({ wakeAt: now === START ? START + 5000 : null }));
    await app.wake(1);
    await app.restart();
    await app.advance(4999);
    expect(app.takeDecided()).toEqual([1]);
    await app.advance(1);
    expect(app.takeDecided()).toEqual([1]);
  });

  test("that fails backs off further each time, until it succeeds", async () => {
    const app = await startService();
    const times: number[] = [];
    app.client.snapshot.mockImplementation(async () => {
      times.push((app.clock.now() - START) / 1000);
      if (times.length < 4) throw new Error("502");
      return snapshotWith(null);
    });
    await app.wake(1);
    for (let second = 0; second < 40; second++) await app.advance(1000);
    expect(times).toEqual([0, 2, 6, 14]);
    expect(app.takeErrors()).toHaveLength(3);
  });

  test("that fails at each of a burst of wakes waits no longer for it, and raises no alarm", async () => {
    const app = await startService();
    app.client.snapshot.mockRejectedValue(new Error("502"));
    for (let wake = 0; wake < 12; wake++) await app.wake(1);
    await app.advance(2000);
    expect(app.takeErrors()).toHaveLength(13);
    expect(app.client.send).not.toHaveBeenCalled();
  });

  test("that gets a write done between its failures waits no longer for them", async () => {
    const app = await startService(({ ledger }) => decided({ writes: [step(`${ledger.length}`)] }));
    let reads = 0;
    app.client.snapshot.mockImplementation(async () => {
      if (++reads % 2 === 0) throw new Error("502");
      app.clock.advance(1);
      return snapshotWith(null);
    });
    await app.wake(1);
    for (let retry = 0; retry < 3; retry++) await app.advance(2000);
    expect(app.takeErrors()).toHaveLength(4);
  });

  test("whose repository is gone rests, until a sweep from the beginning finds it again", async () => {
    const app = await startService(() => decided({ isActive: true }));
    await app.service.sweep();
    await app.wake(1);
    app.client.snapshot.mockRejectedValue(new RepositoryGone("gone"));
    await app.wake(1);
    await app.advance(3_600_000);
    await app.service.sweep();
    await app.service.idle();
    expect(app.takeErrors()).toEqual(["gone"]);
    expect(app.client.updatedSince).toHaveBeenLastCalledWith(null);
  });

  test("finishes its pass at shutdown, and the rest at the next start", async () => {
    const app = await startService(({ ledger }) =>
      decided({ writes: ledger.length < 2 ? [step(`${ledger.length}`)] : [] }),
    );
    const [sending, reply] = [latch(), latch()];
    app.client.send.mockImplementationOnce(async () => {
      sending.open();
      await reply.opened;
      return {};
    });
    await app.store.keys.want(1, [1]);
    await sending.opened;
    const closed = app.service.close();
    reply.open();
    await closed;
    expect(await app.events(1)).toHaveLength(1);
    await app.restart();
    expect(await app.events(1)).toHaveLength(2);
  });

  test("runs once more for any number of wakes during a run", async () => {
    const app = await startService();
    app.client.snapshot.mockImplementationOnce(async () => {
      for (let wake = 0; wake < 5; wake++) await app.store.keys.want(1, [1]);
      return snapshotWith(null);
    });
    await app.wake(1);
    expect(app.takeDecided()).toEqual([1, 1]);
  });
});

describe("between keys", () => {
  test("a claimed number defers to its task, and is judged by itself once let go", async () => {
    const app = await startService();
    app.scopeOf.mockImplementation((number) => (number === 1 ? { ...NO_SCOPE, pulls: [5] } : NO_SCOPE));
    await app.wake(1);
    await app.wake(5);
    expect(app.takeDecided()).toEqual([1, 1]);
    app.scopeOf.mockReturnValue(NO_SCOPE);
    await app.wake(1);
    expect(app.takeDecided()).toEqual([1, 5]);
  });

  test("a pull request that says it belongs to a task wakes that task", async () => {
    const app = await startService(({ number }) =>
      number === 5 ? { kind: "belongs-to-task", task: 1 } : decided(),
    );
    await app.wake(5);
    expect(app.takeDecided()).toEqual([1, 5]);
  });

  test("a verdict that changes or goes wakes those on its head and those queued, and no others", async () => {
    const verdicts = new Map([
      [1, [verdict(1, "shared")]],
      [2, [verdict(2, "shared")]],
      [3, [verdict(3, "other", "Clear", "group")]],
      [4, [verdict(4, "apart")]],
    ]);
    const app = await startService(({ number }) => decided({ verdicts: verdicts.get(number) ?? [] }));
    async function wokenBy(change: ReturnType<typeof verdict>[]) {
      app.takeDecided();
      verdicts.set(1, change);
      await app.wake(1);
      return app.takeDecided().filter((number) => number !== 1);
    }
    await app.wake(1, 2, 3, 4);
    expect(await wokenBy([verdict(1, "shared")])).toEqual([]);
    expect(await wokenBy([verdict(1, "shared", "Held")])).toEqual([2, 3]);
    expect(await wokenBy([])).toEqual([2, 3]);
    expect((await app.store.verdicts.find(1, "shared", [4])).map(({ pull }) => pull)).toEqual([2, 4]);
  });

  test("two that are first judged at once on one head both end up knowing of the other", async () => {
    const request: FactRequest = { kind: "verdicts", query: { head: "shared", pulls: [] } };
    const lastSeen = new Map<number, unknown>();
    const app = await startService(({ number, facts }) => {
      if (facts.size === 0) return { kind: "needs-facts", requests: [request] };
      lastSeen.set(number, facts.get(factKey(request)));
      return decided({ verdicts: [verdict(number, "shared")] });
    });
    await app.wake(1, 2);
    const both = [verdict(1, "shared"), verdict(2, "shared")];
    expect([...lastSeen.values()]).toEqual([both, both]);
  });

  test("only one takes the last slot, and the other is woken when it is free", async () => {
    const usage: FactRequest = { kind: "usage", query: { day: "2027-01-02" } };
    let hasRunEnded = false;
    const app = await startService(({ number, ledger, facts }) => {
      if (ledger.length > 0) {
        return decided({
          events: hasRunEnded && number === 1 && ledger.length === 2 ? [settled("1", 1)] : [],
        });
      }
      if (facts.size === 0) return { kind: "needs-facts", requests: [usage] };
      const { runsInFlight } = facts.get(factKey(usage)) as RepositoryUsage;
      return decided({ events: runsInFlight === 0 ? [note("building"), issued(`${number}`, 1)] : [] });
    });
    await app.wake(1, 2);
    expect([(await app.events(1)).length, (await app.events(2)).length]).toEqual([2, 0]);
    hasRunEnded = true;
    await app.wake(1);
    expect(await app.events(2)).toHaveLength(2);
  });
});

test("a key that keeps failing says so where people are looking, once", async () => {
  const app = await startService();
  app.client.snapshot.mockRejectedValue(new Error("Something is badly wrong."));
  for (let failures = 1; failures <= 12; failures++) {
    await (failures === 1 ? app.wake(1) : app.advance(600_000));
    expect(app.client.send).toHaveBeenCalledTimes(failures < 10 ? 0 : 1);
  }
  expect(app.client.send.mock.calls[0]?.[0]).toMatchObject({
    issue: 1,
    body: expect.stringContaining("keeps failing here"),
  });
  expect(app.takeErrors()).toHaveLength(12);
});
