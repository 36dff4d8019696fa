/** Rules that would stop a task halfway: on the branch that it lands on, and on the branches that it makes. */

import { z } from "zod";
import type { Config } from "../../core/config/schema.ts";
import { sliceBranch, taskBranch } from "../../core/model/branches.ts";
import type { BranchRules } from "../../core/model/facts.ts";
import { rulesAllow } from "../../core/model/merge-methods.ts";
import { MERGE_METHODS } from "../../core/model/snapshot.ts";
import { enterpriseVersionIn } from "./enterprise.ts";
import { checksIn, type Rule, readBranch, readRules, readRuleset } from "./protection.ts";
import { admits } from "./rule-pattern.ts";
import { baseOf, type Repository, type Target } from "./target.ts";
import { fail, ok, type Verdict, warn } from "./verdict.ts";

export const TASK_BRANCH = taskBranch(1);
export const SLICE_BRANCH = sliceBranch(1, "s1");

/** In a ruleset, `**` alone stops at a slash. */
const EXCLUDE = "Exclude `slicewise/**/*` from its target branches.";

const pullRule = z.object({ require_code_owner_review: z.boolean().optional() });

/** A rule that gets in the way. In the report, `effect` follows the ruleset's name. */
interface Obstacle {
  readonly isFatal: boolean;
  readonly effect: string;
  readonly fix: string;
}

interface Scene {
  readonly branch: string;
  /** This is null where the host has no-reply addresses of its own, which no endpoint gives. */
  readonly botEmail: string | null;
  readonly config: Config;
}

export async function checkBlockers(target: Target, config: Config): Promise<readonly Verdict[]> {
  const { octokit, app, repository } = target;
  const login = `${app.slug}[bot]`;
  const { data: bot, headers } = await octokit.users.getByUsername({ username: login });
  const hasOwnAddresses =
    enterpriseVersionIn(headers) !== null || new URL(repository.html_url).hostname.endsWith(".ghe.com");
  const botEmail = hasOwnAddresses ? null : `${bot.id}+${login}@users.noreply.github.com`;
  const base = baseOf(target, config);
  const onBase = (await readRules(target, base)) ?? [];

  const obstacles = new Map<string, Obstacle & { rulesetId: number }>();
  const note = (rule: Rule, obstacle: Obstacle | null): void => {
    if (obstacle)
      obstacles.set(`${rule.ruleset_id} ${obstacle.effect}`, { ...obstacle, rulesetId: rule.ruleset_id });
  };
  for (const rule of onBase) note(rule, obstacleToLanding(rule, { branch: base, botEmail, config }));
  for (const branch of [TASK_BRANCH, SLICE_BRANCH]) {
    for (const rule of (await readRules(target, branch)) ?? [])
      note(rule, obstacleToWork(rule, { branch, botEmail, config }));
  }

  const rules = await target.client.rules(base);
  const problems = config.merge === "auto" ? judgeMergeMethods(repository, base, rules) : [];
  if (config.merge === "auto" && rules.isPartlyHidden) problems.push(hiddenProtection(repository, base));
  for (const { rulesetId, isFatal, effect, fix } of obstacles.values()) {
    const { name, exemptsApp } = await readRuleset(target, rulesetId);
    const summary = `The ruleset "${name}" ${effect}.`;
    if (!exemptsApp)
      problems.push(
        (isFatal ? fail : warn)(summary, `${fix} It is at ${repository.html_url}/rules/${rulesetId}.`),
      );
  }
  if (await readBranch(target, "slicewise")) {
    problems.push(
      fail(
        "There is a branch named slicewise, so git can hold none under slicewise/.",
        "Rename or delete it.",
      ),
    );
  }
  if (problems.some(({ status }) => status === "fail")) return problems;
  return [ok(["Nothing blocks a task.", ...thingsToKnow(rules, onBase)].join(" ")), ...problems];
}

/** Judges a rule on the base branch, where Slicewise only merges. */
export function obstacleToLanding(rule: Rule, scene: Scene): Obstacle | null {
  const { branch, config } = scene;
  if (rule.type === "update" && config.merge === "auto") {
    const fix = "Remove that rule, or set `merge: manual` and have someone on its bypass list merge.";
    return { isFatal: true, effect: `restricts updates to ${branch}, so Slicewise cannot merge`, fix };
  }
  if (rule.type === "required_deployments") {
    const fix = "Check that your deployments run for pull requests from `slicewise/**`.";
    return { isFatal: false, effect: `holds each merge into ${branch} until its commit is deployed`, fix };
  }
  return obstacleToCommits(rule, scene);
}

/** Judges a rule on Slicewise's own branches, which it creates, commits to, merges into and deletes. */
export function obstacleToWork(rule: Rule, scene: Scene): Obstacle | null {
  const obstacle = (isFatal: boolean, effect: string): Obstacle => ({ isFatal, effect, fix: EXCLUDE });
  switch (rule.type) {
    case "creation":
      return obstacle(true, "keeps Slicewise from creating its branches");
    case "update":
    case "pull_request":
    case "required_deployments":
    case "workflows":
    case "code_scanning":
      return obstacle(
        true,
        `has the rule \`${rule.type}\` on Slicewise's branches, so it cannot commit to them`,
      );
    case "required_status_checks":
      return checksIn([rule]).length > 0
        ? obstacle(true, "requires checks on Slicewise's branches, which a new commit cannot have passed")
        : null;
    case "branch_name_pattern":
      return ifRefused(rule, scene.branch, `branch names such as ${TASK_BRANCH}`, EXCLUDE);
    case "deletion":
      return obstacle(false, "keeps Slicewise from deleting its branches, so they will pile up");
    case "required_linear_history":
      return obstacle(
        false,
        "forbids merge commits on Slicewise's branches, so a person must rebase when the base moves",
      );
    default:
      return obstacleToCommits(rule, scene);
  }
}

function obstacleToCommits(rule: Rule, { botEmail }: Scene): Obstacle | null {
  const refuses = (role: string, email: string | null): Obstacle | null =>
    email === null
      ? {
          isFatal: false,
          effect: `restricts the ${role}'s address, which for Slicewise's commits depends on this host`,
          fix: "Check that it allows this host's no-reply addresses.",
        }
      : ifRefused(rule, email, `${email}, the ${role} of Slicewise's commits`, "Allow that address.");
  if (rule.type === "commit_author_email_pattern") return refuses("author", botEmail);
  if (rule.type === "committer_email_pattern") return refuses("committer", botEmail && "noreply@github.com");
  if (rule.type !== "commit_message_pattern") return null;
  const fix = "Remove that rule, or check the messages in a first task.";
  return {
    isFatal: false,
    effect: "restricts commit messages, and Slicewise does not fit its own to a pattern",
    fix,
  };
}

function ifRefused(rule: Rule, value: string, what: string, fix: string): Obstacle | null {
  const isAdmitted = admits(rule, value);
  if (isAdmitted) return null;
  return isAdmitted === null
    ? { isFatal: false, effect: `has a pattern that cannot be tried here, and may refuse ${what}`, fix }
    : { isFatal: true, effect: `refuses ${what}`, fix };
}

function judgeMergeMethods(repository: Repository, base: string, rules: BranchRules): Verdict[] {
  const isOn = {
    squash: repository.allow_squash_merge,
    merge: repository.allow_merge_commit,
    rebase: repository.allow_rebase_merge,
  };
  if (rules.hasMergeQueue || MERGE_METHODS.some((method) => isOn[method] && rulesAllow(rules, method)))
    return [];
  return [
    fail(
      `The settings and the rules leave no way to merge into ${base}. Linear history rules out merge commits, and signed commits rule out rebasing.`,
      `Allow squash merging, both at ${repository.html_url}/settings and in the rulesets.`,
    ),
  ];
}

function thingsToKnow(rules: BranchRules, listed: readonly Rule[]): string[] {
  const needsOwners = listed.some(
    ({ type, parameters }) => type === "pull_request" && pullRule.parse(parameters).require_code_owner_review,
  );
  return [
    (rules.approvals > 0 || needsOwners) && "It will wait for people's approval before it lands.",
    rules.mustResolveThreads && "It will wait for conversations to be resolved.",
    rules.mustBeSigned && "Commits must be signed, and GitHub signs Slicewise's.",
    rules.hasMergeQueue && "It will join the merge queue.",
  ].filter((note) => note !== false);
}

function hiddenProtection({ html_url: page }: Repository, base: string): Verdict {
  return warn(
    `${base} has classic protection that GitHub does not show the App, so a task learns of it only when a merge is refused.`,
    `If it requires linear history, allow squash merging at ${page}/settings. The App can read a ruleset in full.`,
  );
}
