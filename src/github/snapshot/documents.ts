/**
 * Every query that a snapshot sends. GitHub charges a point for each 100 connections that a query could
 * open, whatever it finds. Only a thread's comments are nested, so a page of 100 threads costs about one
 * point, and nothing else costs much. Nest no connection deeper: that multiplies the price by 100.
 */

import { CONFIG_PATHS } from "../../core/config/location.ts";

export const ACTOR = "{ __typename login }";
export const FORWARD = "pageInfo { hasMore: hasNextPage cursor: endCursor }";
const BACKWARD = "pageInfo { hasMore: hasPreviousPage cursor: startCursor }";
export const COMMENT = `id fullDatabaseId url body createdAt lastEditedAt isMinimized createdViaEmail
  author ${ACTOR} editor ${ACTOR}`;
const EVENT = `id createdAt actor ${ACTOR}`;

/** A task's other pull requests are small and many, so their first page of threads is short and cheap. */
const SCOPED_THREADS = 25;

const labels = (range: string): string => `labels(${range}) { ${FORWARD} nodes { name } }`;

export const comments = (range: string, more = ""): string =>
  `comments(${range}) { ${BACKWARD} nodes { ${COMMENT} ${more} } }`;

export const reviews = (range: string, more = ""): string =>
  `reviews(${range}) { ${FORWARD} nodes { ${COMMENT} state submittedAt commit { oid } ${more} } }`;

export const threadComments = (range: string): string =>
  `comments(${range}) { ${FORWARD} nodes { ${COMMENT} state pullRequestReview { id submittedAt } } }`;

const threads = (range: string): string => `reviewThreads(${range}) {
  ${FORWARD}
  nodes { id path line originalLine isResolved resolvedBy { login } ${threadComments("first: 100")} }
}`;

const timeline = (range: string): string => `timelineItems(
  ${range}, itemTypes: [LABELED_EVENT, UNLABELED_EVENT, CLOSED_EVENT, REOPENED_EVENT, RENAMED_TITLE_EVENT]
) {
  ${BACKWARD}
  nodes {
    __typename
    ... on LabeledEvent { ${EVENT} label { name } }
    ... on UnlabeledEvent { ${EVENT} label { name } }
    ... on ClosedEvent { ${EVENT} }
    ... on ReopenedEvent { ${EVENT} }
    ... on RenamedTitleEvent { ${EVENT} }
  }
}`;

/** GitHub can say whether a check is required only for a given pull request. */
const isRequired = (pull: string | null): string =>
  pull === null ? "" : `isRequired(pullRequestNumber: ${pull})`;

/** `runAttempt` is left out, since an Enterprise Server whose schema lacks a field refuses the whole query. */
const SUITE = `databaseId status conclusion createdAt updatedAt
  workflowRun { databaseId event url workflow { databaseId name } }`;

const suites = (range: string): string => `checkSuites(${range}) { ${FORWARD} nodes { ${SUITE} } }`;

const checks = (range: string, pull: string | null): string => `statusCheckRollup {
  contexts(${range}) {
    ${FORWARD}
    nodes {
      __typename
      ... on CheckRun {
        databaseId name status conclusion title summary detailsUrl startedAt completedAt
        ${isRequired(pull)}
        checkSuite { ${SUITE} app { databaseId } }
      }
      ... on StatusContext {
        context state description targetUrl createdAt
        ${isRequired(pull)}
      }
    }
  }
}`;

const branches = (range: string): string =>
  `refs(refPrefix: $refPrefix, ${range}) { ${FORWARD} nodes { prefix name target { oid } } }`;

const ISSUE = `
  __typename fullDatabaseId number url title body closed lastEditedAt editor ${ACTOR}
  ${labels("first: 100")}
  ${comments("last: 100")}
  ${timeline("last: 100")}`;

const pull = (number: string, threadCount: number): string => `
  __typename id number url title body author ${ACTOR} state isDraft isCrossRepository
  lastEditedAt editor ${ACTOR}
  headRefName headRefOid baseRefName baseRefOid baseRef { target { oid } }
  mergeStateStatus reviewDecision mergedBy ${ACTOR} mergeCommit { oid } mergeQueueEntry { headCommit { oid } }
  ${labels("first: 100")}
  ${comments("last: 100")}
  ${reviews("first: 100")}
  ${threads(`first: ${threadCount}`)}
  closings: timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) { nodes { ... on ClosedEvent { actor ${ACTOR} } } }
  renames: timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) {
    nodes { ... on RenamedTitleEvent { createdAt actor ${ACTOR} previousTitle currentTitle } }
  }
  readies: timelineItems(last: 1, itemTypes: [READY_FOR_REVIEW_EVENT]) {
    nodes { ... on ReadyForReviewEvent { createdAt } }
  }
  forcePushes: timelineItems(last: 1, itemTypes: [HEAD_REF_FORCE_PUSHED_EVENT]) {
    nodes { __typename ... on HeadRefForcePushedEvent { id } }
  }
  commits(last: 1) {
    totalCount
    nodes { commit { oid ${checks("first: 100", number)} ${suites("first: 100")} } }
  }`;

export const FILE = "{ oid ... on Blob { byteSize } }";

const REPOSITORY = `
  databaseId url squashMergeAllowed mergeCommitAllowed rebaseMergeAllowed
  defaultBranchRef { name target { oid } }
  yml: object(expression: "HEAD:${CONFIG_PATHS[0]}") ${FILE}
  yaml: object(expression: "HEAD:${CONFIG_PATHS[1]}") ${FILE}
  pullHead: object(expression: $pullHead) { oid }
  pullYml: object(expression: $pullYml) ${FILE}
  pullYaml: object(expression: $pullYaml) ${FILE}`;

export interface Item {
  /** `key` is the item being reconciled, which may be either an issue or a pull request. */
  readonly kind: "key" | "issue" | "pull";
  readonly number: number;
}

/** Names both an item's field in the reply, and the variable that holds its number. */
export function aliasOf(index: number): string {
  return `item${index}`;
}

/** Builds the query for a batch of items. The batch that holds the key also asks for the repository's fields. */
export function snapshotDocument(items: readonly Item[], withBranches: boolean): string {
  const variables = items.map((_item, index) => `$${aliasOf(index)}: Int!`);
  const fields = items.map((item, index) => itemField(item, aliasOf(index)));
  if (items[0]?.kind === "key") variables.push("$pullHead: String!, $pullYml: String!, $pullYaml: String!");
  if (withBranches) {
    variables.push("$refPrefix: String!");
    fields.push(branches("first: 100"));
  }
  return inRepository("Snapshot", variables.join(", "), fields.join("\n"));
}

function itemField({ kind }: Item, alias: string): string {
  const number = `$${alias}`;
  switch (kind) {
    case "issue":
      return `${alias}: issue(number: ${number}) { ${ISSUE} }`;
    case "pull":
      return `${alias}: pullRequest(number: ${number}) { ${pull(number, SCOPED_THREADS)} }`;
    case "key":
      return `${REPOSITORY}
        ${alias}: issueOrPullRequest(number: ${number}) {
          ... on Issue { ${ISSUE} }
          ... on PullRequest { ${pull(number, 100)} }
        }`;
  }
}

export function inRepository(name: string, variables: string, fields: string): string {
  return `query ${name}($owner: String!, $repo: String!, ${variables}) {
    repository(owner: $owner, name: $repo) { ${fields} }
  }`;
}

const COMMIT_WITH_CHECKS = `{ oid ${checks("first: 100", null)} }`;

/** A pull request's last commits, and the heads that its last force-pushes replaced. */
export const EARLIER_HEADS = inRepository(
  "EarlierHeads",
  "$number: Int!",
  `pullRequest(number: $number) {
    commits(last: 20) { nodes { commit ${COMMIT_WITH_CHECKS} } }
    timelineItems(last: 3, itemTypes: [HEAD_REF_FORCE_PUSHED_EVENT]) {
      nodes { ... on HeadRefForcePushedEvent { commit: beforeCommit ${COMMIT_WITH_CHECKS} } }
    }
  }`,
);

/** Makes every page of a query smaller. A list with no cursor keeps its size, since its rest would be lost. */
export function withPageSize(document: string, size: number): string {
  const paged = /(?<=\b(?:first|last): )\d+(?=[^()]*\) \{\s*pageInfo \{ hasMore: \w+ cursor:)/g;
  return document.replace(paged, (usual) => `${Math.min(Number(usual), size)}`);
}

/** Reads one page of one connection, from `$cursor`. */
export interface PageQuery {
  readonly document: string;
  /** Where the connection is in the reply. */
  readonly path: readonly string[];
  /** Whether paging starts from the newest items, so that those are kept if there are too many. */
  readonly isBackward: boolean;
}

export const AFTER = "first: 100, after: $cursor";
const BEFORE = "last: 100, before: $cursor";

export function pageOf(
  parent: "issue" | "pullRequest",
  field: (range: string) => string,
  range: string,
): PageQuery {
  const fields = `${parent}(number: $number) { page: ${field(range)} }`;
  return {
    document: inRepository("Page", "$number: Int!, $cursor: String", fields),
    path: ["repository", parent, "page"],
    isBackward: range === BEFORE,
  };
}

export const PAGES = {
  issueLabels: pageOf("issue", labels, AFTER),
  issueComments: pageOf("issue", comments, BEFORE),
  timeline: pageOf("issue", timeline, BEFORE),
  pullLabels: pageOf("pullRequest", labels, AFTER),
  pullComments: pageOf("pullRequest", comments, BEFORE),
  reviews: pageOf("pullRequest", reviews, AFTER),
  threads: pageOf("pullRequest", threads, AFTER),
  threadComments: {
    document: `query ThreadComments($thread: ID!, $cursor: String) {
      node(id: $thread) { ... on PullRequestReviewThread { ${threadComments(AFTER)} } }
    }`,
    path: ["node", "comments"],
    isBackward: false,
  },
  checks: {
    document: inRepository(
      "Checks",
      "$commit: GitObjectID!, $number: Int!, $cursor: String",
      `object(oid: $commit) { ... on Commit { ${checks(AFTER, "$number")} ${suites("first: 100")} } }`,
    ),
    path: ["repository", "object", "statusCheckRollup", "contexts"],
    isBackward: false,
  },
  commitChecks: {
    document: inRepository(
      "CommitChecks",
      "$commit: GitObjectID!, $cursor: String",
      `object(oid: $commit) { ... on Commit { ${checks(AFTER, null)} } }`,
    ),
    path: ["repository", "object", "statusCheckRollup", "contexts"],
    isBackward: false,
  },
  suites: {
    document: inRepository(
      "Suites",
      "$commit: GitObjectID!, $cursor: String",
      `object(oid: $commit) { ... on Commit { ${suites(AFTER)} } }`,
    ),
    path: ["repository", "object", "checkSuites"],
    isBackward: false,
  },
  queue: {
    document: inRepository(
      "Queue",
      "$branch: String!, $cursor: String",
      `mergeQueue(branch: $branch) { entries(${AFTER}) { ${FORWARD} nodes { position pullRequest { number } } } }`,
    ),
    path: ["repository", "mergeQueue", "entries"],
    isBackward: false,
  },
  branches: {
    document: inRepository("Branches", "$refPrefix: String!, $cursor: String", branches(AFTER)),
    path: ["repository", "refs"],
    isBackward: false,
  },
} satisfies Record<string, PageQuery>;
