/** Where config files are, and how one names another. */

export const CONFIG_PATHS = [".github/slicewise.yml", ".github/slicewise.yaml"] as const;

/** A repository with no config of its own inherits from its owner's repository of this name. */
export const OWNERS_REPOSITORY = ".github";

/** Probot's `[OWNER/]REPO[:PATH]`. No part may be `.` or `..`, since the parts end up in URLs. */
export const EXTENDS =
  /^(?!(?:.*[/:])?\.\.?(?:[/:]|$))(?:([\w-]+)\/)?([\w.-]+)(?::((?:[\w.-]+\/)*[\w.-]+\.ya?ml))?$/;

export interface RepositoryName {
  readonly owner: string;
  readonly repo: string;
}

/** A file on a repository's default branch. */
export interface FileLocation extends RepositoryName {
  readonly path: string;
}

export function isConfigPath(path: string): boolean {
  return CONFIG_PATHS.some((known) => known === path);
}

/** `owner/repo` in lower case, since GitHub ignores letter case in these names. */
export function fullNameOf({ owner, repo }: RepositoryName): string {
  return `${owner}/${repo}`.toLowerCase();
}

export function idOf(file: FileLocation): string {
  return `${fullNameOf(file)}:${file.path}`;
}

export function usualFilesOf({ owner, repo }: RepositoryName): FileLocation[] {
  return CONFIG_PATHS.map((path) => ({ owner, repo, path }));
}

/** The files that a valid `_extends` may mean. As in Probot, `home` supplies a missing owner all along a chain. */
export function filesNamedBy(base: string, home: RepositoryName): FileLocation[] {
  const [, owner = home.owner, repo = "", path] = EXTENDS.exec(base) ?? [];
  return path === undefined ? usualFilesOf({ owner, repo }) : [{ owner, repo, path }];
}
