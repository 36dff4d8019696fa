/** The rules on a branch, and what they make of reviews, threads and commits. */

import { minimatch } from "minimatch";
import { commitsBetween } from "../git/history.ts";
import type { Commit } from "../git/objects.ts";
import { roleOf } from "./access.ts";
import { isVisible } from "./lookup.ts";
import type { Account, MergeMethod, Pull, Repository, Review, Ruleset } from "./model.ts";

export function rulesetsOf({ baseRuleset, rulesets }: Repository): readonly Ruleset[] {
  return Object.values(baseRuleset).some(Boolean) ? [baseRuleset, ...rulesets] : rulesets;
}

export function rulesetsOn(repo: Repository, branch: string): Ruleset[] {
  return rulesetsOf(repo).filter(({ branches = "default" }) => {
    if (typeof branches === "string") return branches === "all" || branch === repo.defaultBranch;
    const names = (pattern: string): boolean => namesBranch(repo, pattern, branch);
    return branches.include.some(names) && !branches.exclude.some(names);
  });
}

/** All that binds a branch: its rulesets, and its classic protection. */
export function rulesOn(repo: Repository, branch: string): Ruleset[] {
  const classic = repo.protections.get(branch);
  return [...rulesetsOn(repo, branch), ...(classic ? [classic] : [])];
}

function namesBranch(repo: Repository, pattern: string, branch: string): boolean {
  if (pattern === "~ALL") return true;
  if (pattern === "~DEFAULT_BRANCH") return branch === repo.defaultBranch;
  // GitHub uses Ruby's fnmatch, in which `**` crosses a slash only where one follows it.
  return minimatch(`refs/heads/${branch}`, pattern.replace(/\*\*$/, "*"), { dot: true });
}

export function bypassModeOf(
  repo: Repository,
  rules: Ruleset,
  actor: Account | undefined,
): "always" | "pull_request" | undefined {
  if (!actor) return undefined;
  const isAdmin = roleOf(repo, actor) === "admin";
  return rules.bypass?.find(({ who }) => (who === "app" ? actor === repo.world.app.bot : isAdmin))?.mode;
}

/** Whether an actor bypasses every ruleset on a branch. Whoever is bound by one of them is held to them all. */
export function bypasses(repo: Repository, branch: string, actor: Account, by: "push" | "merge"): boolean {
  return rulesOn(repo, branch).every((rules) => {
    const mode = bypassModeOf(repo, rules, actor);
    return mode === "always" || (mode === "pull_request" && by === "merge");
  });
}

export function isRestricted(
  repo: Repository,
  branch: string,
  action: NonNullable<Ruleset["restricts"]>[number],
): boolean {
  return hasRule(repo, branch, (rules) => rules.restricts?.includes(action));
}

export function hasRule(repo: Repository, branch: string, holds: (rules: Ruleset) => unknown): boolean {
  return rulesOn(repo, branch).some(holds);
}

/** On GitHub these four are settings of one rule, which also forbids pushing straight to the branch. */
export function requiresPull(rules: Ruleset): boolean {
  const { approvals, dismissStaleApprovals, resolveThreads, mergeMethods } = rules;
  return Boolean(approvals !== undefined || dismissStaleApprovals || resolveThreads || mergeMethods);
}

export function isProtected(repo: Repository, branch: string): boolean {
  return (
    repo.protections.has(branch) ||
    hasRule(
      repo,
      branch,
      (rules) =>
        requiresPull(rules) || rules.requiredChecks?.length || rules.signatures || rules.linearHistory,
    )
  );
}

/** A queue is only ever on the default branch: GitHub allows none in a ruleset with a wildcard. */
export function hasMergeQueue(repo: Repository, branch: string): boolean {
  return branch === repo.defaultBranch && hasRule(repo, branch, (rules) => rules.mergeQueue);
}

export function rulesAllow(repo: Repository, branch: string, method: MergeMethod): boolean {
  return rulesOn(repo, branch).every(
    (rules) => rules.mergeMethods?.includes(method) !== false && !(rules.linearHistory && method === "merge"),
  );
}

export function queueMethod(repo: Repository): "merge" | "squash" {
  return repo.mergeMethods.includes("merge") && rulesAllow(repo, repo.defaultBranch, "merge")
    ? "merge"
    : "squash";
}

/** Each writer's latest verdict. A plain comment changes nothing, and nobody else's review counts. */
function standingReviews({ repo, reviews }: Pull): Review["state"][] {
  const counted = reviews.filter(
    ({ author, state }) =>
      state !== "PENDING" && state !== "COMMENTED" && ["admin", "write"].includes(roleOf(repo, author)),
  );
  return [...new Map(counted.map(({ author, state }) => [author, state])).values()];
}

function requiredApprovals({ repo, baseRef }: Pull): number {
  return Math.max(0, ...rulesOn(repo, baseRef).map((rules) => rules.approvals ?? 0));
}

export function reviewDecisionOf(pull: Pull): "APPROVED" | "CHANGES_REQUESTED" | "REVIEW_REQUIRED" | null {
  if (!hasRule(pull.repo, pull.baseRef, requiresPull)) return null;
  const states = standingReviews(pull);
  if (states.includes("CHANGES_REQUESTED")) return "CHANGES_REQUESTED";
  const required = requiredApprovals(pull);
  if (required === 0) return null;
  return states.filter((state) => state === "APPROVED").length >= required ? "APPROVED" : "REVIEW_REQUIRED";
}

/** What the rules hold against a pull request, apart from its checks and its base, in GitHub's words. */
export function pullObjections(pull: Pull): string[] {
  const { repo, baseRef } = pull;
  const reasons = isRestricted(repo, baseRef, "update") ? ["Cannot update this protected ref."] : [];
  const decision = reviewDecisionOf(pull);
  if (decision === "CHANGES_REQUESTED") reasons.push("Changes requested by reviewers with write access.");
  if (decision === "REVIEW_REQUIRED") {
    const count = requiredApprovals(pull);
    const reviews = count === 1 ? "review is" : "reviews are";
    reasons.push(`At least ${count} approving ${reviews} required by reviewers with write access.`);
  }
  const hasOpenThread = pull.threads.some(
    ({ resolvedBy, comments }) => !resolvedBy && comments.some(({ review }) => isVisible(review, undefined)),
  );
  if (hasOpenThread && hasRule(repo, baseRef, (rules) => rules.resolveThreads)) {
    reasons.push(
      repo.protections.get(baseRef)?.resolveThreads
        ? "All comments must be resolved."
        : "A conversation must be resolved before this pull request can be merged.",
    );
  }
  const base = repo.refs.get(`refs/heads/${baseRef}`);
  return [
    ...reasons,
    ...signatureObjections(repo, baseRef, commitsBetween(repo.objects, base, pull.headSha)),
  ];
}

function signatureObjections(repo: Repository, branch: string, commits: readonly Commit[]): string[] {
  return hasRule(repo, branch, (rules) => rules.signatures) && commits.some(({ verified }) => !verified)
    ? ["Commits must have verified signatures."]
    : [];
}

/** What the rules hold against these commits joining a branch. */
export function commitObjections(repo: Repository, branch: string, commits: readonly Commit[]): string[] {
  const reasons = signatureObjections(repo, branch, commits);
  if (
    hasRule(repo, branch, (rules) => rules.linearHistory) &&
    commits.some(({ parents }) => parents.length > 1)
  ) {
    reasons.push("This branch must not contain merge commits.");
  }
  return reasons;
}
