/**
 * The queries of `slicewise report`. A page of 25 pull requests may open 1,400 connections, which costs 14 points,
 * and may hold 35,000 of GitHub's 500,000 nodes. Longer lists go on through the snapshot's pages.
 */

import { CONFIG_PATHS, OWNERS_REPOSITORY } from "../../core/config/location.ts";
import {
  ACTOR,
  AFTER,
  aliasOf,
  comments,
  FORWARD,
  inRepository,
  pageOf,
  reviews,
  threadComments,
} from "../snapshot/documents.ts";

const COMMIT = "{ oid committedDate }";
const COLLABORATORS = "edges { permission node { login } }";

const threads = (range: string): string => `reviewThreads(${range}) {
  ${FORWARD}
  nodes { id path line originalLine isResolved isOutdated resolvedBy { login } ${threadComments("first: 20")} }
}`;

export const THREADS_PAGE = pageOf("pullRequest", threads, AFTER);

/** GitHub cannot order by the time of the merge. */
const MERGES = `pullRequests(
  states: [MERGED], orderBy: { field: UPDATED_AT, direction: DESC }, first: $size, after: $cursor
) {
  ${FORWARD}
  nodes {
    id number url title author ${ACTOR} authorAssociation isCrossRepository
    headRefName headRefOid baseRefName baseRefOid updatedAt mergedAt mergedBy ${ACTOR}
    ${comments("last: 100", "authorAssociation")}
    ${reviews("first: 100", "authorAssociation")}
    ${threads("first: 50")}
    commits(last: 100) { nodes { commit ${COMMIT} } }
    forcePushes: timelineItems(last: 25, itemTypes: [HEAD_REF_FORCE_PUSHED_EVENT]) {
      nodes { ... on HeadRefForcePushedEvent { commit: beforeCommit ${COMMIT} } }
    }
    dismissals: timelineItems(last: 25, itemTypes: [REVIEW_DISMISSED_EVENT]) {
      nodes { ... on ReviewDismissedEvent { createdAt previousReviewState actor ${ACTOR} review { id } } }
    }
  }
}`;

export const MERGES_PAGE = inRepository("Merges", "$size: Int!, $cursor: String", MERGES);

const CONFIG_FILES = CONFIG_PATHS.map(
  (path, index) =>
    `config${index}: object(expression: "HEAD:${path}") { oid ... on Blob { byteSize text isTruncated } }`,
).join("\n");

/** The first page also brings all else that a report usually needs, so that a short one costs one request. */
export function openingDocument({ withAccess }: { withAccess: boolean }): string {
  return `query Opening($owner: String!, $repo: String!, $size: Int!, $cursor: String) {
    repository(owner: $owner, name: $repo) {
      nameWithOwner
      ${CONFIG_FILES}
      ${withAccess ? `collaborators(first: 100) { pageInfo { hasNextPage } ${COLLABORATORS} }` : ""}
      ${MERGES}
    }
    owners: repository(owner: $owner, name: "${OWNERS_REPOSITORY}") { ${CONFIG_FILES} }
  }`;
}

/** Asks about some people by name, where there are too many collaborators to list. */
export function accessDocument(people: number): string {
  const aliases = Array.from({ length: people }, (_, index) => aliasOf(index));
  return inRepository(
    "Access",
    aliases.map((alias) => `$${alias}: String!`).join(", "),
    aliases
      .map((alias) => `${alias}: collaborators(login: $${alias}, first: 1) { ${COLLABORATORS} }`)
      .join("\n"),
  );
}
