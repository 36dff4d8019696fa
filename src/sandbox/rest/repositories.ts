/** A repository, its collaborators, its forks and its branch rules. */

import { z } from "zod";
import { forkRepository } from "../operations/repositories.ts";
import { userJson } from "../render/accounts.ts";
import { repositoryJson } from "../render/repositories.ts";
import { reading, roleOf, writing } from "../state/access.ts";
import { requiredChecksOf } from "../state/merge-rules.ts";
import type { Json, Repository } from "../state/model.ts";
import { found } from "../state/refusal.ts";
import { ok, repoRoute } from "./call.ts";

function rulesFor(repo: Repository, branch: string): Json[] {
  const rules: Json[] = [];
  const checks = requiredChecksOf(repo, branch).map(({ context, appId }) => ({
    context,
    integration_id: appId,
  }));
  if (checks.length > 0) {
    const parameters = { strict_required_status_checks_policy: repo.strict, required_status_checks: checks };
    rules.push({ type: "non_fast_forward" }, { type: "required_status_checks", parameters });
  }
  if (repo.mergeQueue && branch === repo.defaultBranch) {
    const parameters = {
      check_response_timeout_minutes: 360,
      grouping_strategy: "ALLGREEN",
      merge_method: "MERGE",
      max_entries_to_build: 100,
      max_entries_to_merge: 1,
      min_entries_to_merge: 1,
      min_entries_to_merge_wait_minutes: 0,
    };
    rules.push({ type: "merge_queue", parameters });
  }
  const source = { ruleset_source_type: "Repository", ruleset_source: repo.fullName, ruleset_id: repo.id };
  return rules.map((rule) => ({ ...rule, ...source }));
}

export const repositoryRoutes = [
  repoRoute("GET", reading("metadata"), (_, repo) =>
    ok({ ...repositoryJson(repo), parent: repo.parent && repositoryJson(repo.parent) }),
  ),

  repoRoute(
    "GET /collaborators/{username}/permission",
    { ...reading("metadata"), role: "write" },
    (call, repo) => {
      const login = call.param("username");
      const account = found(call.world.accounts.get(login.toLowerCase()), `${login} is not a user`);
      const role = account.type === "User" ? roleOf(repo, account) : "none";
      const user = { ...userJson(account), role_name: role };
      return ok({ permission: role === "triage" ? "read" : role, role_name: role, user });
    },
  ),

  repoRoute("POST /forks", writing("administration", "read"), (call, repo) => {
    const { name } = call.body(z.object({ name: z.string().optional() }));
    return { status: 202, json: repositoryJson(forkRepository(repo, call.actor, name)) };
  }),

  repoRoute("GET /rules/branches/{+branch}", reading("metadata"), (call, repo) =>
    call.page(rulesFor(repo, call.param("branch")), (rule) => rule),
  ),
];
