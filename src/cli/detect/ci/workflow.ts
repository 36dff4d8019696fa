/** The parts of a workflow or a composite action that `init` reads, as they are written. */

import { parse } from "yaml";
import { z } from "zod";
import type { Folder } from "../guess/guess.ts";
import { triggersSchema } from "./triggers.ts";

const MAX_KIB = 256;

/** The message is a clause that says why a workflow is passed over. */
export class Unreadable extends Error {}

const scalar = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const text = scalar.optional().catch(undefined);
const texts = z.record(z.string(), scalar.catch("")).catch({});
const list = z.union([z.array(scalar), scalar.transform((one) => [one])]).catch([]);
const inputs = z.record(z.string(), z.object({ default: z.unknown().optional() }).catch({})).catch({});
const defaults = z
  .object({ run: z.object({ "working-directory": text, shell: text }) })
  .optional()
  .catch(undefined);

const stepSchema = z.object({
  id: text,
  name: text,
  if: text,
  uses: text,
  with: texts,
  run: text,
  shell: text,
  env: texts,
  "working-directory": text,
  "continue-on-error": text,
});

const serviceSchema = z.object({
  image: text,
  env: texts,
  ports: list,
  options: text,
  credentials: z.unknown().optional(),
  volumes: z.unknown().optional(),
  command: z.unknown().optional(),
  entrypoint: z.unknown().optional(),
});

const jobSchema = z.object({
  name: text,
  if: text,
  needs: list,
  uses: text,
  with: z.record(z.string(), z.unknown()).catch({}),
  "runs-on": z.unknown().optional(),
  container: z.unknown().optional(),
  environment: z.unknown().optional(),
  strategy: z.object({ matrix: z.unknown().optional() }).catch({}),
  services: z.record(z.string(), serviceSchema).catch({}),
  env: texts,
  defaults,
  "timeout-minutes": text,
  "continue-on-error": text,
  steps: z.array(stepSchema).default([]),
});

const workflowSchema = z.object({
  on: triggersSchema,
  env: texts,
  defaults,
  jobs: z.record(z.string(), jobSchema),
});
const calledSchema = workflowSchema.extend({
  on: z.object({ workflow_call: z.object({ inputs }) }).catch({ workflow_call: { inputs: {} } }),
});
const actionSchema = z.object({
  inputs: z.record(z.string(), z.object({ default: text }).catch({})).catch({}),
  runs: z.object({ steps: z.array(stepSchema).optional() }),
});

export type WrittenStep = z.infer<typeof stepSchema>;
export type WrittenJob = z.infer<typeof jobSchema>;
export type Workflow = z.infer<typeof workflowSchema>;

export function readWorkflow(root: Folder, path: string): Workflow {
  return readAs(workflowSchema, root, path);
}

export function readCalledWorkflow(root: Folder, path: string): z.infer<typeof calledSchema> {
  return readAs(calledSchema, root, path);
}

export function readAction(root: Folder, path: string): z.infer<typeof actionSchema> {
  return readAs(actionSchema, root, path);
}

/** The YAML library refuses a file whose aliases multiply. */
export function readYamlFile(root: Folder, path: string): unknown {
  const content = root.read(path);
  if (Buffer.byteLength(content) > MAX_KIB * 1024)
    throw new Unreadable(`${path} is larger than ${MAX_KIB} KiB`);
  try {
    // The check for repeated keys takes quadratic time, and the copy fails on an alias that holds itself.
    return JSON.parse(JSON.stringify(parse(content, { logLevel: "error", merge: true, uniqueKeys: false })));
  } catch (error) {
    throw new Unreadable(`${path} is not valid YAML (${(error as Error).message.split(/:?\n/)[0]})`);
  }
}

function readAs<T>(schema: z.ZodType<T>, root: Folder, path: string): T {
  const result = schema.safeParse(readYamlFile(root, path));
  if (result.success) return result.data;
  const place = result.error.issues[0]?.path.join(".");
  throw new Unreadable(
    place ? `${path} has no valid \`${place}\`` : `${path} is empty, too large or no workflow`,
  );
}
