/** Commits, refs and diffs, as REST and webhooks show them. */

import type { FileDiff } from "../git/diff.ts";
import type { Commit, Signature } from "../git/objects.ts";
import type { Json, Repository } from "../state/model.ts";
import { isProtected } from "../state/rulesets.ts";
import { userJson } from "./accounts.ts";

export function gitNodeId(repo: Repository, name: string): string {
  return `G_${Buffer.from(`${repo.fullName}:${name}`).toString("base64url")}`;
}

export function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}

function pointerJson(repo: Repository, sha: string, collection: string): Json {
  return { sha, url: `${repo.url}/${collection}/${sha}`, html_url: `${repo.htmlUrl}/commit/${sha}` };
}

function contentJson(repo: Repository, commit: Commit): Json {
  return {
    url: `${repo.url}/git/commits/${commit.sha}`,
    author: commit.author,
    committer: commit.committer,
    message: commit.message,
    tree: { sha: commit.tree, url: `${repo.url}/git/trees/${commit.tree}` },
    verification: {
      verified: commit.verified,
      reason: commit.verified ? "valid" : "unsigned",
      signature: null,
      payload: null,
      verified_at: commit.verified ? commit.committer.date : null,
    },
  };
}

export function gitCommitJson(repo: Repository, sha: string): Json {
  const commit = repo.objects.commit(sha);
  return {
    ...pointerJson(repo, sha, "git/commits"),
    ...contentJson(repo, commit),
    node_id: gitNodeId(repo, sha),
    parents: commit.parents.map((parent) => pointerJson(repo, parent, "git/commits")),
  };
}

export function commitJson(repo: Repository, sha: string): Json {
  const commit = repo.objects.commit(sha);
  // GitHub picks the account by the e-mail address, whoever really made the commit.
  const accountJson = ({ email }: Signature): Json | null => {
    const login = /^\d+\+(.+)@users\.noreply\./.exec(email)?.[1] ?? "";
    const account = repo.world.accounts.get(login.toLowerCase());
    return account ? userJson(account) : null;
  };
  return {
    ...pointerJson(repo, sha, "commits"),
    node_id: gitNodeId(repo, sha),
    comments_url: `${repo.url}/commits/${sha}/comments`,
    commit: { ...contentJson(repo, commit), comment_count: 0 },
    author: accountJson(commit.author),
    committer: accountJson(commit.committer),
    parents: commit.parents.map((parent) => pointerJson(repo, parent, "commits")),
  };
}

export function simpleCommitJson(repo: Repository, sha: string): Json {
  const { tree, message, author, committer } = repo.objects.commit(sha);
  return {
    id: sha,
    tree_id: tree,
    message,
    timestamp: committer.date,
    author: { name: author.name, email: author.email },
    committer: { name: committer.name, email: committer.email },
  };
}

export function fileDiffJson(repo: Repository, head: string, file: FileDiff): Json {
  const path = encodePath(file.path);
  return {
    sha: file.sha,
    filename: file.path,
    previous_filename: file.previousPath,
    status: file.status,
    additions: file.additions,
    deletions: file.deletions,
    changes: file.additions + file.deletions,
    patch: file.patch,
    blob_url: `${repo.htmlUrl}/blob/${head}/${path}`,
    raw_url: `${repo.htmlUrl}/raw/${head}/${path}`,
    contents_url: `${repo.url}/contents/${path}?ref=${head}`,
  };
}

export function refJson(repo: Repository, ref: string, sha: string): Json {
  const type = repo.objects.typeOf(sha);
  return {
    ref,
    node_id: gitNodeId(repo, ref),
    url: `${repo.url}/git/${encodePath(ref)}`,
    object: { type, sha, url: `${repo.url}/git/${type}s/${sha}` },
  };
}

export function branchJson(repo: Repository, { name, sha }: { name: string; sha: string }): Json {
  const commit = { sha, url: `${repo.url}/commits/${sha}` };
  return { name, commit, protected: isProtected(repo, name) };
}
