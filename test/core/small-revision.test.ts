import { expect, test } from "vitest";
import { DEFAULT_CONFIG, type Settings } from "../../src/core/config/schema.ts";
import { withDefaults } from "../../src/core/config/merge.ts";
import { fold } from "../../src/core/ledger/fold.ts";
import type { Plan } from "../../src/core/model/plan.ts";
import { differsLittle, isSmallRevision } from "../../src/core/task/plan/small-revision.ts";
import type { Turn } from "../../src/core/turn/turn.ts";
import { planOf } from "../support/story/toy-agent.ts";
import { recorded } from "./pipeline/changes.ts";
import { type Change, Scene } from "./pipeline/scene.ts";

const PLAN = planOf("apple", "pear");
const lines = (count: number, word = "Line") =>
  Array.from({ length: count }, (_, index) => `${word} ${index}`);

test.for<[string, (plan: Plan) => unknown, boolean]>([
  ["an assumption", (plan) => plan.assumptions.push("Words are English."), true],
  ["one more file", (plan) => plan.slices[0]!.scope.push("NEWS.md"), true],
  ["a manifest to read", (plan) => plan.slices[0]!.scope.push("ro:package.json"), true],
  ["twelve new statements", (plan) => (plan.validation = lines(12)), true],
  ["thirteen", (plan) => (plan.validation = lines(13)), false],
  ["a manifest to write", (plan) => plan.slices[0]!.scope.push("package.json"), false],
  ["a directory", (plan) => plan.slices[0]!.scope.push("docs/"), false],
  ["a risk", (plan) => plan.risks.push("Old lists break."), false],
  [
    "a dependency",
    (plan) =>
      (plan.dependencies = [{ kind: "package", manifest: "go.mod", name: "a", source: null, reason: "a" }]),
    false,
  ],
  ["a test to rewrite", (plan) => (plan.changedTests = [{ path: "test/a.sh", reason: "a" }]), false],
  ["one slice fewer", (plan) => plan.slices.pop(), false],
  ["another order", (plan) => plan.slices[1]!.blockedBy.push("s1"), false],
  ["an exemption from proof", (plan) => (plan.slices[0]!.exemption = "refactor"), false],
])("whether %s is a small change to a plan", ([, change, isSmall]) => {
  const after = structuredClone(PLAN);
  change(after);
  expect(differsLittle(PLAN, after, DEFAULT_CONFIG)).toBe(isSmall);
});

test("a long plan may have a quarter of its statements rewritten or removed", () => {
  const long = { ...PLAN, validation: lines(50), assumptions: lines(30, "Old") };
  const isSmall = (assumptions: string[]) => differsLittle(long, { ...long, assumptions }, DEFAULT_CONFIG);
  expect([isSmall([...lines(10, "Old"), ...lines(20, "New")]), isSmall([])]).toEqual([true, false]);
});

const started = (label = "slicewise") =>
  recorded("task.started", { by: "maintainer", label, title: "", body: "", eventId: "E1" });
const drafted = (count = 0) => recorded("plan.drafted", { plan: { ...PLAN, validation: lines(count) } });
const reviewed = (...severities: ("MINOR" | "IMPORTANT")[]) =>
  recorded("plan.reviewed", {
    objections: severities.map((severity) => ({ severity, title: "", problem: "", remedy: "" })),
  });
const skipped = recorded("plan.review-skipped", {});
const returned = recorded("plan.returned", { by: "maintainer", text: "Add a case." });
const edited = recorded("request.updated", { by: "maintainer", title: "", body: "" });
const AUTO: Settings = { process: "auto" };

test.for<[string, Settings, Change[], boolean]>([
  ["a writer's small change", AUTO, [reviewed("MINOR"), returned, drafted(1)], true],
  ["a second one", AUTO, [reviewed(), returned, drafted(6), skipped, returned, drafted(12)], true],
  ["two that add up", AUTO, [reviewed(), returned, drafted(7), skipped, returned, drafted(14)], false],
  ["one under process: full", {}, [reviewed(), returned, drafted(1)], false],
  [
    "one for three reviewers",
    { ...AUTO, review: { reviewers: 3 } },
    [reviewed(), returned, drafted(1)],
    false,
  ],
  ["one in an afk task", AUTO, [started("slicewise:afk"), reviewed(), returned, drafted(1)], false],
  ["one to a contested plan", AUTO, [reviewed("IMPORTANT"), returned, drafted(1)], false],
  ["one to a plan that was never reviewed", AUTO, [returned, drafted(1)], false],
  ["one after the issue was edited", AUTO, [reviewed(), edited, returned, drafted(1)], false],
  [
    "one that brings a patch",
    AUTO,
    [reviewed(), returned, recorded("plan.drafted", { plan: PLAN, patch: "+on: push" })],
    false,
  ],
  ["a draft that no writer asked for", AUTO, [reviewed(), drafted(1)], false],
])("whether %s goes unreviewed", ([, settings, changes, isSmall]) => {
  const scene = new Scene();
  for (const change of [started(), drafted(), ...changes]) change(scene);
  const state = fold(scene.ledger);
  expect(isSmallRevision({ state, config: withDefaults(settings) } as Turn, state.plans.at(-1)!)).toBe(
    isSmall,
  );
});
