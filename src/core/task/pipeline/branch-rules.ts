import { presentName } from "../../ledger/state.ts";
import * as say from "../../messages/merging.ts";
import type { BranchRules } from "../../model/facts.ts";
import { rulesAllow } from "../../model/merge-methods.ts";
import type { MergeMethod, Pull } from "../../model/snapshot.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Lane } from "../model/lanes.ts";
import { awaitGitHub } from "./lag.ts";
import { methodRefusedAt, rulesOfBase } from "./merge-refusals.ts";

/** Obeying the base branch's own rules, and saying exactly which of them is not met. */

/**
 * A slice is one idea, so it is squashed. The landing keeps the slices' commits where the repository allows
 * it.
 */
const METHODS_FOR_A_SLICE: readonly MergeMethod[] = ["squash", "merge", "rebase"];
const METHODS_FOR_A_LANDING: readonly MergeMethod[] = ["merge", "squash", "rebase"];

/** Holds a pull request that targets another branch. GitHub retargets one only some time after a rename. */
export function holdForBase(turn: Turn, lane: Lane, pull: Pull): Progress {
  return presentName(turn.state, pull.baseBranch) === lane.base
    ? awaitGitHub(turn, say.baseNeverFollowed(pull, lane.base))
    : say.wrongBase(pull, lane.base);
}

export function unmetRule(pull: Pull, rules: BranchRules): Progress | null {
  if (pull.reviewDecision) return say.needsApproval(pull, rules.approvals);
  const unresolved = rules.mustResolveThreads ? pull.threads.filter(({ isResolved }) => !isResolved) : [];
  return unresolved.length > 0 ? say.needsResolvedThreads(pull, unresolved) : null;
}

/** The best method that is allowed and has not been refused. Once all have been, they take turns. */
export function mergeMethodFor(turn: Turn, lane: Lane, pull: Pull): MergeMethod | undefined {
  const rules = rulesOfBase(turn, pull);
  // GitHub signs a squash itself, whereas a merge brings along any commit that a person left unsigned.
  const preferred = lane.slice || rules.mustBeSigned ? METHODS_FOR_A_SLICE : METHODS_FOR_A_LANDING;
  return preferred
    .filter((method) => turn.snapshot.repository.mergeMethods.includes(method) && rulesAllow(rules, method))
    .sort((a, b) => methodRefusedAt(turn, pull, a) - methodRefusedAt(turn, pull, b))[0];
}

/**
 * Whether a conflict can be resolved by a merge commit. A rebase would discard that commit and its
 * resolution.
 */
export function canMergeBaseIn(turn: Turn, lane: Lane, pull: Pull): boolean {
  const method = mergeMethodFor(turn, lane, pull);
  return method !== "rebase" && !turn.facts.get("rules", { branch: pull.headBranch }).mustBeLinear;
}
