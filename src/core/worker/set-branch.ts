import { type WriteName, writeName } from "../ledger/names.ts";
import { receiptOf } from "../ledger/state.ts";
import * as say from "../messages/workflows.ts";
import { isOwnBranch } from "../model/branches.ts";
import type { CommitText } from "../model/effects.ts";
import { MINUTE, SECOND } from "../model/time.ts";
import { digest } from "../review/diff.ts";
import { baseBranchOf, baseHeadOf, headOfBranch } from "../runs/base.ts";
import type { Turn } from "../turn/turn.ts";
import { branchHead, type Route } from "./subject.ts";
import { hasOtherWorkflows, wasRefusedForWorkflows, workflowsAt } from "./workflows.ts";

const MERGE_SHOWS_WITHIN = 5 * MINUTE;

/** Creates a branch at a commit, or moves it there. Returns true once that is done. */
export function setBranch(turn: Turn, name: WriteName, route: Route, sha: string): boolean {
  const { branch, base, syncText } = route;
  const { repository } = turn.snapshot;
  const isNew = branchHead(turn, branch) === undefined;
  const isOutdated = wasRefusedForWorkflows(turn, name, sha);
  const lagging = isOutdated && isNew ? headIfLagging(turn, base) : undefined;
  if (lagging && syncText && isCatchingUp(turn, base, lagging, syncText)) return false;

  const remedy = (): string =>
    lagging
      ? say.mergeBaseYourself(repository, { branch: base, base: baseBranchOf(turn), from: baseHeadOf(turn) })
      : say.setBranchYourself(repository, { branch, sha, isNew });
  const receipt = turn.write(
    name,
    () => ({ kind: "branch", branch, sha, isNew }),
    () => ({ circumstances: circumstancesOfPush(turn, branch), remedy: isOutdated ? remedy() : undefined }),
  );
  return receipt !== undefined;
}

/** A digest of all that GitHub may hold against a write to this branch. */
export function circumstancesOfPush(turn: Turn, branch: string): string {
  const { branches, repository } = turn.snapshot;
  const rules = turn.facts.get("rules", { branch });
  return digest([rules, branches.has(branch), workflowsAt(turn, repository.defaultHead)]);
}

/** The commit at which a branch would start if it were cut from `base` now. */
export function startOn(turn: Turn, base: string): string | undefined {
  return isOwnBranch(base) ? turn.snapshot.branches.get(base) : (headOfBranch(turn, base) ?? undefined);
}

/** The head of the task's branch, if merging the task's base in would give it the default branch's workflows. */
function headIfLagging(turn: Turn, branch: string): string | undefined {
  const head = isOwnBranch(branch) ? turn.snapshot.branches.get(branch) : undefined;
  const from = baseHeadOf(turn);
  return head && !hasOtherWorkflows(turn, from) && turn.facts.diff(from, head).behindBy > 0
    ? head
    : undefined;
}

/** Merges the task's base into its branch, and returns true until GitHub shows that or has refused it. */
function isCatchingUp(turn: Turn, branch: string, head: string, text: () => CommitText): boolean {
  const from = baseHeadOf(turn);
  const name = writeName.syncTaskBranch(head, from);
  if (!turn.tryWrite(name, () => ({ kind: "sync", branch, from, ...text() }))) return true;
  const merged = receiptOf(turn.state, name);
  return merged !== undefined && !turn.hasReached(merged.at + MERGE_SHOWS_WITHIN, 10 * SECOND);
}
