import { writeFamily, writeName } from "../../ledger/names.ts";
import { lastRetry, receiptsUnder } from "../../ledger/state.ts";
import * as say from "../../messages/merging.ts";
import type { BranchRules } from "../../model/facts.ts";
import type { MergeMethod, Pull } from "../../model/snapshot.ts";
import { MINUTE } from "../../model/time.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Lane } from "../model/lanes.ts";

/** Obeying the base branch's own rules, and saying exactly which of them is not met. */

/**
 * A slice is one idea, so it is squashed. The landing keeps the slices' commits where the repository allows
 * it.
 */
const METHODS_FOR_A_SLICE: readonly MergeMethod[] = ["squash", "merge", "rebase"];
const METHODS_FOR_A_LANDING: readonly MergeMethod[] = ["merge", "squash", "rebase"];

export function unmetRule(pull: Pull, rules: BranchRules): Progress | null {
  if (pull.reviewDecision) return say.needsApproval(pull, rules.approvals);
  const unresolved = rules.mustResolveThreads ? pull.threads.filter(({ isResolved }) => !isResolved) : [];
  return unresolved.length > 0 ? say.needsResolvedThreads(pull, unresolved) : null;
}

export function mergeMethodFor(turn: Turn, lane: Lane, rules: BranchRules): MergeMethod | undefined {
  // GitHub signs a squash itself, whereas a merge brings along any commit that a person left unsigned.
  const preferred = lane.slice || rules.mustBeSigned ? METHODS_FOR_A_SLICE : METHODS_FOR_A_LANDING;
  return preferred.find(
    (method) =>
      turn.snapshot.repository.mergeMethods.includes(method) &&
      (rules.mergeMethods?.includes(method) ?? true) &&
      !(method === "merge" && rules.mustBeLinear) &&
      !(method === "rebase" && rules.mustBeSigned),
  );
}

/**
 * Whether a conflict can be resolved by a merge commit. A rebase would discard that commit and its
 * resolution.
 */
export function canMergeBaseIn(turn: Turn, lane: Lane, pull: Pull): boolean {
  const method = mergeMethodFor(turn, lane, turn.facts.get("rules", { branch: pull.baseBranch }));
  return method !== "rebase" && !turn.facts.get("rules", { branch: pull.headBranch }).mustBeLinear;
}

/**
 * Joins the merge queue once for each head. It joins again only after we left the queue, or after `/sw
 * retry`.
 */
export function enqueue(turn: Turn, pull: Pull): Progress {
  if (pull.isQueued) return say.queued(pull);
  const leftAt = receiptsUnder(turn.state, writeFamily.leavesOfQueue(pull.number)).at(-1)?.seq ?? 0;
  const name = writeName.enqueue(pull.number, pull.head, Math.max(lastRetry(turn.state), leftAt));
  const joined = turn.write(name, () => ({
    kind: "enqueue",
    pullId: pull.id,
    sha: pull.head,
  }));
  return joined && turn.hasReached(joined.at + MINUTE) ? say.leftQueue(pull) : say.queued(pull);
}

/**
 * Takes a pull request that we queued out of the merge queue, which would otherwise merge it even after a
 * stop.
 */
export function leaveQueue(turn: Turn, pull: Pull): void {
  const joined =
    pull.isQueued && receiptsUnder(turn.state, writeFamily.enqueues(pull.number, pull.head)).at(-1);
  if (joined) turn.tryWrite(writeName.leaveQueue(joined.name), () => ({ kind: "dequeue", pullId: pull.id }));
}
