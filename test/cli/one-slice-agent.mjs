// A custom agent for the tiny repositories that `try` is tested on: one slice, and no findings.
import { chmod, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { json } from "node:stream/consumers";

const { role, context, workspace } = await json(process.stdin);

const command = "sh test/greet.sh";
const slice = {
  id: "s1",
  title: "Greet",
  behaviour: "It greets.",
  entryPoint: "./greet",
  scope: ["greet", "test/", "old.txt"],
  mustNotChange: [],
  criteria: ["C1"],
  testFiles: ["test/greet.sh"],
  provingCommand: command,
  exemption: null,
  checklist: [],
  blockedBy: [],
  integration: [],
  issue: null,
  tier: null,
};
const plan = {
  goal: "It greets.",
  requirements: ["It prints hello."],
  validation: [],
  assumptions: ["UNRELATED", "ANTHROPIC_API_KEY"].map(
    (name) => `${name} is ${process.env[name] ? "set" : "unset"}.`,
  ),
  approach: "A script.",
  examples: [],
  alternatives: [],
  components: [],
  risks: [],
  criteria: [{ id: "C1", given: "a shell", when: "it runs", outcome: "hello", shouldNot: "fail", command }],
  slices: [slice],
  questions: [],
};
const noChange = { kind: "already-done", reason: "It seems to greet already." };
const isInDoubt = () => context.request.title.endsWith("?") && !context.earlierNoChange;
const verdict = { vote: "ACCEPT", summary: "Fine.", findings: [] };
const review = { ...verdict, strengths: [], deviations: [], judgements: [] };

async function build() {
  await writeFile(join(workspace, "greet"), "#!/bin/sh\necho hello\n");
  await chmod(join(workspace, "greet"), 0o755);
  await writeFile(join(workspace, "test/greet.sh"), '[ "$(./greet)" = hello ]\n');
  await rm(join(workspace, "old.txt"));
  const notes = { decisions: [], concerns: [], scopeRequest: null, capsule: "[assumed] It greets." };
  return { status: "DONE", subject: "Greet", summary: "It greets.", ...notes };
}

const roles = {
  scout: () => ({ answer: "Nothing greets yet.", places: [] }),
  planner: () => (isInDoubt() ? { ...plan, criteria: [], slices: [], noChange } : plan),
  "plan-reviewer": () => verdict,
  builder: build,
  reviewer: () => review,
  auditor: () => ({
    ...review,
    evidence: context.criteria.map(({ id }) => ({ criterion: id, isProven: true, evidence: "It ran." })),
  }),
  scribe: () => ({ summary: "It greets.", howToTry: "Run ./greet.", lessons: [] }),
};

console.log(JSON.stringify({ report: await roles[role]() }));
