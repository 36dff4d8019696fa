import { withDefaults } from "../../../src/core/config/merge.ts";
import { GATE_CHECK } from "../../../src/core/model/checks.ts";
import type { Write } from "../../../src/core/model/effects.ts";
import { Dice } from "./dice.ts";
import { HABITS } from "./people/talk.ts";
import { Record } from "./record.ts";
import { MISHAPS, type Mishap } from "./runs.ts";
import { Store } from "./store.ts";
import { LAST_JOB } from "./world/ci.ts";
import { LISTED_BOT, NO_RULES, World, WRITERS } from "./world/world.ts";

/** Each history has its own odds, since one where everything goes wrong a little never gets far. */
interface Odds {
  /** Nothing goes wrong until the first acceptance sheet, so that the last steps of a task get their share. */
  readonly startsLate: boolean;
  /** How long people stay, in steps. */
  readonly steps: number;
  /** That a step is someone's unprompted act. */
  readonly unrest: number;
  /** That the App is not woken before the next step. */
  readonly lateness: number;
  /** That a step is a question or a plain comment. */
  readonly talk: number;
  /** That the config changes the process while a builder is at work. */
  readonly whim: number;
  /** That a plan is one slice, and that a slice names its files. */
  readonly smallness: number;
  /** That a planner or a builder finds nothing to build. */
  readonly idleness: number;
  /** An account that answers everything that the App posts. */
  readonly chatterer: { readonly login: string; readonly habit: (typeof HABITS)[number] } | null;
  /** That a run breaks. */
  readonly mishap: number;
  /** That an agent does what it should not, or cannot go on. */
  readonly misstep: number;
  readonly finding: number;
  /** That verification fails. */
  readonly red: number;
  /** That GitHub refuses a write. */
  readonly refusal: number;
  /** That someone pushes between a decision and its writes. */
  readonly race: number;
  /** That a request or its reply is lost. */
  readonly loss: number;
  /** How much of its cap an agent may spend. */
  readonly thirst: number;
  /** Whether the Action tries a worker's change, so that review runs beside verification. */
  readonly hasTrials: boolean;
  /** A role whose every run breaks. */
  readonly curse: { readonly role: string; readonly mishap: Mishap } | null;
  /** A kind of write that GitHub always refuses. */
  readonly ban: Write["kind"] | null;
}

/** The odds of agents and commands that never go wrong. */
export const NO_TROUBLE = {
  mishap: 0,
  misstep: 0,
  finding: 0,
  red: 0,
  idleness: 0,
  curse: null,
  chatterer: null,
};

export interface History {
  readonly world: World;
  readonly record: Record;
  readonly store: Store;
  readonly odds: Odds;
}

/** What a person or a bot does. It notes in the record what it is entitled to change. */
export type Act = (history: History, login: string) => void;

export function newHistory(seed: number): History {
  const dice = new Dice(seed);
  // These find the rarest faults, but cost too much to be the rule.
  const isRestless = seed % 100 === 0;
  const sometimes = <Value>(usual: Value, ...rare: Value[]) =>
    (dice.chance(0.12) ? dice.among(rare) : usual) ?? usual;
  const rounds = dice.oneOf(0, 1, 1, 2, 3);
  const process = dice.oneOf("full", "auto");
  const config = withDefaults({
    verify: ["npm test"],
    network: { mode: seed % 5 === 3 ? "restricted" : "open" },
    process,
    proof: { acceptanceTests: seed % 3 === 0 },
    ...(dice.chance(process === "auto" ? 0.15 : 0.7) && { research: "quick" }),
    sensitive: sometimes([], ["src/b/index.js"]),
    landing: dice.oneOf("task-branch", "task-branch", "trunk"),
    merge: sometimes("auto", "manual"),
    gate: { slices: dice.oneOf("MINOR", "MINOR", "IMPORTANT", "BLOCKER") },
    review: {
      rounds,
      ...(dice.chance(process === "auto" ? 0.25 : 0.6) && { reviewers: dice.oneOf(1, 1, 3) }),
      bots: [LISTED_BOT],
    },
    limits: {
      parallel: dice.between(1, 3),
      sliceLines: 50,
      taskUsd: sometimes(60, 2, 5, 10),
      taskRuns: sometimes(isRestless ? 70 : 30, 5, 10, 15),
      dailyUsd: dice.chance(0.03) ? 8 : 200,
      dailyRuns: dice.chance(0.03) ? 10 : 300,
    },
  });
  const startsLate = dice.chance(0.25);
  const hasCi = dice.chance(0.3);
  const hasMergeQueue = dice.chance(startsLate ? 0.4 : 0.1);
  const world = new World(dice, config, {
    label:
      dice.chance(0.4) && (startsLate || process === "auto")
        ? process === "auto"
          ? "slicewise"
          : "slicewise:light"
        : dice.oneOf("slicewise", "slicewise:light", "slicewise:afk"),
    rules: {
      ...NO_RULES,
      requiredChecks: [
        ...(dice.chance(hasMergeQueue ? 0.5 : 0.1) ? [GATE_CHECK] : []),
        ...(hasCi && dice.chance(0.3) ? [LAST_JOB] : []),
      ],
      mustBeUpToDate: !hasMergeQueue && sometimes(false, true),
      mustResolveThreads: sometimes(false, true),
      hasMergeQueue,
    },
    approval: dice.chance(startsLate ? 0.3 : 0.1)
      ? dice.oneOf("once", "of each head", "by a hidden rule")
      : null,
    hasCi,
    mergeMethods: dice.chance(0.2) ? ["squash"] : ["merge", "squash"],
  });
  const roles = ["planner", "builder", "fixer", "reviewer", "auditor", "scribe", "scout", "verify"];
  const odds: Odds = {
    startsLate,
    hasTrials: seed % 2 === 1,
    steps: isRestless ? dice.between(30, 70) : dice.between(5, startsLate ? 12 : 20),
    unrest: isRestless ? dice.oneOf(0.3, 0.5, 0.7) : dice.oneOf(0.1, 0.3, 0.5),
    lateness: isRestless ? 0.35 : 0.2,
    talk: dice.oneOf(0, 0, 0.1, 0.3),
    whim: dice.chance(process === "auto" ? 0.3 : 0.05) ? 0.8 : 0,
    smallness: process === "auto" ? dice.oneOf(0.3, 0.9, 0.9) : 0.2,
    idleness: dice.chance(0.15) ? 0.3 : 0,
    chatterer: dice.chance(0.04)
      ? { login: dice.oneOf(LISTED_BOT, ...WRITERS, ...WRITERS), habit: dice.oneOf(...HABITS) }
      : null,
    mishap: dice.oneOf(0, 0, 0.05, 0.2),
    misstep: dice.oneOf(0, 0.1, 0.4),
    finding: dice.oneOf(0, 0.2, 0.5),
    red: dice.oneOf(0, 0, 0.1, 0.1, 0.3, sometimes(0, 1)),
    refusal: dice.oneOf(0, 0, 0, 0.05),
    race: dice.oneOf(0, 0, 0, 0.1),
    loss: dice.oneOf(0, 0, 0, 0.03, 0.15),
    thirst: dice.oneOf(0.3, 1),
    curse: dice.chance(0.08)
      ? { role: dice.among(roles) ?? "", mishap: dice.among(MISHAPS) ?? "crash" }
      : null,
    ban: dice.chance(0.04)
      ? dice.oneOf(
          "dispatch",
          "merge",
          "branch",
          "pull",
          "issue",
          "sync",
          "review",
          "enqueue",
          "dequeue",
          "rerun-failed-jobs",
        )
      : null,
  };
  const record = new Record({ usd: config.limits.taskUsd, rounds, lines: config.limits.sliceLines });
  return { world, odds, store: new Store(), record };
}
