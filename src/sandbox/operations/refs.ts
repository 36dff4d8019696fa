/** Moving a ref: the rules that may forbid it, and everything that follows from it. */

import { commitsBetween, isAncestor } from "../git/history.ts";
import { NO_COMMIT } from "../git/objects.ts";
import { Refusal } from "../refusal.ts";
import { simpleCommitJson } from "../render/commits.ts";
import { actorOf, type Caller } from "../state/access.ts";
import { branchesOf, branchRef, openPullsOf, resolveCommit, shortRefName, tipOf } from "../state/lookup.ts";
import { requiredChecksOf, unmetChecks } from "../state/merge-rules.ts";
import type { Account, Activity, Json, Pull, Repository } from "../state/model.ts";
import {
  bypasses,
  commitObjections,
  hasMergeQueue,
  hasRule,
  isRestricted,
  requiresPull,
} from "../state/rulesets.ts";
import { announce, announceTopic } from "./announce.ts";
import { markMerged, syncPull } from "./pulls.ts";
import { dismissReview } from "./reviews.ts";
import { closeTopic, obeyClosingKeywords } from "./topics.ts";
import { checkWorkflowsOfRef } from "./workflow-permission.ts";

const MALFORMED_REF = /[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|\/\.|\.lock(\/|$)|[./]$/u;

export function ruleViolation(status: number, reasons: readonly string[]): Refusal {
  return new Refusal(status, `Repository rule violations found\n\n${reasons.join("\n")}\n\n`);
}

export function checkRefName(repo: Repository, ref: string): void {
  if (!/^refs\/[^/]+\/./.test(ref) || MALFORMED_REF.test(ref)) {
    throw new Refusal(422, `${ref} is not a valid ref name.`);
  }
  if (ref.startsWith("refs/pull/")) throw new Refusal(422, "refs/pull/* is read-only.");
  const clash = [...repo.refs.keys()].find(
    (other) => other.startsWith(`${ref}/`) || ref.startsWith(`${other}/`),
  );
  if (clash) throw new Refusal(422, `Reference update failed: '${clash}' exists; cannot create '${ref}'`);
}

/** Throws unless the caller may move `ref` to `sha`. An undefined `sha` deletes the ref. */
export function checkRefUpdate(repo: Repository, caller: Caller, ref: string, sha: string | undefined): void {
  checkRefName(repo, ref);
  const isDefault = ref === branchRef(repo.defaultBranch);
  if (sha === undefined) {
    if (isDefault) throw new Refusal(422, "Cannot delete the default branch");
  } else {
    const commit = ref.startsWith("refs/tags/") ? repo.objects.peel(sha) : sha;
    if (repo.objects.typeOf(commit) !== "commit") throw new Refusal(422, "Object does not exist");
    checkWorkflowsOfRef(repo, caller, resolveCommit(repo, ref), commit);
  }
  const branch = shortRefName(ref);
  if (!ref.startsWith("refs/heads/") || bypasses(repo, branch, actorOf(caller), "push")) return;
  const reasons = objectionsTo(repo, branch, sha);
  if (reasons.length > 0) throw ruleViolation(422, reasons);
}

function objectionsTo(repo: Repository, branch: string, sha: string | undefined): string[] {
  if (sha === undefined) return isRestricted(repo, branch, "deletion") ? ["Cannot delete this branch"] : [];
  const { objects } = repo;
  const before = tipOf(repo, branch);
  const added = commitsBetween(objects, before, sha);
  if (before === undefined) {
    if (isRestricted(repo, branch, "creation"))
      return ["Cannot create ref due to creations being restricted."];
    // A new branch answers only for the commits that no other branch has.
    const tips = branchesOf(repo).map((other) => other.sha);
    const own = added.filter((commit) => !tips.some((tip) => isAncestor(objects, commit.sha, tip)));
    return commitObjections(repo, branch, own);
  }

  const reasons = unmetChecks(repo, branch, sha).map((check) => check.reason);
  if (hasMergeQueue(repo, branch)) reasons.push("Changes must be made through the merge queue");
  if (hasRule(repo, branch, requiresPull)) reasons.push("Changes must be made through a pull request.");
  if (isRestricted(repo, branch, "update")) reasons.push("Cannot update this protected ref.");
  const keepsHistory =
    requiredChecksOf(repo, branch).length > 0 || isRestricted(repo, branch, "non_fast_forward");
  if (keepsHistory && !isAncestor(objects, before, sha)) reasons.push("Cannot force-push to this branch");
  return [...reasons, ...commitObjections(repo, branch, added)];
}

export function updateRef(repo: Repository, caller: Caller, ref: string, sha: string | undefined): void {
  checkRefUpdate(repo, caller, ref, sha);
  moveRef(repo, actorOf(caller), ref, sha);
}

export interface RefUpdate {
  readonly name: string;
  readonly beforeOid?: string | null;
  readonly afterOid: string;
  readonly force: boolean;
}

/** Makes all of the updates, or none. */
export function updateRefs(repo: Repository, caller: Caller, updates: readonly RefUpdate[]): void {
  const targetOf = ({ afterOid }: RefUpdate): string | undefined =>
    afterOid === NO_COMMIT ? undefined : afterOid;
  for (const update of updates) {
    const { name, beforeOid, force } = update;
    const [tip, sha] = [repo.refs.get(name), targetOf(update)];
    if (beforeOid && beforeOid !== (tip ?? NO_COMMIT))
      throw new Refusal(422, `${name} is not at ${beforeOid}`);
    checkRefUpdate(repo, caller, name, sha);
    if (tip && sha && !force && !isAncestor(repo.objects, tip, sha))
      throw new Refusal(422, "Update is not a fast forward");
  }
  for (const update of updates) moveRef(repo, actorOf(caller), update.name, targetOf(update));
}

/** Moves a ref whatever the rules say. */
export function moveRef(
  repo: Repository,
  actor: Account,
  ref: string,
  sha: string | undefined,
  { isMerge = false } = {},
): void {
  const before = repo.refs.get(ref);
  if (before === sha) return;
  // An annotated tag is an object of its own, so both ends are peeled to their commits.
  const [from, to] = [before, sha].map((target) => target && repo.objects.peel(target));
  const known = from ?? tipOf(repo, repo.defaultBranch);
  if (sha) repo.refs.set(ref, sha);
  else repo.refs.delete(ref);

  const forced = Boolean(from && to && !isAncestor(repo.objects, from, to));
  const ends = { ref, before: before ?? NO_COMMIT, after: sha ?? NO_COMMIT };
  if (ref.startsWith("refs/heads/")) {
    const type = isMerge ? "pr_merge" : typeOfPush(before, sha, forced);
    repo.activities.push({ ...repo.world.identify("Activity"), type, actor, ...ends });
  }

  const commits = to ? commitsBetween(repo.objects, known, to) : [];
  const pushedJson = (id: string): Json => ({
    ...simpleCommitJson(repo, id),
    distinct: true,
    url: `${repo.htmlUrl}/commit/${id}`,
  });
  announce(repo, actor, "push", {
    ...ends,
    created: !before,
    deleted: !sha,
    forced,
    base_ref: null,
    compare: `${repo.htmlUrl}/compare/${before ?? NO_COMMIT}...${sha ?? NO_COMMIT}`,
    commits: commits.map((commit) => pushedJson(commit.sha)),
    head_commit: to ? pushedJson(to) : null,
    pusher: { name: actor.login, email: null },
  });
  followWithPulls(repo, actor, ref, sha);
  if (ref === branchRef(repo.defaultBranch)) {
    for (const { message } of commits) obeyClosingKeywords(repo, actor, message);
  }
}

function typeOfPush(
  before: string | undefined,
  after: string | undefined,
  forced: boolean,
): Activity["type"] {
  if (!before) return "branch_creation";
  if (!after) return "branch_deletion";
  return forced ? "force_push" : "push";
}

function followWithPulls(repo: Repository, actor: Account, ref: string, sha: string | undefined): void {
  for (const pull of [...repo.world.repositories.values()].flatMap(openPullsOf)) {
    const isHead = pull.headRepo === repo && branchRef(pull.headRef) === ref;
    const isBase = pull.repo === repo && branchRef(pull.baseRef) === ref;
    if (!isHead && !isBase) continue;
    if (sha === undefined) closeTopic(pull, actor);
    else if (isHead) {
      const before = pull.headSha;
      syncPull(pull, sha);
      announceTopic(pull, actor, "synchronize", { before, after: sha });
      dismissStaleApprovals(pull, actor);
    } else if (pull.merge || isAncestor(repo.objects, pull.headSha, sha)) markMerged(pull, actor, sha);
  }
}

function dismissStaleApprovals(pull: Pull, actor: Account): void {
  if (!hasRule(pull.repo, pull.baseRef, (rules) => rules.dismissStaleApprovals)) return;
  for (const review of pull.reviews) if (review.state === "APPROVED") dismissReview(review, actor);
}
