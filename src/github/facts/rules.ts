import { z } from "zod";
import type { BranchRules } from "../../core/model/facts.ts";
import { MERGE_METHODS } from "../../core/model/snapshot.ts";
import { parseReply } from "../client/api.ts";
import { type Context, REPO } from "../client/context.ts";
import { needsPaidPlan } from "../client/failures.ts";
import { type ClassicRules, readClassicRules } from "./classic-protection.ts";

const RECENT_MS = 60_000;

const rulesSchema = z.array(
  z.object({ type: z.string(), ruleset_id: z.int().optional(), parameters: z.unknown().optional() }),
);

type Rules = z.infer<typeof rulesSchema>;

const checksRule = z.object({
  required_status_checks: z.array(z.object({ context: z.string() })),
  strict_required_status_checks_policy: z.boolean(),
});

const pullRule = z.object({
  required_approving_review_count: z.int(),
  required_review_thread_resolution: z.boolean(),
  allowed_merge_methods: z.array(z.string()).optional(),
});

export async function readRules(context: Context, branch: string): Promise<BranchRules> {
  const key = `${context.id} ${branch}`;
  const askedAt = context.now();
  const known = context.caches.rules.get(key);
  if (known && askedAt - known.askedAt < RECENT_MS) return known.rules;
  const rules = withClassic(addUp(await listRules(context, branch)), await readClassicRules(context, branch));
  context.caches.rules.set(key, { askedAt, rules });
  return rules;
}

export async function listRules({ api, at }: Context, branch: string): Promise<Rules> {
  try {
    return await api.list(rulesSchema, `${REPO}/rules/branches/{branch}`, { ...at, branch });
  } catch (error) {
    if (needsPaidPlan(error)) return [];
    throw error;
  }
}

/** Combines a branch's rules. Overlapping rulesets all apply, so the strictest wins. */
function addUp(rules: Rules): BranchRules {
  const has = (wanted: string): boolean => rules.some(({ type }) => type === wanted);
  const all = <T>(wanted: string, schema: z.ZodType<T>): T[] =>
    rules
      .filter(({ type }) => type === wanted)
      .map(({ parameters }) => parseReply(schema, parameters, "the request for a branch's rules"));

  const checks = all("required_status_checks", checksRule);
  const pulls = all("pull_request", pullRule);
  const methods = MERGE_METHODS.filter((method) =>
    pulls.every((rule) => rule.allowed_merge_methods?.includes(method) ?? true),
  );
  return {
    requiredChecks: [
      ...new Set(checks.flatMap((rule) => rule.required_status_checks.map(({ context }) => context))),
    ],
    // GitHub gives this setting no effect until its rule names a check.
    mustBeUpToDate: checks.some(
      (rule) => rule.strict_required_status_checks_policy && rule.required_status_checks.length > 0,
    ),
    approvals: Math.max(0, ...pulls.map((rule) => rule.required_approving_review_count)),
    mustResolveThreads: pulls.some((rule) => rule.required_review_thread_resolution),
    mustBeSigned: has("required_signatures"),
    mustBeLinear: has("required_linear_history"),
    mergeMethods: methods.length === MERGE_METHODS.length ? null : methods,
    hasMergeQueue: has("merge_queue"),
  };
}

function withClassic(rules: BranchRules, classic: ClassicRules | null): BranchRules {
  if (!classic) return rules;
  return {
    ...rules,
    ...classic,
    requiredChecks: [...new Set([...rules.requiredChecks, ...classic.requiredChecks])],
    approvals: Math.max(rules.approvals, classic.approvals),
    mustResolveThreads: rules.mustResolveThreads || classic.mustResolveThreads,
    mustBeSigned: rules.mustBeSigned || classic.mustBeSigned,
    mustBeLinear: rules.mustBeLinear || classic.mustBeLinear,
    hasMergeQueue: rules.hasMergeQueue || classic.hasMergeQueue,
  };
}
