/** Whether the repository's own CI also runs for Slicewise's pull requests. */

import { z } from "zod";
import type { Config } from "../../core/config/schema.ts";
import { nullOn } from "../../github/client/failures.ts";
import { fixFor, runsFor, triggersSchema } from "../detect/ci/triggers.ts";
import { WORKFLOW_PATH } from "../support/installation.ts";
import { SLICE_BRANCH, TASK_BRANCH } from "./blockers.ts";
import { readRules, requiredChecks } from "./protection.ts";
import { baseOf, readFile, type Target } from "./target.ts";
import { fail, ok, orElse, skip, type Verdict, warn } from "./verdict.ts";
import { readYaml } from "./workflow.ts";

/** A workflow that runs for a push to one of these is there to test people's work, and not to deploy it. */
const PEOPLES_BRANCHES = ["topic", "feature/topic"];

const workflowSchema = z.object({
  on: triggersSchema,
  jobs: z.record(z.string(), z.object({ name: z.string().optional() }).catch({})).catch({}),
});

type Workflow = z.infer<typeof workflowSchema>;

interface Setting {
  /** The branch where tasks land. */
  readonly base: string;
  readonly landing: Config["landing"];
  readonly required: readonly string[];
  /** Whether the workflow is known to check the code. Otherwise its triggers must show that. */
  readonly checks?: boolean;
}

export async function checkCi(target: Target, config: Config): Promise<readonly Verdict[]> {
  const { octokit, at } = target;
  const [base, { landing }] = [baseOf(target, config), config];
  const folder = await nullOn([404], octokit.repos.getContent({ ...at, path: ".github/workflows" }));
  const paths = (z.array(z.object({ path: z.string() })).safeParse(folder?.data).data ?? [])
    .map(({ path }) => path)
    .filter((path) => /\.ya?ml$/.test(path) && path !== WORKFLOW_PATH);
  if (paths.length === 0)
    return [skip("There is no other workflow. CI outside Actions must run for `slicewise/**` too.")];

  const checks = await requiredChecks(target, await readRules(target, base));
  const setting = { base, landing, required: checks.map(({ context }) => context) };
  const problems: Verdict[] = [];
  for (const path of paths) problems.push(...judgeCi(path, String(await readFile(target, path)), setting));
  return orElse(problems, ok("No workflow's branch filter leaves out Slicewise's pull requests."));
}

export function judgeCi(
  path: string,
  text: string,
  { base, landing, required, checks = false }: Setting,
): Verdict[] {
  const workflow = workflowSchema.safeParse(readYaml(text).value).data;
  if (!workflow)
    return [warn(`${path} is not a valid workflow, so it never runs.`, "Correct it, or delete it.")];
  const gating = required.find((context) => reports(workflow, context));
  const isCi = gating || checks || PEOPLES_BRANCHES.some((branch) => runsFor(workflow.on, branch, base));
  if (!isCi) return [];

  const fix = fixFor(workflow.on, base);
  if (!runsFor(workflow.on, landing === "trunk" ? SLICE_BRANCH : TASK_BRANCH, base)) {
    const summary = `${path} does not run for Slicewise's pull requests`;
    return [
      gating
        ? fail(`${summary}, which need its check \`${gating}\` to merge.`, fix)
        : warn(`${summary}.`, fix),
    ];
  }
  if (landing === "trunk" || runsFor(workflow.on, SLICE_BRANCH, TASK_BRANCH)) return [];
  return [warn(`${path} skips the slices' pull requests, so its failures show only when a task lands.`, fix)];
}

/** A matrix adds ` (values)` to a job's name, and a called workflow ` / job`. */
function reports({ jobs }: Workflow, context: string): boolean {
  return Object.entries(jobs).some(([id, { name = id }]) => {
    const [fixed = ""] = name.split("${{");
    if (fixed !== name) return fixed !== "" && context.startsWith(fixed);
    return context === name || context.startsWith(`${name} (`) || context.startsWith(`${name} / `);
  });
}
