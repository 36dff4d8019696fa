/** Reads the installed workflow, however a person has changed it. */

import { z } from "zod";
import { ACTION_FOLDER } from "../support/installation.ts";

export const JOBS = ["agent", "verify"];
export const ACTION = `./${ACTION_FOLDER.replace(/\/$/, "")}`;

/** Whatever has the wrong form counts as missing. */
function lenient<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> {
  return schema.optional().catch(undefined).optional();
}

const mapping = lenient(z.record(z.string(), z.unknown()));
const textsSchema = z.record(
  z.string(),
  z.union([z.string(), z.number(), z.boolean()]).transform(String).catch(""),
);
const shared = {
  env: mapping,
  permissions: lenient(z.union([z.string(), z.record(z.string(), z.string())])),
  "cache-mode": lenient(z.string()),
};
const inputSchema = z.object({ required: z.boolean().optional(), default: z.unknown().optional() }).catch({});
const stepSchema = z
  .object({ uses: lenient(z.string()), run: lenient(z.string()), with: mapping, env: mapping })
  .catch({});
const jobSchema = z
  .object({
    ...shared,
    name: lenient(z.string()),
    "runs-on": lenient(z.string()),
    "timeout-minutes": lenient(z.number()),
    container: z.unknown().optional(),
    services: mapping,
    steps: lenient(z.array(stepSchema)),
  })
  .catch({});

export const workflowSchema = z
  .object({
    ...shared,
    "run-name": lenient(z.string()),
    on: lenient(z.object({ workflow_dispatch: z.object({ inputs: z.record(z.string(), inputSchema) }) })),
    jobs: lenient(z.record(z.string(), jobSchema)),
  })
  .catch({});

export type Workflow = z.infer<typeof workflowSchema>;

/** One of the two jobs, with what it inherits from the workflow. */
export interface Job {
  readonly name: string;
  readonly steps: readonly z.infer<typeof stepSchema>[];
  readonly permissions: Workflow["permissions"];
  readonly cacheMode: string | undefined;
  /** The runner's label, if there is just one. */
  readonly runsOn: string | undefined;
  readonly hasContainer: boolean;
  /** The job's time limit, in minutes. */
  readonly timeout: number | undefined;
  /** The names of the variables that the Action is given. */
  readonly variables: readonly string[];
  /** Their values as written, with no expression evaluated. */
  readonly env: Readonly<Record<string, string>>;
  readonly services: readonly string[];
  /** The runner's ports at which those services are published. */
  readonly ports: readonly number[];
}

/** A job that the workflow lacks is left out. */
export function jobsOf(workflow: Workflow): Job[] {
  return JOBS.flatMap((name) => {
    const [, job] = Object.entries(workflow.jobs ?? {}).find(([id, its]) => (its.name ?? id) === name) ?? [];
    if (!job) return [];
    const {
      steps = [],
      "runs-on": runsOn,
      permissions = workflow.permissions,
      "cache-mode": cacheMode = workflow["cache-mode"],
    } = job;
    const env = { ...workflow.env, ...job.env, ...steps.find(usesAction)?.env };
    const services = Object.keys(job.services ?? {});
    return {
      name,
      steps,
      permissions,
      cacheMode,
      runsOn,
      hasContainer: Boolean(job.container),
      timeout: job["timeout-minutes"],
      variables: Object.keys(env),
      env: textsSchema.parse(env),
      services,
      ports: Object.values(job.services ?? {}).flatMap(publishedPorts),
    };
  });
}

function publishedPorts(service: unknown): number[] {
  const { ports = [] } = z.object({ ports: z.array(z.coerce.string()) }).safeParse(service).data ?? {};
  return ports.flatMap((pair) => /(\d+):\d+(?:\/tcp)?$/.exec(pair)?.slice(1).map(Number) ?? []);
}

export function usesAction({ uses }: Job["steps"][number]): boolean {
  return uses?.replace(/\/$/, "") === ACTION;
}
