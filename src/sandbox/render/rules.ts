/** A branch's rules, as REST lists them. */

import type { Json, Repository, Ruleset } from "../state/model.ts";
import { hasMergeQueue, hasRule, queueMethod, requiresPull, rulesetsOn } from "../state/rulesets.ts";

export function branchRulesJson(repo: Repository, branch: string): Json[] {
  const isStrict = hasRule(repo, branch, (rules) => rules.strict);
  return rulesetsOn(repo, branch).flatMap((rules) => {
    const source = {
      ruleset_source_type: "Repository",
      ruleset_source: repo.fullName,
      ruleset_id: repo.id + repo.rulesets.indexOf(rules) + 1,
    };
    const queue = rules.mergeQueue && hasMergeQueue(repo, branch) ? [queueRule(repo)] : [];
    return [...rulesIn(rules, isStrict), ...queue].map((rule) => ({ ...rule, ...source }));
  });
}

function rulesIn(rules: Ruleset, isStrict: boolean): Json[] {
  const list: Json[] = [];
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
