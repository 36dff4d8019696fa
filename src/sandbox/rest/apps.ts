/** The App, its installation and its tokens; and who the caller is. */

import { z } from "zod";
import { type Call, created, ok, type Reply, type Route, route } from "../call.ts";
import { found, Refusal } from "../refusal.ts";
import { appJson, installationJson, profileJson } from "../render/accounts.ts";
import { repositoryJson } from "../render/repositories.ts";
import type { Json, Repository, World } from "../state/model.ts";
import { toTimestamp } from "../state/world.ts";

const HOUR_MS = 3_600_000;

const narrowingSchema = z.object({
  permissions: z.record(z.string(), z.enum(["read", "write"])).optional(),
  repositories: z.array(z.string()).optional(),
  repository_ids: z.array(z.int()).optional(),
});

function installed(world: World): Repository[] {
  return [...world.repositories.values()].filter((repo) => repo.installed);
}

/** There is one installation: on the App's owner, or else on the first organization, and covering them all. */
function installations(world: World): Json[] {
  const owner = world.app.owner ?? [...world.accounts.values()].find(({ type }) => type === "Organization");
  return owner && world.stage === "installed" ? [installationJson(world, owner)] : [];
}

function jwtRoute(line: string, handle: (call: Call) => Reply): Route {
  return route(line, (call) => {
    if (call.caller.kind !== "jwt") throw new Refusal(401, "A JSON web token could not be decoded");
    return handle(call);
  });
}

function createToken(call: Call): Reply {
  const { app, installationId } = call.world;
  if (call.number("installation_id") !== installationId) throw new Refusal(404, "Not Found");
  const { permissions = app.permissions, repositories, repository_ids: ids } = call.body(narrowingSchema);
  if (
    Object.entries(permissions).some(
      ([scope, level]) => ![level, "write"].includes(app.permissions[scope] ?? ""),
    )
  ) {
    throw new Refusal(422, "The permissions requested are not granted to this installation.");
  }
  const chosen = new Set([...(repositories ?? []), ...(ids ?? [])]);
  const covers = (repo: Repository): boolean =>
    repo.installed && (chosen.size === 0 || chosen.has(repo.name) || chosen.has(repo.id));
  const expiresAt = Date.now() + HOUR_MS;
  const caller = { kind: "integration", account: app.bot, permissions, covers } as const;
  return created({
    token: call.services.credentials.issue(caller, expiresAt),
    expires_at: toTimestamp(new Date(expiresAt)),
    permissions,
    repository_selection: "selected",
  });
}

/** Lists webhook deliveries, newest first. Pages follow a cursor, not a number. */
function listDeliveries(call: Call): Reply {
  const { url, attempts } = call.services.webhooks;
  if (url === undefined && attempts.length === 0) throw new Refusal(404, "Not Found");
  const size = Math.min(Number(call.query("per_page")) || 30, 100);
  const end = Number(call.query("cursor") ?? attempts.length);
  const start = Math.max(end - size, 0);
  const next = `<${call.world.origin}/app/hook/deliveries?per_page=${size}&cursor=${start}>; rel="next"`;
  return { ...ok(attempts.slice(start, end).reverse()), headers: start > 0 ? { link: next } : {} };
}

export const appRoutes = [
  route("POST /app-manifests/{code}/conversions", (call) =>
    created(call.services.registrations.convert(call.param("code"))),
  ),
  jwtRoute("GET /app/hook/config", ({ services: { webhooks } }) =>
    ok({ url: found(webhooks.url), content_type: "json", secret: "********", insecure_ssl: "0" }),
  ),
  jwtRoute("GET /app/hook/deliveries", listDeliveries),
  jwtRoute("GET /app", ({ world }) => ok(appJson(world.app))),
  jwtRoute("GET /app/installations", (call) => call.page(installations(call.world), (json) => json)),
  jwtRoute("POST /app/installations/{installation_id}/access_tokens", createToken),
  jwtRoute("GET /repos/{owner}/{repo}/installation", ({ world, repo }) =>
    ok(found(repo.installed ? installationJson(world, repo.owner) : undefined)),
  ),

  route("GET /installation/repositories", (call) => {
    const { caller } = call;
    if (caller.kind !== "integration")
      throw new Refusal(403, "You must authenticate with an installation token.");
    return call.page(
      installed(call.world).filter((repo) => caller.covers(repo)),
      repositoryJson,
      "repositories",
    );
  }),

  route("GET /user", ({ caller, actor }) => {
    if (caller.kind !== "user") throw new Refusal(403, "Resource not accessible by integration");
    return ok(profileJson(actor));
  }),
  route("GET /users/{username}", (call) =>
    ok(profileJson(found(call.world.accounts.get(call.param("username").toLowerCase())))),
  ),

  route("GET /rate_limit", ({ services, caller }) => {
    const allowance = services.meter.of(caller);
    const core = allowance.quota("core");
    const search = { limit: 30, remaining: 30, used: 0, reset: core.reset };
    return ok({ rate: core, resources: { core, graphql: allowance.quota("graphql"), search } });
  }),
];
