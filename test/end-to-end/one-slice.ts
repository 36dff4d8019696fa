/** A task of one slice for a real agent CLI, through the real workflow file and the bundled runner. */

import { readFile } from "node:fs/promises";
import { expect } from "vitest";
import { createWorkflowExecutor } from "../../src/sandbox/actions/engine/workflow-executor.ts";
import { type Story, type StoryOptions, startStory } from "../support/story/story.ts";
import { planOf } from "../support/story/toy-agent.ts";

/** What a scripted model does, in terms that each CLI's test turns into that CLI's tools. */
type Step =
  | { readonly read: string }
  | { readonly write: string; readonly content: string }
  | { readonly shell: string };

interface Part {
  readonly steps: readonly Step[];
  /** Given what the steps returned, so that a tool that did not work shows in the task. */
  report(results: readonly string[]): unknown;
}

const opinion = { vote: "ACCEPT", strengths: [], deviations: [], findings: [], judgements: [] };
const firstWord = (results: readonly string[]) => /\b(first|apple)\s*$/m.exec(results.join("\n"))?.[1];

const PARTS: Record<string, Part> = {
  scout: { steps: [], report: () => ({ answer: "Words live in src.", places: [] }) },
  planner: {
    steps: [{ read: "src/first.txt" }],
    report: (results) => ({
      ...planOf("apple"),
      approach: `One file a word, as for ${firstWord(results)}.`,
      cases: [{ id: "V1", text: "The word is listed.", criterion: "C1", command: null, fixture: null }],
      questions: [],
    }),
  },
  "plan reviewer": { steps: [], report: () => ({ vote: "ACCEPT", summary: "Sound.", findings: [] }) },
  builder: {
    steps: [
      { write: "test/apple.sh", content: "grep -x apple src/apple.txt\n" },
      { shell: "echo apple > src/apple.txt && sh test/apple.sh" },
    ],
    report: () => ({
      status: "DONE",
      subject: "Add apple",
      summary: "Adds the word apple.",
      decisions: [],
      concerns: [],
      scopeRequest: null,
      capsule: "Words are files. (executed)",
    }),
  },
  reviewer: {
    steps: [{ read: "src/apple.txt" }],
    report: (results) => ({ ...opinion, summary: `The new file says ${firstWord(results)}.` }),
  },
  auditor: {
    steps: [],
    report: () => ({
      ...opinion,
      summary: "Sound.",
      evidence: [{ criterion: "C1", isProven: true, evidence: "It ran." }],
    }),
  },
  scribe: {
    steps: [],
    report: () => ({ summary: "The list has more words.", howToTry: "Read src/apple.txt.", lessons: [] }),
  },
};

export function roleOf(prompt: string): string {
  return /^# You are (?:a|the) (.+)$/m.exec(prompt)?.[1] ?? "";
}

/** The model's next move, in a conversation whose tool calls so far have returned `results`. */
export function nextMove(prompt: string, results: readonly string[]): Step | { readonly report: unknown } {
  const part = PARTS[roleOf(prompt)];
  if (!part) throw new Error(`No part is scripted for the prompt:\n${prompt.slice(0, 500)}`);
  if (results.length > part.steps.length) throw new Error(`The CLI refused the report: ${results.at(-1)}`);
  return part.steps[results.length] ?? { report: part.report(results) };
}

export async function startRealAgentStory(
  agent: string,
  repository: StoryOptions["repository"],
): Promise<Story> {
  const projectFile = (path: string) => readFile(new URL(`../../${path}`, import.meta.url));
  return startStory({
    config: { agent },
    repository,
    executeRun: createWorkflowExecutor(),
    files: {
      ".github/actions/slicewise/action.yml": await projectFile("templates/action.yml"),
      ".github/actions/slicewise/index.cjs": await projectFile("dist/action/index.cjs"),
    },
  });
}

/** Plays the maintainer from label to merge, and checks that each role's tools did their work. */
export async function expectTaskToLand(story: Story): Promise<void> {
  const { maintainer } = story;
  const task = await maintainer.opensIssue();
  await maintainer.labels(task);
  expect(await story.lastSaid(task), await story.status()).toContain("One file a word, as for first.");

  await maintainer.comments(task, "/uat accept");
  const pull = await story.pullOf("task");
  expect((await story.check(pull, "verify")).state, await story.status()).toBe("success");
  expect((await story.reviews(pull)).join("\n")).toContain("The new file says apple.");
  expect(await story.gate(pull)).toBe("action_required");

  await maintainer.comments(pull, "/uat accept");
  expect((await story.pull(pull)).merged).toBe(true);
  expect(await story.file("src/apple.txt")).toBe("apple\n");
  expect(await story.file("test/apple.sh")).toBe("grep -x apple src/apple.txt\n");
  expect((await story.issue(task)).state).toBe("closed");
}
