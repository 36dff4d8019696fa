/** One task, as the message builders see it: the sample's, with a little more trouble. */

import samplePlan from "../../../examples/agent/plan.json" with { type: "json" };
import { DEFAULT_CONFIG } from "../../../src/core/config/schema.ts";
import type { GateInput } from "../../../src/core/gate/input.ts";
import type { Cost } from "../../../src/core/ledger/events.ts";
import type { Finding, Round, TicketRecord, Verification } from "../../../src/core/ledger/state.ts";
import type { Sheet } from "../../../src/core/messages/acceptance.ts";
import type { TaskReport } from "../../../src/core/messages/landing.ts";
import type { PlanOffer } from "../../../src/core/messages/plan.ts";
import type { Status } from "../../../src/core/messages/status.ts";
import { planSchema, type Question, type Slice } from "../../../src/core/model/plan.ts";
import type { Report } from "../../../src/core/model/reports.ts";
import type { Check, Comment, Pull } from "../../../src/core/model/snapshot.ts";
import type { CommandRun } from "../../../src/ticket/result.ts";

export const NOON = Date.UTC(2026, 0, 15, 12);
export const HEAD = "4be81f2".padEnd(40, "0");
export const OLD_HEAD = "9c03d7a".padEnd(40, "0");
export const URL = "https://github.com/owner/sample/issues/1#issuecomment-11";
export const RUN_URL = "https://github.com/owner/sample/actions/runs/21";
const stamp = { seq: 40, at: NOON };

export const plan = planSchema.parse(samplePlan);
export const [s1, s2, s3] = plan.slices as [Slice, Slice, Slice];
export const cost: Cost = {
  inputTokens: 812_000,
  outputTokens: 31_400,
  usd: 6.42,
  isComplete: true,
  minutes: 37,
};

export const question: Question = {
  question: "How should a fractional amount be printed?",
  options: [
    { answer: "As a decimal", example: "0.5 tsp salt", tradeOff: "A third prints as 0.33." },
    {
      answer: "As a fraction",
      example: "1/2 tsp salt",
      tradeOff: "What `pantry scale` prints today changes.",
    },
  ],
};

export const comment: Comment = {
  id: "IC_11",
  databaseId: "11",
  kind: "comment",
  author: { login: "maintainer", isBot: false },
  body: "",
  url: URL,
  createdAt: NOON,
  edit: null,
  isHidden: false,
  isByEmail: false,
};

export const pull: Pull = {
  id: "PR_8",
  number: 8,
  url: "https://github.com/owner/sample/pull/8",
  title: "Read fractions, and make a shopping list",
  body: "",
  author: { login: "slicewise[bot]", isBot: true },
  state: "open",
  isDraft: false,
  isFork: false,
  headBranch: "slicewise/1/task",
  head: HEAD,
  baseBranch: "main",
  baseHead: OLD_HEAD,
  mergeState: "BLOCKED",
  reviewDecision: null,
  isQueued: false,
  merge: null,
  closedBy: null,
  renamed: null,
  readyAt: null,
  labels: [],
  comments: [comment],
  reviews: [],
  threads: [
    {
      id: "T_1",
      path: "src/shopping.js",
      line: 12,
      isResolved: false,
      resolvedBy: null,
      comments: [{ ...comment, id: "RC_1", kind: "inline", reviewId: null }],
    },
  ],
  checks: [],
  queue: null,
  overflow: null,
  withheld: [],
};

export const check: Check = {
  id: 5,
  name: "lint",
  source: "workflow 1",
  isOwn: false,
  state: "failure",
  title: "",
  summary: "",
  url: RUN_URL,
  isRequired: true,
  isJob: true,
  cutShort: null,
  run: { id: 7, workflow: "CI", isOver: true, isRunning: false, createdAt: NOON, movedAt: NOON },
  startedAt: NOON,
};

export const blocker: Finding = {
  ...stamp,
  id: "B1",
  pull: 8,
  severity: "BLOCKER",
  source: "reviewer",
  author: "slicewise[bot]",
  title: "Adding up changes the first recipe's quantities",
  detail:
    "`shoppingList` adds into the recipe's own object.\n\n**Why it matters:** A second call doubles the list.\n\n**Remedy:** Copy the ingredient first.",
  path: "src/shopping.js",
  line: 12,
  url: URL,
  threadId: "T_1",
  comment: null,
  cause: null,
  cleared: null,
  answers: [],
  upheld: null,
};

export const remark: Finding = {
  ...blocker,
  id: "I1",
  severity: "IMPORTANT",
  source: "writer",
  author: "developer",
  title: "An empty recipe has no test",
  detail: "An empty recipe has no test",
  path: null,
  line: null,
  threadId: null,
  comment: { id: comment.id, reviewId: null, createdAt: NOON, requestsChanges: false },
};

export function cleared(finding: Finding, how: NonNullable<Finding["cleared"]>["how"]): Finding {
  return { ...finding, cleared: { how, by: "maintainer", reason: "The parser refuses those already." } };
}

export const green: CommandRun = {
  stage: "verify",
  command: "node --test",
  exitCode: 0,
  output: "✔ doubles a fraction\nℹ pass 9\nℹ fail 0",
  flaky: false,
};
export const red: CommandRun = {
  ...green,
  exitCode: 1,
  output: '✖ doubles a fraction\n  Error: "1/2" is not a quantity.\nℹ pass 8\nℹ fail 1',
};
export const passed: Verification = {
  ...stamp,
  pull: 8,
  head: HEAD,
  passed: true,
  note: "",
  commands: [green, ...plan.criteria.map(({ command }) => ({ ...green, command }))],
  url: RUN_URL,
};
export const failed: Verification = {
  ...passed,
  passed: false,
  note: '"node --test" exited with 1',
  commands: [{ ...green, stage: "setup", command: "npm ci", output: "added 12 packages" }, red],
};

export const round: Round = {
  ...stamp,
  pull: 8,
  kind: "review",
  head: HEAD,
  fingerprint: "",
  files: [],
  epoch: 0,
  raised: [],
  anchored: [],
  judged: [],
  opinions: [
    {
      name: "correctness",
      summary: "The list is right for one call.",
      strengths: ["Units are compared before they are added."],
      deviations: [],
    },
  ],
  evidence: plan.criteria.map(({ id, command }) => ({
    criterion: id,
    isProven: true,
    evidence: `\`${command}\` runs the real CLI and passes.`,
  })),
};

export const built: Report<"builder"> = {
  status: "DONE_WITH_CONCERNS",
  subject: "Add up metric units in the list",
  summary: "The shopping list now adds grams to kilograms, and millilitres to litres.",
  decisions: ["Amounts are added in the small unit."],
  concerns: ["Only lower-case unit names are recognised."],
  scopeRequest: null,
  capsule: "Conversions are in src/units.js.",
};

export function settled(outcome: "done" | "failed" | "doubted" | "outage", reason: string) {
  const spent = { ...cost, inputTokens: 90_000, outputTokens: 4000, usd: 0.71, minutes: 4 };
  return { ...stamp, id: "1-7", outcome, reason, url: RUN_URL, cost: spent };
}

const ticket: TicketRecord = {
  ...stamp,
  id: "1-7",
  job: "s1/build",
  activity: "Building s1",
  head: HEAD,
  tier: "medium",
  capUsd: 4,
  findings: [],
  settled: settled("done", ""),
};
export const spending = {
  bySlice: [{ id: "s1", cost: { ...settled("done", "").cost, isComplete: false }, runs: 2 }],
  tickets: [
    {
      ...ticket,
      settled: {
        ...settled("outage", ""),
        cost: { inputTokens: 0, outputTokens: 0, usd: 0, isComplete: false, minutes: 1 },
      },
    },
    ticket,
  ],
};

export const lesson = {
  id: "L1-1",
  text: "Copy an ingredient before changing it.",
  paths: ["src/shopping.js"],
};
export const deferral = { by: "maintainer", text: "Print quantities as fractions too.", url: URL };
export const earlyMerge = {
  pull: 6,
  head: HEAD,
  commit: HEAD,
  by: "developer",
  openGate: "Held by 1 MINOR (M1)",
};

export const offer: PlanOffer = {
  labeller: "maintainer",
  number: 1,
  plan,
  previous: null,
  objections: [],
  replanReasons: [],
  merged: [],
  interview: { questions: [question], answer: { by: "maintainer", text: "", depth: null } },
  ignoredCommenters: [],
  olderComments: 0,
  unplannedIssues: [],
  base: null,
  overlaps: [],
  requestedChanges: [],
  isUnread: false,
  needsAcceptance: true,
  config: { ...DEFAULT_CONFIG, setup: ["npm ci"], verify: ["node --test"] },
  rounds: 3,
  usdLimit: 25,
  sizeLimit: 400,
  spent: { ...cost, usd: 1.87 },
  runs: 3,
  estimate: { capUsd: 33.5, history: { low: 5.9, typical: 9.28, high: 14.1, runs: 41, tasks: 6 } },
};

export const sheet: Sheet = {
  labeller: "maintainer",
  pull,
  asked: plan.goal,
  built: "Recipes may use fractions, and `pantry shop` prints one list for several recipes.",
  howToTry: "Run `node src/cli.js shop recipes/pancakes.txt recipes/bread.txt`.",
  criteria: plan.criteria,
  verification: passed,
  audit: { ...round, kind: "audit" },
  findings: [cleared(blocker, "fixed")],
  requestedFixes: [],
  provenFixes: [],
  unacceptedPlan: null,
  fixes: [],
  lost: [],
  concerns: [],
  leftOut: [],
  ungatedMerges: [],
  dropped: [],
  grants: [],
  named: [],
  deferrals: [],
  cost,
  runs: 19,
  isReplacement: false,
};

const lanes = [
  ...plan.slices.map(({ id, title }, index) => ({
    id,
    title,
    issue: index + 2,
    pull: index + 5,
    lands: false,
  })),
  { id: "landing", title: null, issue: undefined, pull: 8, lands: true },
];

export const taskReport: TaskReport = {
  base: "main",
  lanes,
  merges: new Map(lanes.map(({ pull: number }) => [number, { ...earlyMerge, pull: number, openGate: null }])),
  acceptedBy: ["maintainer"],
  findings: [cleared({ ...blocker, pull: 6 }, "fixed")],
  keptBranches: [],
  lost: [],
  dropped: [],
  lessons: [lesson],
  spending,
  followUp: 9,
  cost,
  runs: 20,
};

export const status: Status = {
  headline: "Fixing the findings on s2",
  since: NOON,
  phase: "review",
  spending,
  progress: [{ headline: "Fixing the findings on s2", url: RUN_URL }],
  lanes: lanes.map((lane, index) => ({
    ...lane,
    pull: index < 2 ? lane.pull : undefined,
    stage: [
      undefined,
      { headline: "Fixing the findings on s2", url: RUN_URL },
      { headline: "Waiting for s2" },
    ][index],
    isFinished: index === 0,
    open: index === 1 ? [blocker] : [],
  })),
  cost,
  runs: 11,
  usdLimit: 25,
};

export const subject: GateInput = {
  pull: { ...pull, author: { login: "colleague", isBot: false } },
  findings: [
    blocker,
    remark,
    cleared({ ...remark, id: "I2", title: "A blank line is not handled" }, "waived"),
  ],
  uncounted: [{ severity: "IMPORTANT", title: "Use a database", author: "visitor", isBot: false, url: URL }],
  thresholds: { usual: "IMPORTANT", bots: {}, paths: {} },
  coverage: {
    current: ["Slicewise"],
    outdated: ["developer"],
    declined: [{ bot: "coderabbitai[bot]", notice: "quota" }],
  },
  awaitsReview: false,
  otherGates: [],
  hold: null,
};
