/** A repository, its collaborators and its forks. */

import { z } from "zod";
import { ok, repoRoute } from "../call.ts";
import { forkRepository } from "../operations/repositories.ts";
import { found, notAccessible } from "../refusal.ts";
import { userJson } from "../render/accounts.ts";
import { repositoryJson } from "../render/repositories.ts";
import { reading, roleOf, writing } from "../state/access.ts";
import type { Account, Json, Repository, Role } from "../state/model.ts";

function permissionsOf(role: Role | "none"): Record<"pull" | "triage" | "push" | "admin", boolean> {
  const push = role === "write" || role === "admin";
  return { pull: role !== "none", triage: push || role === "triage", push, admin: role === "admin" };
}

function collaboratorJson(account: Account, role: Role | "none"): Json {
  return { ...userJson(account), role_name: role, permissions: permissionsOf(role) };
}

function collaboratorsOf({ collaborators, world }: Repository): Account[] {
  return [...collaborators.keys()].flatMap((login) => world.accounts.get(login) ?? []);
}

export const repositoryRoutes = [
  repoRoute("GET", reading("metadata"), (_, repo) =>
    ok({ ...repositoryJson(repo), parent: repo.parent && repositoryJson(repo.parent) }),
  ),

  repoRoute(
    "GET /collaborators/{username}/permission",
    { ...reading("metadata"), role: "write" },
    (call, repo) => {
      const login = call.param("username");
      const account = found(call.world.accounts.get(login.toLowerCase()), `${login} is not a user`);
      const role = account.type === "User" ? roleOf(repo, account) : "none";
      const answer = call.world.answers.permission;
      if (answer === "refused") throw notAccessible();
      const permission = role === "triage" || answer === "understated" ? "read" : role;
      return ok({ permission, role_name: role, user: collaboratorJson(account, role) });
    },
  ),

  repoRoute("GET /collaborators", { ...reading("metadata"), role: "write" }, (call, repo) => {
    const least = call.choice("permission", ["pull", "triage", "push", "admin"]);
    const accounts = collaboratorsOf(repo).filter((account) => permissionsOf(roleOf(repo, account))[least]);
    return call.page(accounts, (account) => collaboratorJson(account, roleOf(repo, account)));
  }),

  repoRoute("POST /forks", writing("administration", "read"), (call, repo) => {
    const { name } = call.body(z.object({ name: z.string().optional() }));
    return { status: 202, json: repositoryJson(forkRepository(repo, call.actor, name)) };
  }),
];
