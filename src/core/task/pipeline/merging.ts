import { pullHoldingGate } from "../../gate/shared-commit.ts";
import { writeName } from "../../ledger/names.ts";
import * as say from "../../messages/merging.ts";
import { ownGateIn } from "../../model/checks.ts";
import { commentsOn, type Pull } from "../../model/snapshot.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Lane } from "../model/lanes.ts";
import type { Task } from "../model/task.ts";
import { mergeCommit } from "../model/wording.ts";
import { mergeMethodFor, unmetRule } from "./branch-rules.ts";
import { enqueue } from "./merge-queue.ts";
import { circumstancesOfMerge, rulesOfBase } from "./merge-refusals.ts";

/** Merges a pull request that has passed every gate. */
export function merge(turn: Turn, task: Task, lane: Lane, pull: Pull): Progress {
  if (turn.config.merge === "manual") return say.readyForPerson(pull);
  // The gate is read back from GitHub, where it also reflects any other pull request on this commit.
  if (ownGateIn(pull.checks)?.state !== "success") {
    turn.awaitOwnChecks();
    const other = pullHoldingGate(turn, pull);
    return other === undefined ? say.merging(pull) : say.heldByOtherPull(pull, other);
  }

  // A commenter may just have been given write access, and their findings must count before the merge.
  const comments = commentsOn(pull);
  turn.facts.decideWithFreshAccess(comments.map(({ author }) => author.login));

  const rules = rulesOfBase(turn, pull);
  const unmet = unmetRule(pull, rules);
  if (unmet) return unmet;
  if (rules.hasMergeQueue) return enqueue(turn, pull);
  const method = mergeMethodFor(turn, lane, pull);
  if (!method) return say.noMergeMethod(pull);

  turn.write(
    writeName.merge(pull.number, pull.head),
    () => ({
      kind: "merge",
      pull: pull.number,
      sha: pull.head,
      method,
      ...mergeCommit(turn, task, lane, pull),
    }),
    () => ({ circumstances: circumstancesOfMerge(turn, pull) }),
  );
  return say.merging(pull);
}

/** Records a merge, ours or a person's. If a person merged before the gate was green, its title is kept too. */
export function observeMerge(turn: Turn, pull: Pull): void {
  if (!pull.merge || turn.state.merges.has(pull.number)) return;
  const by = pull.merge.by.login;
  const gate = ownGateIn(pull.checks);
  const wasClear = by === turn.situation.self || gate?.state === "success";
  turn.record("pull.merged", {
    pull: pull.number,
    head: pull.head,
    commit: pull.merge.commit,
    by,
    openGate: wasClear ? null : (gate?.title ?? say.NEVER_JUDGED),
  });
}

/**
 * Deletes a merged branch, unless it has newer commits or is still in use. Returns true once that is settled.
 */
export function deleteMergedBranch(turn: Turn, lane: Lane, pull: Pull): boolean {
  const { branches, pulls } = turn.snapshot;
  // Deleting a pull request's base through the API closes it.
  const isInUse = pulls.some(({ state, baseBranch }) => state === "open" && baseBranch === lane.branch);
  if (branches.get(lane.branch) !== pull.head || isInUse) return true;
  return turn.tryWrite(writeName.deleteBranch(lane.branch), () => ({
    kind: "delete-branch",
    branch: lane.branch,
  }));
}
