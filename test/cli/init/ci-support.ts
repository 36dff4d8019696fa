import { readFileSync } from "node:fs";
import { stringify } from "yaml";
import { inProject } from "../../runner/programs.ts";
import { guessFrom, type Tree } from "./trees.ts";

export const TEMPLATE = readFileSync(inProject("templates/slicewise.yml"), "utf8");
export const CI = ".github/workflows/ci.yml";

/** A text stands for a `run:`. */
export const job = (steps: (string | object)[], fields: object = {}) => ({
  "runs-on": "ubuntu-latest",
  steps: [
    { uses: "actions/checkout@v4" },
    ...steps.map((step) => (typeof step === "string" ? { run: step } : step)),
  ],
  ...fields,
});

export const workflow = (jobs: object, fields: object = {}) =>
  stringify({ on: "pull_request", ...fields, jobs });

export const readJobs = (jobs: object, tree: Tree = {}) => guessFrom({ [CI]: workflow(jobs), ...tree });

export const readSteps = (steps: (string | object)[], tree: Tree = {}) =>
  readJobs({ test: job(steps) }, tree);

export const scripts = (all: Tree) => ({ "package.json": JSON.stringify({ scripts: all }) });
