/** The pages on which a person registers and installs the App. They sign in as for git, with a token. */

import type { Context, Hono } from "hono";
import { html } from "hono/html";
import type { HtmlEscapedString } from "hono/utils/html";
import type { Services } from "../call.ts";
import { readManifest } from "../operations/registration.ts";
import { createInstallation, setInstalled } from "../operations/repositories.ts";
import { found, plainRefusal, Refusal } from "../refusal.ts";
import { actorOf, roleOf } from "../state/access.ts";
import type { Account, Repository, World } from "../state/model.ts";

type Markup = HtmlEscapedString | Promise<HtmlEscapedString>;

interface Visit {
  readonly context: Context;
  readonly person: Account;
  readonly form: URLSearchParams;
}

export function servePages(app: Pick<Hono, "on">, services: Services): void {
  const { world, credentials, registrations } = services;

  function on(method: string, paths: string[], handle: (visit: Visit) => Response | Promise<Response>): void {
    app.on(method, paths, async (context) => {
      try {
        const person = actorOf(credentials.identify(context.req.header("authorization")));
        return await handle({ context, person, form: new URLSearchParams(await context.req.text()) });
      } catch (error) {
        return plainRefusal(error);
      }
    });
  }

  function ownerFor({ context, person }: Visit): Account {
    const login = context.req.param("organization");
    if (login === undefined) return person;
    const account = world.accounts.get(login.toLowerCase());
    return found(account?.type === "Organization" && owns(world, person, account) ? account : undefined);
  }

  function installable({ context, person }: Visit): Repository[] {
    const { slug, owner } = world.app;
    found(slug === context.req.param("slug") && owner && owns(world, person, owner) ? owner : undefined);
    return [...world.repositories.values()].filter((repo) => repo.owner === owner);
  }

  const settings = (path: string): string[] => [path, `/organizations/:organization${path}`];

  on("POST", settings("/settings/apps/new"), (visit) => {
    const { context, form } = visit;
    const [owner, manifest] = [ownerFor(visit), form.get("manifest") ?? ""];
    return page(
      context,
      "Create GitHub App",
      html`<form method="post" action="${context.req.path.replace(/\/new$/, "")}">
        <input type="hidden" name="manifest" value="${manifest}">
        <input type="hidden" name="state" value="${context.req.query("state") ?? ""}">
        <label>GitHub App name <input name="name" value="${readManifest(manifest).name}"></label>
        <button>Create GitHub App for ${owner.login}</button>
      </form>`,
    );
  });

  on("POST", settings("/settings/apps"), (visit) => {
    const { context, person, form } = visit;
    const manifest = readManifest(form.get("manifest") ?? "");
    const code = registrations.register(manifest, form.get("name") ?? "", ownerFor(visit), person);
    const [back, state] = [new URL(manifest.redirect_url), form.get("state")];
    back.searchParams.set("code", code);
    if (state) back.searchParams.set("state", state);
    return context.redirect(back.href);
  });

  on("GET", ["/apps/:slug/installations/new"], (visit) => {
    const choices = installable(visit).map(
      ({ fullName }) =>
        html`<label><input type="checkbox" name="repository" value="${fullName}"> ${fullName}</label>`,
    );
    const form = html`<form method="post" action="/apps/${world.app.slug}/installations">${choices}<button>Install</button></form>`;
    return page(visit.context, `Install ${world.app.name}`, form);
  });

  on("POST", ["/apps/:slug/installations"], (visit) => {
    const chosen = installable(visit).filter(({ fullName }) =>
      visit.form.getAll("repository").includes(fullName),
    );
    if (chosen.length === 0) throw new Refusal(422, "Select at least one repository.");
    if (world.stage === "installed") for (const repo of chosen) setInstalled(repo, true);
    else createInstallation(world, visit.person, chosen);
    return page(visit.context, `${world.app.name} was installed`, html``);
  });
}

/** The stand-in has no members, so whoever administers one of an organization's repositories owns it. */
function owns(world: World, person: Account, account: Account): boolean {
  const isAdminOf = (repo: Repository): boolean => repo.owner === account && roleOf(repo, person) === "admin";
  return person === account || [...world.repositories.values()].some(isAdminOf);
}

function page(context: Context, title: string, content: Markup): Response | Promise<Response> {
  return context.html(
    html`<!doctype html><html lang="en"><title>${title}</title><h1>${title}</h1>${content}</html>`,
  );
}
