/** The queue's pure rules, played against the stand-in's meter. */

import { expect, test } from "vitest";
import type { WriteUse } from "../../src/core/model/effects.ts";
import type { Priority } from "../../src/core/model/priority.ts";
import { HOUR, MINUTE } from "../../src/core/model/time.ts";
import { noteRefusal } from "../../src/github/limits/allowance.ts";
import { paceSchema, type WriteKind } from "../../src/github/limits/pace.ts";
import { claim, leaveQueue } from "../../src/github/limits/queue.ts";
import { GITHUB_LIMITS, Meter } from "../../src/sandbox/meter.ts";
import { START } from "../support/clock.ts";

type Step = readonly [WriteUse, WriteKind];

const GATE: Step = ["verdict", "check"];
const CHECK: Step = ["write", "check"];
const COMMENT: Step = ["write", "creation"];
const CLOSING: Step = ["gate", "check"];
const ROUTES = { check: "check-runs", creation: "issues", upload: "git/blobs", change: "git/trees" };
const many = (count: number, step: Step) => Array<Step>(count).fill(step);

function installation(checkRunsAreContent = false, gap = 1000) {
  const pace = paceSchema.parse({});
  let now = START;
  const world: any = {
    now: () => new Date(now),
    answers: { checkRunsAreContent },
    app: {},
    actionsApp: { bot: {} },
    repositories: new Map(),
  };
  const github = new Meter(world, GITHUB_LIMITS).of({ kind: "jwt" });
  const keys = new Map<number, { priority: Priority; steps: Step[] }>();
  const sent: number[] = [];
  const refusedAt: number[] = [];

  function ask(number: number, isAhead: boolean) {
    const { priority, steps } = keys.get(number)!;
    const [use, kind] = steps[0]!;
    return claim(pace, { key: { repository: 1, number }, priority, use, kind, isAhead }, now, gap);
  }

  function refuse(kind: WriteKind) {
    pace.heldUntil = now + MINUTE;
    noteRefusal(pace, kind, now);
  }

  /** Lets whichever key holds the slot take one step. */
  function step(number: number) {
    const { steps } = keys.get(number)!;
    const answer = ask(number, true);
    if (pace.line[0]?.number !== number) return;
    if (answer.kind !== "go") return void (now = answer.until);
    expect(ask(number, false)).toEqual({ kind: "go" });
    const [, kind] = steps[0]!;
    try {
      github.chargeRest("POST", `/repos/{owner}/{repo}/${ROUTES[kind]}`);
    } catch {
      refusedAt.push(now - START);
      return refuse(kind);
    }
    sent.push(number);
    steps.shift();
    if (steps.length === 0) leaveQueue(pace, { repository: 1, number }, now, gap);
  }

  return {
    pace,
    refusedAt,
    wait: (time: number) => void (now += time),
    /** GitHub refuses a write, and asks for a minute's rest. */
    refuse,
    elapsed: () => now - START,
    add: (number: number, priority: Priority, ...steps: Step[]) => {
      keys.set(number, { priority, steps });
      ask(number, true);
    },
    /** The keys that make the next writes. */
    send: (count = Infinity) => {
      while (pace.line[0] && sent.length < count) step(pace.line[0].number);
      return sent.splice(0);
    },
  };
}

test("a closing goes first, then people, then tasks, then the backlog, newest first and gate first", () => {
  const { add, send } = installation();
  for (const number of [3, 1, 2]) add(number, "backlog", GATE, CHECK);
  add(10, "task", COMMENT, COMMENT);
  add(20, "person", GATE, CHECK);
  add(4, "backlog", CLOSING, CHECK);
  expect(send()).toEqual([4, 20, 20, 10, 10, 3, 2, 1, 1, 4, 3, 2]);
});

test("a person waits for no more than the slot that has begun", () => {
  const { add, send } = installation();
  for (const number of [10, 11]) add(number, "task", ...many(30, COMMENT));
  send(1);
  add(20, "person", COMMENT);
  expect(send().indexOf(20)).toBe(9);
});

test.each([
  ["the gap", CHECK, 200],
  ["the limit on content", COMMENT, 1400],
])("people who fill %s starve neither tasks nor the backlog", (_name, step, count) => {
  const { add, send } = installation();
  add(20, "person", ...many(5000, step));
  send(500);
  add(10, "task", ...many(5000, step));
  add(1, "backlog", ...many(5000, step));
  const writers = send(count);
  const writesOf = (number: number) => writers.filter((each) => each === number).length;
  expect(writesOf(1)).toBeGreaterThanOrEqual(20);
  expect(writesOf(10)).toBeGreaterThan(writesOf(1));
  expect(writesOf(20)).toBeGreaterThan(writesOf(10));
});

test("a key that waits for room holds up no check run", () => {
  const { add, send, elapsed } = installation();
  add(20, "person", ...many(451, COMMENT));
  send(450);
  add(1, "task", CHECK);
  expect(send(1)).toEqual([1]);
  expect(elapsed()).toBeLessThan(8 * MINUTE);
});

test("where check runs count, each tier leaves room for those above it", () => {
  const { pace, add, send, elapsed, refusedAt } = installation(true);
  pace.checksCountUntil = START + 2 * HOUR;
  const tiers = [
    ["backlog", GATE, 300],
    ["task", CHECK, 120],
    ["person", COMMENT, 50],
    ["backlog", CLOSING, 30],
  ] as const;
  for (const [index, [priority, step, count]] of tiers.entries()) {
    add(index, priority, ...many(count + 1, step));
    expect(send(count)).toEqual(Array(count).fill(index));
  }
  expect(elapsed()).toBeLessThan(10 * MINUTE);
  expect(send(1)).toEqual([3]);
  expect([elapsed(), refusedAt]).toEqual([HOUR, []]);
});

test("a gate is posted when people have used all their share", () => {
  const { pace, add, send, elapsed } = installation(true);
  pace.checksCountUntil = START + 2 * HOUR;
  add(20, "person", ...many(451, COMMENT));
  send(450);
  add(21, "person", GATE);
  expect(send(1)).toEqual([21]);
  expect(elapsed()).toBeLessThan(8 * MINUTE);
});

test.each([1000, 100])("check runs that are not content are never refused, with a gap of %i ms", (gap) => {
  const { add, send, elapsed, refusedAt } = installation(false, gap);
  add(20, "person", ...many(1500, CHECK));
  send(450);
  expect(elapsed()).toBeLessThan(8 * MINUTE);
  send(550);
  const afterTrial = elapsed();
  expect(afterTrial).toBeLessThan(66 * MINUTE);
  send();
  expect(elapsed() - afterTrial).toBeLessThan(9 * MINUTE);
  expect(refusedAt).toEqual([]);
});

test.each([1000, 100])("check runs that are content are refused once a day, with a gap of %i ms", (gap) => {
  const { add, send, pace, refusedAt } = installation(true, gap);
  add(20, "person", ...many(1500, CHECK));
  send();
  expect(refusedAt).toHaveLength(1);
  expect(pace.checksCountUntil).toBe(START + refusedAt[0]! + 24 * HOUR);
});

test.each([false, true])(
  "the backlog fills its first hour only at the end, if their being content is %s",
  (areContent) => {
    const { add, send, elapsed, refusedAt } = installation(areContent);
    add(1, "backlog", ...many(1000, CHECK));
    send(499);
    expect(elapsed()).toBeGreaterThan(56 * MINUTE);
    send();
    expect(refusedAt).toHaveLength(Number(areContent));
    expect(elapsed() < 66 * MINUTE).toBe(!areContent);
  },
);

test.each([
  ["gates", "person", many(600, GATE)],
  ["check runs and comments", "task", [...many(400, CHECK), ...many(200, COMMENT)]],
] as const)(
  "where check runs count, a rush of %s leaves room to close gates, or makes it soon",
  (_name, priority, steps) => {
    for (const count of [480, 499]) {
      const { add, send, wait, elapsed } = installation(true);
      add(1, "person", CHECK);
      send();
      wait(49 * MINUTE);
      add(20, priority, ...steps);
      send(count);
      const before = elapsed();
      add(21, "person", ...many(5, CLOSING));
      expect(send(5)).toEqual(Array(5).fill(21));
      expect(elapsed() - before).toBeLessThan(count < 499 ? MINUTE : 7 * MINUTE);
    }
  },
);

test.each([0, 1])(
  "refusal number %i for another cause holds no closing, if the hour shows check runs to be free",
  (strikes) => {
    const { pace, add, send, refuse, elapsed } = installation();
    pace.areChecksFree = true;
    add(20, "person", ...many(600, CHECK));
    send();
    pace.strikes = strikes;
    refuse("check");
    const before = elapsed();
    add(21, "person", CLOSING);
    send();
    expect(elapsed() - before).toBe(MINUTE);
  },
);

test("one refusal does not undo an earlier hour's proof, but a second does", () => {
  const pace = paceSchema.parse({ areChecksFree: true, checkRuns: Array(450).fill(START) });
  noteRefusal(pace, "check", START);
  expect(pace.checksCountUntil).toBe(0);
  pace.strikes = 1;
  noteRefusal(pace, "check", START);
  expect(pace).toMatchObject({ areChecksFree: false, checksCountUntil: START + 24 * HOUR });
});

test.each([
  ["a check run in a quiet hour", "check", 0, false],
  ["a check run, for the second time", "check", 1, true],
  ["a comment, for the second time", "creation", 1, false],
] as const)("refusing %s (%s, %i) shows that check runs count: %s", (_name, kind, strikes, counts) => {
  const pace = paceSchema.parse({ strikes, checkRuns: [START] });
  noteRefusal(pace, kind, START);
  expect(pace.checksCountUntil > START).toBe(counts);
});

test("a line that the last release stored is still served", () => {
  const line = [{ repository: 1, number: 1, closesGate: false, writes: 3, until: START + 1 }];
  const pace = paceSchema.parse({ line, creations: [START - 5000], lastWriteAt: START - 5000 });
  const request = {
    key: { repository: 1, number: 1 },
    priority: "task",
    use: "write",
    kind: "creation",
  } as const;
  expect(claim(pace, request, START, 1000)).toEqual({ kind: "go" });
});
