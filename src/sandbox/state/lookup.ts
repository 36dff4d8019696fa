/** Finding records by what a request calls them. */

import { entryAt } from "../git/trees.ts";
import { found, Refusal } from "../refusal.ts";
import type { Account, Node, Pull, Repository, Review, ReviewComment, Topic, World } from "./model.ts";
import { nodeIdOf } from "./world.ts";

type Owned = Extract<Node, { repo: Repository }>;

export function repositoryNamed(world: World, fullName: string): Repository {
  return found(
    world.repositories.get(fullName.toLowerCase()),
    `Could not resolve to a Repository with the name '${fullName}'.`,
  );
}

export function findById<Kind extends Owned["kind"]>(
  repo: Repository,
  kind: Kind,
  id: number,
): Extract<Owned, { kind: Kind }> {
  const node = repo.world.nodes.get(nodeIdOf(kind, id));
  // A node id encodes its kind, so the cast is sound.
  return found(
    node && "repo" in node && node.repo === repo ? (node as Extract<Owned, { kind: Kind }>) : undefined,
  );
}

export function topicNumbered(repo: Repository, number: number): Topic {
  const topic = found(repo.topics[number - 1]);
  if (topic.isDeleted) throw new Refusal(410, "This issue was deleted");
  return topic;
}

export function pullsOf(repo: Repository): Pull[] {
  return repo.topics.filter((topic) => topic.kind === "Pull");
}

export function openPullsOf(repo: Repository): Pull[] {
  return pullsOf(repo).filter((pull) => !pull.closed);
}

export function branchRef(branch: string): string {
  return `refs/heads/${branch}`;
}

export function shortRefName(ref: string): string {
  return ref.replace(/^refs\/(heads|tags)\//, "");
}

export function tipOf(repo: Repository, branch: string): string | undefined {
  return repo.refs.get(branchRef(branch));
}

export function branchesOf(repo: Repository): { name: string; sha: string }[] {
  return refsUnder(repo, "refs/heads/").map(([ref, sha]) => ({ name: shortRefName(ref), sha }));
}

/** The branch whose head is this commit, or the first by name if there are several. */
export function branchAt(repo: Repository, sha: string): string | null {
  const refs: string[] = [];
  repo.refs.forEach((head, ref) => {
    if (head === sha && ref.startsWith("refs/heads/")) refs.push(ref);
  });
  return refs.sort().map(shortRefName)[0] ?? null;
}

export function refsUnder(repo: Repository, prefix: string): [ref: string, sha: string][] {
  return [...repo.refs].filter(([ref]) => ref.startsWith(prefix)).sort(([a], [b]) => (a < b ? -1 : 1));
}

/** As in git, a tag hides a branch of the same name. */
export function qualifyRef(repo: Repository, name: string): string | undefined {
  if (name === "HEAD") return branchRef(repo.defaultBranch);
  return [name, `refs/${name}`, `refs/tags/${name}`, branchRef(name)].find((ref) => repo.refs.has(ref));
}

/** The commit that a SHA, a branch or a tag names. */
export function resolveCommit(repo: Repository, name: string): string | undefined {
  if (repo.objects.typeOf(name) === "commit") return name;
  const target = repo.refs.get(qualifyRef(repo, name) ?? "");
  return target && repo.objects.peel(target);
}

export function fileText(repo: Repository, commit: string, path: string): string | undefined {
  const entry = entryAt(repo.objects, repo.objects.commit(commit).tree, path);
  return entry?.type === "blob" ? repo.objects.blob(entry.sha).toString() : undefined;
}

/** A pending review, with its comments, exists only for its author. */
export function isVisible(review: Review, viewer: Account | undefined): boolean {
  return review.state !== "PENDING" || review.author === viewer;
}

export function reviewCommentsOf(pull: Pull, viewer: Account | undefined): ReviewComment[] {
  return pull.threads
    .flatMap((thread) => thread.comments)
    .filter((comment) => isVisible(comment.review, viewer))
    .sort((a, b) => a.id - b.id);
}
