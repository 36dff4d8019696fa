import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { breakdownOf, type Job } from "../../src/github/runs/steps.ts";

const WORKFLOW = readFileSync(new URL("../../templates/slicewise.yml", import.meta.url), "utf8");
const [ACTION, UPLOAD] = ["Run the ticket", "Upload the result"];

const idle = (conclusion: string): Job => ({
  name: "agent",
  conclusion,
  started_at: 0,
  completed_at: 0,
  steps: [],
});
const ran = (...steps: [string, string | null][]): Job => ({
  ...idle("failure"),
  runner_name: "GitHub Actions 2",
  steps: steps.map(([name, conclusion]) => ({ name, conclusion })),
});
const went = (node: string, action: string | null, upload: string | null, name = ACTION) =>
  ran(["Set up job", "success"], ["Node", node], [name, action], [UPLOAD, upload]);
const ended = (conclusion: string, seconds = 1) => ({
  conclusion,
  head_sha: "",
  created_at: 0,
  updated_at: seconds * 1000,
});

test.each<[string, ReturnType<typeof ended>, Job[], string]>([
  ["a policy", ended("startup_failure"), [], "start"],
  ["a broken workflow file", ended("failure"), [], "start"],
  ["a long run whose jobs are not listed", ended("failure", 600), [], "unknown"],
  ["a success whose jobs are not listed", ended("success"), [], "unknown"],
  ["no minutes", ended("failure"), [idle("failure"), idle("skipped")], "queue"],
  ["a cancellation in the queue", ended("cancelled", 600), [idle("cancelled")], "queue"],
  ["a runner that listed no step", ended("failure"), [ran()], "unknown"],
])("with no steps, after %s", (_name, run, jobs, at) => {
  expect(breakdownOf(run, jobs, WORKFLOW)).toEqual({ at, step: null });
});

test.each<[string, Job, string, string]>([
  ["a barred action", ran(["Set up job", "failure"]), "set-up", "Set up job"],
  ["a toolchain step", went("failure", "skipped", "failure"), "set-up", "Node"],
  ["a cancellation before the Action", went("cancelled", "skipped", "failure"), "set-up", "Node"],
  ["the upload", went("success", "success", "failure"), "upload", UPLOAD],
  ["the Action and the upload", went("success", "failure", "failure"), "action-and-upload", UPLOAD],
  ["a cancellation in the Action", went("success", "cancelled", "failure"), "unknown", ACTION],
  ["a lost runner", went("success", null, null), "unknown", ACTION],
  [
    "a toolchain step that the Action ran in spite of",
    went("failure", "success", "success"),
    "unknown",
    "Node",
  ],
])("a run is stopped by %s", (_name, job, at, step) => {
  expect(breakdownOf(ended("failure"), [idle("skipped"), job], WORKFLOW)).toEqual({ at, step });
});

test.each([
  ["name: Think", "Think", "set-up"],
  ["name: Ticket ${{ inputs.id }}!", "Ticket 7-1!", "set-up"],
  ["id: unnamed", "Run ./.github/actions/slicewise", "set-up"],
  ["name: Think", ACTION, "unknown"],
  ["name: Node", "Node", "unknown"],
  ["name: [", ACTION, "unknown"],
])("the Action's step, with %j, is looked for as %j", (written, shown, at) => {
  const workflow = WORKFLOW.replaceAll(`name: ${ACTION}`, () => written);
  expect(breakdownOf(ended("failure"), [went("failure", "skipped", "failure", shown)], workflow).at).toBe(at);
});
