/** Issues, and what they share with pull requests. */

import { unimplemented } from "../refusal.ts";
import { associationOf } from "../render/accounts.ts";
import { commentPage, topicPage } from "../render/issues.ts";
import { accountOf } from "../state/access.ts";
import type { Issue, IssueComment, IssueEvent, Label, Node, Topic, Writing } from "../state/model.ts";
import {
  connection,
  identityView,
  itemView,
  none,
  ordered,
  type Ordering,
  type Paging,
  records,
  type Scene,
  type View,
} from "./view.ts";

const TIMELINE_TYPES = {
  labeled: ["LabeledEvent", "LABELED_EVENT"],
  unlabeled: ["UnlabeledEvent", "UNLABELED_EVENT"],
  closed: ["ClosedEvent", "CLOSED_EVENT"],
  reopened: ["ReopenedEvent", "REOPENED_EVENT"],
  renamed: ["RenamedTitleEvent", "RENAMED_TITLE_EVENT"],
  ready_for_review: ["ReadyForReviewEvent", "READY_FOR_REVIEW_EVENT"],
  merged: ["MergedEvent", "MERGED_EVENT"],
  commented: ["IssueComment", "ISSUE_COMMENT"],
} as const;

export const REACTION_NAMES = {
  THUMBS_UP: "+1",
  THUMBS_DOWN: "-1",
  LAUGH: "laugh",
  CONFUSED: "confused",
  HEART: "heart",
  HOORAY: "hooray",
  ROCKET: "rocket",
  EYES: "eyes",
} as const;

/** A body has no history until it is edited. */
function editHistory(
  { world }: Scene,
  { edits, author, createdAt }: Writing & Node,
): NonNullable<Writing["edits"]> {
  if (!edits) return [];
  const { editHistoryHasOriginal, editHistoryStarts } = world.answers;
  const history = editHistoryHasOriginal ? [...edits, { by: author, at: createdAt }] : edits;
  return editHistoryStarts === "newest" ? history : history.toReversed();
}

export function writingView(scene: Scene, writing: Writing & Node): View {
  const viewer = accountOf(scene.caller);
  return {
    ...identityView(writing),
    body: writing.body,
    updatedAt: writing.updatedAt,
    repository: () => scene.show(writing.repo),
    author: () => scene.show(writing.author),
    authorAssociation: associationOf(writing.repo, writing.author),
    viewerDidAuthor: writing.author === viewer,
    editor: () => scene.show(writing.edits?.[0]?.by),
    lastEditedAt: writing.edits?.[0]?.at,
    includesCreatedEdit: writing.edits !== undefined && scene.world.answers.editHistoryHasOriginal,
    userContentEdits: (args: Paging) =>
      connection(editHistory(scene, writing), args, ({ by, at }) => ({
        editedAt: at,
        editor: () => scene.show(by),
      })),
    isMinimized: writing.minimizedReason !== undefined,
    minimizedReason: writing.minimizedReason,
    createdViaEmail: writing.isByEmail ?? false,
    reactionGroups: () =>
      Object.entries(REACTION_NAMES).map(([content, name]) => {
        const authors = writing.reactions
          .filter((given) => given.content === name)
          .map(({ author }) => author);
        return {
          content,
          viewerHasReacted: authors.some((author) => author === viewer),
          users: (args: Paging) => connection(authors, args, (author) => scene.show(author)),
        };
      }),
  };
}

function timeline(scene: Scene, topic: Topic, args: Paging & { itemTypes?: string[]; since?: string }): View {
  const { itemTypes, since } = args;
  if (topic.kind === "Pull" && itemTypes?.join() === "HEAD_REF_FORCE_PUSHED_EVENT") {
    return connection([...topic.replacedHeads.entries()], args, ([index, name]) => ({
      __typename: "HeadRefForcePushedEvent",
      id: `HRFPE_${topic.id}_${index}`,
      beforeCommit: () => scene.show({ kind: "GitObject", repo: topic.repo, name }),
    }));
  }
  if (topic.kind === "Pull" && itemTypes?.join() === "REVIEW_DISMISSED_EVENT") {
    const dismissals = topic.reviews
      .flatMap((review) => (review.dismissal ? [{ review, ...review.dismissal }] : []))
      .sort((a, b) => a.at.localeCompare(b.at));
    return connection(dismissals, args, ({ review, by, at, was }) => ({
      __typename: "ReviewDismissedEvent",
      createdAt: at,
      actor: () => scene.show(by),
      previousReviewState: was,
      review: () => scene.show(review),
    }));
  }
  const missing = itemTypes?.find(
    (type) => !Object.values(TIMELINE_TYPES).some(([, known]) => known === type),
  );
  if (missing) throw unimplemented(`timeline items of type ${missing}`);
  const items = [...topic.events, ...topic.comments].filter((item) => {
    const [, type] = TIMELINE_TYPES[item.kind === "IssueEvent" ? item.event : "commented"];
    return (itemTypes?.includes(type) ?? true) && (!since || Date.parse(item.createdAt) >= Date.parse(since));
  });
  const page = records(
    scene,
    items.sort((a, b) => a.bornAt - b.bornAt),
    args,
  );
  return { ...page, filteredCount: page.totalCount };
}

export function conversationView(scene: Scene, topic: Topic): View {
  return {
    ...writingView(scene, topic),
    number: topic.number,
    title: topic.title,
    url: topicPage(topic),
    closed: topic.closed !== undefined,
    closedAt: topic.closed?.at,
    locked: false,
    milestone: null,
    assignees: none,
    projectItems: none,
    labels: (args: Paging) => connection(topic.labels, args, (label) => itemView(scene, label)),
    comments: (args: Paging & Ordering) => records(scene, ordered(topic.comments, args), args),
    timelineItems: (args: Paging) => timeline(scene, topic, args),
  };
}

export function issueView(scene: Scene, issue: Issue): View {
  return {
    ...conversationView(scene, issue),
    __typename: "Issue",
    state: issue.closed ? "CLOSED" : "OPEN",
    stateReason: issue.stateReason?.toUpperCase(),
    parent: () => scene.show(issue.parent),
    subIssues: (args: Paging) => records(scene, issue.subIssues, args),
    subIssuesSummary: () => {
      const total = issue.subIssues.length;
      const completed = issue.subIssues.filter(({ closed }) => closed).length;
      return { total, completed, percentCompleted: total && Math.floor((100 * completed) / total) };
    },
    issueType: null,
    blockedBy: (args: Paging) => records(scene, issue.blockedBy, args),
    blocking: (args: Paging) => records(scene, issue.blocking, args),
  };
}

export function commentView(scene: Scene, comment: IssueComment): View {
  return { ...writingView(scene, comment), __typename: "IssueComment", url: commentPage(comment) };
}

export function labelView(label: Label): View {
  const { name, color, description } = label;
  return { ...identityView(label), __typename: "Label", name, color, description };
}

export function eventView(scene: Scene, event: IssueEvent): View {
  return {
    ...identityView(event),
    __typename: TIMELINE_TYPES[event.event][0],
    actor: () => scene.show(event.actor),
    ...("label" in event && { label: () => scene.show(event.label) }),
    ...("stateReason" in event && { stateReason: event.stateReason?.toUpperCase() }),
    ...("from" in event && { previousTitle: event.from, currentTitle: event.to }),
    ...("sha" in event && {
      commit: () => scene.show({ kind: "GitObject", repo: event.repo, name: event.sha }),
    }),
  };
}
