import { parse } from "yaml";
import { z } from "zod";

const scalar = z
  .union([z.string(), z.number(), z.boolean(), z.null()])
  .transform((value) => String(value ?? ""));
const scalars = z.record(z.string(), scalar).default({});
const minutes = z.number().positive();
const permissions = z.record(z.string(), z.enum(["read", "write", "none"]));

/** Keys that are accepted and have no effect on one machine with no caches. */
const noEffect = { concurrency: z.unknown().optional(), "cache-mode": z.string().optional() };

// The objects are strict, so that a feature this engine lacks is refused rather than ignored.
const stepSchema = z
  .strictObject({
    id: z.string().optional(),
    name: scalar.optional(),
    if: scalar.optional(),
    uses: z.string().optional(),
    with: scalars,
    run: scalar.optional(),
    shell: z.enum(["bash", "sh"]).optional(),
    "working-directory": z.string().optional(),
    env: scalars,
    "continue-on-error": z.boolean().default(false),
    "timeout-minutes": minutes.optional(),
  })
  .refine(
    (step) => (step.uses === undefined) !== (step.run === undefined),
    "A step needs either `uses` or `run`",
  );

const jobSchema = z.strictObject({
  ...noEffect,
  name: scalar.optional(),
  if: scalar.optional(),
  needs: z.union([z.string().transform((id) => [id]), z.array(z.string())]).default([]),
  "runs-on": z.union([z.string(), z.array(z.string()), z.record(z.string(), z.unknown())]),
  "timeout-minutes": minutes.default(360),
  permissions: permissions.optional(),
  env: scalars,
  services: z.record(z.string(), z.unknown()).default({}),
  outputs: scalars,
  steps: z.array(stepSchema).min(1),
});

const workflowSchema = z.strictObject({
  ...noEffect,
  name: scalar.optional(),
  "run-name": scalar.optional(),
  on: z.unknown(),
  permissions: permissions.optional(),
  env: scalars,
  jobs: z.record(z.string(), jobSchema),
});

const actionSchema = z.object({
  inputs: z.record(z.string(), z.object({ default: scalar.optional() })).default({}),
  runs: z.strictObject({ using: z.enum(["node20", "node24"]), main: z.string() }),
});

export type Workflow = z.infer<typeof workflowSchema>;
export type JobDefinition = z.infer<typeof jobSchema>;
export type Step = z.infer<typeof stepSchema>;

export function parseWorkflow(path: string, text: string): Workflow {
  const workflow = parseFile(workflowSchema, path, text);
  const checkNeeds = (id: string, waiting: readonly string[]): void => {
    const job = workflow.jobs[id];
    if (!job) throw new Error(`${path}: the job ${waiting.at(-1)} needs ${id}, which does not exist.`);
    if (waiting.includes(id)) throw new Error(`${path}: the jobs ${waiting.join(", ")} wait for each other.`);
    for (const need of job.needs) checkNeeds(need, [...waiting, id]);
  };
  for (const id of Object.keys(workflow.jobs)) checkNeeds(id, []);
  return workflow;
}

export function parseAction(path: string, text: string): z.infer<typeof actionSchema> {
  return parseFile(actionSchema, path, text);
}

function parseFile<T>(schema: z.ZodType<T>, path: string, text: string): T {
  const parsed = schema.safeParse(parse(text));
  if (parsed.success) return parsed.data;
  throw new Error(
    `${path} is invalid, or uses what the stand-in cannot run:\n${z.prettifyError(parsed.error)}`,
  );
}
