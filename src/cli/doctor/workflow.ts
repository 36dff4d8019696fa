/** The parts of the workflow that the server relies on. The rest is the user's to change. */

import { parse } from "yaml";
import { z } from "zod";
import { nullOn } from "../../github/failures.ts";
import { RESULT_ARTIFACT } from "../../ticket/result.ts";
import { runTitle, WORKFLOW_FILE } from "../../ticket/ticket.ts";
import { ACTION_FOLDER, RUN_INIT, WORKFLOW_PATH } from "../installation.ts";
import { readFile, type Target } from "./target.ts";
import { fail, ok, orElse, type Verdict, warn } from "./verdict.ts";

const RESTORE = `Put that back. Or delete ${WORKFLOW_PATH}, run \`slicewise init\`, and add your own steps again.`;
const INPUTS = ["id", "blob", "kind"];
const JOBS = ["agent", "verify"];
const RUN_NAME = runTitle("${{ inputs.id }}");
const ACTION = `./${ACTION_FOLDER.replace(/\/$/, "")}`;

/** Whatever has the wrong form counts as missing. */
function lenient<T>(schema: z.ZodType<T>): z.ZodOptional<z.ZodType<T | undefined>> {
  return schema.optional().catch(undefined).optional();
}

const shared = {
  permissions: lenient(z.union([z.string(), z.record(z.string(), z.string())])),
  "cache-mode": lenient(z.string()),
};
const inputSchema = z.object({ required: z.boolean().optional(), default: z.unknown().optional() }).catch({});
const stepSchema = z
  .object({ uses: lenient(z.string()), with: lenient(z.object({ name: z.unknown() })) })
  .catch({});
const jobSchema = z
  .object({ ...shared, name: lenient(z.string()), steps: lenient(z.array(stepSchema)) })
  .catch({});

const workflowSchema = z
  .object({
    ...shared,
    "run-name": lenient(z.string()),
    on: lenient(z.object({ workflow_dispatch: z.object({ inputs: z.record(z.string(), inputSchema) }) })),
    jobs: lenient(z.record(z.string(), jobSchema)),
  })
  .catch({});

type Workflow = z.infer<typeof workflowSchema>;

export async function checkWorkflow(target: Target): Promise<readonly Verdict[]> {
  const { octokit, at, repository } = target;
  const content = await readFile(target, WORKFLOW_PATH);
  if (!content) return [fail(`${WORKFLOW_PATH} is not on the default branch.`, RUN_INIT)];
  const problems = judgeWorkflow(content.toString());
  const reply = await nullOn([404], octokit.actions.getWorkflow({ ...at, workflow_id: WORKFLOW_FILE }));
  if (!reply) {
    problems.push(
      fail("GitHub does not list the workflow.", `Allow Actions at ${repository.html_url}/settings/actions.`),
    );
  } else if (reply.data.state !== "active") {
    problems.push(
      fail("The workflow is disabled.", `gh workflow enable ${WORKFLOW_FILE} --repo ${repository.full_name}`),
    );
  }
  return orElse(problems, ok(`${WORKFLOW_PATH} is active, and has what the server relies on.`));
}

/** An unquoted pattern such as `*-dev` reads as an alias, which fails only when it is resolved. */
export function readYaml(text: string): { value?: unknown; problem?: string } {
  try {
    return { value: parse(text, { logLevel: "error" }) };
  } catch (error) {
    return { problem: (error as Error).message.split(":\n")[0] };
  }
}

export function judgeWorkflow(text: string): Verdict[] {
  const { value, problem } = readYaml(text);
  if (problem) return [fail(`${WORKFLOW_PATH} is not valid YAML: ${problem}.`, "Correct that line.")];
  const workflow = workflowSchema.parse(value);
  const inputs = workflow.on?.workflow_dispatch.inputs ?? {};
  const problems = INPUTS.filter((name) => !(name in inputs)).map((name) =>
    fail(`The workflow lacks the \`workflow_dispatch\` input \`${name}\`.`, RESTORE),
  );
  for (const [name, input] of Object.entries(inputs)) {
    if (!INPUTS.includes(name) && input.required && input.default === undefined)
      problems.push(
        fail(
          `The input \`${name}\` is required, and the server never sends it.`,
          "Give it a default, or remove it.",
        ),
      );
  }
  if (workflow["run-name"]?.replace(/\{\{\s*(?:github\.event\.)?(\S+?)\s*\}\}/, "{{ $1 }}") !== RUN_NAME) {
    problems.push(fail(`\`run-name\` is not \`${RUN_NAME}\`, so the server cannot find its runs.`, RESTORE));
  }
  return [...problems, ...JOBS.flatMap((name) => judgeJob(workflow, name))];
}

function judgeJob(workflow: Workflow, name: string): Verdict[] {
  const [, job] = Object.entries(workflow.jobs ?? {}).find(([id, its]) => (its.name ?? id) === name) ?? [];
  if (!job) return [fail(`The workflow has no job named \`${name}\`.`, RESTORE)];
  const {
    steps = [],
    permissions = workflow.permissions,
    "cache-mode": cacheMode = workflow["cache-mode"],
  } = job;
  const problems: Verdict[] = [];
  if (!steps.some(({ uses }) => uses?.replace(/\/$/, "") === ACTION)) {
    problems.push(fail(`The job \`${name}\` does not use ${ACTION}.`, RESTORE));
  }
  if (!steps.some((step) => step.with?.name === RESULT_ARTIFACT)) {
    problems.push(fail(`The job \`${name}\` does not upload the artifact \`${RESULT_ARTIFACT}\`.`, RESTORE));
  }

  const levels =
    typeof permissions === "string" ? { contents: permissions, actions: permissions } : permissions;
  const setPermissions = "Set the job's `permissions` to `contents: read` and `actions: read`.";
  // With none stated, the repository's default applies, which may be to write.
  if (
    !levels ||
    Object.entries(levels).some(([scope, level]) => level.startsWith("write") && scope !== "id-token")
  ) {
    problems.push(
      fail(`The job \`${name}\` runs unreviewed code, and may hold a token that writes.`, setPermissions),
    );
  } else if (!["contents", "actions"].every((scope) => levels[scope]?.startsWith("read"))) {
    problems.push(fail(`The job \`${name}\` may not read its ticket or the list of runs.`, setPermissions));
  }
  if (cacheMode !== "none" && cacheMode !== "read") {
    problems.push(
      warn(
        `The job \`${name}\` runs unreviewed code, which may write to your other workflows' caches.`,
        "Set `cache-mode: none`.",
      ),
    );
  }
  return problems;
}
