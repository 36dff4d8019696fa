/** Refs, commits, trees and blobs. */

import { commitsBetween } from "../git/history.ts";
import { entryAt } from "../git/trees.ts";
import { Refusal } from "../refusal.ts";
import { gitNodeId } from "../render/commits.ts";
import { pullsOf, resolveCommit } from "../state/lookup.ts";
import { pullsHolding } from "../state/merge-rules.ts";
import type { Repository } from "../state/model.ts";
import { rollupView, suitesView } from "./checks.ts";
import { pullState } from "./pulls.ts";
import { connection, type Paging, records, type Scene, type View } from "./view.ts";

/** Git looks this far for a NUL to tell whether a file is binary. */
const BINARY_PROBE_BYTES = 8000;

/** Reads `REVISION` or `REVISION:PATH`. */
export function resolveExpression(repo: Repository, expression: string): string | undefined {
  const [, revision = "", path] = /^([^:]*)(?::(.*))?$/s.exec(expression) ?? [];
  if (path === undefined && repo.objects.typeOf(revision)) return revision;
  const commit = resolveCommit(repo, revision);
  if (!commit || path === undefined) return commit;
  return entryAt(repo.objects, repo.objects.commit(commit).tree, path)?.sha;
}

export function refView(scene: Scene, repo: Repository, ref: string): View | null {
  const sha = repo.refs.get(ref);
  if (!sha) return null;
  const [, prefix, name] = /^(refs\/[^/]+\/)(.*)$/.exec(ref) ?? [];
  return {
    __typename: "Ref",
    id: gitNodeId(repo, ref),
    prefix,
    name,
    target: () => objectView(scene, repo, sha),
    refUpdateRule: () => updateRuleView(scene, repo, name ?? ""),
    associatedPullRequests: (args: Paging & { states?: string[] }) => {
      const { states } = args;
      const pulls = pullsOf(repo).filter((pull) => pull.headRepo === repo && pull.headRef === name);
      return records(
        scene,
        pulls.filter((pull) => states?.includes(pullState(pull)) ?? true),
        args,
      );
    },
  };
}

/** Whether the caller is shown a branch's classic protection. */
export function seesProtection({ caller, world }: Scene): boolean {
  return caller.kind === "user" || world.answers.classicProtection === "shown";
}

function updateRuleView(scene: Scene, repo: Repository, branch: string): View | null {
  if (!seesProtection(scene)) {
    if (scene.world.answers.classicProtection === "null") return null;
    throw new Refusal(403, "Resource not accessible by integration");
  }
  const rules = repo.protections.get(branch);
  if (!rules) return null;
  return {
    pattern: branch,
    requiredApprovingReviewCount: rules.approvals ?? null,
    requiredStatusCheckContexts: (rules.requiredChecks ?? []).map(({ context }) => context),
    requiresConversationResolution: rules.resolveThreads === true,
    requiresLinearHistory: rules.linearHistory === true,
    requiresSignatures: rules.signatures === true,
  };
}

export function objectView(scene: Scene, repo: Repository, oid: string): View | null {
  const common = { id: gitNodeId(repo, oid), oid, abbreviatedOid: oid.slice(0, 7) };
  switch (repo.objects.typeOf(oid)) {
    case "commit":
      return { ...common, ...commitFields(scene, repo, oid) };
    case "tag":
      return { ...common, __typename: "Tag", target: () => objectView(scene, repo, repo.objects.peel(oid)) };
    case "blob":
      return { ...common, ...blobFields(repo.objects.blob(oid)) };
    case "tree":
      return {
        ...common,
        __typename: "Tree",
        entries: () =>
          repo.objects.tree(oid).map(({ name, type, mode, sha }) => ({
            name,
            type,
            mode: Number.parseInt(mode, 8),
            oid: sha,
            object: () => objectView(scene, repo, sha),
          })),
      };
    default:
      return null;
  }
}

function blobFields(bytes: Buffer): View {
  const isBinary = bytes.subarray(0, BINARY_PROBE_BYTES).includes(0);
  const text = (): string | null => (isBinary ? null : bytes.toString());
  return { __typename: "Blob", byteSize: bytes.length, isBinary, isTruncated: false, text };
}

function commitFields(scene: Scene, repo: Repository, sha: string): View {
  const { message, parents, tree, author, committer } = repo.objects.commit(sha);
  return {
    __typename: "Commit",
    url: `${repo.htmlUrl}/commit/${sha}`,
    message,
    messageHeadline: message.split("\n", 1)[0],
    author,
    committer,
    authoredDate: author.date,
    committedDate: committer.date,
    tree: () => objectView(scene, repo, tree),
    parents: (args: Paging) => connection(parents, args, (parent) => objectView(scene, repo, parent)),
    history: (args: Paging) =>
      connection(commitsBetween(repo.objects, undefined, sha).reverse(), args, (commit) =>
        objectView(scene, repo, commit.sha),
      ),
    statusCheckRollup: () => rollupView(scene, repo, sha),
    checkSuites: (args: Paging) => suitesView(scene, repo, sha, args),
    associatedPullRequests: (args: Paging) => records(scene, pullsHolding(repo, sha), args),
  };
}
