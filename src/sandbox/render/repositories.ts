/** Repositories, as REST and webhooks show them. */

import { LRUCache } from "lru-cache";
import type { Json, Repository } from "../state/model.ts";
import { userJson } from "./accounts.ts";

const LINKS = Object.entries({
  archive: "{archive_format}{/ref}",
  assignees: "assignees{/user}",
  blobs: "git/blobs{/sha}",
  branches: "branches{/branch}",
  collaborators: "collaborators{/collaborator}",
  comments: "comments{/number}",
  commits: "commits{/sha}",
  compare: "compare/{base}...{head}",
  contents: "contents/{+path}",
  contributors: "contributors",
  deployments: "deployments",
  downloads: "downloads",
  events: "events",
  forks: "forks",
  git_commits: "git/commits{/sha}",
  git_refs: "git/refs{/sha}",
  git_tags: "git/tags{/sha}",
  hooks: "hooks",
  issue_comment: "issues/comments{/number}",
  issue_events: "issues/events{/number}",
  issues: "issues{/number}",
  keys: "keys{/key_id}",
  labels: "labels{/name}",
  languages: "languages",
  merges: "merges",
  milestones: "milestones{/number}",
  notifications: "notifications{?since,all,participating}",
  pulls: "pulls{/number}",
  releases: "releases{/id}",
  stargazers: "stargazers",
  statuses: "statuses/{sha}",
  subscribers: "subscribers",
  subscription: "subscription",
  tags: "tags",
  teams: "teams",
  trees: "git/trees{/sha}",
});

/** A repository's links are cached, since nearly every reply and webhook holds them. */
const knownLinks = new LRUCache<string, Json>({
  max: 100,
  memoMethod: (url) => Object.fromEntries(LINKS.map(([name, path]) => [`${name}_url`, `${url}/${path}`])),
});

export function repositorySummaryJson(repo: Repository): Json {
  return {
    id: repo.id,
    node_id: repo.nodeId,
    name: repo.name,
    full_name: repo.fullName,
    private: repo.isPrivate,
  };
}

export function repositoryJson(repo: Repository): Json {
  const open = repo.topics.filter((topic) => !topic.closed).length;
  const forks = [...repo.world.repositories.values()].filter((other) => other.parent === repo).length;
  // Fields that follow a spread are added one by one, so the many fixed ones come first.
  return {
    owner: userJson(repo.owner),
    url: repo.url,
    html_url: repo.htmlUrl,
    clone_url: `${repo.htmlUrl}.git`,
    git_url: `${repo.htmlUrl}.git`,
    ssh_url: `${repo.htmlUrl}.git`,
    svn_url: repo.htmlUrl,
    mirror_url: null,
    description: null,
    homepage: null,
    language: null,
    license: null,
    topics: [],
    visibility: repo.isPrivate ? "private" : "public",
    fork: repo.parent !== undefined,
    default_branch: repo.defaultBranch,
    archived: repo.isArchived === true,
    disabled: false,
    is_template: false,
    has_issues: true,
    has_pull_requests: repo.pullsFrom !== "nobody",
    pull_request_creation_policy: repo.pullsFrom === "collaborators" ? "collaborators_only" : "all",
    has_projects: false,
    has_wiki: false,
    has_pages: false,
    has_downloads: false,
    has_discussions: false,
    allow_merge_commit: repo.mergeMethods.includes("merge"),
    allow_squash_merge: repo.mergeMethods.includes("squash"),
    allow_rebase_merge: repo.mergeMethods.includes("rebase"),
    allow_auto_merge: repo.allowsAutoMerge,
    delete_branch_on_merge: repo.deleteBranchOnMerge,
    size: 0,
    forks,
    forks_count: forks,
    network_count: forks,
    open_issues: open,
    open_issues_count: open,
    stargazers_count: 0,
    subscribers_count: 0,
    watchers: 0,
    watchers_count: 0,
    created_at: repo.createdAt,
    updated_at: repo.createdAt,
    pushed_at: repo.createdAt,
    ...repositorySummaryJson(repo),
    ...knownLinks.memo(repo.url),
  };
}
