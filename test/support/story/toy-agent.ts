/** A tiny project and an agent for it, so that a whole task takes seconds. A slice adds one word. */

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Plan, Slice } from "../../../src/core/model/plan.ts";
import type { Report, ReviewFinding } from "../../../src/core/model/reports.ts";
import type { Role } from "../../../src/core/model/roles.ts";
import type { Context } from "../../../src/core/prompts/contexts.ts";
import type { CallResult } from "../../../src/ticket/result.ts";
import type { AgentCall } from "../../../src/ticket/ticket.ts";

export const TOY_FILES = {
  "README.md": "# Words\n",
  "src/first.txt": "first\n",
  "test/first.sh": "grep -x first src/first.txt\n",
};

export const TOY_VERIFY = 'for file in test/*.sh; do sh "$file" || exit 1; done';

/** Slices s1, s2… for these words. "pear after s1" has a blocker. */
export function planOf(...entries: string[]): Plan {
  const slices = entries.map((entry, index): Slice => {
    const [word = "", blockers] = entry.split(" after ");
    return {
      id: `s${index + 1}`,
      title: `Add ${word}`,
      behaviour: `The list has the word ${word}.`,
      entryPoint: `src/${word}.txt`,
      scope: [`src/${word}.txt`, `test/${word}.sh`],
      mustNotChange: [],
      criteria: [`C${index + 1}`],
      testFiles: [`test/${word}.sh`],
      provingCommand: `sh test/${word}.sh`,
      exemption: null,
      checklist: [`Write ${word}`],
      blockedBy: blockers?.split(",") ?? [],
      integration: [],
      issue: null,
      tier: null,
    };
  });
  return {
    goal: "The list has more words.",
    requirements: ["Each word has a file."],
    validation: [],
    assumptions: [],
    examples: [],
    approach: "One file a word.",
    alternatives: [],
    components: [],
    risks: [],
    criteria: slices.map((slice, index) => ({
      id: `C${index + 1}`,
      given: "the list",
      when: "it is read",
      outcome: slice.behaviour,
      shouldNot: "lose a word",
      command: slice.provingCommand ?? "",
    })),
    slices,
  };
}

export function finding(
  severity: ReviewFinding["severity"],
  title: string,
  place: Partial<ReviewFinding> = {},
) {
  const wording = { problem: "It is wrong.", consequence: "Readers are misled.", remedy: "Put it right." };
  return { severity, title, path: null, line: null, ...wording, ...place } satisfies ReviewFinding;
}

export interface AgentInput<R extends Role = Role> {
  /** The call's name: for a reviewer, its axis. */
  readonly name: string;
  readonly role: R;
  readonly tier: string;
  readonly prompt: string;
  readonly context: Context<R>;
  readonly workspace: string;
  /** How many calls of this role and name the story has had, this one included. */
  readonly count: number;
  readonly write: (path: string, content: string) => void;
  /** Does what a good agent would, and returns its report. */
  readonly usual: () => Report<R>;
}

/** A script returns a report, or one of these to say how the whole call went. */
export class Outcome {
  readonly result: Partial<CallResult>;

  constructor(result: Partial<CallResult>) {
    this.result = result;
  }
}

export type Script = { [R in Role]?: (input: AgentInput<R>) => unknown };

export function inputFor(call: AgentCall, workspace: string, count: number, plan: Plan): AgentInput {
  const input: AgentInput<any> = {
    ...call,
    workspace,
    count,
    write(path, content) {
      mkdirSync(dirname(join(workspace, path)), { recursive: true });
      writeFileSync(join(workspace, path), content);
    },
    usual: () => (USUAL[call.role as Role] as (input: AgentInput, plan: Plan) => unknown)(input, plan),
  };
  return input;
}

const A_CASE = { id: "V1", text: "The word is listed.", criterion: "C1", command: null, fixture: null };

const WORK = {
  status: "DONE",
  decisions: [],
  concerns: [],
  scopeRequest: null,
  capsule: "Words are files. (executed)",
};

function opinion({ context }: AgentInput<"reviewer"> | AgentInput<"auditor">) {
  const judgements = context.openFindings.map(({ id, answer }) => ({
    id,
    verdict: answer?.outcome === "disputed" ? "dispute-accepted" : "fixed",
    reason: "I checked.",
  }));
  return { vote: "ACCEPT", summary: "Sound.", strengths: [], deviations: [], findings: [], judgements };
}

/** The acceptance test of C1 is test/C1.sh, which looks for the word of each slice that meets it. */
function writeTests({ context: { plan, criteria }, write }: AgentInput<"builder">) {
  const tests = criteria.map(({ id }) => {
    const words = plan.slices
      .filter((slice) => slice.criteria.includes(id))
      .map(({ title }) => title.replace("Add ", ""));
    write(`test/${id}.sh`, `${words.map((word) => `grep -qx ${word} src/${word}.txt`).join(" && ")}\n`);
    return { criterion: id, files: [`test/${id}.sh`], command: `sh test/${id}.sh` };
  });
  return { ...WORK, subject: "Test the words", summary: "Looks for each word.", tests };
}

const USUAL: { [R in Role]: (input: AgentInput<R>, plan: Plan) => unknown } = {
  scout: () => ({ answer: "Words live in src.", places: [] }),
  // A built-in agent must give validation cases, and a custom one need not.
  planner: ({ agent }, plan) => ({
    ...(typeof agent === "string" && { cases: [A_CASE] }),
    ...structuredClone(plan),
    questions: [],
  }),
  "plan-reviewer": () => ({ vote: "ACCEPT", summary: "Sound.", findings: [] }),
  builder(input) {
    if (input.context.tester) return writeTests(input);
    const word = input.context.slice.title.replace("Add ", "");
    input.write(`src/${word}.txt`, `${word}\n`);
    input.write(`test/${word}.sh`, `grep -x ${word} src/${word}.txt\n`);
    const workItems = input.context.slice.checklist.map((_, index) => ({ number: index + 1, isDone: true }));
    return { ...WORK, subject: `Add ${word}`, summary: `Adds the word ${word}.`, workItems };
  },
  fixer(input) {
    const { slice, findings } = input.context;
    const path = slice.scope[0] ?? "";
    input.write(path, `${readFileSync(join(input.workspace, path), "utf8")}mended\n`);
    const mendings = readFileSync(join(input.workspace, path), "utf8").split("mended").length - 1;
    const test = slice.scope[1] ?? "";
    const assertions = readFileSync(join(input.workspace, test), "utf8").trimEnd();
    input.write(test, `${assertions} &&\n[ $(grep -c mended ${path}) -ge ${mendings} ]\n`);
    const answers = findings.map(({ id }) => ({ id, outcome: "fixed", explanation: "Mended." }));
    return { ...WORK, subject: "Mend the word", summary: "Mends it.", answers };
  },
  reviewer: opinion,
  auditor: (input) => ({
    ...opinion(input),
    evidence: input.context.criteria.map(({ id }) => ({
      criterion: id,
      isProven: true,
      evidence: "It ran.",
    })),
  }),
  scribe: () => ({ summary: "The list has more words.", howToTry: "Read the files in src.", lessons: [] }),
};
