/** Rulesets: making them, reading them, and what they come to on one branch. */

import { z } from "zod";
import { type Call, created, ok, type Reply, repoRoute, type Route } from "../call.ts";
import { found, Refusal, unimplemented } from "../refusal.ts";
import { branchRulesJson, rulesetId, rulesetJson, rulesetSummaryJson } from "../render/rules.ts";
import { type Need, reading, writing } from "../state/access.ts";
import type { Repository, Ruleset } from "../state/model.ts";
import { rulesetsOf } from "../state/rulesets.ts";

const ADMIN_ROLE_ID = 5;
const READ = reading("metadata");

const restriction = z.enum(["creation", "update", "deletion", "non_fast_forward"]);

const ruleSchema = z.discriminatedUnion("type", [
  z.object({ type: restriction }),
  z.object({ type: z.enum(["required_signatures", "required_linear_history"]) }),
  z.object({
    type: z.literal("required_status_checks"),
    parameters: z.looseObject({
      strict_required_status_checks_policy: z.boolean(),
      required_status_checks: z.array(z.object({ context: z.string(), integration_id: z.int().optional() })),
    }),
  }),
  z.object({
    type: z.literal("pull_request"),
    parameters: z.object({
      required_approving_review_count: z.int().min(0).max(10),
      dismiss_stale_reviews_on_push: z.boolean(),
      required_review_thread_resolution: z.boolean(),
      require_code_owner_review: z.literal(false),
      require_last_push_approval: z.literal(false),
      allowed_merge_methods: z.array(z.enum(["merge", "squash", "rebase"])).optional(),
    }),
  }),
]);

const patterns = z.array(z.string()).default([]);

const definitionSchema = z.object({
  name: z.string().min(1),
  target: z.literal("branch").optional(),
  enforcement: z.literal("active"),
  conditions: z.object({ ref_name: z.object({ include: patterns, exclude: patterns }) }),
  bypass_actors: z
    .array(
      z.object({
        actor_id: z.int().nullish(),
        actor_type: z.string(),
        bypass_mode: z.enum(["always", "pull_request"]).default("always"),
      }),
    )
    .default([]),
  rules: z.array(ruleSchema).default([]),
});

type Definition = z.infer<typeof definitionSchema>;

function effectOf(rule: Definition["rules"][number]): Ruleset {
  switch (rule.type) {
    case "required_signatures":
      return { signatures: true };
    case "required_linear_history":
      return { linearHistory: true };
    case "required_status_checks":
      return {
        strict: rule.parameters.strict_required_status_checks_policy,
        requiredChecks: rule.parameters.required_status_checks.map(({ context, integration_id: appId }) => ({
          context,
          appId,
        })),
      };
    case "pull_request":
      return {
        approvals: rule.parameters.required_approving_review_count,
        dismissStaleApprovals: rule.parameters.dismiss_stale_reviews_on_push,
        resolveThreads: rule.parameters.required_review_thread_resolution,
        mergeMethods: rule.parameters.allowed_merge_methods,
      };
    default:
      return {};
  }
}

function bypassOf(repo: Repository, { bypass_actors: actors }: Definition): Ruleset["bypass"] {
  return actors.map(({ actor_type: type, actor_id: id, bypass_mode: mode }) => {
    if (type === "RepositoryRole" && id === ADMIN_ROLE_ID) return { who: "admins", mode };
    if (type === "Integration" && id === repo.world.app.id) return { who: "app", mode };
    throw unimplemented(`the bypass actor ${type} ${id}`);
  });
}

function createRuleset(call: Call, repo: Repository): Reply {
  const definition = call.body(definitionSchema);
  if (repo.rulesets.some((rules) => rules.definition?.name === definition.name)) {
    throw new Refusal(422, "Validation Failed", ["Name must be unique"]);
  }
  const { app, answers } = repo.world;
  const pinsApp = definition.rules.some((rule) =>
    effectOf(rule).requiredChecks?.some(({ appId }) => appId === app.id),
  );
  const mayBePinned =
    repo.installed && (!answers.pinningNeedsStatusWrite || app.permissions.statuses === "write");
  if (pinsApp && !mayBePinned) throw new Refusal(422, "Validation Failed", ["Invalid integration ids"]);
  const ruleset: Ruleset = {
    ...definition.rules.map(effectOf).reduce((all, effect) => ({ ...all, ...effect }), {}),
    restricts: definition.rules.flatMap(({ type }) => restriction.safeParse(type).data ?? []),
    branches: definition.conditions.ref_name,
    bypass: bypassOf(repo, definition),
    definition,
  };
  repo.rulesets = [...repo.rulesets, ruleset];
  return created(rulesetJson(repo, ruleset, call.viewer));
}

function rulesRoute(line: string, need: Need, handle: (call: Call, repo: Repository) => Reply): Route {
  return repoRoute(line, need, (call, repo) => {
    if (repo.hasRulesets) return handle(call, repo);
    throw new Refusal(403, "Upgrade to GitHub Pro or make this repository public to enable this feature.");
  });
}

export const rulesetRoutes = [
  rulesRoute("GET /rules/branches/{+branch}", READ, (call, repo) =>
    call.page(branchRulesJson(repo, call.param("branch")), (rule) => rule),
  ),
  rulesRoute("GET /rulesets", READ, (call, repo) =>
    call.page(rulesetsOf(repo), (rules) => rulesetSummaryJson(repo, rules)),
  ),
  rulesRoute("GET /rulesets/{ruleset_id}", READ, (call, repo) => {
    const ruleset = rulesetsOf(repo).find((rules) => rulesetId(repo, rules) === call.number("ruleset_id"));
    return ok(rulesetJson(repo, found(ruleset), call.viewer));
  }),
  rulesRoute("POST /rulesets", writing("administration", "admin"), createRuleset),
];
