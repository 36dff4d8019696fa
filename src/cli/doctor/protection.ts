/** What GitHub will enforce on a branch: its rulesets, and as much of classic protection as the App may see. */

import { z } from "zod";
import { needsPaidPlan, nullOn } from "../../github/client/failures.ts";
import {
  type Branch,
  branchSchema,
  classicChecksOf,
  type RequiredCheck,
} from "../../github/facts/branches.ts";
import type { Target } from "./target.ts";

const ruleSchema = z.object({ type: z.string(), parameters: z.unknown().optional(), ruleset_id: z.int() });

export type Rule = z.infer<typeof ruleSchema>;

const checksRule = z.object({
  required_status_checks: z.array(z.object({ context: z.string(), integration_id: z.int().nullish() })),
});

const rulesetSchema = z.object({ name: z.string(), current_user_can_bypass: z.string().optional() });

/** Returns null if the owner's plan has no rulesets. */
export async function readRules({ octokit, at }: Target, branch: string): Promise<Rule[] | null> {
  try {
    return z
      .array(ruleSchema)
      .parse(await octokit.paginate(octokit.repos.getBranchRules, { ...at, branch, per_page: 100 }));
  } catch (error) {
    if (needsPaidPlan(error)) return null;
    throw error;
  }
}

export async function readRuleset(
  { octokit, at }: Target,
  id: number,
): Promise<{ name: string; exemptsApp: boolean }> {
  const ruleset = rulesetSchema.parse((await octokit.repos.getRepoRuleset({ ...at, ruleset_id: id })).data);
  return {
    name: ruleset.name,
    exemptsApp: ["always", "exempt"].includes(ruleset.current_user_can_bypass ?? ""),
  };
}

/** Returns null if there is no such branch, even where GitHub redirects its name to another. */
export async function readBranch({ octokit, at }: Target, branch: string): Promise<Branch | null> {
  const reply = await nullOn([404], octokit.repos.getBranch({ ...at, branch }));
  const found = reply && branchSchema.parse(reply.data);
  return found?.name === branch ? found : null;
}

/** `rules` are those of `branch`. */
export async function requiredChecks(
  target: Target,
  rules: readonly Rule[] | null,
  branch: string = target.repository.default_branch,
): Promise<RequiredCheck[]> {
  return [...checksIn(rules ?? []), ...classicChecksOf(await readBranch(target, branch))];
}

export function checksIn(rules: readonly Rule[]): RequiredCheck[] {
  return rules
    .filter(({ type }) => type === "required_status_checks")
    .flatMap(({ parameters }) => checksRule.parse(parameters).required_status_checks)
    .map(({ context, integration_id: appId }) => ({ context, appId: appId ?? null }));
}
