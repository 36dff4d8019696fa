/** Merging a pull request, and merging its base into it. */

import { isAncestor } from "../git/history.ts";
import { mergeTrees } from "../git/merge.ts";
import { Refusal } from "../refusal.ts";
import { actorOf, authorize, type Caller, writing } from "../state/access.ts";
import { branchRef, openPullsOf, tipOf } from "../state/lookup.ts";
import { baseTip, blockersOf, commitsOf, mustCatchUp, queueOf } from "../state/merge-rules.ts";
import type { Account, MergeMethod, Pull } from "../state/model.ts";
import { bypasses, hasRule, rulesAllow } from "../state/rulesets.ts";
import { mergeCommit, rebaseCommits, signedCommit } from "./commits.ts";
import { retargetPull } from "./pulls.ts";
import { checkRefUpdate, moveRef, ruleViolation } from "./refs.ts";
import { checkWorkflowChange } from "./workflow-permission.ts";

interface MergeRequest {
  readonly sha?: string | undefined;
  readonly merge_method?: MergeMethod | undefined;
  readonly commit_title?: string | undefined;
  readonly commit_message?: string | undefined;
}

const METHOD_NAMES = { merge: "Merge commits", squash: "Squash merges", rebase: "Rebase merges" };

function mergeTitle(pull: Pull): string {
  return `Merge pull request #${pull.number} from ${pull.headRepo.owner.login}/${pull.headRef}`;
}

/** GitHub's default setting: a lone commit keeps its own message, and several are listed under the title. */
function squashWording(pull: Pull): { title: string; body: string } {
  const messages = commitsOf(pull).flatMap(({ parents, message }) => (parents.length > 1 ? [] : message));
  const [subject = pull.title, ...rest] = messages.length === 1 ? messages.join().split("\n") : [];
  const body =
    messages.length === 1 ? rest.join("\n").trim() : messages.map((message) => `* ${message}`).join("\n\n");
  return { title: `${subject} (#${pull.number})`, body };
}

export function mergePull(pull: Pull, caller: Caller, request: MergeRequest): string {
  const { repo, headSha } = pull;
  const actor = actorOf(caller);
  if (pull.closed) throw new Refusal(405, "Pull Request is not mergeable");
  if (pull.draft) throw new Refusal(405, "Pull Request is still a draft");
  if (request.sha !== undefined && request.sha !== headSha) {
    throw new Refusal(409, "Head branch was modified. Review and try the merge again.");
  }
  const method = request.merge_method ?? "merge";
  if (!repo.mergeMethods.includes(method) || !rulesAllow(repo, pull.baseRef, method)) {
    throw new Refusal(405, `${METHOD_NAMES[method]} are not allowed on this repository.`);
  }
  const base = baseTip(pull);
  const tree = mergeTrees(repo.objects, base, headSha);
  if (!tree) throw new Refusal(405, "Pull Request is not mergeable");
  const reasons = blockersOf(pull);
  if (mustCatchUp(pull)) reasons.push("Head branch is out of date with the base branch.");
  if (queueOf(pull)) reasons.push("Changes must be made through the merge queue");
  if (reasons.length > 0 && !bypasses(repo, pull.baseRef, actor, "merge")) {
    throw repo.protections.has(pull.baseRef)
      ? new Refusal(405, reasons.join(" "))
      : ruleViolation(405, reasons);
  }

  const sha =
    method === "rebase" ? rebase(pull, actor, base) : commitMerge(pull, actor, { base, tree }, request);
  checkWorkflowChange(repo, caller, base, sha);
  land(pull, actor, sha);
  return sha;
}

export function commitMerge(
  pull: Pull,
  actor: Account,
  { base, tree }: { readonly base: string; readonly tree: string },
  request: MergeRequest,
): string {
  const squash = request.merge_method === "squash";
  const usual = squash ? squashWording(pull) : { title: mergeTitle(pull), body: pull.title };
  const message = `${request.commit_title ?? usual.title}\n\n${request.commit_message ?? usual.body}`;
  const parents = squash ? [base] : [base, pull.headSha];
  return signedCommit(pull.repo, squash ? pull.author : actor, { tree, parents, message });
}

function rebase({ repo, baseRef, headSha }: Pull, actor: Account, base: string): string {
  if (hasRule(repo, baseRef, (rules) => rules.signatures)) {
    throw new Refusal(
      405,
      "Base branch requires signed commits. Rebase merges cannot be automatically signed by GitHub",
    );
  }
  const sha = rebaseCommits(repo, actor, base, headSha);
  if (!sha || sha === base) throw new Refusal(405, "This branch can't be rebased");
  return sha;
}

export function land(pull: Pull, actor: Account, sha: string): void {
  // The merge is recorded before the ref moves, because after a squash the history does not show it.
  pull.merge = { by: actor, at: pull.repo.world.timestamp(), sha };
  moveRef(pull.repo, actor, branchRef(pull.baseRef), sha, { isMerge: true });
  if (pull.repo.deleteBranchOnMerge) deleteHead(pull, actor);
}

/** Deletes a merged head branch. Unlike the API's deletion, it first retargets the pull requests based on it. */
function deleteHead({ repo, headRepo, headRef, headSha, baseRef }: Pull, actor: Account): void {
  const open = openPullsOf(repo);
  if (headRepo !== repo || headRef === repo.defaultBranch || tipOf(repo, headRef) !== headSha) return;
  if (open.some((other) => other.headRepo === repo && other.headRef === headRef)) return;
  for (const dependant of open.filter((other) => other.baseRef === headRef)) {
    try {
      retargetPull(dependant, actor, baseRef);
    } catch (error) {
      // A pull request that cannot be retargeted is closed with the branch.
      if (!(error instanceof Refusal)) throw error;
    }
  }
  moveRef(repo, actor, branchRef(headRef), undefined);
}

export function updateBranch(pull: Pull, caller: Caller, expectedHead: string | undefined): void {
  const { headRepo, headSha } = pull;
  const actor = actorOf(caller);
  authorize(caller, headRepo, writing("contents"));
  if (pull.closed) throw new Refusal(422, "The pull request is closed.");
  if (expectedHead !== undefined && expectedHead !== headSha) {
    throw new Refusal(422, "expected head sha didn't match current head ref.");
  }
  const base = baseTip(pull);
  if (isAncestor(headRepo.objects, base, headSha)) {
    throw new Refusal(422, "There are no new commits on the base branch.");
  }
  const sha = mergeCommit(
    headRepo,
    actor,
    [headSha, base],
    `Merge branch '${pull.baseRef}' into ${pull.headRef}`,
  );
  if (!sha) throw new Refusal(422, "merge conflict between base and head");
  checkRefUpdate(headRepo, caller, branchRef(pull.headRef), sha);
  moveRef(headRepo, actor, branchRef(pull.headRef), sha);
}
