/** Creating, forking and installing on repositories. */

import { join } from "node:path";
import { createBareRepository } from "../git/bare.ts";
import { ObjectStore } from "../git/objects.ts";
import { Refusal } from "../refusal.ts";
import { installationJson, userJson } from "../render/accounts.ts";
import { repositorySummaryJson } from "../render/repositories.ts";
import { branchRef, refsUnder } from "../state/lookup.ts";
import type {
  Account,
  MergeMethod,
  Protection,
  Repository,
  RequiredCheck,
  Role,
  Ruleset,
  World,
} from "../state/model.ts";
import { accountNamed, remember } from "../state/world.ts";
import { commitFilesOn } from "./commits.ts";

interface Settings {
  readonly name: string;
  readonly defaultBranch?: string;
  /** A private repository is seen only by collaborators, the App where it is installed, and its own jobs. */
  readonly private?: boolean;
  readonly collaborators: Readonly<Record<string, Role>>;
  /** The checks that the default branch requires of everyone. */
  readonly requiredChecks?: readonly RequiredCheck[];
  /** Whether a pull request must be up to date with the default branch to merge. */
  readonly strict?: boolean;
  readonly mergeQueue?: boolean;
  /** Rulesets that apply as well as `requiredChecks`, `strict` and `mergeQueue`. */
  readonly rules?: Ruleset | readonly Ruleset[];
  /** Classic protection of the default branch. */
  readonly protection?: Protection;
  /** With false, the routes for rules refuse as they do for a private repository on the Free plan. */
  readonly hasRulesets?: boolean;
  /** The repository's own setting; by default, merge and squash. */
  readonly mergeMethods?: readonly MergeMethod[];
  readonly deleteBranchOnMerge?: boolean;
  readonly allowsAutoMerge?: boolean;
  readonly pushProtection?: Repository["pushProtection"];
  readonly secrets?: Readonly<Record<string, string>>;
  readonly variables?: Readonly<Record<string, string>>;
  readonly installed?: boolean;
}

export interface RepositoryOptions extends Settings {
  readonly owner: string;
  readonly files: ReadonlyMap<string, Uint8Array | string>;
}

function addRepository(world: World, owner: Account, settings: Settings, parent?: Repository): Repository {
  const { name, defaultBranch = "main", requiredChecks, strict, mergeQueue } = settings;
  const fullName = `${owner.login}/${name}`;
  if (!/^[\w-]+\/[\w.-]+$/.test(fullName) || world.repositories.has(fullName.toLowerCase())) {
    throw new Refusal(
      422,
      `Cannot create ${fullName}: choose an unused name of letters, digits, ., _ and -.`,
    );
  }
  const identity = world.identify("Repository");
  const gitDirectory = join(world.directory, `${identity.id}.git`);
  createBareRepository(gitDirectory, defaultBranch, parent?.gitDirectory);
  const repo = remember<Repository>(world, {
    ...identity,
    world,
    owner,
    name,
    fullName,
    url: `${world.origin}/repos/${fullName}`,
    htmlUrl: `${world.origin}/${fullName}`,
    defaultBranch,
    parent,
    isPrivate: settings.private ?? parent?.isPrivate ?? false,
    collaborators: new Map(
      Object.entries(settings.collaborators).map(([login, role]) => [login.toLowerCase(), role]),
    ),
    baseRuleset: { requiredChecks, strict, mergeQueue },
    rulesets: [settings.rules ?? []].flat(),
    protections: new Map(settings.protection ? [[defaultBranch, settings.protection]] : []),
    renamedBranches: new Map(),
    hasRulesets: settings.hasRulesets ?? true,
    mergeMethods: settings.mergeMethods ?? ["merge", "squash"],
    deleteBranchOnMerge: settings.deleteBranchOnMerge ?? false,
    allowsAutoMerge: settings.allowsAutoMerge ?? false,
    pushProtection: settings.pushProtection,
    pullsFrom: "all",
    mergeQueue: [],
    secrets: settings.secrets ?? {},
    variables: settings.variables ?? {},
    installed: settings.installed ?? world.stage === "installed",
    gitDirectory,
    objects: parent?.objects ?? new ObjectStore(gitDirectory),
    refs: new Map(parent ? refsUnder(parent, "refs/heads/") : []),
    activities: [],
    labels: [],
    topics: [],
    suites: [],
    statuses: [],
    workflows: [],
    runs: [],
  });
  world.repositories.set(fullName.toLowerCase(), repo);
  return repo;
}

export function createRepository(world: World, options: RepositoryOptions): Repository {
  const owner = accountNamed(world, options.owner, "Organization");
  for (const login of Object.keys(options.collaborators)) {
    accountNamed(world, login, login.endsWith("[bot]") ? "Bot" : "User");
  }
  const repo = addRepository(world, owner, options);
  const first = commitFilesOn(repo, owner, undefined, { files: options.files, message: "Initial commit" });
  repo.refs.set(branchRef(repo.defaultBranch), first);
  return repo;
}

export function forkOwnedBy(parent: Repository, login: string): Repository | undefined {
  return [...parent.world.repositories.values()].find(
    (repo) => repo.parent === parent && repo.owner.login.toLowerCase() === login.toLowerCase(),
  );
}

export function forkRepository(parent: Repository, owner: Account, name = parent.name): Repository {
  const collaborators = { [owner.login]: "admin" } as const;
  const settings = { name, defaultBranch: parent.defaultBranch, collaborators, installed: false };
  return forkOwnedBy(parent, owner.login) ?? addRepository(parent.world, owner, settings, parent);
}

/** The first installation of an App that was registered here. */
export function createInstallation(world: World, sender: Account, repos: readonly Repository[]): void {
  world.stage = "installed";
  for (const repo of repos) repo.installed = true;
  const payload = {
    action: "created",
    installation: installationJson(world, world.app.owner ?? sender),
    repositories: repos.map(repositorySummaryJson),
    requester: null,
    sender: userJson(sender),
  };
  world.publish("installation", payload, { app: true });
}

export function setInstalled(repo: Repository, isInstalled: boolean): void {
  if (repo.installed === isInstalled) return;
  repo.installed = isInstalled;
  const changed = [repositorySummaryJson(repo)];
  const payload = {
    action: isInstalled ? "added" : "removed",
    installation: installationJson(repo.world, repo.owner),
    repository_selection: "selected",
    repositories_added: isInstalled ? changed : [],
    repositories_removed: isInstalled ? [] : changed,
    requester: null,
    sender: userJson(repo.owner),
  };
  repo.world.publish("installation_repositories", payload, { app: true });
}
