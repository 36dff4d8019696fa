/** Commits that GitHub makes on someone's behalf. */

import { commitsBetween } from "../git/history.ts";
import { attemptMerge, mergeTrees } from "../git/merge.ts";
import type { CommitDraft, Signature } from "../git/objects.ts";
import { editTree, entryAt, writeFiles } from "../git/trees.ts";
import { found, Refusal } from "../refusal.ts";
import type { Account, Repository } from "../state/model.ts";

type Content = Pick<CommitDraft, "tree" | "parents" | "message">;

function mailDomain({ world }: Repository): string {
  return world.isEnterpriseServer ? "github.example.com" : "github.com";
}

export function signatureOf(repo: Repository, { id, login }: Account): Signature {
  return {
    name: login,
    email: `${id}+${login}@users.noreply.${mailDomain(repo)}`,
    date: repo.world.timestamp(),
  };
}

export function signedCommit(repo: Repository, by: Account, content: Content): string {
  const author = signatureOf(repo, by);
  const committer = { name: "GitHub", email: `noreply@${mailDomain(repo)}`, date: author.date };
  return repo.objects.writeCommit({ ...content, author, committer, verified: true });
}

/** Commits as an account. GitHub signs the commit only if that account is an App's. */
export function commitAs(repo: Repository, by: Account, content: Content): string {
  if (by.type === "Bot") return signedCommit(repo, by, content);
  const author = signatureOf(repo, by);
  return repo.objects.writeCommit({ ...content, author, committer: author, verified: false });
}

export interface FilesDraft {
  /** The contents by path, where null deletes a file. */
  readonly files: ReadonlyMap<string, Uint8Array | string | null>;
  readonly message: string;
  /** Paths to make executable. */
  readonly executable?: readonly string[];
  /** A second parent. `files` go on top of the merge, and must settle any conflict. */
  readonly merge?: string;
  /** Signs the commit as if with a key that GitHub knows. An App's commits are signed anyway. */
  readonly signed?: boolean;
}

export function commitFilesOn(
  repo: Repository,
  by: Account,
  parent: string | undefined,
  { files, message, executable = [], merge, signed }: FilesDraft,
): string {
  const { objects } = repo;
  const base =
    parent && merge ? mergeUnder(repo, parent, merge, files) : parent && objects.commit(parent).tree;
  const written = writeFiles(objects, base, files);
  const modes = executable.map((path) => {
    const { sha } = found(entryAt(objects, written, path), `There is no ${path} to make executable.`);
    return { path, mode: "100755", sha };
  });
  const parents = [parent, merge].filter((sha) => sha !== undefined);
  return (signed ? signedCommit : commitAs)(repo, by, {
    tree: editTree(objects, written, modes),
    parents,
    message,
  });
}

function mergeUnder(repo: Repository, ours: string, theirs: string, files: FilesDraft["files"]): string {
  const { tree, conflicts } = attemptMerge(repo.objects, ours, theirs);
  const open = conflicts.filter((path) => !files.has(path));
  if (open.length > 0)
    throw new Refusal(409, `The merge conflicts. Give the contents of ${open.join(", ")}.`);
  return tree;
}

/** Replays `head`'s own commits onto `onto`, unsigned and without merges. It gives undefined if one conflicts. */
export function rebaseCommits(repo: Repository, by: Account, onto: string, head: string): string | undefined {
  const { objects } = repo;
  const committer = signatureOf(repo, by);
  let tip = onto;
  for (const commit of commitsBetween(objects, onto, head)) {
    if (commit.parents.length > 1) continue;
    const draft = { ...commit, committer, verified: false };
    // To cherry-pick, put the tip's files on the commit's own parent: a merge then brings just this commit's
    // change.
    const sibling = objects.writeCommit({ ...draft, tree: objects.commit(tip).tree, message: "Rebase" });
    const tree = mergeTrees(objects, sibling, commit.sha);
    if (!tree) return undefined;
    tip = objects.writeCommit({ ...draft, tree, parents: [tip] });
  }
  return tip;
}

/** Makes a signed merge commit, or gives undefined if the parents conflict. */
export function mergeCommit(
  repo: Repository,
  by: Account,
  parents: readonly [string, string],
  message: string,
): string | undefined {
  const tree = mergeTrees(repo.objects, ...parents);
  return tree && signedCommit(repo, by, { tree, parents, message });
}
