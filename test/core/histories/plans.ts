import type { Plan, Slice } from "../../../src/core/model/plan.ts";
import type { Context } from "../../../src/core/prompts/contexts.ts";
import type { Dice } from "./dice.ts";
import { MANIFEST } from "./record.ts";

export const PLAN_FLAWS = ["protected scope", "cycle", "unmet criterion", "overlap"] as const;

const RISK = "Old carts change";

export const QUESTION = {
  question: "Do codes stack?",
  options: ["No", "Yes"].map((answer) => ({ answer, example: "Two codes", tradeOff: "Simplicity" })),
};

/** One to three slices ahead, after any that have merged. */
export function draftPlan(dice: Dice, { replan, mode }: Context<"planner">, smallness: number): Plan {
  const merged = replan?.merged ?? [];
  const kept: Slice[] = [];
  for (const slice of replan?.unfinished ?? []) {
    const hasItsBlockers = slice.blockedBy.every((id) =>
      [...merged, ...kept].some((other) => other.id === id),
    );
    if (hasItsBlockers && dice.chance(0.5)) kept.push(slice);
  }
  const size =
    mode === "light" || dice.chance(smallness) ? dice.oneOf(1, 1, 1, 1, 2) : dice.oneOf(1, 1, 2, 2, 3);
  const ahead = [...kept];
  const isEnough = merged.length > 0 && dice.chance(0.15);
  for (let id = Number(replan?.firstFreeId.slice(1) ?? 1); !isEnough && ahead.length < size; id++) {
    ahead.push(newSlice(dice, id, ahead, dice.chance(smallness)));
  }
  const slices = [...merged, ...ahead];
  return {
    goal: dice.word("goal"),
    requirements: ["Codes lower the total"],
    validation: [],
    cases: slices
      .flatMap(({ criteria }) => criteria)
      .slice(0, 1)
      .map((id) => ({ id: "V1", text: "TEN takes off ten", criterion: id, command: null, fixture: null })),
    assumptions: [],
    approach: "Small steps",
    examples: [],
    alternatives: [],
    components: [],
    risks: dice.chance(0.12) ? [RISK] : [],
    criteria: slices.flatMap(({ criteria }) => criteria).map(criterion),
    slices,
  };
}

/** The same plan in other words, perhaps with more at stake. */
export function revise(plan: Plan, dice: Dice): Plan {
  const more = dice.oneOf(null, null, null, "risk", "vendor/");
  const slices = plan.slices.map((slice, index) =>
    index === 0 && more === "vendor/" ? { ...slice, scope: [...new Set([...slice.scope, more])] } : slice,
  );
  return {
    ...plan,
    goal: dice.word("goal"),
    slices,
    risks: [...plan.risks, ...(more === "risk" ? [RISK] : [])],
  };
}

/** What a planner hands in beside something that is no plan. */
export function withoutSlices(plan: Plan): Plan {
  return { ...plan, slices: [], criteria: [] };
}

export function spoil(plan: Plan, flaw: (typeof PLAN_FLAWS)[number], dice: Dice): Plan {
  const [one, other] = [newSlice(dice, 98, []), newSlice(dice, 99, [])];
  const added = {
    "protected scope": [{ ...one, scope: [...one.scope, ".github/workflows/ci.yml"] }],
    cycle: [
      { ...one, blockedBy: [other.id] },
      { ...other, blockedBy: [one.id] },
    ],
    "unmet criterion": [],
    overlap: [one, { ...one, id: other.id }],
  }[flaw];
  const blockers = plan.slices.map(({ id }) => id);
  const slices = added.map((slice) => ({
    ...slice,
    criteria: [],
    blockedBy: [...slice.blockedBy, ...blockers],
  }));
  const unmet = flaw === "unmet criterion" ? [criterion("C99")] : [];
  return { ...plan, slices: [...plan.slices, ...slices], criteria: [...plan.criteria, ...unmet] };
}

function newSlice(dice: Dice, id: number, earlier: readonly Slice[], namesFiles = false): Slice {
  const area = dice.oneOf("a", "b", "c", "d");
  const testFile = `test/${area}.test.js`;
  const isExempt = dice.chance(0.15);
  return {
    id: `s${id}`,
    title: dice.word("part"),
    behaviour: "A code lowers the total",
    entryPoint: "checkout",
    scope: [
      `src/${area}/${namesFiles ? "index.js" : ""}`,
      testFile,
      // Slices of one area wait for each other, so no two write this at once.
      ...(area === "d" && dice.chance(0.5) ? [MANIFEST] : []),
      "ro:README.md",
    ],
    mustNotChange: [],
    criteria: [`C${id}`],
    testFiles: isExempt ? [] : [testFile],
    provingCommand: isExempt ? null : `node ${testFile}`,
    exemption: isExempt ? "refactor" : null,
    checklist: [],
    blockedBy: earlier
      .filter(({ scope }) => scope.includes(testFile) || dice.chance(0.3))
      .map((slice) => slice.id),
    integration: [],
    issue: null,
    tier: null,
  };
}

function criterion(id: string) {
  return { id, given: "a cart", when: "paying", outcome: "less", shouldNot: "more", command: `prove ${id}` };
}
