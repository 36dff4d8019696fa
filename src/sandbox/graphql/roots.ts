/** The fields of Query and Mutation. */

import type { Quota } from "../meter.ts";
import { enableAutoMerge } from "../operations/auto-merge.ts";
import { addComment, react } from "../operations/comments.ts";
import { addBlocker, addSubIssue } from "../operations/issue-links.ts";
import { addLabels, removeLabel } from "../operations/labels.ts";
import { dequeue, enqueue } from "../operations/merge-queue.ts";
import { setDraft } from "../operations/pulls.ts";
import { type RefUpdate, updateRefs } from "../operations/refs.ts";
import { replyInThread, setResolved } from "../operations/reviews.ts";
import { openIssue } from "../operations/topics.ts";
import { found, Refusal, unimplemented, notAccessible } from "../refusal.ts";
import { actorOf, authorize, authorizeOwn, may, scopeOf, writing } from "../state/access.ts";
import { isVisible, repositoryNamed } from "../state/lookup.ts";
import type {
  IssueComment,
  Label,
  MergeMethod,
  Node,
  Pull,
  Review,
  ReviewComment,
  Topic,
} from "../state/model.ts";
import { toTimestamp } from "../state/world.ts";
import { REACTION_NAMES } from "./issues.ts";
import { entryView } from "./pulls.ts";
import { mayResolve } from "./reviews.ts";
import type { Scene, View } from "./view.ts";

interface NewIssue {
  readonly repositoryId: string;
  readonly title: string;
  readonly body?: string | null;
  readonly labelIds?: string[] | null;
}

/** Finds a node of one of these kinds, or of any kind if none is given. */
function nodeWithId<Kind extends Node["kind"]>(
  scene: Scene,
  id: string,
  ...kinds: Kind[]
): Extract<Node, { kind: Kind }> {
  const node = scene.world.nodes.get(id);
  const review = node?.kind === "ReviewComment" ? node.review : node;
  const hidden = review?.kind === "Review" && !isVisible(review, actorOf(scene.caller));
  const fits = !hidden && (kinds.length === 0 || kinds.some((kind) => kind === node?.kind));
  return found(
    fits ? (node as Extract<Node, { kind: Kind }> | undefined) : undefined,
    `Could not resolve to a node with the global id of '${id}'`,
  );
}

export function queryRoot(scene: Scene, size: { cost: number; nodeCount: number }, quota: Quota): View {
  const { world } = scene;
  return {
    viewer: () => {
      const actor = actorOf(scene.caller);
      return { ...scene.show(actor), __typename: "User", login: actor.login };
    },
    rateLimit: () => ({ ...size, ...quota, resetAt: toTimestamp(new Date(quota.reset * 1000)) }),
    repository: ({ owner, name }: { owner: string; name: string }) =>
      scene.show(repositoryNamed(world, `${owner}/${name}`)),
    node: ({ id }: { id: string }) => scene.show(nodeWithId(scene, id)),
    // Each node is a promise, so that a missing one leaves a null and an error, and spares the rest.
    nodes: ({ ids }: { ids: string[] }) => ids.map(async (id) => scene.show(nodeWithId(scene, id))),
  };
}

function scopeAround(subject: Topic | IssueComment | Review | ReviewComment): string {
  if (subject.kind === "IssueComment") return scopeOf(subject.topic);
  return subject.kind === "Issue" ? "issues" : "pull_requests";
}

function mutation<Input>(
  perform: (input: Input) => View,
): (args: { input: Input & { clientMutationId?: string } }) => View {
  return ({ input }) => ({ ...perform(input), clientMutationId: input.clientMutationId });
}

export function mutationRoot(scene: Scene): View {
  const { caller } = scene;
  const actor = actorOf(caller);
  const resolution = (resolved: boolean): unknown =>
    mutation(({ threadId }: { threadId: string }) => {
      const thread = nodeWithId(scene, threadId, "Thread");
      if (!mayResolve(caller, thread)) {
        const refusal =
          caller.kind === "user" ? "Must have write access." : "Resource not accessible by integration";
        throw new Refusal(403, refusal);
      }
      setResolved(thread, actor, resolved);
      return { thread: scene.show(thread) };
    });
  const drafting = (draft: boolean): unknown =>
    mutation(({ pullRequestId }: { pullRequestId: string }) => {
      const pull = nodeWithId(scene, pullRequestId, "Pull");
      authorizeOwn(caller, pull, writing("pull_requests"));
      setDraft(pull, actor, draft);
      return { pullRequest: scene.show(pull) };
    });
  const pullToQueue = (id: string): Pull => {
    const pull = nodeWithId(scene, id, "Pull");
    authorize(caller, pull.repo, writing("contents"));
    if (scene.world.answers.queueNeedsWrite) authorize(caller, pull.repo, writing("merge_queues"));
    return pull;
  };
  const labelling = (change: (topic: Topic, labels: Label[]) => void): unknown =>
    mutation(({ labelableId, labelIds }: { labelableId: string; labelIds: string[] }) => {
      const topic = nodeWithId(scene, labelableId, "Issue", "Pull");
      authorize(caller, topic.repo, writing(scopeOf(topic), "triage"));
      change(
        topic,
        labelIds.map((id) => nodeWithId(scene, id, "Label")),
      );
      return { labelable: scene.show(topic) };
    });

  return {
    createIssue: mutation(({ repositoryId, title, body, labelIds, ...rest }: NewIssue) => {
      const repo = nodeWithId(scene, repositoryId, "Repository");
      authorize(caller, repo, writing("issues", "read"));
      const [other] =
        Object.entries(rest).find(
          ([name, value]) => name !== "clientMutationId" && [value ?? []].flat().length > 0,
        ) ?? [];
      if (other) throw unimplemented(`the input ${other} of createIssue`);
      const labels = (labelIds ?? []).map((id) => nodeWithId(scene, id, "Label").name);
      const issue = openIssue(repo, actor, title, body ?? "");
      if (may(caller, repo, writing("issues", "triage"))) addLabels(issue, actor, labels);
      return { issue: scene.show(issue) };
    }),
    addLabelsToLabelable: labelling((topic, labels) =>
      addLabels(
        topic,
        actor,
        labels.map(({ name }) => name),
      ),
    ),
    removeLabelsFromLabelable: labelling((topic, labels) => {
      for (const label of labels) if (topic.labels.includes(label)) removeLabel(topic, actor, label);
    }),
    resolveReviewThread: resolution(true),
    unresolveReviewThread: resolution(false),
    markPullRequestReadyForReview: drafting(false),
    convertPullRequestToDraft: drafting(true),

    addComment: mutation(({ subjectId, body }: { subjectId: string; body: string }) => {
      const topic = nodeWithId(scene, subjectId, "Issue", "Pull");
      authorize(caller, topic.repo, writing(scopeOf(topic), "read"));
      return {
        commentEdge: { node: scene.show(addComment(topic, actor, body)) },
        subject: scene.show(topic),
      };
    }),
    addPullRequestReviewThreadReply: mutation(
      (input: { pullRequestReviewThreadId: string; body: string }) => {
        const thread = nodeWithId(scene, input.pullRequestReviewThreadId, "Thread");
        authorize(caller, thread.repo, writing("pull_requests", "read"));
        return { comment: scene.show(replyInThread(thread, actor, input.body)) };
      },
    ),
    addReaction: mutation(
      ({ subjectId, content }: { subjectId: string; content: keyof typeof REACTION_NAMES }) => {
        const subject = nodeWithId(
          scene,
          subjectId,
          "Issue",
          "Pull",
          "IssueComment",
          "Review",
          "ReviewComment",
        );
        authorize(caller, subject.repo, writing(scopeAround(subject), "read"));
        if (subject.kind === "Review" && actor.type === "Bot" && scene.world.answers.reviewReactionIsRefused)
          throw notAccessible();
        const { id, nodeId, createdAt } = react(subject, actor, REACTION_NAMES[content]).reaction;
        return { reaction: { id: nodeId, databaseId: id, createdAt, content }, subject: scene.show(subject) };
      },
    ),
    minimizeComment: mutation(({ subjectId, classifier }: { subjectId: string; classifier: string }) => {
      const subject = nodeWithId(scene, subjectId, "IssueComment", "Review", "ReviewComment");
      authorizeOwn(caller, subject, writing(scopeAround(subject)));
      subject.minimizedReason = classifier.toLowerCase().replace("_", "-");
      return { minimizedComment: scene.show(subject) };
    }),
    unminimizeComment: mutation(({ subjectId }: { subjectId: string }) => {
      const subject = nodeWithId(scene, subjectId, "IssueComment", "Review", "ReviewComment");
      authorizeOwn(caller, subject, writing(scopeAround(subject)));
      subject.minimizedReason = undefined;
      return { unminimizedComment: scene.show(subject) };
    }),

    addSubIssue: mutation((input: { issueId: string; subIssueId?: string; replaceParent?: boolean }) => {
      const parent = nodeWithId(scene, input.issueId, "Issue");
      const child = nodeWithId(scene, input.subIssueId ?? "", "Issue");
      authorize(caller, parent.repo, writing("issues", "triage"));
      addSubIssue(parent, child, actor, input.replaceParent);
      return { issue: scene.show(parent), subIssue: scene.show(child) };
    }),
    addBlockedBy: mutation((input: { issueId: string; blockingIssueId: string }) => {
      const blocked = nodeWithId(scene, input.issueId, "Issue");
      const blocker = nodeWithId(scene, input.blockingIssueId, "Issue");
      authorize(caller, blocked.repo, writing("issues", "triage"));
      addBlocker(blocked, blocker, actor);
      return { issue: scene.show(blocked), blockingIssue: scene.show(blocker) };
    }),

    updateRefs: mutation((input: { repositoryId: string; refUpdates: RefUpdate[] }) => {
      const repo = nodeWithId(scene, input.repositoryId, "Repository");
      authorize(caller, repo, writing("contents"));
      updateRefs(repo, caller, input.refUpdates);
      return {};
    }),
    enablePullRequestAutoMerge: mutation((input: { pullRequestId: string; mergeMethod: string }) => {
      const pull = nodeWithId(scene, input.pullRequestId, "Pull");
      authorize(caller, pull.repo, writing("contents"));
      enableAutoMerge(pull, actor, input.mergeMethod.toLowerCase() as MergeMethod);
      return { pullRequest: scene.show(pull) };
    }),
    dequeuePullRequest: mutation(({ id }: { id: string }) => {
      const pull = pullToQueue(id);
      return { mergeQueueEntry: entryView(scene, dequeue(pull, actor)) };
    }),
    enqueuePullRequest: mutation((input: { pullRequestId: string; expectedHeadOid?: string | null }) => {
      const pull = pullToQueue(input.pullRequestId);
      return { mergeQueueEntry: entryView(scene, enqueue(pull, actor, input.expectedHeadOid ?? undefined)) };
    }),
  };
}
