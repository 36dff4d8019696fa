import { homedir } from "node:os";
import { join } from "node:path";
import type { RunExecutor, RunRequest } from "../../executor.ts";
import { eventPayload, githubContext } from "./contexts.ts";
import { holds, interpolate, type Variables } from "../../../expressions/evaluate.ts";
import { type JobOutcome, runJob } from "./job-run.ts";
import { type JobDefinition, parseWorkflow, type Workflow } from "./workflow-file.ts";

/** GitHub's default for a new repository. */
const DEFAULT_PERMISSIONS = { contents: "read", packages: "read" } as const;

/**
 * Variables passed on to jobs, without which a machine with its own certificate authority can download
 * nothing.
 */
const CERTIFICATES = ["SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "GIT_SSL_CAINFO"];

/** Runs the workflow file on this machine, in child processes. `env` is added to every job's variables. */
export function createWorkflowExecutor(options: { env?: Record<string, string> } = {}): RunExecutor {
  const certificates = CERTIFICATES.map((name) => [name, process.env[name] ?? ""] as const);
  const machineEnv = {
    ...Object.fromEntries(certificates.filter(([, path]) => path)),
    PATH: process.env.PATH ?? "",
    LANG: "C.UTF-8",
    // A job has a HOME of its own, where rustup would find no toolchain.
    RUSTUP_HOME: process.env.RUSTUP_HOME || join(homedir(), ".rustup"),
    // By default a trial with no key is not isolated, so that it behaves alike with and without bubblewrap.
    SLICEWISE_ISOLATION: process.env.SLICEWISE_ISOLATION || "with-secrets",
    ...options.env,
  };

  return async (request) => {
    const workflow = parseWorkflow(request.workflowPath, request.workflowText);
    const outcomes = new Map<string, Promise<JobOutcome>>();

    const outcomeOf = (id: string): Promise<JobOutcome> => {
      const outcome = outcomes.get(id) ?? afterNeeds(id);
      outcomes.set(id, outcome);
      return outcome;
    };
    const afterNeeds = async (id: string): Promise<JobOutcome> => {
      const definition = workflow.jobs[id];
      if (!definition) throw new Error(`There is no job ${id}.`);
      const { name = id } = definition;
      if (definition.needs.length > 0 && !name.includes("${{") && !request.otherJobs?.has(name))
        request.expectJob(name);
      const needs = await Promise.all(
        definition.needs.map(async (need) => [need, await outcomeOf(need)] as const),
      );
      return startOrSkip({ id, definition, workflow, request, machineEnv }, Object.fromEntries(needs));
    };

    // Every job must end, and clean up, before a fault in one of them ends the run.
    const settled = await Promise.allSettled(Object.keys(workflow.jobs).map(outcomeOf));
    for (const job of settled) if (job.status === "rejected") throw job.reason;
  };
}

async function startOrSkip(
  job: {
    id: string;
    definition: JobDefinition;
    workflow: Workflow;
    request: RunRequest;
    machineEnv: Variables;
  },
  needs: Readonly<Record<string, JobOutcome>>,
): Promise<JobOutcome> {
  const { id, definition, workflow, request } = job;
  const github = { ...githubContext(request, workflow), event: eventPayload(request) };
  const contexts = { github, inputs: request.inputs, vars: request.variables, needs };
  const name = definition.name ? interpolate(definition.name, contexts) : id;

  const kept = request.otherJobs?.get(name);
  if (kept && Object.values(needs).every((need) => need.isKept))
    return { result: kept, outputs: {}, isKept: true };

  const results = Object.values(needs).map((need) => need.result);
  const cancelled = request.signal.aborted;
  const wanted = holds(definition.if, contexts, {
    success: !cancelled && results.every((result) => result === "success"),
    failure: results.includes("failure"),
    cancelled,
  });
  if (wanted)
    return runJob({ ...job, contexts }, request.startJob(name, permissionsOf(definition, workflow)));

  if (cancelled) request.startJob(name, {}).finish("cancelled");
  else request.skipJob(name);
  return { result: cancelled ? "cancelled" : "skipped", outputs: {} };
}

/** A job's permissions replace the workflow's; they are not merged. */
function permissionsOf(job: JobDefinition, workflow: Workflow): Record<string, "read" | "write"> {
  const levels = Object.entries(job.permissions ?? workflow.permissions ?? DEFAULT_PERMISSIONS);
  return Object.fromEntries(levels.flatMap(([scope, level]) => (level === "none" ? [] : [[scope, level]])));
}
