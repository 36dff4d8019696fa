/** Where an agent's commit may go. It is asked at the command, and again just before the branch moves. */
import type { WhyNoCommit } from "../../messages/pull-fix.ts";
import { isOwnBranch } from "../../model/branches.ts";
import { GATE_CHECK } from "../../model/checks.ts";
import type { Pull } from "../../model/snapshot.ts";
import type { Turn } from "../../turn/turn.ts";
import { isKeptFromSecrets } from "../secrets.ts";

/** Why Slicewise may not commit to this pull request's branch, or null if it may. */
export function whyNoCommit(turn: Turn, pull: Pull): WhyNoCommit | null {
  const { config, facts, snapshot, situation } = turn;
  const { headBranch: branch } = pull;
  if (pull.isFork) return "fork";
  if (isKeptFromSecrets(turn, pull)) return "kept-from-secrets";
  if (branch === snapshot.repository.defaultBranch) return "default";
  if (isOwnBranch(branch)) return "reserved";

  const use = facts.get("branchUse", { branch });
  if (use.isProtected) return "protected";
  if (use.isBaseOfPull || branch === config.base || facts.get("tasksOn", { branch }).length > 0)
    return "base";
  // The other pull request would get the commit too, and its gate knows nothing of that.
  if (use.pulls.some(({ number }) => number !== pull.number)) return "shared";
  const isGated = (): boolean =>
    facts.get("rules", { branch: pull.baseBranch }).requiredChecks.includes(GATE_CHECK);
  if (use.pulls.some(({ hasAutoMerge }) => hasAutoMerge) && !isGated()) return "auto-merge";
  return config.verify.length === 0 || situation.configProblems.length > 0 ? "no-verify" : null;
}

/** Whether `commit` is `ancestor` or builds on it, as far as the pull request's own commits show. */
export function buildsOn({ facts }: Turn, pull: Pull, commit: string, ancestor: string): boolean {
  if (commit === ancestor) return true;
  const parents = new Map(
    facts.diff(pull.baseHead, pull.head).commits.map((each) => [each.sha, each.parents]),
  );
  const reached = new Set([commit]);
  for (const sha of reached) for (const parent of parents.get(sha) ?? []) reached.add(parent);
  return reached.has(ancestor);
}
