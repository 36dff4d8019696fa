/** Rulesets and a branch's rules, as REST shows them. */

import type { Account, Json, Repository, Ruleset } from "../state/model.ts";
import { roleOf } from "../state/access.ts";
import { bypassModeOf, hasMergeQueue, queueMethod, requiresPull, rulesetsOn } from "../state/rulesets.ts";

const BYPASS_NAMES = { always: "always", pull_request: "pull_requests_only", never: "never" };

export function rulesetId(repo: Repository, rules: Ruleset): number {
  return repo.id + repo.rulesets.indexOf(rules) + 1;
}

export function rulesetSummaryJson(repo: Repository, rules: Ruleset): Json {
  const id = rulesetId(repo, rules);
  return {
    id,
    name: rules.definition?.name ?? `Ruleset ${id}`,
    target: "branch",
    source_type: "Repository",
    source: repo.fullName,
    enforcement: "active",
    _links: { self: { href: `${repo.url}/rulesets/${id}` }, html: { href: `${repo.htmlUrl}/rules/${id}` } },
  };
}

export function rulesetJson(repo: Repository, rules: Ruleset, viewer: Account | undefined): Json {
  const { branches = "default", definition } = rules;
  const include = [branches === "all" ? "~ALL" : "~DEFAULT_BRANCH"];
  return {
    ...rulesetSummaryJson(repo, rules),
    conditions: { ref_name: typeof branches === "string" ? { include, exclude: [] } : branches },
    rules: definition?.rules ?? rulesIn(rules, rules.strict === true),
    current_user_can_bypass: BYPASS_NAMES[bypassModeOf(repo, rules, viewer) ?? "never"],
    // GitHub shows the bypass list only to those who could change it.
    ...(viewer && roleOf(repo, viewer) === "admin" && { bypass_actors: definition?.bypass_actors ?? [] }),
  };
}

/** The part of classic protection that comes with a branch, for anyone who can read it. */
export function protectionJson({ protections }: Repository, branch: string): Json {
  const required = protections.get(branch)?.requiredChecks ?? [];
  return {
    enabled: protections.has(branch),
    required_status_checks: {
      enforcement_level: required.length > 0 ? "everyone" : "off",
      contexts: required.map(({ context }) => context),
      checks: required.map(({ context, appId }) => ({ context, app_id: appId ?? null })),
    },
  };
}

export function branchRulesJson(repo: Repository, branch: string): Json[] {
  const isStrict = rulesetsOn(repo, branch).some((rules) => rules.strict);
  return rulesetsOn(repo, branch).flatMap((rules) => {
    const source = {
      ruleset_source_type: "Repository",
      ruleset_source: repo.fullName,
      ruleset_id: rulesetId(repo, rules),
    };
    const queue = rules.mergeQueue && hasMergeQueue(repo, branch) ? [queueRule(repo)] : [];
    return (rules.definition?.rules ?? [...rulesIn(rules, isStrict), ...queue]).map((rule) => ({
      ...rule,
      ...source,
    }));
  });
}

function rulesIn(rules: Ruleset, isStrict: boolean): Json[] {
  const list: Json[] = (rules.restricts ?? []).map((type) => ({ type }));
  if (rules.requiredChecks?.length) {
    const parameters = {
      strict_required_status_checks_policy: isStrict,
      do_not_enforce_on_create: true,
      required_status_checks: rules.requiredChecks.map(({ context, appId }) => ({
        context,
        integration_id: appId,
      })),
    };
    list.push({ type: "non_fast_forward" }, { type: "required_status_checks", parameters });
  }
  if (requiresPull(rules)) {
    const parameters = {
      required_approving_review_count: rules.approvals ?? 0,
      dismiss_stale_reviews_on_push: rules.dismissStaleApprovals ?? false,
      required_review_thread_resolution: rules.resolveThreads ?? false,
      allowed_merge_methods: rules.mergeMethods ?? ["merge", "squash", "rebase"],
      require_code_owner_review: false,
      require_last_push_approval: false,
    };
    list.push({ type: "pull_request", parameters });
  }
  if (rules.signatures) list.push({ type: "required_signatures" });
  if (rules.linearHistory) list.push({ type: "required_linear_history" });
  return list;
}

function queueRule(repo: Repository): Json {
  const parameters = {
    check_response_timeout_minutes: 360,
    grouping_strategy: "ALLGREEN",
    merge_method: queueMethod(repo).toUpperCase(),
    max_entries_to_build: 100,
    max_entries_to_merge: 1,
    min_entries_to_merge: 1,
    min_entries_to_merge_wait_minutes: 0,
  };
  return { type: "merge_queue", parameters };
}
