/** A merge queue with one group for each entry, built on top of the group before it. */

import { mergeTrees } from "../git/merge.ts";
import { Refusal } from "../refusal.ts";
import { simpleCommitJson } from "../render/commits.ts";
import { branchRef } from "../state/lookup.ts";
import { baseTip, blockersOf, hasConflict, queueOf, unmetChecks } from "../state/merge-rules.ts";
import type { Account, Json, MergeGroup, Pull, QueueEntry, World } from "../state/model.ts";
import { queueMethod } from "../state/rulesets.ts";
import { announce, announceTopic } from "./announce.ts";
import { mergeWhatIsReady } from "./auto-merge.ts";
import { commitMerge, land } from "./merging.ts";
import { moveRef } from "./refs.ts";

export function enqueue(pull: Pull, enqueuer: Account, expectedHead: string | undefined): QueueEntry {
  const queue = queueOf(pull);
  if (!queue) throw new Refusal(422, `No merge queue is set up for ${pull.baseRef}.`);
  if (pull.closed || pull.draft || hasConflict(pull)) throw new Refusal(422, "Pull request is not mergeable");
  if (queue.some((entry) => entry.pull === pull))
    throw new Refusal(422, "Pull request is already in the queue");
  if (expectedHead !== undefined && expectedHead !== pull.headSha) {
    throw new Refusal(422, "Head branch was modified. Review and try again.");
  }
  const [blocker] = blockersOf(pull);
  if (blocker) throw new Refusal(422, blocker);
  const entry = { ...pull.repo.world.identify("QueueEntry"), pull, headSha: pull.headSha, enqueuer };
  queue.push(entry);
  announceTopic(pull, enqueuer, "enqueued");
  return entry;
}

export function dequeue(pull: Pull, actor: Account): QueueEntry {
  const queue = pull.repo.mergeQueue;
  const entry = queue.find((queued) => queued.pull === pull);
  if (!entry) throw new Refusal(422, "Pull request is not in the queue");
  leave(queue, entry, "MANUAL", actor);
  return entry;
}

/** Brings every queue up to date. Call it after anything that may have moved a ref or a check. */
export function advanceMerges(world: World): void {
  for (const repo of world.repositories.values()) {
    if (repo.allowsAutoMerge) mergeWhatIsReady(repo);
    while (takeStep(repo.mergeQueue));
  }
}

/** Advances a queue, and returns whether an entry left, since the entries behind it must then be rebuilt. */
function takeStep(queue: QueueEntry[]): boolean {
  let ahead: string | undefined;
  for (const entry of queue) {
    const { pull } = entry;
    if (pull.closed || pull.draft || pull.headSha !== entry.headSha || queueOf(pull) !== queue) {
      return leave(queue, entry, "MANUAL");
    }
    const group = groupOn(entry, ahead ?? baseTip(pull));
    if (!group) return leave(queue, entry, "MERGE_CONFLICT");
    const unmet = unmetChecks(pull.repo, pull.baseRef, group.sha);
    if (unmet.some((check) => check.outcome === "failed")) return leave(queue, entry, "CI_FAILURE");
    if (unmet.length === 0 && ahead === undefined) {
      land(pull, entry.enqueuer, group.sha);
      return leave(queue, entry, "MERGE");
    }
    ahead = group.sha;
  }
  return false;
}

function groupOn(entry: QueueEntry, baseSha: string): MergeGroup | undefined {
  if (entry.group?.baseSha === baseSha) return entry.group;
  destroyGroup(entry, "invalidated");
  const { pull, enqueuer } = entry;
  const tree = mergeTrees(pull.repo.objects, baseSha, pull.headSha);
  if (!tree) return undefined;
  const sha = commitMerge(pull, enqueuer, { base: baseSha, tree }, { merge_method: queueMethod(pull.repo) });
  entry.group = {
    sha,
    baseSha,
    bornAt: pull.repo.world.now().getTime(),
    ref: branchRef(`gh-readonly-queue/${pull.baseRef}/pr-${pull.number}-${baseSha}`),
  };
  moveRef(pull.repo, enqueuer, entry.group.ref, sha);
  announceGroup(entry, entry.group, { action: "checks_requested" });
  return entry.group;
}

function leave(queue: QueueEntry[], entry: QueueEntry, reason: string, actor = entry.enqueuer): true {
  queue.splice(queue.indexOf(entry), 1);
  destroyGroup(entry, reason === "MERGE" ? "merged" : "dequeued");
  announceTopic(entry.pull, actor, "dequeued", { reason });
  return true;
}

function destroyGroup(entry: QueueEntry, reason: string): void {
  const { group } = entry;
  if (!group) return;
  entry.group = undefined;
  moveRef(entry.pull.repo, entry.enqueuer, group.ref, undefined);
  announceGroup(entry, group, { action: "destroyed", reason });
}

function announceGroup({ pull, enqueuer }: QueueEntry, group: MergeGroup, details: Json): void {
  announce(pull.repo, enqueuer, "merge_group", {
    ...details,
    merge_group: {
      head_sha: group.sha,
      head_ref: group.ref,
      base_sha: group.baseSha,
      base_ref: branchRef(pull.baseRef),
      head_commit: simpleCommitJson(pull.repo, group.sha),
    },
  });
}
