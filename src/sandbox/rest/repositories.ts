/** A repository, its collaborators and its forks. */

import { z } from "zod";
import { ok, repoRoute } from "../call.ts";
import { forkRepository } from "../operations/repositories.ts";
import { found } from "../refusal.ts";
import { userJson } from "../render/accounts.ts";
import { repositoryJson } from "../render/repositories.ts";
import { reading, roleOf, writing } from "../state/access.ts";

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
      const user = { ...userJson(account), role_name: role };
      return ok({ permission: role === "triage" ? "read" : role, role_name: role, user });
    },
  ),

  repoRoute("POST /forks", writing("administration", "read"), (call, repo) => {
    const { name } = call.body(z.object({ name: z.string().optional() }));
    return { status: 202, json: repositoryJson(forkRepository(repo, call.actor, name)) };
  }),
];
