/** Who may do what: people by their role, Apps and jobs by their token's permissions. */

import { Refusal } from "../refusal.ts";
import type { Account, Permissions, Repository, Role } from "./model.ts";

export type Caller =
  | { readonly kind: "anonymous" }
  | { readonly kind: "jwt" }
  | { readonly kind: "user"; readonly account: Account }
  | {
      readonly kind: "integration";
      readonly account: Account;
      readonly permissions: Permissions;
      covers(repo: Repository): boolean;
    };

export interface Need {
  /** A token needs any one of these. */
  readonly scopes: readonly string[];
  readonly level: "read" | "write";
  /** The least role that a person needs. */
  readonly role: Role;
}

const RANK: Record<Role, number> = { read: 0, triage: 1, write: 2, admin: 3 };

export function reading(...scopes: string[]): Need {
  return { scopes, level: "read", role: "read" };
}

export function writing(scopes: string | readonly string[], role: Role = "write"): Need {
  return { scopes: [scopes].flat(), level: "write", role };
}

/** An account's role. Anyone who is not a collaborator counts as a reader. */
export function roleOf(repo: Repository, account: Account): Role {
  return repo.collaborators.get(account.login.toLowerCase()) ?? "read";
}

/** Whether the repository exists for this caller. A private one is hidden from all who have no access. */
export function canSee(caller: Caller, repo: Repository): boolean {
  if (!repo.isPrivate) return true;
  if (caller.kind === "user") return repo.collaborators.has(caller.account.login.toLowerCase());
  return caller.kind === "integration" && caller.covers(repo);
}

export function may(caller: Caller, repo: Repository, need: Need): boolean {
  if (!canSee(caller, repo)) return false;
  switch (caller.kind) {
    case "jwt":
      return false;
    case "anonymous":
      return need.level === "read" && need.role === "read";
    case "user":
      return RANK[roleOf(repo, caller.account)] >= RANK[need.role];
    case "integration":
      if (!caller.covers(repo)) return need.level === "read" && need.role === "read";
      return need.scopes.some((scope) => {
        const granted = scope === "metadata" ? "read" : caller.permissions[scope];
        return granted === "write" || granted === need.level;
      });
  }
}

export function authorize(caller: Caller, repo: Repository, need: Need): void {
  if (!canSee(caller, repo)) throw new Refusal(404, "Not Found");
  if (repo.isArchived && need.level === "write")
    throw new Refusal(403, "Repository was archived so is read-only.");
  if (may(caller, repo, need)) return;
  actorOf(caller);
  throw new Refusal(
    403,
    caller.kind === "user"
      ? `Must have ${need.role} access to ${repo.fullName}.`
      : "Resource not accessible by integration",
  );
}

/** Authorizes git and Git LFS, which send a password only once a 401 has asked for it. */
export function authorizeGit(caller: Caller, repo: Repository, level: Need["level"]): void {
  if (repo.isPrivate) actorOf(caller);
  authorize(caller, repo, level === "write" ? writing("contents") : reading("contents"));
}

/** Authorizes what an author may do to their own work, and others may do only with the role in `need`. */
export function authorizeOwn(caller: Caller, work: { repo: Repository; author: Account }, need: Need): void {
  authorize(caller, work.repo, actorOf(caller) === work.author ? { ...need, role: "read" } : need);
}

export function accountOf(caller: Caller): Account | undefined {
  return "account" in caller ? caller.account : undefined;
}

export function actorOf(caller: Caller): Account {
  const account = accountOf(caller);
  if (account) return account;
  throw new Refusal(401, caller.kind === "jwt" ? "Bad credentials" : "Requires authentication");
}

export function scopeOf(topic: { readonly kind: "Issue" | "Pull" }): string {
  return topic.kind === "Pull" ? "pull_requests" : "issues";
}
