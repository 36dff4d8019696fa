import { expect, test } from "vitest";
import type { Entry } from "../../src/core/ledger/events.ts";
import { occasion, writeName } from "../../src/core/ledger/names.ts";
import type { Projection, Write } from "../../src/core/model/effects.ts";
import { factKey } from "../../src/core/model/facts.ts";
import { DAY, SECOND } from "../../src/core/model/time.ts";
import { MissingFacts } from "../../src/core/turn/facts.ts";
import { Turn } from "../../src/core/turn/turn.ts";
import { PULL, situationOf } from "./gate/situation.ts";

/** Each call is one more decision on the same ledger. */
function decider() {
  const ledger: Entry[] = [];
  return (now: number, rules: (turn: Turn) => unknown) => {
    const turn = new Turn({ ...situationOf(PULL), ledger, now });
    const result = turn.settle(() => rules(turn));
    const decision = turn.conclude({ isActive: false });
    for (const event of decision.events) ledger.push({ seq: ledger.length + 1, at: now, event });
    return { result, ...decision };
  };
}

const lag = occasion.pullNotShown(1);

test("a wait keeps its start for as long as a rule continues it, and starts afresh once it has ended", () => {
  const decide = decider();
  const wait = (turn: Turn) => turn.keepWaiting({ occasion: lag, limit: 100 }).startedAt;
  expect(decide(10, wait)).toMatchObject({ result: 10, events: [{ type: "wait.started", occasion: lag }] });
  expect(decide(20, wait)).toMatchObject({ result: 10, events: [] });
  expect(decide(30, () => {}).events).toEqual([{ type: "wait.ended", occasion: lag }]);
  expect(decide(40, wait).result).toBe(40);
});

test("a wait wakes the key for each look, and no more once it is overdue", () => {
  const decide = decider();
  const wait = (turn: Turn) =>
    turn.keepWaiting({ occasion: lag, limit: 100, lookAgainAfter: (waited) => 10 + waited }).isOverdue;
  expect([0, 10, 70, 100].map((now) => decide(now, wait))).toMatchObject([
    { result: false, wakeAt: 10 },
    { result: false, wakeAt: 30 },
    { result: false, wakeAt: 100 },
    { result: true, wakeAt: null },
  ]);
});

test("what an earlier run of the rules wanted is forgotten once they record something", () => {
  const { events, writes, wakeAt } = decider()(0, (turn) => {
    if (turn.state.seen.has("once")) return;
    turn.keepWaiting({ occasion: lag, limit: 100 });
    turn.hasReached(5);
    turn.write(writeName.report, () => ({ kind: "comment", issue: 1, body: "Too soon" }));
    turn.record("item.seen", { id: "once" });
  });
  expect({ events, writes, wakeAt }).toEqual({
    events: [{ type: "item.seen", id: "once" }],
    writes: [],
    wakeAt: null,
  });
});

/** When a one-off write is sent, if GitHub refuses it each time and the key wakes whenever it asks to. */
function timesSent(write: Write, status: number, { lateBy } = { lateBy: 0 }) {
  const decide = decider();
  const name = writeName.promoted;
  const times: number[] = [];
  let now: number | null = 0;
  while (now !== null && times.length < 10) {
    if (decide(now, (turn) => turn.tryWrite(name, () => write)).writes.length === 0) break;
    times.push(now / SECOND);
    const refuse = (turn: Turn) => {
      if ((turn.state.writes.get(name)?.refusal?.count ?? 0) < times.length)
        turn.record("write.refused", { name, status, message: "No" });
      expect(
        turn.tryWrite(name, () => write),
        "nothing waits for it",
      ).toBe(true);
    };
    const wakeAt: number | null = decide(now, refuse).wakeAt;
    now = wakeAt && wakeAt + lateBy;
  }
  return times;
}

test("a post that is forbidden gets a few more tries within the day, and no other one-off write does", () => {
  const comment: Write = { kind: "comment", issue: 1, body: "Hello" };
  const reply: Write = { kind: "reply", pull: 1, inReplyTo: "7", body: "Hello" };
  expect(timesSent(comment, 403)).toEqual([0, 5, 65, 365, 1265]);
  expect(timesSent(reply, 403)).toEqual([0, 5, 65, 365, 1265]);
  expect(timesSent(comment, 403, { lateBy: DAY })).toEqual([0]);
  expect(timesSent(comment, 404)).toEqual([0]);
  expect(timesSent({ kind: "close-pull", pull: 1 }, 403)).toEqual([0]);
});

const merge: Write = {
  kind: "merge",
  pull: 1,
  sha: "head",
  method: "squash",
  title: "",
  message: "",
  signOff: false,
};
const check = { name: "slicewise / gate", state: "success", title: "", summary: "" } as const;
const gate: Projection = { kind: "check", sha: "head", check, detailsUrl: "", pendingId: null };

test.each([
  ["goes alone", [], ["merge"], false],
  ["waits for a check that is about to change", [gate], ["comment"], true],
])("a merge %s", (_, projections, kinds, mergeAwaitsChecks) => {
  const decision = decider()(0, (turn) => {
    turn.write(writeName.report, () => ({ kind: "comment", issue: 1, body: "Hello" }));
    turn.write(writeName.merge(1, "head"), () => merge);
    for (const projection of projections) turn.show(projection);
  });
  expect(decision.writes.map(({ write }) => write.kind)).toEqual(kinds);
  expect(decision.mergeAwaitsChecks).toBe(mergeAwaitsChecks);
});

test("every rule goes by a fresh permission, once any rule has asked for one", () => {
  const access = (fresh: boolean) => factKey({ kind: "writer", query: { login: "developer", fresh } });
  const known = new Map([[access(false), true]]);
  const { facts } = new Turn({ ...situationOf(PULL), facts: known });
  expect(facts.isWriter("developer", { fresh: false })).toBe(true);
  expect(() => facts.decideWithFreshAccess(["developer"])).toThrow(MissingFacts);

  known.set(access(true), false);
  expect(facts.isWriter("developer", { fresh: false })).toBe(false);
});

test("a poll ends at its limit, and a turn that has recorded nothing cannot ask for another", () => {
  const decide = decider();
  const poll = (turn: Turn) => turn.hasReached(100, 30);
  expect(decide(0, poll)).toMatchObject({ result: false, wakeAt: 30 });
  expect(decide(90, poll)).toMatchObject({ result: false, wakeAt: 100 });
  expect(decide(100, poll)).toMatchObject({ result: true, wakeAt: null });
  expect(decide(100, (turn) => turn.decideAgain()).wakeAt).toBeNull();
});
