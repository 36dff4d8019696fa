/** Pull requests and the merge queue. */

import { unimplemented } from "../refusal.ts";
import { accountOf } from "../state/access.ts";
import { branchRef, isVisible } from "../state/lookup.ts";
import { changesOf, commitsOf, mergeStateOf, queueOf, totalLines } from "../state/merge-rules.ts";
import type { Pull, QueueEntry } from "../state/model.ts";
import { reviewDecisionOf } from "../state/rulesets.ts";
import { rollupView } from "./checks.ts";
import { conversationView } from "./issues.ts";
import { connection, none, type Paging, records, type Scene, type View } from "./view.ts";

const MAX_FILES = 3000;
const MAX_COMMITS = 250;
const CHANGE_TYPES = {
  added: "ADDED",
  removed: "DELETED",
  modified: "MODIFIED",
  renamed: "RENAMED",
  changed: "CHANGED",
};

export function pullState(pull: Pull): string {
  if (pull.merge) return "MERGED";
  return pull.closed ? "CLOSED" : "OPEN";
}

function mergeability(pull: Pull): string {
  const state = mergeStateOf(pull);
  if (state === "unknown") return "UNKNOWN";
  return state === "dirty" ? "CONFLICTING" : "MERGEABLE";
}

export function queueView(scene: Scene, queue: readonly QueueEntry[]): View {
  return { entries: (args: Paging) => connection(queue, args, (entry) => entryView(scene, entry)) };
}

export function entryView(scene: Scene, entry: QueueEntry): View {
  const { pull } = entry;
  const { world } = scene;
  const isShown = (entry.group?.bornAt ?? 0) + world.answers.queueHeadLagMs <= world.now().getTime();
  const group = isShown ? entry.group : undefined;
  const queue = queueOf(pull) ?? [];
  return {
    id: entry.nodeId,
    position: queue.indexOf(entry) + 1,
    state: group ? "AWAITING_CHECKS" : "QUEUED",
    enqueuedAt: entry.createdAt,
    enqueuer: () => scene.show(entry.enqueuer),
    pullRequest: () => scene.show(pull),
    headCommit: () => scene.show(group && { kind: "GitObject", repo: pull.repo, name: group.sha }),
    baseCommit: () => scene.show(group && { kind: "GitObject", repo: pull.repo, name: group.baseSha }),
    mergeQueue: () => queueView(scene, queue),
  };
}

export function pullView(scene: Scene, pull: Pull): View {
  const { repo } = pull;
  const viewer = accountOf(scene.caller);
  const commit = (name: string): View | null => scene.show({ kind: "GitObject", repo, name });
  const queue = queueOf(pull);
  const entry = queue?.find((queued) => queued.pull === pull);
  return {
    ...conversationView(scene, pull),
    __typename: "PullRequest",
    state: pullState(pull),
    isDraft: pull.draft,
    maintainerCanModify: false,
    autoMergeRequest: pull.autoMerge ? { mergeMethod: pull.autoMerge.method.toUpperCase() } : null,
    reviewRequests: none,
    merged: pull.merge !== undefined,
    mergedAt: pull.merge?.at,
    mergedBy: () => scene.show(pull.merge?.by),
    mergeCommit: () => pull.merge && commit(pull.merge.sha),
    headRefName: pull.headRef,
    headRefOid: pull.headSha,
    headRef: () => scene.show({ kind: "Ref", repo: pull.headRepo, name: branchRef(pull.headRef) }),
    headRepository: () => scene.show(pull.headRepo),
    headRepositoryOwner: () => scene.show(pull.headRepo.owner),
    baseRefName: pull.baseRef,
    baseRefOid: pull.baseSha,
    baseRef: () => scene.show({ kind: "Ref", repo, name: branchRef(pull.baseRef) }),
    baseRepository: () => scene.show(repo),
    isCrossRepository: pull.headRepo !== repo,
    mergeable: () => mergeability(pull),
    mergeStateStatus: () => mergeStateOf(pull).toUpperCase(),
    reviewDecision: () => reviewDecisionOf(pull),
    additions: () => totalLines(changesOf(pull), "additions"),
    deletions: () => totalLines(changesOf(pull), "deletions"),
    changedFiles: () => changesOf(pull).length,
    files: (args: Paging) =>
      connection(changesOf(pull).slice(0, MAX_FILES), args, ({ path, additions, deletions, status }) => ({
        path,
        additions,
        deletions,
        changeType: CHANGE_TYPES[status],
      })),
    commits: (args: Paging) =>
      connection(commitsOf(pull).slice(-MAX_COMMITS), args, ({ sha }) => ({ commit: () => commit(sha) })),
    reviews: (args: Paging & { states?: string[] }) => {
      const { states } = args;
      const wanted = pull.reviews.filter(
        (review) => isVisible(review, viewer) && (states?.includes(review.state) ?? true),
      );
      return records(scene, wanted, args);
    },
    reviewThreads: (args: Paging) =>
      records(
        scene,
        pull.threads.filter(({ comments }) => comments.some(({ review }) => isVisible(review, viewer))),
        args,
      ),
    closingIssuesReferences: (args: Paging & { userLinkedOnly?: boolean }) => {
      if (!args.userLinkedOnly) throw unimplemented("closingIssuesReferences without userLinkedOnly");
      return records(scene, pull.linkedIssues, args);
    },
    statusCheckRollup: () => rollupView(scene, repo, pull.headSha),
    isMergeQueueEnabled: queue !== undefined,
    isInMergeQueue: entry !== undefined,
    mergeQueue: () => queue && queueView(scene, queue),
    mergeQueueEntry: () => entry && entryView(scene, entry),
  };
}
