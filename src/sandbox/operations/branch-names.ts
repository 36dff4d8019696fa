/** Renaming a branch, and where its old name then leads. */

import { setHead } from "../git/bare.ts";
import { found, Refusal } from "../refusal.ts";
import { branchRef, openPullsOf, tipOf } from "../state/lookup.ts";
import type { Account, Repository } from "../state/model.ts";
import { checkRefName } from "./refs.ts";
import { closeTopic } from "./topics.ts";

/** Pull requests into the branch follow it with no webhook, and those from it are closed. */
export function renameBranch(repo: Repository, actor: Account, from: string, to: string): void {
  const sha = found(tipOf(repo, from), "Branch not found");
  if (tipOf(repo, to)) throw new Refusal(422, "New branch already exists");
  checkRefName(repo, branchRef(to));
  repo.refs.delete(branchRef(from));
  repo.refs.set(branchRef(to), sha);
  if (repo.defaultBranch === from) {
    repo.defaultBranch = to;
    setHead(repo.gitDirectory, to);
  }

  const { protections, renamedBranches } = repo;
  const protection = protections.get(from);
  if (protection) protections.set(to, protection);
  protections.delete(from);
  for (const [former, name] of renamedBranches) if (name === from) renamedBranches.set(former, to);
  renamedBranches.set(from, to);
  for (const pull of openPullsOf(repo)) {
    if (pull.baseRef === from) pull.baseRef = to;
    if (pull.headRepo === repo && pull.headRef === from) closeTopic(pull, actor);
  }
}

/** Where a request for a missing branch is sent. GitHub sends `master` to the default branch, renamed or not. */
export function redirectOf(repo: Repository, name: string): string | undefined {
  const target = repo.renamedBranches.get(name) ?? (name === "master" ? repo.defaultBranch : undefined);
  return target && tipOf(repo, target) ? target : undefined;
}
