import { z } from "zod";
import { CONFIG_PATHS } from "../../core/config/location.ts";
import {
  type Issue,
  MERGE_METHODS,
  type MergeMethod,
  type Pull,
  type Repository,
  type Snapshot,
  type SnapshotScope,
} from "../../core/model/snapshot.ts";
import { parseReply } from "../client/api.ts";
import { type Context, nameOf } from "../client/context.ts";
import { inBatches, type Sizes } from "../client/query-sizes.ts";
import { RepositoryGone } from "../errors.ts";
import { aliasOf, type Item, PAGES, snapshotDocument } from "./documents.ts";
import { completeIssue, issueNode } from "./issue.ts";
import { refuseNamesake, withoutMissing } from "./missing.ts";
import { branchNode, fileNode, oidNode } from "./nodes.ts";
import { connection, Pager, queryPages } from "./pages.ts";
import { completePull, pullNode } from "./pull.ts";

/** Twenty items use at most about 70,000 of GitHub's 500,000 nodes. Its 10-second time limit is the tighter one. */
const ITEMS_PER_QUERY: Sizes = { name: "snapshot", steps: [20, 10, 5, 2, 1] };

const REQUEST = "the snapshot query";
const HEADS = "refs/heads/";

const repositoryNode = z.object({
  databaseId: z.int(),
  url: z.string(),
  squashMergeAllowed: z.boolean(),
  mergeCommitAllowed: z.boolean(),
  rebaseMergeAllowed: z.boolean(),
  defaultBranchRef: z.object({ name: z.string(), target: oidNode }).nullable(),
  yml: fileNode,
  yaml: fileNode,
  pullHead: oidNode.nullable(),
  pullYml: fileNode,
  pullYaml: fileNode,
});

const itemNode = z.discriminatedUnion("__typename", [issueNode, pullNode]);
const replySchema = z.object({ repository: z.looseObject({}) });

const BRANCHES = { noun: "branches", query: PAGES.branches, node: branchNode };

interface Reply {
  readonly fields: Readonly<Record<string, unknown>>;
  readonly nodes: readonly z.infer<typeof itemNode>[];
}

export async function readSnapshot(
  context: Context,
  number: number,
  scope: SnapshotScope,
): Promise<Snapshot> {
  const inScope = (kind: Item["kind"], numbers: readonly number[]): Item[] =>
    [...new Set(numbers)].filter((other) => other !== number).map((other) => ({ kind, number: other }));
  // Pull requests come first, so that their heads are read at the same moment as the branches.
  const items: Item[] = [
    { kind: "key", number },
    ...inScope("pull", scope.pulls),
    ...inScope("issue", scope.issues),
  ];
  const refPrefix = scope.branchPrefix === null ? null : HEADS + scope.branchPrefix;

  const replies = await inBatches(context, ITEMS_PER_QUERY, items, (batch, isFirst) =>
    queryItems(context, batch, isFirst ? refPrefix : null),
  );
  const [first] = replies;
  const own = parseReply(repositoryNode, first.fields, REQUEST);
  const repository = toRepository(context, own);
  const branches = refPrefix === null ? new Map() : await readBranches(context, refPrefix, first.fields.refs);
  const nodes = replies.flatMap((reply) => reply.nodes);

  const issues: Issue[] = [];
  const pulls: Pull[] = [];
  for (const node of nodes) {
    if (node.__typename === "Issue") issues.push(await completeIssue(context, node));
    else pulls.push(await completePull(context, node));
  }
  const pull = pulls.find((one) => one.number === number);
  return { repository, issues, pulls, branches, mayChangeConfig: !!pull && !hasSameConfig(own, pull) };
}

/** Whether a pull request has the default branch's config. If its ref lags behind its head, the answer is no. */
function hasSameConfig(node: z.infer<typeof repositoryNode>, { head }: Pull): boolean {
  return (
    node.pullHead?.oid === head &&
    node.pullYml?.blob === node.yml?.blob &&
    node.pullYaml?.blob === node.yaml?.blob
  );
}

/**
 * The git expressions for a pull request's head and config. For an issue they match nothing, which is no
 * error.
 */
function expressionsFor(number: number): Record<string, string> {
  const ref = `refs/pull/${number}/head`;
  return { pullHead: ref, pullYml: `${ref}:${CONFIG_PATHS[0]}`, pullYaml: `${ref}:${CONFIG_PATHS[1]}` };
}

async function queryItems(
  context: Context,
  items: readonly Item[],
  refPrefix: string | null,
): Promise<Reply> {
  const numbers = Object.fromEntries(items.map(({ number }, index) => [aliasOf(index), number]));
  const aliases = Object.keys(numbers);
  const variables = {
    ...context.at,
    ...numbers,
    ...(items[0]?.kind === "key" ? expressionsFor(items[0].number) : {}),
    ...(refPrefix === null ? {} : { refPrefix }),
  };
  const document = snapshotDocument(items, refPrefix !== null);
  // A batch that is too heavy is split first. Only a lone item has its pages made smaller.
  const reply =
    items.length > 1 ? context.api.query(document, variables) : queryPages(context, document, variables);
  const { data, gone } = await reply.then(
    (whole) => ({ data: whole, gone: new Set<string>() }),
    (error: unknown) => withoutMissing(context, error, aliases),
  );
  const fields = parseReply(replySchema, data, REQUEST).repository;
  const present = aliases.filter((alias) => !gone.has(alias));
  return { fields, nodes: present.map((alias) => parseReply(itemNode, fields[alias], REQUEST)) };
}

function toRepository(context: Context, node: z.infer<typeof repositoryNode>): Repository {
  refuseNamesake(context, node.databaseId);
  if (!node.defaultBranchRef) throw new RepositoryGone(`${nameOf(context)} is empty. Push a first commit.`);
  const allowed: Record<MergeMethod, boolean> = {
    squash: node.squashMergeAllowed,
    merge: node.mergeCommitAllowed,
    rebase: node.rebaseMergeAllowed,
  };
  return {
    url: node.url,
    defaultBranch: node.defaultBranchRef.name,
    defaultHead: node.defaultBranchRef.target.oid,
    configFiles: CONFIG_PATHS.flatMap((path, index) => {
      const file = [node.yml, node.yaml][index];
      return file ? [{ path, ...file }] : [];
    }),
    configBlob: (node.yml ?? node.yaml)?.blob ?? null,
    mergeMethods: MERGE_METHODS.filter((method) => allowed[method]),
  };
}

async function readBranches(
  context: Context,
  refPrefix: string,
  page: unknown,
): Promise<Map<string, string>> {
  const pager = new Pager(context);
  const refs = await pager.all(BRANCHES, { refPrefix }, parseReply(connection(branchNode), page, REQUEST));
  // A branch that is left out would pass for a deleted one.
  if (pager.overflow)
    throw new Error(`${nameOf(context)} has ${pager.overflow} under ${refPrefix}. Delete some.`);
  if (pager.withheld.length > 0)
    throw new Error(`GitHub does not show every branch of ${nameOf(context)} under ${refPrefix}.`);
  // GitHub does not document whether `name` repeats the part of the prefix that follows `refs/heads/`.
  return new Map(
    refs.map(({ prefix, name, head }) => {
      const ref = (prefix + name).startsWith(refPrefix) ? prefix + name : refPrefix + name;
      return [ref.slice(HEADS.length), head];
    }),
  );
}
