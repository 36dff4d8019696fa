import { createHash } from "node:crypto";
import { z } from "zod";
import { CONFIG_PATHS } from "../../core/config/location.ts";
import { taskOfBranch } from "../../core/model/branches.ts";
import { parseReply } from "../client/api.ts";
import { type Context, nameOf, timestamp } from "../client/context.ts";
import { graphqlErrorsOf } from "../client/failures.ts";
import { inBatches, type Sizes } from "../client/query-sizes.ts";
import { RepositoryGone } from "../errors.ts";
import { aliasOf } from "../snapshot/documents.ts";
import { refuseNamesake, withoutMissing } from "../snapshot/missing.ts";
import { branchNode, oidNode, queuedNode, shownNodes } from "../snapshot/nodes.ts";

/** One cheap look at a repository: enough to tell whether anything has changed, but not what it means. */
export interface Probe {
  readonly defaultHead: string;
  /** The head of each branch that was asked for and exists. */
  readonly heads: ReadonlyMap<string, string>;
  readonly config: string;
  /** The issues and pull requests that changed last. */
  readonly newest: readonly {
    readonly number: number;
    readonly isPull: boolean;
    readonly updatedAt: number;
  }[];
  /** The pull requests in the default branch's merge queue. */
  readonly queued: readonly number[];
  /**
   * A digest of each watched item's state that can change without moving `updated_at`. Null if it needs a
   * second page.
   */
  readonly watched: ReadonlyMap<number, { readonly digest: string | null; readonly isIssue: boolean }>;
  /** A digest of each task's branches, or null if the branches cannot all be read. */
  readonly branches: ReadonlyMap<number, string> | null;
}

/** Each item opens six connections, and GitHub charges a point for about every hundred. */
const ITEMS_PER_QUERY: Sizes = { name: "probe", steps: [50, 25, 12, 6, 3, 1] };
const REQUEST = "the sweep's query";

const newest = (count: number): string =>
  `(first: ${count}, orderBy: { field: UPDATED_AT, direction: DESC }) { nodes { number updatedAt } }`;
const MORE = "pageInfo { hasNextPage }";

const REPOSITORY = `
  databaseId isArchived defaultBranchRef { target { oid } }
  yml: object(expression: "HEAD:${CONFIG_PATHS[0]}") { oid }
  yaml: object(expression: "HEAD:${CONFIG_PATHS[1]}") { oid }
  issues${newest(5)}
  refs(refPrefix: "refs/heads/slicewise/", first: 100) { ${MORE} nodes { prefix name target { oid } } }`;

/** This may be the only list in which a new inline comment shows, so it is longer than that of issues. */
const PULLS = `
  pullRequests${newest(50)}
  mergeQueue { entries(first: 100) { nodes { position pullRequest { number } } } }`;

const WATCHED = `fragment Watched on IssueOrPullRequest {
  __typename
  ... on Issue { closed }
  ... on PullRequest {
    state updatedAt headRefOid mergeStateStatus reviewDecision mergeQueueEntry { headCommit { oid } }
    comments(last: 20) { nodes { id lastEditedAt isMinimized } }
    reviews(last: 20) { nodes { state lastEditedAt isMinimized } }
    reviewThreads(first: 100) { ${MORE} nodes { isResolved resolvedBy { login } } }
    commits(last: 1) { nodes { commit {
      checkSuites(first: 100) { ${MORE} nodes { status conclusion } }
      statusCheckRollup { contexts(first: 100) {
        ${MORE}
        nodes { ... on CheckRun { databaseId status conclusion } ... on StatusContext { context state } }
      } }
    } } }
  }
}`;

function probeDocument(itemCount: number, ofRepository: string, refs: readonly string[]): string {
  const aliases = Array.from({ length: itemCount }, (_item, index) => aliasOf(index));
  const variables = ["$owner: String!", "$repo: String!", ...aliases.map((alias) => `$${alias}: Int!`)];
  const items = aliases.map((alias) => `${alias}: issueOrPullRequest(number: $${alias}) { ...Watched }`);
  variables.push(...refs.map((alias) => `$${alias}: String!`));
  items.push(...refs.map((alias) => `${alias}: ref(qualifiedName: $${alias}) { target { oid } }`));
  return `query Probe(${variables.join(", ")}) {
    repository(owner: $owner, name: $repo) { ${ofRepository} ${items.join("\n")} }
  } ${itemCount > 0 ? WATCHED : ""}`;
}

const refNode = z.object({ target: oidNode }).nullable();
const newestNode = shownNodes(z.object({ number: z.int(), updatedAt: timestamp }));

const repositoryNode = z.object({
  databaseId: z.int(),
  isArchived: z.boolean(),
  defaultBranchRef: refNode,
  yml: oidNode.nullable(),
  yaml: oidNode.nullable(),
  issues: newestNode,
  pullRequests: newestNode.optional(),
  mergeQueue: z.object({ entries: shownNodes(queuedNode).nullable() }).nullish(),
  refs: z.object({
    pageInfo: z.object({ hasNextPage: z.boolean() }),
    nodes: z.array(branchNode.nullable()),
  }),
});

const itemNode = z.looseObject({ __typename: z.string() }).nullable();
const replySchema = z.object({ repository: z.looseObject({}) });

export async function readProbe(
  context: Context,
  numbers: readonly number[],
  branches: readonly string[],
): Promise<Probe> {
  const watched = new Map<number, { digest: string | null; isIssue: boolean }>();

  async function query(batch: readonly number[], isFirst: boolean): Promise<Record<string, unknown>> {
    const refs = Object.fromEntries(
      isFirst ? branches.map((name, index) => [`ref${index}`, `refs/heads/${name}`]) : [],
    );
    const variables = Object.fromEntries(batch.map((number, index) => [aliasOf(index), number]));
    const send = (ofRepository: string): Promise<unknown> =>
      context.api
        .query(probeDocument(batch.length, ofRepository, Object.keys(refs)), {
          ...context.at,
          ...variables,
          ...refs,
        })
        .catch((error: unknown) => withoutMissing(context, error, Object.keys(variables)).data);
    const data = await send(isFirst ? REPOSITORY + PULLS : "").catch((error: unknown) => {
      if (!refusesPulls(error)) throw error;
      return send(REPOSITORY);
    });
    const fields = parseReply(replySchema, data, REQUEST).repository;
    for (const [alias, number] of Object.entries(variables)) {
      const item = parseReply(itemNode, fields[alias], REQUEST);
      const json = JSON.stringify(item);
      const digest = json.includes('"hasNextPage":true') ? null : digestOf(json);
      watched.set(number, { digest, isIssue: item?.__typename === "Issue" });
    }
    return fields;
  }

  const [first] = await inBatches(context, ITEMS_PER_QUERY, numbers, query);
  const node = parseReply(repositoryNode, first, REQUEST);
  refuseNamesake(context, node.databaseId);
  if (node.isArchived) throw new RepositoryGone(`${nameOf(context)} is archived.`);

  return {
    defaultHead: node.defaultBranchRef?.target.oid ?? "",
    heads: new Map(
      branches.flatMap((name, index) => {
        const ref = parseReply(refNode, first[`ref${index}`], REQUEST);
        return ref ? [[name, ref.target.oid]] : [];
      }),
    ),
    config: [node.yml?.oid, node.yaml?.oid].join(),
    newest: [
      ...node.issues.map((issue) => ({ ...issue, isPull: false })),
      ...(node.pullRequests ?? []).map((pull) => ({ ...pull, isPull: true })),
    ],
    queued: node.mergeQueue?.entries?.map(({ number }) => number) ?? [],
    watched,
    branches: digestsByTask(node.refs),
  };
}

/** GitHub may refuse these fields where pull requests are switched off, and the issues must still be swept. */
function refusesPulls(error: unknown): boolean {
  return graphqlErrorsOf(error).some(
    ({ type, path }) =>
      (type === "FORBIDDEN" || type === "NOT_FOUND") &&
      (path?.[1] === "pullRequests" || path?.[1] === "mergeQueue"),
  );
}

function digestsByTask({
  pageInfo,
  nodes,
}: z.infer<typeof repositoryNode>["refs"]): Map<number, string> | null {
  const refs = nodes.filter((ref) => ref !== null);
  if (pageInfo.hasNextPage || refs.length < nodes.length) return null;
  const digests = new Map<number, string>();
  for (const { name, head } of refs) {
    // GitHub does not document whether `name` repeats the prefix.
    const task = taskOfBranch(name) ?? taskOfBranch(`slicewise/${name}`);
    if (task !== null) digests.set(task, digestOf(`${digests.get(task) ?? ""} ${name} ${head}`));
  }
  return digests;
}

function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("base64url").slice(0, 16);
}
