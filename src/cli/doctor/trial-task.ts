/** The tiny job that `doctor --run` gives an agent: as a prompt for a model, and as each role's whole context. */

import type { Config } from "../../core/config/schema.ts";
import type { Plan, Slice } from "../../core/model/plan.ts";
import type { Report } from "../../core/model/reports.ts";
import type { Role } from "../../core/model/roles.ts";
import type { Attempt, Brief, RoleFacts } from "../../core/prompts/contexts.ts";
import { paragraphs } from "../../core/prompts/layout.ts";
import type { AgentCall } from "../../ticket/ticket.ts";

/** What a call that writes is to make. It is never committed. */
export const TRIAL_FILE = "slicewise-doctor";
export const REMOVE_TRIAL_FILE = `rm ${TRIAL_FILE}`;

const GOAL = `Add an empty file named ${TRIAL_FILE}`;
const OK = "It works.";

const WORK = {
  status: "DONE",
  subject: GOAL,
  summary: OK,
  decisions: [],
  concerns: [],
  scopeRequest: null,
  capsule: OK,
} satisfies Report<"builder">;

const OPINION = { vote: "ACCEPT", summary: OK, findings: [] } satisfies Report<"plan-reviewer">;
const REVIEW = { ...OPINION, strengths: [], deviations: [], judgements: [] } satisfies Report<"reviewer">;

const CRITERION = {
  id: "C1",
  given: "the repository",
  when: "its root is listed",
  outcome: `${TRIAL_FILE} is there`,
  shouldNot: "change another file",
  command: `test -f ${TRIAL_FILE}`,
};

const SLICE: Slice = {
  // A scripted agent may have a solution for s1.
  id: "s999",
  title: GOAL,
  behaviour: GOAL,
  entryPoint: TRIAL_FILE,
  scope: [TRIAL_FILE],
  mustNotChange: [],
  criteria: [CRITERION.id],
  testFiles: [],
  provingCommand: null,
  exemption: "config",
  checklist: [],
  blockedBy: [],
  integration: [],
  issue: null,
  tier: null,
};

const PLAN: Plan = {
  goal: GOAL,
  requirements: [GOAL],
  validation: [],
  assumptions: [],
  approach: GOAL,
  examples: [],
  alternatives: [],
  components: [],
  risks: [],
  criteria: [CRITERION],
  slices: [SLICE],
};

/** The shortest valid report of each role, since output is what costs most. */
const REPORT_OF: { readonly [R in Role]: Report<R> } = {
  scout: { answer: OK, places: [] },
  planner: {
    ...PLAN,
    goal: "",
    requirements: [],
    approach: "",
    criteria: [],
    slices: [],
    questions: [],
    noChange: { kind: "question", reason: OK },
  },
  "plan-reviewer": OPINION,
  builder: WORK,
  fixer: { ...WORK, answers: [] },
  reviewer: REVIEW,
  auditor: { ...REVIEW, evidence: [] },
  scribe: { summary: OK, howToTry: OK, lessons: [] },
};

export function trialPrompt(role: Role, access: AgentCall["access"]): string {
  return paragraphs(
    `# You are the ${role}, in a check of the installation`,
    "`slicewise doctor` is checking that you can be reached, and that you can report. There is no other work, so read nothing.",
    access === "write" ? `First run \`touch ${TRIAL_FILE}\` in your shell, in the workspace.` : null,
    "Give this report, with null for any other field that the schema requires:",
    `${JSON.stringify(REPORT_OF[role])}\n`,
  );
}

/** A custom agent may read its `context` in place of the prompt, so each role's has every field of the contract. */
export function trialContext<R extends Role>(role: R, config: Config, head: string): RoleFacts[R] & Attempt {
  const body = "This is only a check of the installation, by `slicewise doctor`. Be as brief as you can.";
  const brief: Brief = {
    request: { number: 0, title: GOAL, body, comments: [] },
    discussion: [],
    threads: [],
    answers: [],
    linkedIssues: [],
    images: [],
    notPassedOn: [],
    conventions: [],
    unreadConventions: [],
    lessons: [],
  };
  const titles = { isConventional: false, examples: [] };
  const terms = { ...brief, titles, research: [], verify: [], sliceLines: 1, protectedPaths: [] };
  const planning = {
    ...terms,
    setup: [],
    requestedChanges: [],
    mode: "light",
    interview: null,
    subIssues: [],
    replan: null,
  } as const;
  const { checkout, limits } = config;
  const work = {
    ...terms,
    pullTemplate: null,
    plan: PLAN,
    slice: SLICE,
    criteria: [CRITERION],
    capsules: [],
    scouting: [],
    mayRequestScope: false,
    isLight: true,
    sandbox: {
      minutes: limits.runMinutes,
      checkout,
      submodules: [],
      lfsPatterns: [],
      verifiesWithDocker: false,
    },
    leftOut: [],
  };
  const judging = {
    ...brief,
    plan: null,
    slice: null,
    change: { base: head, head, files: [] },
    round: 1,
    changedSinceLastRound: null,
    changeSinceLastRound: null,
    openFindings: [],
    sheet: null,
    otherFindings: [],
    verification: [],
    weakenedTests: [],
    dropped: [],
    concerns: [],
    leftOut: [],
  };
  const facts: RoleFacts = {
    scout: { ...brief, question: `Is there a file named ${TRIAL_FILE} in the repository's root?` },
    planner: {
      ...planning,
      mayAsk: false,
      mayScout: false,
      mayGoLight: false,
      earlierTasks: [],
      earlierNoChange: null,
      previous: null,
    },
    "plan-reviewer": { ...planning, axes: ["correctness"], plan: PLAN },
    builder: work,
    fixer: { ...work, findings: [], sheet: null, failedVerification: [], conflict: null },
    reviewer: { ...judging, axes: ["correctness"] },
    auditor: { ...judging, plan: PLAN, slice: SLICE, criteria: [CRITERION] },
    scribe: { ...brief, plan: PLAN, built: [{ slice: SLICE.id, title: GOAL, summary: OK }], setbacks: [] },
  };
  return { ...facts[role], failedAttempts: [], guidance: [] };
}

/**
 * A builder that is only a shell script, so that its job's commands are tried whether or not a model answers.
 * `mkdir` fails if it is called again to mend a failure, so the commands do not run twice.
 */
export const SHELL_BUILDER: AgentCall = {
  name: "shell",
  role: "builder",
  agent: {
    command: [
      String.raw`workspace=$(sed 's/.*"workspace":"\([^"]*\)".*/\1/')`,
      `mkdir "$HOME/.${TRIAL_FILE}"`,
      `touch "$workspace/${TRIAL_FILE}"`,
      `echo '${JSON.stringify({ report: WORK, usage: { usd: 0 } })}'`,
    ].join(" && "),
  },
  tier: "small",
  model: null,
  effort: null,
  access: "write",
  prompt: "",
  schema: {},
  context: {},
  maxUsd: 0.01,
  maxTurns: 1,
};
