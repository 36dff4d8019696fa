import { isAcceptanceTest } from "../../change/acceptance-tests.ts";
import { isProtected } from "../../change/protected.ts";
import { isInScope } from "../../change/scope.ts";
import { writeFamily, type WriteName, writeName } from "../../ledger/names.ts";
import { lastRetry, receiptOf, receiptsUnder, type Stamp, type State } from "../../ledger/state.ts";
import * as say from "../../messages/merging.ts";
import type { Pull } from "../../model/snapshot.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { conflictBetween } from "../../worker/conflict.ts";
import { circumstancesOfPush } from "../../worker/set-branch.ts";
import { isWorkflow } from "../../worker/workflows.ts";
import { sliceToWorkOn } from "../model/fix-slice.ts";
import { type Lane, worksOf } from "../model/lanes.ts";
import type { Task } from "../model/task.ts";
import { syncCommit } from "../model/wording.ts";
import { workOnLane } from "../worker/work-on-lane.ts";
import { canMergeBaseIn } from "./branch-rules.ts";
import { awaitGitHub } from "./lag.ts";
import { rulesOfBase } from "./merge-refusals.ts";

/**
 * Merges a base that has moved into the lane, so that what lands is what was verified. It does so once after
 * an acceptance, and otherwise only where a branch rule insists.
 */
export function syncWithBase(turn: Turn, pull: Pull, acceptance: Stamp | null): Progress | null {
  if (turn.facts.diff(pull.baseHead, pull.head).behindBy === 0) return null;
  const rules = rulesOfBase(turn, pull);
  // A merge queue tests the combination itself.
  if (rules.hasMergeQueue) return null;
  const isOwed =
    acceptance !== null &&
    !receiptsUnder(turn.state, writeFamily.syncsOf(pull.number)).some(({ seq }) => seq > acceptance.seq);
  const isUnderWay = receiptsUnder(turn.state, writeFamily.syncsFrom(pull.number, pull.head)).length > 0;
  if (!isOwed && !isUnderWay && !rules.mustBeUpToDate && pull.mergeState !== "BEHIND") return null;
  return mergeBaseIn(turn, pull);
}

export function mergeBaseIn(turn: Turn, pull: Pull): Progress {
  // GitHub lets nobody push to a queued branch, and the pull request leaves once it is no longer clear.
  if (pull.isQueued) return say.syncing(pull);
  if (turn.facts.get("rules", { branch: pull.headBranch }).mustBeLinear) return say.needsRebase(pull);
  const isDone = turn.write(
    syncWrite(turn.state, pull),
    () => ({
      kind: "sync",
      branch: pull.headBranch,
      from: pull.baseHead,
      ...syncCommit(turn, pull),
    }),
    () => ({ circumstances: circumstancesOfPush(turn, pull.headBranch) }),
  );
  return isDone ? awaitGitHub(turn, say.syncNeverShown(pull), say.syncing(pull)) : say.syncing(pull);
}

/** Has an agent resolve a conflict with the base. Its commit is a change like any other, and is reviewed. */
export function resolveConflict(turn: Turn, task: Task, lane: Lane, pull: Pull): Progress | null {
  for (const { purpose, commit, report } of worksOf(turn.state, lane)) {
    if (purpose !== "resolve" || commit !== pull.head) continue;
    turn.tryWrite(writeName.conflictResolved(commit), () => ({
      kind: "comment",
      issue: pull.number,
      body: say.conflictResolved(pull, report),
    }));
  }
  const isConflicted =
    pull.mergeState === "DIRTY" ||
    turn.state.writes.get(syncWrite(turn.state, pull))?.refusal?.status === 409;
  if (!isConflicted || turn.facts.diff(pull.baseHead, pull.head).behindBy === 0) return null;
  if (!canMergeBaseIn(turn, lane, pull)) return say.conflictNeedsRebase(pull);

  const { both, theirsAlone, isComplete } = conflictBetween(turn, pull.head, pull.baseHead);
  const { scope } = sliceToWorkOn(turn, lane, "resolve");
  const offLimits = both.filter(
    (path) => isProtected(path, turn.config) || isAcceptanceTest(turn.state, path) || !isInScope(path, scope),
  );
  if (!isComplete || both.length === 0 || offLimits.length > 0) return say.conflict(pull, offLimits);
  // GitHub may refuse a merge that brings in a workflow, and would say so only once the agent had been paid.
  const workflows = theirsAlone.map(({ path }) => path).filter(isWorkflow);
  if (workflows.length > 0) return say.conflictWithWorkflows(pull, workflows);
  return workOnLane(turn, task, lane, {
    purpose: "resolve",
    head: pull.head,
    findings: [],
    mergeFrom: pull.baseHead,
  });
}

/** A sync is sent once for a head and a base. If someone has undone it, a writer's retry sends it again. */
function syncWrite(state: State, { number, head, baseHead }: Pull): WriteName {
  const first = writeName.sync(number, head, baseHead);
  const retry = lastRetry(state);
  return (receiptOf(state, first)?.seq ?? retry) < retry
    ? writeName.syncAgain(number, head, baseHead, retry)
    : first;
}
