/** The parts of the workflow that the server relies on. The rest is the user's to change. */

import { parse } from "yaml";
import { isRestricted } from "../../core/config/network.ts";
import type { Config } from "../../core/config/schema.ts";
import { nullOn } from "../../github/client/failures.ts";
import { RESULT_ARTIFACT } from "../../ticket/result.ts";
import { runTitle, WORKFLOW_FILE } from "../../ticket/ticket.ts";
import { RUN_INIT, WORKFLOW_PATH } from "../support/installation.ts";
import { enterpriseVersionIn, judgeForEnterprise } from "./enterprise.ts";
import { judgeSignIns } from "./model-sign-in.ts";
import { networkPatches } from "./network.ts";
import { settingPatches } from "./patches.ts";
import { readFile, type Target } from "./target.ts";
import { fail, ok, orElse, type Verdict, warn } from "./verdict.ts";
import { ACTION, type Job, JOBS, jobsOf, usesAction, workflowSchema } from "./workflow-file.ts";

const RESTORE = `Put that back. Or delete ${WORKFLOW_PATH}, run \`slicewise init\`, and add your own steps again.`;
const INPUTS = ["id", "blob", "kind"];
const RUN_NAME = runTitle("${{ inputs.id }}");

/** These inputs of `actions/checkout` do not reach a workspace. Each maps to the config's setting that does. */
const CHECKOUT_SETTINGS = {
  "fetch-depth": "history: full",
  "fetch-tags": "history: full",
  submodules: "submodules: true",
  lfs: "lfs: true",
};

export async function checkWorkflow(target: Target, config: Config): Promise<readonly Verdict[]> {
  const { octokit, at, repository } = target;
  const content = await readFile(target, WORKFLOW_PATH);
  if (!content) return [fail(`${WORKFLOW_PATH} is not on the default branch.`, RUN_INIT)];
  const reply = await nullOn([404], octokit.actions.getWorkflow({ ...at, workflow_id: WORKFLOW_FILE }));
  const problems = judgeWorkflow(content.toString(), enterpriseVersionIn(reply?.headers ?? {}));
  const jobs = jobsIn(content.toString());
  problems.push(
    ...settingPatches(jobs, config),
    ...judgeSignIns(jobs, config),
    ...networkPatches(jobs, config),
  );
  if (!repository.private && !isRestricted(config)) problems.push(...jobs.flatMap(judgeForForks));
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

export function judgeWorkflow(text: string, enterpriseVersion: string | null = null): Verdict[] {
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
  const jobs = jobsOf(workflow);
  const missing = JOBS.filter((name) => !jobs.some((job) => job.name === name)).map((name) =>
    fail(`The workflow has no job named \`${name}\`.`, RESTORE),
  );
  return [
    ...problems,
    ...missing,
    ...jobs.flatMap(judgeJob),
    ...(enterpriseVersion === null
      ? jobs.flatMap(judgeCaches)
      : judgeForEnterprise(text, jobs, enterpriseVersion)),
    ...judgeCheckout(jobs),
  ];
}

/** Returns no jobs for a workflow that is not valid YAML. */
export function jobsIn(text: string): Job[] {
  return jobsOf(workflowSchema.parse(readYaml(text).value));
}

export async function readJobs(target: Target): Promise<Job[]> {
  return jobsIn(String((await readFile(target, WORKFLOW_PATH)) ?? ""));
}

function judgeCheckout(jobs: readonly Job[]): Verdict[] {
  const own = jobs
    .flatMap(({ steps }) => steps)
    .filter((step) => step.uses?.startsWith("actions/checkout@") && step.with?.repository === undefined);
  return Object.entries(CHECKOUT_SETTINGS)
    .filter(([input]) => own.some((step) => !/^(undefined|false|1)$/.test(String(step.with?.[input]))))
    .map(([input, setting]) =>
      warn(
        `\`${input}\` on the workflow's checkout step has no effect on the commands, whose workspace is fetched apart from it.`,
        `Remove it, and put \`checkout: { ${setting} }\` in the config.`,
      ),
    );
}

function judgeJob({ name, steps, permissions }: Job): Verdict[] {
  const problems: Verdict[] = [];
  if (!steps.some(usesAction)) {
    problems.push(fail(`The job \`${name}\` does not use ${ACTION}.`, RESTORE));
  }
  if (!steps.some((step) => step.with?.name === RESULT_ARTIFACT)) {
    problems.push(fail(`The job \`${name}\` does not upload the artifact \`${RESULT_ARTIFACT}\`.`, RESTORE));
  }

  const levels =
    typeof permissions === "string" ? { contents: permissions, actions: permissions } : permissions;
  const setPermissions = "Set the job's `permissions` to `contents: read` and `actions: read`.";
  // If the workflow states no permissions, the repository's default applies, which may be to write.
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
  return problems;
}

/** An open network is the runner's own, which on a machine of the team's own may lead anywhere. */
function judgeForForks({ name, runsOn = "" }: Job): Verdict[] {
  if (name !== "verify" || /^(?:ubuntu|windows|macos)-/.test(runsOn)) return [];
  return [
    warn(
      "The job `verify` may run on a machine of your own. After a writer's `/sw proof` or `/uat`, a fork's code can reach that machine's network.",
      "Use a runner that is discarded after each job, and that reaches nothing private.",
    ),
  ];
}

function judgeCaches({ name, cacheMode }: Job): Verdict[] {
  if (cacheMode === "none" || cacheMode === "read") return [];
  return [
    warn(
      `The job \`${name}\` runs unreviewed code, which may write to your other workflows' caches.`,
      "Set `cache-mode: read`, or `none`.",
    ),
  ];
}
