import { cp, mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { commandEnvironment } from "./environment.ts";
import { type GitPlace, git } from "./git.ts";
import { messageOf, RunnerError, type Variables } from "./job.ts";
import { prepareSurroundings, type Surroundings } from "./surroundings.ts";
import type { Work } from "./work.ts";

/** The runner's own repository. Workspaces get copies, so nothing done in one changes it. */
export interface Store {
  readonly dir: string;
  readonly gitDir: string;
  readonly env: Variables;
}

export interface Workspace extends Surroundings {
  readonly dir: string;
}

/** The token's last use: call this before any of the repository's code runs. */
export async function fetchCommits(work: Work, commits: readonly string[]): Promise<Store> {
  const { job, signal } = work;
  const cwd = await mkdtemp(join(work.scratchDir, "store-"));
  const env = commandEnvironment(job, [], cwd);
  await git({ cwd, env, signal }, ["init", "--quiet", "--template="]);

  const url = `${job.serverUrl}/${job.repository}.git`;
  const authorization = {
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `http.${url}.extraHeader`,
    GIT_CONFIG_VALUE_0: `Authorization: Basic ${Buffer.from(`x-access-token:${job.token}`).toString("base64")}`,
  };
  const fetch = ["fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", url];
  try {
    await git({ cwd, env: { ...env, ...authorization }, signal }, [...fetch, ...new Set(commits)]);
  } catch (error) {
    throw new RunnerError(
      `Could not fetch ${commits.join(" and ")}. Check that the commit still exists, and that the job has the permission \`contents: read\`.\n${messageOf(error)}`,
    );
  }
  return { dir: cwd, gitDir: join(cwd, ".git"), env };
}

export async function createWorkspace(work: Work, store: Store, commit: string): Promise<Workspace> {
  const root = await mkdtemp(join(work.scratchDir, "work-"));
  const dir = join(root, "workspace");
  await cp(store.gitDir, join(dir, ".git"), { recursive: true });
  await git({ cwd: dir, env: store.env, signal: work.signal }, ["checkout", "--quiet", "--detach", commit]);
  return { dir, ...(await prepareSurroundings(work, root)) };
}

export function gitPlaceIn({ dir, env, wrapper }: Workspace, signal: AbortSignal): GitPlace {
  return { cwd: dir, env, wrapper, signal };
}

/** Makes these files or directories as they are in `commit`: one that it lacks is removed. */
export async function takePaths(place: GitPlace, commit: string, paths: readonly string[]): Promise<void> {
  const known: string[] = [];
  for (const path of paths) {
    // `restore` refuses a path that neither side has.
    const matches = await git(place, ["ls-files", `--with-tree=${commit}`, "--", path]);
    if (matches.length > 0) known.push(path);
  }
  if (known.length === 0) return;
  await git(place, ["restore", `--source=${commit}`, "--staged", "--worktree", "--", ...known]);
}
