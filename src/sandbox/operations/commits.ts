/** Commits that GitHub makes on someone's behalf. */

import { mergeTrees } from "../git/merge.ts";
import type { CommitDraft, Signature } from "../git/objects.ts";
import { writeFiles } from "../git/trees.ts";
import type { Account, Repository } from "../state/model.ts";

type Content = Pick<CommitDraft, "tree" | "parents" | "message">;

export function signatureOf(repo: Repository, { id, login }: Account): Signature {
  return { name: login, email: `${id}+${login}@users.noreply.github.com`, date: repo.world.timestamp() };
}

export function signedCommit(repo: Repository, by: Account, content: Content): string {
  const author = signatureOf(repo, by);
  const committer = { name: "GitHub", email: "noreply@github.com", date: author.date };
  return repo.objects.writeCommit({ ...content, author, committer, verified: true });
}

/** Only an App's commits are signed. */
export function commitAs(repo: Repository, by: Account, content: Content): string {
  if (by.type === "Bot") return signedCommit(repo, by, content);
  const author = signatureOf(repo, by);
  return repo.objects.writeCommit({ ...content, author, committer: author, verified: false });
}

export function commitFilesOn(
  repo: Repository,
  by: Account,
  parent: string | undefined,
  { files, message }: { files: ReadonlyMap<string, Uint8Array | string | null>; message: string },
): string {
  const tree = writeFiles(repo.objects, parent && repo.objects.commit(parent).tree, files);
  return commitAs(repo, by, { tree, parents: parent ? [parent] : [], message });
}

/** Undefined if the two conflict. */
export function mergeCommit(
  repo: Repository,
  by: Account,
  parents: readonly [string, string],
  message: string,
): string | undefined {
  const tree = mergeTrees(repo.objects, ...parents);
  return tree && signedCommit(repo, by, { tree, parents, message });
}
