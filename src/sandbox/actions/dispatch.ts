/** Finds workflows, and turns a dispatch into a queued run. */

import { parseDocument } from "yaml";
import { z } from "zod";
import { entryAt } from "../git/trees.ts";
import { newSuite } from "../operations/checks.ts";
import { found, Refusal } from "../refusal.ts";
import { fileText, qualifyRef, resolveCommit, tipOf } from "../state/lookup.ts";
import type { Account, Repository, Run, Workflow } from "../state/model.ts";
import { filtersSchema } from "./filters.ts";

const FOLDER = ".github/workflows";
const MAX_INPUTS = 25;
const MAX_INPUT_CHARACTERS = 65_535;

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const inputSchema = z.object({
  required: z.boolean().optional(),
  default: scalar.optional(),
  options: z.array(scalar).optional(),
});
const triggerSchema = z.object({ inputs: z.record(z.string(), inputSchema.nullable()).nullish() }).nullable();
const workflowSchema = z.object({
  name: z.string().optional(),
  "run-name": z.string().optional(),
  on: z.union([
    z.string(),
    z.array(z.string()),
    z.object({
      workflow_dispatch: triggerSchema.optional(),
      push: filtersSchema.optional(),
      pull_request: filtersSchema.optional(),
      merge_group: filtersSchema.optional(),
    }),
  ]),
});

export const inputsSchema = z.record(z.string(), scalar);

export type Definition = z.infer<typeof workflowSchema>;
type Inputs = z.infer<typeof inputsSchema>;

function readDefinition(text: string): Definition | undefined {
  const document = parseDocument(text);
  return document.errors.length > 0 ? undefined : workflowSchema.safeParse(document.toJS()).data;
}

export function workflowsAt(
  repo: Repository,
  commit: string,
): { workflow: Workflow; text: string; definition: Definition | undefined }[] {
  const { objects } = repo;
  const folder = entryAt(objects, objects.commit(commit).tree, FOLDER);
  const entries = folder?.type === "tree" ? objects.tree(folder.sha) : [];
  return entries
    .filter((entry) => entry.type === "blob" && /\.ya?ml$/.test(entry.name))
    .map(({ name: file, sha }) => {
      const path = `${FOLDER}/${file}`;
      const text = objects.cached(`text ${sha}`, () => objects.blob(sha).toString());
      const definition = objects.cached(`workflow ${sha}`, () => readDefinition(text));
      return { workflow: register(repo, path, definition?.name ?? path), text, definition };
    });
}

function register(repo: Repository, path: string, name: string): Workflow {
  const known = repo.workflows.find((workflow) => workflow.path === path);
  if (known) return Object.assign(known, { name });
  const workflow = { ...repo.world.identify("Workflow"), repo, path, name };
  repo.workflows.push(workflow);
  return workflow;
}

/** The workflows on the default branch, which are the only ones that GitHub lists and can dispatch. */
export function workflowsOf(repo: Repository): Workflow[] {
  return workflowsAt(repo, found(tipOf(repo, repo.defaultBranch))).map(({ workflow }) => workflow);
}

export function workflowNamed(repo: Repository, idOrFile: string): Workflow {
  return found(
    workflowsOf(repo).find(({ id, path }) => `${id}` === idOrFile || path === `${FOLDER}/${idOrFile}`),
  );
}

function resolveInputs({ on }: Definition, given: Inputs): Inputs {
  const listed = typeof on === "string" || Array.isArray(on);
  if (listed ? ![on].flat().includes("workflow_dispatch") : on.workflow_dispatch === undefined) {
    throw new Refusal(422, "Workflow does not have 'workflow_dispatch' trigger");
  }
  if (Object.keys(given).length > MAX_INPUTS || JSON.stringify(given).length > MAX_INPUT_CHARACTERS) {
    throw new Refusal(422, "inputs are too large.");
  }
  const declared = (listed ? undefined : on.workflow_dispatch?.inputs) ?? {};
  const unexpected = Object.keys(given).filter((name) => !Object.hasOwn(declared, name));
  if (unexpected.length > 0)
    throw new Refusal(422, `Unexpected inputs provided: ${JSON.stringify(unexpected)}`);
  return Object.fromEntries(
    Object.entries(declared).map(([name, input]) => {
      const value = given[name] ?? input?.default ?? "";
      if (input?.required && value === "") throw new Refusal(422, `Required input '${name}' not provided`);
      if (value !== "" && input?.options?.includes(value) === false) {
        throw new Refusal(
          422,
          `Provided value '${value}' for input '${name}' not in the list of allowed values`,
        );
      }
      return [name, value];
    }),
  );
}

export function createRun(workflow: Workflow, actor: Account, refName: string, given: Inputs): Run {
  const { repo } = workflow;
  if (workflow.isDisabled)
    throw new Refusal(422, "Cannot trigger a 'workflow_dispatch' on a disabled workflow");
  const ref = qualifyRef(repo, refName);
  const sha = ref && resolveCommit(repo, ref);
  if (!ref || !sha) throw new Refusal(422, `No ref found for: ${refName}`);
  // The copy at the ref is what runs, not the default branch's.
  const workflowText = fileText(repo, sha, workflow.path) ?? "";
  const definition = repo.objects.cached(`definition ${workflowText}`, () => readDefinition(workflowText));
  if (!definition) throw new Refusal(422, `${workflow.path} is missing or invalid at ${refName}`);
  if (repo.world.isEnterpriseServer && /^\s*cache-mode:/m.test(workflowText))
    throw new Refusal(422, "Invalid Argument - failed to parse workflow: Unexpected value 'cache-mode'");
  const inputs = resolveInputs(definition, given);
  const title = definition["run-name"]?.replace(
    /\$\{\{\s*(?:github\.event\.)?inputs\.([\w-]+)\s*\}\}/g,
    (_, name: string) => inputs[name] ?? "",
  );
  return addRun({
    workflow,
    workflowText,
    title: title ?? workflow.name,
    event: undefined,
    ref,
    sha,
    checkout: { ref, sha },
    isFromFork: false,
    inputs,
    actor,
  });
}

type RunDetails = Pick<
  Run,
  | "workflow"
  | "workflowText"
  | "title"
  | "event"
  | "ref"
  | "sha"
  | "checkout"
  | "isFromFork"
  | "inputs"
  | "actor"
>;

export function addRun(details: RunDetails): Run {
  const { workflow, sha, actor } = details;
  const { repo } = workflow;
  const run: Run = {
    ...repo.world.identify("Run"),
    ...details,
    repo,
    number: repo.runs.filter((other) => other.workflow === workflow).length + 1,
    triggeringActor: actor,
    suite: newSuite(repo, repo.world.actionsApp, sha),
    attempt: 1,
    fullAttempt: 1,
    status: "queued",
    conclusion: null,
    startedAt: repo.world.timestamp(),
    updatedAt: repo.world.timestamp(),
    jobs: [],
    artifacts: [],
  };
  repo.runs.push(run);
  return run;
}
