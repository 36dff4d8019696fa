/** The ways in which a repository or an issue moves, or slips out of the App's reach. */

import { issueJson } from "../render/issues.ts";
import type { Issue, Repository, World } from "../state/model.ts";
import { accountNamed } from "../state/world.ts";
import { announce } from "./announce.ts";

/**
 * Renames or transfers a repository. GitHub redirects the old name until it is reused, but the stand-in does
 * not.
 */
export function moveRepository(repo: Repository, fullName: string): void {
  const { world } = repo;
  const [owner = "", name = ""] = fullName.split("/");
  world.repositories.delete(repo.fullName.toLowerCase());
  world.repositories.set(fullName.toLowerCase(), repo);
  Object.assign(repo, {
    owner: accountNamed(world, owner, "Organization"),
    name,
    fullName,
    url: `${world.origin}/repos/${fullName}`,
    htmlUrl: `${world.origin}/${fullName}`,
  });
}

export function setSuspended(world: World, isSuspended: boolean): void {
  world.suspendedAt = isSuspended ? world.timestamp() : undefined;
}

/** Deletes an issue, whose number is never reused. A transferred issue looks the same to its old repository. */
export function deleteIssue(issue: Issue): void {
  const { repo, parent } = issue;
  announce(repo, repo.owner, "issues", { action: "deleted", issue: issueJson(issue) });
  issue.isDeleted = true;
  if (parent) parent.subIssues = parent.subIssues.filter((child) => child !== issue);
  for (const child of issue.subIssues) child.parent = undefined;
  for (const node of [issue, ...issue.comments]) repo.world.nodes.delete(node.nodeId);
  issue.comments = [];
}
