import { readFileSync } from "node:fs";
import { buildSchema, graphql } from "graphql";
import { APP_ID, api, sha } from "./harness.ts";

/** Plain objects that answer queries through GitHub's published schema, so every query is also validated. */

export const schema = buildSchema(
  readFileSync(new URL("schema.graphql", import.meta.resolve("@octokit/graphql-schema")), "utf8"),
  { assumeValid: true },
);

export const at = (minute: number) => new Date(Date.UTC(2026, 2, 2, 12, minute)).toISOString();
export const user = (login: string) => ({ __typename: "User", login });
export const many = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => make(index));

const commitAt = (oid: string) => ({ __typename: "Commit", oid });

export function paged(items: readonly (object | null)[]) {
  return ({ first, last, after, before }: Record<string, any>) => {
    if (!(first ?? last) || (first ?? last) > 100) throw new Error("A page holds 1 to 100 nodes.");
    const upTo = before ? Number(before) : items.length;
    const start = last ? Math.max(upTo - last, 0) : after ? Number(after) + 1 : 0;
    const end = last ? upTo : Math.min(start + first, items.length);
    return {
      totalCount: items.length,
      nodes: items.slice(start, end),
      pageInfo: {
        hasNextPage: end < items.length,
        hasPreviousPage: start > 0,
        startCursor: String(start),
        endCursor: String(end - 1),
      },
    };
  };
}

export function comment(id: number, fields: object = {}) {
  const base = {
    id: `C${id}`,
    fullDatabaseId: String(id),
    url: `https://github.test/${id}`,
    body: `Text ${id}`,
    isMinimized: false,
    createdViaEmail: false,
  };
  return { ...base, createdAt: at(0), author: user("developer"), state: "SUBMITTED", ...fields };
}

export function thread(id: number, comments = [comment(id)], fields: object = {}) {
  const base = {
    __typename: "PullRequestReviewThread",
    id: `T${id}`,
    path: "a.js",
    line: 3,
    isResolved: false,
  };
  return { ...base, comments: paged(comments), ...fields };
}

const SUITE = { status: "COMPLETED", conclusion: "SUCCESS", createdAt: at(0), updatedAt: at(0) };

/** The suite of a run of the workflow "CI". `outcome` is its conclusion, or its status if it has none. */
export function runSuite(databaseId: number, outcome: string, event = "pull_request", workflow = 1) {
  const isOver = !["QUEUED", "REQUESTED", "PENDING", "IN_PROGRESS", "WAITING"].includes(outcome);
  const workflowRun = {
    databaseId,
    event,
    url: "https://github.test/run",
    workflow: { databaseId: workflow, name: "CI" },
  };
  const progress = isOver ? { conclusion: outcome } : { status: outcome, conclusion: null };
  return { ...SUITE, ...progress, databaseId, app: { databaseId: 1 }, workflowRun };
}

export function checkRun(databaseId: number, name: string, conclusion: string | null, suite: object = {}) {
  const status = conclusion ? "COMPLETED" : "IN_PROGRESS";
  const checkSuite = { ...SUITE, app: { databaseId: APP_ID }, ...suite };
  return { __typename: "CheckRun", databaseId, name, status, conclusion, isRequired: false, checkSuite };
}

export function commit(oid: string, checks: readonly object[] = [], suites: readonly object[] = []) {
  const statusCheckRollup = checks.length > 0 ? { contexts: paged(checks) } : null;
  return { ...commitAt(oid), statusCheckRollup, checkSuites: paged(suites) };
}

function item(__typename: string, number: number) {
  const url = `https://github.test/${number}`;
  return { __typename, number, url, title: "Title", body: "Body", labels: paged([]), comments: paged([]) };
}

export function issue(number: number, fields: object = {}) {
  const own = { fullDatabaseId: String(5e9 + number), closed: false, timelineItems: paged([]) };
  return { ...item("Issue", number), ...own, ...fields };
}

export function pull(number: number, fields: object = {}) {
  return {
    ...item("PullRequest", number),
    id: `PR${number}`,
    author: user("developer"),
    state: "OPEN",
    isDraft: false,
    isCrossRepository: false,
    headRefName: "feature",
    headRefOid: sha("a"),
    baseRefName: "main",
    baseRefOid: sha("0"),
    baseRef: { target: commitAt(sha("b")) },
    mergeStateStatus: "CLEAN",
    reviews: paged([]),
    reviewThreads: paged([]),
    timelineItems: paged([]),
    commits: paged([{ commit: commit(sha("a")) }]),
    ...fields,
  };
}

export function failing(type: string) {
  return () => {
    throw Object.assign(new Error(`A ${type} error`), { type });
  };
}

interface Graph {
  readonly items: readonly { number: number }[];
  readonly repository?: object;
  /** By commit id, or by expression. */
  readonly objects?: Record<string, object>;
  readonly nodes?: readonly { id: string }[];
  readonly branches?: readonly string[];
  /** From this request on, counted from 1, each is answered 502. */
  readonly outage?: number;
}

/** Returns the list of requests, which grows as they come. */
export function serveGraph({ items, repository, objects, nodes, branches = [], outage }: Graph) {
  const byNumber = ({ number }: any) => items.find((one) => one.number === number) ?? failing("NOT_FOUND")();
  const refs = ({ refPrefix, ...range }: any) =>
    paged(
      branches
        .map((name) => `refs/heads/${name}`)
        .filter((ref) => ref.startsWith(refPrefix))
        .map((ref) => ({ prefix: refPrefix, name: ref.slice(refPrefix.length), target: commitAt(sha("c")) })),
    )(range);
  const rootValue = {
    node: ({ id }: any) => nodes?.find((node) => node.id === id),
    repository: {
      databaseId: 500,
      url: "https://github.test/owner/sample",
      squashMergeAllowed: true,
      mergeCommitAllowed: false,
      rebaseMergeAllowed: true,
      defaultBranchRef: { name: "main", target: commitAt(sha("b")) },
      object: ({ oid, expression }: any) => objects?.[oid ?? expression],
      issueOrPullRequest: byNumber,
      issue: byNumber,
      pullRequest: byNumber,
      refs,
      ...repository,
    },
  };
  const requests: unknown[] = [];
  api()
    .persist()
    .post("/graphql")
    .reply(async (_path, body: any) => {
      if (requests.push(body) >= (outage ?? Number.POSITIVE_INFINITY)) return [502, "Bad Gateway"];
      const { data, errors } = await graphql({
        schema,
        rootValue,
        source: body.query,
        variableValues: body.variables,
      });
      const typed = errors?.map(({ message, path, originalError }: any) => ({
        type: originalError?.type,
        message,
        path,
      }));
      return [200, { data, errors: typed }];
    });
  return requests;
}
