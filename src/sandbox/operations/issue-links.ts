/** Sub-issues and blocked-by links. */

import { found, invalid } from "../refusal.ts";
import { issueJson } from "../render/issues.ts";
import { repositoryJson } from "../render/repositories.ts";
import type { Account, Issue, Json } from "../state/model.ts";
import { announce } from "./announce.ts";

const MAX_SUB_ISSUES = 100;
const MAX_LEVELS = 8;
const MAX_DEPENDENCIES = 50;

function lineage(issue: Issue | undefined): Issue[] {
  return issue ? [issue, ...lineage(issue.parent)] : [];
}

function height(issue: Issue): number {
  return 1 + Math.max(0, ...issue.subIssues.map(height));
}

function partyJson(role: string, issue: Issue): Json {
  return { [role]: issueJson(issue), [`${role}_id`]: issue.id, [`${role}_repo`]: repositoryJson(issue.repo) };
}

function announceFamily(parent: Issue, child: Issue, sender: Account, change: "added" | "removed"): void {
  const parties = { ...partyJson("parent_issue", parent), ...partyJson("sub_issue", child) };
  announce(parent.repo, sender, "sub_issues", { action: `sub_issue_${change}`, ...parties });
  announce(child.repo, sender, "sub_issues", { action: `parent_issue_${change}`, ...parties });
}

function announceDependency(
  blocked: Issue,
  blocker: Issue,
  sender: Account,
  change: "added" | "removed",
): void {
  const parties = { ...partyJson("blocked_issue", blocked), ...partyJson("blocking_issue", blocker) };
  announce(blocked.repo, sender, "issue_dependencies", { action: `blocked_by_${change}`, ...parties });
  announce(blocker.repo, sender, "issue_dependencies", { action: `blocking_${change}`, ...parties });
}

function badChild(message: string): Error {
  return invalid("Issue", "sub_issue_id", "custom", message);
}

export function checkRoomForChild(parent: Issue, levels = 1): void {
  if (parent.subIssues.length >= MAX_SUB_ISSUES) {
    throw badChild(`Parent cannot have more than ${MAX_SUB_ISSUES} sub-issues`);
  }
  if (lineage(parent).length + levels > MAX_LEVELS) {
    throw badChild(`Sub-issues cannot be nested more than ${MAX_LEVELS} levels deep`);
  }
}

export function addSubIssue(parent: Issue, child: Issue, actor: Account, replaceParent = false): void {
  if (child.parent === parent || (child.parent && !replaceParent)) {
    throw badChild("Issue may not contain duplicate sub-issues and Sub issue may only have one parent");
  }
  if (lineage(parent).includes(child)) throw badChild("Sub issue may not create a circular reference");
  checkRoomForChild(parent, height(child));
  if (child.parent) removeSubIssue(child.parent, child, actor);
  child.parent = parent;
  parent.subIssues.push(child);
  announceFamily(parent, child, actor, "added");
}

export function removeSubIssue(parent: Issue, child: Issue, actor: Account): void {
  found(parent.subIssues.find((other) => other === child));
  parent.subIssues = parent.subIssues.filter((other) => other !== child);
  child.parent = undefined;
  announceFamily(parent, child, actor, "removed");
}

function waitsFor(issue: Issue, other: Issue): boolean {
  const reached = new Set([issue]);
  for (const step of reached) for (const blocker of step.blockedBy) reached.add(blocker);
  return reached.has(other);
}

export function addBlocker(blocked: Issue, blocker: Issue, actor: Account): void {
  const refuse = (message: string): Error => invalid("Issue", "issue_id", "custom", message);
  if (blocked.blockedBy.includes(blocker)) throw refuse("Target issue has already been taken");
  if (waitsFor(blocker, blocked)) throw refuse("This dependency would create a cycle");
  if (Math.max(blocked.blockedBy.length, blocker.blocking.length) >= MAX_DEPENDENCIES) {
    throw refuse(`An issue cannot have more than ${MAX_DEPENDENCIES} dependencies`);
  }
  blocked.blockedBy.push(blocker);
  blocker.blocking.push(blocked);
  announceDependency(blocked, blocker, actor, "added");
}

export function removeBlocker(blocked: Issue, blocker: Issue, actor: Account): void {
  found(blocked.blockedBy.find((other) => other === blocker));
  blocked.blockedBy = blocked.blockedBy.filter((other) => other !== blocker);
  blocker.blocking = blocker.blocking.filter((other) => other !== blocked);
  announceDependency(blocked, blocker, actor, "removed");
}
