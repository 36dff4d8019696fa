import fc from "fast-check";
import { expect, test } from "vitest";
import type { LedgerEvent } from "../../src/core/ledger/events.ts";
import { directBlockers } from "../../src/core/view/slices.ts";
import { viewTask } from "../../src/core/view/task.ts";
import { dollars, roundResult, slicesToMerge } from "../../src/core/view/words.ts";
import { layOut } from "../../src/dashboard/layers.ts";
import {
  adopted,
  audited,
  GITHUB,
  merged,
  opened,
  raised,
  run,
  started,
  verified,
  waiting,
} from "../dashboard/ledgers.ts";
import { planOf } from "../support/story/toy-agent.ts";

function view(...events: (LedgerEvent | LedgerEvent[])[]) {
  const ledger = events.flat().map((event, index) => ({ seq: index + 1, at: index, event }));
  return viewTask({ repository: "owner/words", number: 1 }, ledger);
}

const statesOf = (items: readonly { state: string }[]) => items.map(({ state }) => state).join(" ");
const stopped = (byWriter: boolean): LedgerEvent => ({
  type: "task.stopped",
  by: "someone",
  byWriter,
  how: "closed",
});

test("a cost that any run left unknown is never given as a price, nor is what the limits assume", () => {
  const costs = [[], [0.1, 0.2], [null], [1.5, null]].map(
    (prices) => view(started(), ...prices.map((usd, index) => run(`job/${index}`, "Planning", usd))).cost,
  );
  expect(costs.map(({ usd }) => usd)).toEqual([0, 0.3, null, null]);
  expect(costs.map(dollars)).toEqual(["$0.00", "$0.30", "unknown", "at least $1.50"]);
});

test("a slice is ready once its own blockers have merged, unless the whole task is held up", () => {
  const plan = planOf("apple", "pear", "plum after s1", "fig after s1,s2");
  const events = [
    started(),
    ...adopted(plan),
    opened("s1", 6),
    merged(6),
    ...run("s2/build/new", "Building s2"),
  ];
  const { slices } = view(events);
  expect(statesOf(slices)).toBe("merged building ready blocked blocked");
  expect(slices[3]?.note).toBe("After s2");

  const badConfig = { ...waiting("Paused: the config is invalid"), phase: undefined };
  for (const hold of [stopped(true), badConfig, { type: "replan.requested", reason: "" } as const])
    expect(view(events, hold).slices[2]?.state).toBe("paused");
});

test("a criterion is proven only by its command and the auditor, on what is to land", () => {
  const plan = planOf("apple", "pear");
  const built = [
    started(),
    ...adopted(plan),
    opened("s1", 6),
    verified(6, { "sh test/apple.sh": 0 }),
    merged(6),
  ];
  const landing = (pear: number) => [
    ...built,
    opened("landing", 8),
    verified(8, { "sh test/apple.sh": 0, "sh test/pear.sh": pear }),
  ];
  const criteria = (...events: Parameters<typeof view>) => statesOf(view(...events).criteria);

  expect(criteria(built)).toBe("built planned");
  expect(criteria(landing(1), audited(8, { C1: true, C2: true }))).toBe("proven failing");
  expect(criteria(landing(0))).toBe("built built");
  expect(criteria(landing(0), audited(8, { C1: true }))).toBe("proven doubted");
  expect(criteria(landing(0), audited(8, { C1: true, C2: true }), adopted(plan)), "under a new plan").toBe(
    "built planned",
  );
  expect(criteria(built, { type: "slice.dropped", slice: "s2", by: "maintainer" })).toBe("built");

  const light = [started("", "slicewise:light"), ...adopted(planOf("apple")), opened("landing", 3)];
  expect(criteria(light, verified(3, { "sh test/apple.sh": 0 })), "light mode has no auditor").toBe("proven");
  const trunk = [started(), ...adopted(plan, "trunk"), ...built.slice(3), audited(6, { C1: true })];
  expect(view(trunk).proof).toEqual({ proven: 1, total: 2 });
});

test("a wait names who must act and links to the comment that asks them, until a writer stops the task", () => {
  const url = `${GITHUB}/issues/1#issuecomment-9`;
  const asked: LedgerEvent = { type: "write.done", name: "ask/people/0", receipt: { url } };
  const events = [started(), waiting("#6 is waiting", { logins: ["developer"] }), asked];
  expect(view(events)).toMatchObject({ state: "waiting", waits: [{ on: ["developer"], url }] });
  expect(view(events, stopped(true))).toMatchObject({ state: "stopped", waits: [] });
  expect(view(started(), stopped(false), waiting("Stopped")).waits).toMatchObject([{ on: ["maintainer"] }]);
});

test("a finding stops counting when its slice is dropped or its task is done, and is never called cleared", () => {
  const events = [
    started(),
    ...adopted(planOf("apple", "pear")),
    opened("s1", 6),
    raised("B1", 6),
    opened("s2", 7),
    raised("M1", 7),
    merged(7),
  ];
  const shown = (...more: LedgerEvent[]) => {
    const { openFindings, findings, slices } = view(events, more);
    return [Object.values(openFindings), statesOf(findings), slices.flatMap((slice) => slice.openFindings)];
  };
  const dropped: LedgerEvent = { type: "slice.dropped", slice: "s1", by: null };
  expect(shown()).toEqual([[1, 0, 1], "open open", ["B1", "M1"]]);
  expect(shown(dropped)).toEqual([[0, 0, 1], "open left", ["M1"]]);
  expect(shown(dropped, { type: "task.finished" })).toEqual([[0, 0, 0], "left left", []]);
});

test("a second plan is shown as soon as it is drafted, with what has merged and what it leaves out", () => {
  const first = planOf("apple", "pear");
  const second = { ...planOf("apple", "pear", "plum"), goal: "Plums, and no pears" };
  second.slices.splice(1, 1);
  second.criteria.splice(1, 1);
  const task = view(
    started(),
    adopted(first),
    [opened("s1", 6), merged(6), opened("s2", 7)],
    [
      { type: "replan.requested", reason: "" },
      { type: "plan.drafted", plan: second },
    ],
  );
  expect(task).toMatchObject({ goal: second.goal, isReplanned: true, proof: { total: 2 } });
  expect(task.criteria.map(({ id, state }) => `${id} ${state}`)).toEqual(["C1 built", "C3 planned"]);
  expect(slicesToMerge(task.slices).map(({ id, state }) => `${id} ${state}`)).toEqual([
    "s1 merged",
    "s3 proposed",
  ]);
  expect(task.slices[1]).toMatchObject({ id: "s2", note: "The new plan leaves it out", pull: { number: 7 } });
  expect(task.slices.at(-1)?.blockedBy).toEqual(["s1", "s3"]);
});

test.each<[string, LedgerEvent[], string]>([
  ["a base that fails", [waiting("Red", { occasion: "red-base/a" })], "paused"],
  ["a base that is being verified", run("base/a", "Verifying"), "blocked"],
  ["a slice that was lost", [waiting("Lost", { occasion: "lost/s2", lane: "s2" })], "paused"],
  ["a refused sub-issue", [waiting("Refused", { occasion: "refused/issue/s1" })], "paused"],
  ["another slice's wait", [waiting("Stuck", { lane: "s2" })], "ready"],
])("beside %s, an unstarted slice is not wrongly ready", (_, events, state) => {
  expect(view(started(), adopted(planOf("apple", "pear")), events).slices[0]?.state).toBe(state);
});

test("a stopped task says how to resume it, by how it was stopped", () => {
  const byCommand: LedgerEvent = { type: "task.stopped", by: "someone", byWriter: true, how: "command" };
  expect(view(started(), byCommand).resume).toBe("To resume, comment `/sw retry`.");
  expect(view(started(), stopped(true)).resume).toContain("reopen its issue");
  expect(view(started(), byCommand, { type: "task.resumed", by: "someone" }).resume).toBeNull();
});

test("a plan that needs no acceptance is not said to be offered for one", () => {
  const offer = { name: "offer/1", pull: null, content: "1", head: null };
  const said = (label: string) =>
    view(started("", label), { type: "offer.made", offer }).timeline.at(-1)?.text;
  expect([said("slicewise"), said("slicewise:afk")]).toEqual(["Plan offered for acceptance", "Plan posted"]);
});

test("the timeline tells what became of each acceptance test", () => {
  const { timeline } = view(
    { type: "test.written", criterion: "C1", command: "sh a.sh", commit: "sha", files: [] },
    { type: "test.withdrawn", test: 1, how: "wrong", reason: "It wants a pear.\nNobody asked." },
    { type: "test.forgone", criterion: "C2", reason: "It holds today." },
    started(),
  );
  expect(timeline.slice(0, 3).map(({ kind, text }) => `${kind}: ${text}`)).toEqual([
    "step: The tester wrote the acceptance test of C1",
    "setback: The acceptance test of C1 was withdrawn: It wants a pear.",
    "setback: C2 gets no acceptance test. It holds today.",
  ]);
});

test("a round that keeps a finding open says so, even after a later round has cleared it", () => {
  const judging = (): LedgerEvent => {
    const { round } = audited(6, {}) as Extract<LedgerEvent, { type: "round.finished" }>;
    return { type: "round.finished", round: { ...round, judged: ["B1"] } };
  };
  const fixed: LedgerEvent = {
    type: "finding.cleared",
    id: "B1",
    clearance: { how: "fixed", by: "", reason: "" },
  };
  const { rounds, timeline } = view(started(), raised("B1", 6), raised("B2", 7), judging(), fixed, judging());
  expect(rounds.map(roundResult)).toEqual([
    "Raised nothing new, and left B1 open",
    "Raised nothing; cleared B1",
  ]);
  expect(timeline.map(({ text }) => text)).toContain("Audit of #6 raised nothing new, and left B1 open");
});

test("links follow a renamed repository, and those to other hosts stay as they are", () => {
  const elsewhere = "https://ci.example/owner/former/pull/6";
  const task = view(
    started(),
    {
      type: "write.done",
      name: "status/1",
      receipt: { url: "https://github.example/owner/former/issues/1#c" },
    },
    adopted(planOf("apple", "pear")),
    opened("s1", 6, "https://github.example/owner/between/pull/6"),
    raised("B1", 6, { url: elsewhere }),
  );
  expect([task.url, task.slices[0]?.pull?.url, task.findings[0]?.url]).toEqual([
    `${GITHUB}/issues/1`,
    `${GITHUB}/pull/6`,
    elsewhere,
  ]);
});

test("the drawn graph keeps every order of the plan, points one way, and never overlaps two slices", () => {
  const plans = fc
    .array(fc.uniqueArray(fc.nat(28), { maxLength: 5 }), { minLength: 2, maxLength: 30, size: "max" })
    .map((slices) =>
      slices.map((blockers, index) =>
        blockers.filter((other) => other < index).map((other) => `s${other + 1}`),
      ),
    )
    .map((slices) =>
      planOf(...slices.map((blockers) => (blockers.length > 0 ? `word after ${blockers.join()}` : "word"))),
    );
  const holds = fc.property(plans, (plan) => {
    const { slices } = view(started(), adopted(plan));
    const drawn = directBlockers(slices);
    const leadsTo = (from: string, to: string): boolean =>
      (drawn.get(to) ?? []).some((blocker) => blocker === from || leadsTo(from, blocker));
    expect(slices.every(({ id, blockedBy }) => blockedBy.every((blocker) => leadsTo(blocker, id)))).toBe(
      true,
    );

    const { spots, arrows } = layOut(drawn);
    const steps = arrows.flatMap((arrow) =>
      arrow.slice(1).map((spot, index) => spot.column - (arrow[index]?.column ?? 0)),
    );
    expect(new Set(steps)).toEqual(new Set([1]));
    const all = [...spots.values()];
    expect(
      all.some((a) => all.some((b) => a !== b && a.column === b.column && Math.abs(a.y - b.y) < 0.999)),
    ).toBe(false);
  });
  fc.assert(holds, { seed: 1, numRuns: 40 });
});
