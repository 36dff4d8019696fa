/** Accounts and Apps, as REST and webhooks show them. */

import type { Account, App, Json, Repository, World } from "../state/model.ts";

export function userJson({ origin, login, id, nodeId, type }: Account): Json {
  const url = `${origin}/users/${encodeURIComponent(login)}`;
  return {
    login,
    id,
    node_id: nodeId,
    type,
    site_admin: false,
    gravatar_id: "",
    avatar_url: `${origin}/avatars/${id}`,
    url,
    html_url: `${origin}/${encodeURIComponent(login)}`,
    followers_url: `${url}/followers`,
    following_url: `${url}/following{/other_user}`,
    gists_url: `${url}/gists{/gist_id}`,
    starred_url: `${url}/starred{/owner}{/repo}`,
    subscriptions_url: `${url}/subscriptions`,
    organizations_url: `${url}/orgs`,
    repos_url: `${url}/repos`,
    events_url: `${url}/events{/privacy}`,
    received_events_url: `${url}/received_events`,
  };
}

export function profileJson(account: Account): Json {
  return {
    ...userJson(account),
    user_view_type: "public",
    name: null,
    company: null,
    blog: "",
    location: null,
    email: null,
    hireable: null,
    bio: null,
    public_repos: 0,
    public_gists: 0,
    followers: 0,
    following: 0,
    created_at: account.createdAt,
    updated_at: account.createdAt,
  };
}

export function organizationJson({ origin, login, id, nodeId }: Account): Json {
  const url = `${origin}/orgs/${login}`;
  return {
    login,
    id,
    node_id: nodeId,
    url,
    description: null,
    avatar_url: `${origin}/avatars/${id}`,
    repos_url: `${url}/repos`,
    events_url: `${url}/events`,
    hooks_url: `${url}/hooks`,
    issues_url: `${url}/issues`,
    members_url: `${url}/members{/member}`,
    public_members_url: `${url}/public_members{/member}`,
  };
}

export function appJson({ id, slug, name = slug, owner, bot, permissions, events }: App): Json {
  const page = `${bot.origin}/apps/${slug}`;
  return {
    id,
    slug,
    node_id: `A_${id}`,
    name,
    description: null,
    owner: userJson(owner ?? { ...bot, login: slug, type: "Organization" }),
    external_url: page,
    html_url: page,
    created_at: bot.createdAt,
    updated_at: bot.createdAt,
    permissions,
    events,
  };
}

export function viaAppJson(account: Account): Json | null {
  return account.app ? appJson(account.app) : null;
}

export function installationJson({ origin, app, installationId, suspendedAt }: World, owner: Account): Json {
  return {
    id: installationId,
    app_id: app.id,
    app_slug: app.slug,
    account: userJson(owner),
    target_id: owner.id,
    target_type: owner.type,
    repository_selection: "selected",
    access_tokens_url: `${origin}/app/installations/${installationId}/access_tokens`,
    repositories_url: `${origin}/installation/repositories`,
    html_url: `${origin}${owner.type === "User" ? "" : `/organizations/${owner.login}`}/settings/installations/${installationId}`,
    permissions: app.permissions,
    events: app.events,
    single_file_name: null,
    suspended_by: null,
    suspended_at: suspendedAt ?? null,
    created_at: app.bot.createdAt,
    updated_at: app.bot.createdAt,
  };
}

/** On GitHub, `author_association` can show an organization's member as a stranger, so here it always does. */
export function associationOf(repo: Repository, account: Account): string {
  if (account === repo.owner) return "OWNER";
  return repo.collaborators.has(account.login.toLowerCase()) ? "CONTRIBUTOR" : "NONE";
}
