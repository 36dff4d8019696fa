import { GATE_CHECK, ownGateIn } from "../../../../src/core/model/checks.ts";
import type { Pull, World } from "./world.ts";

/** The default branch's merge queue. */

export function enqueue(world: World, pull: Pull, login: string) {
  const mayJoin = pull.state === "open" && !pull.isDraft && !pull.isQueued && pull.mergeState === "CLEAN";
  if (!mayJoin || !world.rulesOf(pull.baseBranch).hasMergeQueue) return false;
  pull.isQueued = true;
  pull.entry = {
    by: login,
    head: pull.head,
    base: pull.baseBranch,
    onto: null,
    isStuck: world.dice.chance(0.05),
  };
  return true;
}

export function dequeue(pull: Pull) {
  Object.assign(pull, { isQueued: false, queue: null, entry: null });
}

/** A push or a conflict takes a pull request out, and a base that moves calls for a new merge group. */
export function refreshEntry(pull: Pull) {
  const { entry } = pull;
  if (!entry) return;
  const isSame = pull.state === "open" && pull.head === entry.head && pull.baseBranch === entry.base;
  if (!isSame || pull.mergeState === "DIRTY") dequeue(pull);
  else if (entry.onto !== pull.baseHead) pull.queue = null;
}

export function requiresGate(world: World, { baseBranch }: Pull) {
  return world.rulesOf(baseBranch).requiredChecks.includes(GATE_CHECK);
}

/** The queued pull requests that can take another step. */
export function movingInQueue(world: World) {
  return world.openPulls.filter((pull) => {
    if (!pull.entry || pull.entry.isStuck) return false;
    const gate = pull.queue && (ownGateIn(world.checksOn(pull.queue.head))?.state ?? "pending");
    return gate !== "pending" || !requiresGate(world, pull);
  });
}

/** Makes the merge group, or ends it. `beforeMerge` sees the pull request as it is about to land. */
export function advanceQueue(world: World, pull: Pull, beforeMerge: () => void) {
  const { entry, queue } = pull;
  if (!entry) return;
  if (!queue) {
    entry.onto = pull.baseHead;
    pull.queue = { head: world.git.merge(pull.baseHead, pull.head), checks: [], ahead: [] };
    return world.tell(`#${pull.number} gets a merge group`);
  }
  const isHeld = requiresGate(world, pull) && ownGateIn(world.checksOn(queue.head))?.state !== "success";
  if (isHeld || world.dice.chance(0.12)) {
    dequeue(pull);
    return world.tell(`#${pull.number} fails in the merge queue`);
  }
  world.tell(`the queue merges #${pull.number}`);
  beforeMerge();
  world.mergePull(pull, entry.by, "merge");
}
