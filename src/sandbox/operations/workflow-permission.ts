/** What a token without the `workflows` permission may not do. `world.answers` settles the unconfirmed cases. */

import { mergeBase } from "../git/history.ts";
import { entryAt, type TreeEdit, walkTree } from "../git/trees.ts";
import { Refusal } from "../refusal.ts";
import { type Caller, may, writing } from "../state/access.ts";
import { branchesOf, tipOf } from "../state/lookup.ts";
import type { Repository } from "../state/model.ts";

const WORKFLOWS = ".github/workflows";

/** Checks the move of a ref to the commit `to`. `from` is undefined for a new ref. */
export function checkWorkflowsOfRef(
  repo: Repository,
  caller: Caller,
  from: string | undefined,
  to: string,
): void {
  if (may(caller, repo, writing("workflows"))) return;
  const { staleBranchIsRefused, staleFastForwardIsRefused } = repo.world.answers;
  const defaultTip = tipOf(repo, repo.defaultBranch);
  const stale = changedBetween(repo, defaultTip, to);
  if (from !== undefined) {
    checkWorkflowChange(repo, caller, from, to);
    if (staleFastForwardIsRefused) refuseAny(stale);
  } else if (staleBranchIsRefused === "always") refuseAny(stale);
  else {
    const start = staleBranchIsRefused === "never" && defaultTip && mergeBase(repo.objects, defaultTip, to);
    refuseAny(onNoBranch(repo, start ? changedBetween(repo, start, to) : stale, to));
  }
}

export function checkWorkflowChange(repo: Repository, caller: Caller, from: string, to: string): void {
  if (may(caller, repo, writing("workflows"))) return;
  const changed = changedBetween(repo, from, to);
  refuseAny(repo.world.answers.workflowMergeIsRefused ? changed : onNoBranch(repo, changed, to));
}

export function checkWorkflowsInTree(repo: Repository, caller: Caller, edits: readonly TreeEdit[]): void {
  if (may(caller, repo, writing("workflows"))) return;
  const isRefused = edits.some(
    ({ path, sha }) =>
      path.startsWith(`${WORKFLOWS}/`) &&
      (repo.world.answers.workflowInTreeIsRefused || !isOnABranch(repo, path, sha ?? undefined)),
  );
  if (isRefused) throw new Refusal(403, "Resource not accessible by integration");
}

/** Each workflow's blob, by its path. */
function workflowsAt({ objects }: Repository, commit: string | undefined): Map<string, string> {
  const folder = commit ? entryAt(objects, objects.commit(commit).tree, WORKFLOWS) : undefined;
  const entries = folder?.type === "tree" ? walkTree(objects, folder.sha) : [];
  const files = entries.filter(({ type }) => type !== "tree");
  return new Map(files.map(({ name, sha }) => [`${WORKFLOWS}/${name}`, sha]));
}

function changedBetween(repo: Repository, from: string | undefined, to: string): string[] {
  const [before, after] = [workflowsAt(repo, from), workflowsAt(repo, to)];
  return [...after.keys(), ...before.keys()].filter((path) => before.get(path) !== after.get(path));
}

/** The paths whose version at this commit no branch has. */
function onNoBranch(repo: Repository, paths: readonly string[], commit: string): string[] {
  const versions = workflowsAt(repo, commit);
  return paths.filter((path) => !isOnABranch(repo, path, versions.get(path)));
}

function isOnABranch(repo: Repository, path: string, blob: string | undefined): boolean {
  return branchesOf(repo).some(({ sha }) => workflowsAt(repo, sha).get(path) === blob);
}

function refuseAny([path]: readonly string[]): void {
  if (path === undefined) return;
  throw new Refusal(
    403,
    `refusing to allow a GitHub App to create or update workflow \`${path}\` without \`workflows\` permission`,
  );
}
