import { expect, test } from "vitest";
import { type Config, DEFAULT_CONFIG } from "../../src/core/config/schema.ts";
import { sliceGraph } from "../../src/core/messages/plan-shape.ts";
import type { Plan, Slice } from "../../src/core/model/plan.ts";
import { fold } from "../../src/core/ledger/fold.ts";
import { checkReplan, withMergedSlices } from "../../src/core/task/plan/replan.ts";
import { checkPlan, looseContracts } from "../../src/core/task/plan/check-plan.ts";
import { planOf } from "../support/story/toy-agent.ts";

const SURROUNDINGS = {
  config: { ...DEFAULT_CONFIG, agent: { command: "toy" }, protected: ["secrets/"] },
  replan: null,
  subIssues: [{ number: 7, title: "Add a fig", body: "" }],
};

/** Three sound, independent slices, with these changes to each. */
function planWith(...changes: Partial<Slice>[]): Plan {
  const plan = planOf("apple", "pear", "plum");
  return { ...plan, slices: plan.slices.map((slice, index) => ({ ...slice, ...changes[index] })) };
}

function writes(...scope: string[]): Partial<Slice> {
  return { scope, testFiles: [], exemption: "docs" };
}

test.each<[string, Partial<Slice>[]]>([
  ["disjoint scopes", []],
  ["names that merely begin alike", [writes("lib/"), writes("library/")]],
  ["a shared path that is only read", [writes("lib/"), writes("a", "ro:lib/", "ro:.github/")]],
  ["an overlap in order", [writes("lib/"), { ...writes("lib/a"), blockedBy: ["s1"] }]],
  [
    "an overlap ordered through a third",
    [{ ...writes("a"), blockedBy: ["s2"] }, { blockedBy: ["s3"] }, writes("a")],
  ],
  ["lockfiles owned in turn", [writes("yarn.lock"), { ...writes("yarn.lock"), blockedBy: ["s1"] }]],
  ["a slice that takes over a sub-issue", [{ title: "Add a fig", issue: 7 }]],
])("a plan may have %s", (_name, changes) => {
  expect(checkPlan(planWith(...changes), SURROUNDINGS)).toEqual([]);
});

test.each<[string, Partial<Slice>[]]>([
  ["No slice meets criterion C1", [{ criteria: [] }]],
  ['s1 names criterion "C9"', [{ criteria: ["C1", "C9"] }]],
  ["The id s2 is used twice", [{ id: "s2" }]],
  ['s1 is blocked by "s9"', [{ blockedBy: ["s9"] }]],
  ["The blockers of s1 form a cycle", [{ blockedBy: ["s1"] }]],
  ["s1, s2, s3 form a cycle", [{ blockedBy: ["s3"] }, { blockedBy: ["s1"] }, { blockedBy: ["s2"] }]],
  ['s1 and s2 both write "a"', [writes("a"), writes("a")]],
  ['s1 and s2 both write "lib/a/"', [writes("lib/"), writes("lib/a/")]],
  ['s1 and s2 both write "Notes"', [writes("Notes"), writes("notes")]],
  [
    's2 and s3 both write "a"',
    [{}, { ...writes("a"), blockedBy: ["s1"] }, { ...writes("a"), blockedBy: ["s1"] }],
  ],
  ['both write a lockfile ("yarn.lock" and "api/go.sum")', [writes("yarn.lock"), writes("api/go.sum")]],
  ['".github/", which is protected', [writes(".github/")]],
  ['"docs/CODEOWNERS", which is protected', [writes("docs/CODEOWNERS")]],
  ['".husky/pre-push", which is protected', [writes(".husky/pre-push")]],
  ['"AGENTS.md", which is protected', [writes("AGENTS.md")]],
  ['"secrets/key", which is protected', [writes("secrets/key")]],
  ['s1 cannot name "/etc/hosts": it is absolute', [writes("/etc/hosts")]],
  ['s1 cannot name "lib/*.js": it is a glob', [writes("lib/*.js")]],
  ["s1 may write nothing", [writes("ro:lib/")]],
  ['s1 cannot write its test file "test/apple.sh"', [{ scope: ["src/apple.txt"] }]],
  ["s1 has no proof", [{ provingCommand: null }]],
  ["s2 has no proof", [{}, { testFiles: [] }]],
  ["s1 would duplicate sub-issue 7", [{ title: "Add a fig" }]],
  ["s1 names issue 8, which is not one of the sub-issues", [{ issue: 8 }]],
])("the planner is told: %s", (fault, changes) => {
  expect(checkPlan(planWith(...changes), SURROUNDINGS)).toEqual([expect.stringContaining(fault)]);
});

const CASE = { id: "V1", text: "Apple is listed.", criterion: "C1", command: null, fixture: null };

test.each<[string, Plan["cases"]]>([
  ["no field for cases, as in contract version 1", undefined],
  ["a fixture among its test files", [CASE, { ...CASE, id: "V2", fixture: "test/apple.sh" }]],
])("a plan may have %s", (_name, cases) => {
  expect(checkPlan({ ...planWith(), cases }, SURROUNDINGS)).toEqual([]);
});

test.each<[string, Plan["cases"]]>([
  ["The plan has no validation cases", []],
  ["The plan has no validation cases", null],
  ["The id V1 is used twice", [CASE, CASE]],
  ['V1 names criterion "C9"', [{ ...CASE, criterion: "C9" }]],
  ['Nothing commits "test/pear.sh", the fixture of V1', [{ ...CASE, fixture: "test/pear.sh" }]],
])("of its validation cases the planner is told: %s", (fault, cases) => {
  expect(checkPlan({ ...planWith(), cases }, SURROUNDINGS)).toEqual([expect.stringContaining(fault)]);
});

test.each<[string, Partial<Config>, boolean]>([
  ["a built-in agent", { agent: "claude" }, true],
  ["a built-in planner among custom agents", { roles: { planner: { agent: "codex" } } }, true],
  ["a custom planner", { agent: "claude", roles: { planner: { agent: { command: "toy" } } } }, false],
])("whether a plan with no field for cases is refused from %s", (_name, settings, isRefused) => {
  const faults = checkPlan(planWith(), { ...SURROUNDINGS, config: { ...SURROUNDINGS.config, ...settings } });
  expect(faults.join().includes("no validation cases")).toBe(isRefused);
});

test("every fault is reported at once", () => {
  const plan = planWith({ criteria: [], issue: 7 }, { provingCommand: null, issue: 7 });
  expect(checkPlan(plan, SURROUNDINGS).map((fault) => fault.split(".")[0])).toEqual([
    "s2 has no proof",
    "No slice meets criterion C1",
    "s1 shares sub-issue 7 with another slice",
    "s2 shares sub-issue 7 with another slice",
  ]);
});

test("a merged slice owns no path any more", () => {
  const plan = planWith(writes("a"), writes("a"));
  const replan = {
    reasons: [],
    merged: plan.slices.slice(0, 1),
    unfinished: [],
    dropped: [],
    firstFreeId: "s2",
  };
  expect(checkPlan(plan, { ...SURROUNDINGS, replan })).toEqual([]);
});

test("a new plan that would pass 30 slices with those that have merged goes back to the planner", () => {
  const all = planOf(...Array.from({ length: 31 }, (_, index) => `word${index}`));
  const replan = {
    reasons: [],
    merged: all.slices.slice(0, 1),
    unfinished: [],
    dropped: [],
    firstFreeId: "s2",
  };
  const state = fold([]);
  const faults = (end: number) =>
    checkReplan(state, withMergedSlices(state, { ...all, slices: all.slices.slice(1, end) }, replan), replan);
  expect(faults(30)).toEqual([]);
  expect(faults(31)).toEqual([expect.stringContaining("this is 31 slices, and a task may have 30")]);
});

test("a new plan keeps the validation cases of merged slices, and no others", () => {
  const cases = [CASE, { ...CASE, id: "V2", criterion: "C2" }];
  const old = { ...planWith(), cases };
  const state = { ...fold([]), adopted: { plan: old } } as any;
  const replan = { merged: old.slices.slice(0, 1) } as any;
  expect(withMergedSlices(state, { ...old, cases: [] }, replan).cases).toEqual([CASE]);
  expect(withMergedSlices(state, old, replan).cases).toEqual(cases);
});

test("a title cannot break out of the slice graph", () => {
  const { slices } = planWith({ title: 'A"]\nclick s1 "x" ```' }, { blockedBy: ["s1"] });
  expect(sliceGraph(slices.slice(0, 2)).split("\n").slice(2, -1)).toEqual([
    '  s1["s1: A click s1 x"]',
    '  s2["s2: Add pear"]',
    "  s1 --> s2",
  ]);
});

test.each<[string, string, string[], Partial<Slice>[], string[]]>([
  ["a consumer that waits", "s1", ["s2"], [{}, { blockedBy: ["s1"] }], []],
  ["one that waits through a third", "s1", ["s3"], [{}, { blockedBy: ["s1"] }, { blockedBy: ["s2"] }], []],
  ["an owner that uses it too", "s1", ["s1"], [], []],
  ["a consumer that does not wait", "s1", ["s2"], [], ["s2 uses what s1 provides"]],
  [
    "an owner that waits for its consumer",
    "s1",
    ["s2"],
    [{ blockedBy: ["s2"] }],
    ["Add s1 to its blockedBy"],
  ],
  ["an unknown owner", "s9", ["s2"], [], ['names "s9"']],
  ["an unknown consumer", "s1", ["the CLI"], [], ['names "the CLI"']],
])("an integration point with %s", (_name, owner, consumers, changes, faults) => {
  const plan = { ...planWith(...changes), integrationPoints: [{ owner, consumers, contract: "word()" }] };
  expect(checkPlan(plan, SURROUNDINGS)).toEqual(faults.map((fault) => expect.stringContaining(fault)));
});

test("a consumer need not wait for an owner that has merged", () => {
  const plan = { ...planWith(), integrationPoints: [{ owner: "s1", consumers: ["s2"], contract: "word()" }] };
  const replan = {
    reasons: [],
    merged: plan.slices.slice(0, 1),
    unfinished: [],
    dropped: [],
    firstFreeId: "s4",
  };
  expect(checkPlan(plan, { ...SURROUNDINGS, replan })).toEqual([]);
});

test("a new plan keeps the dependencies and rewritten tests of merged slices, and no others", () => {
  const paths = ["test/apple.sh", "test/pear.sh"];
  const old = {
    ...planWith(),
    changedTests: paths.map((path) => ({ path, reason: "" })),
    dependencies: paths.map((manifest) => ({ manifest, name: "pad" })),
  } as any;
  const state = { ...fold([]), adopted: { plan: old } } as any;
  const replan = { merged: old.slices.slice(0, 1) } as any;
  expect(withMergedSlices(state, planWith(), replan)).toMatchObject({
    changedTests: [old.changedTests[0]],
    dependencies: [old.dependencies[0]],
  });
  expect(withMergedSlices(state, old, replan)).toEqual(old);
});

test.each([
  ["test/apple.sh", 0],
  ["test/first.sh", 1],
])("a plan that would rewrite %s has %i faults", (path, faults) => {
  const plan = { ...planWith(), changedTests: [{ path, reason: "It is out of date." }] };
  expect(checkPlan(plan, SURROUNDINGS)).toHaveLength(faults);
});

test.each<[string, Partial<Slice>[], string[]]>([
  ["a slice that it waits for", [{}, { integration: ["Uses word() of s1."], blockedBy: ["s1"] }], []],
  ["one that waits for it", [{ integration: ["Owner s1, for s2."] }, { blockedBy: ["s1"] }], []],
  ["one beside it", [{}, { integration: ["Uses word() of s1."] }], ["s2 s1 false"]],
  ["one that is missing", [{ integration: ["For s9"] }], ["s1 s9 true"]],
  ["no slice", [{ integration: ["s3://words, lib/s3.js and s3-client"] }], []],
])(
  "a slice's own integration point that names %s stays valid, and may be doubted",
  (_name, changes, doubts) => {
    const plan = planWith(...changes);
    expect(checkPlan(plan, SURROUNDINGS)).toEqual([]);
    expect(looseContracts(plan, []).map((doubt) => Object.values(doubt).join(" "))).toEqual(doubts);
  },
);
