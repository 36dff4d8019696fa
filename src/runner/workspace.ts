import { cp, mkdir, mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import type { Ticket } from "../ticket/ticket.ts";
import { commandEnvironment } from "./environment.ts";
import { type GitPlace, git } from "./git.ts";
import type { Isolation } from "./isolation/isolation.ts";
import { type Job, messageOf, RunnerError, type Variables } from "./job.ts";
import type { Wrapper } from "./process.ts";

/** One ticket in progress. */
export interface Work {
  readonly job: Job;
  readonly ticket: Ticket;
  /** Removed when the job ends. */
  readonly scratchDir: string;
  /** Aborted at the ticket's time limit, or when the job is cancelled. */
  readonly signal: AbortSignal;
  readonly isolation: Isolation;
}

/** The runner's own repository. Workspaces get copies, so nothing done in one changes it. */
export interface Store {
  readonly dir: string;
  readonly gitDir: string;
  readonly env: Variables;
}

export interface Workspace {
  readonly dir: string;
  /** Each workspace has its own. */
  readonly home: string;
  /** What commands run with here. */
  readonly env: Variables;
  /** Lets a program write to the workspace and its home, and nowhere else. */
  readonly wrapper: Wrapper;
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
  const home = join(root, "home");
  await Promise.all([cp(store.gitDir, join(dir, ".git"), { recursive: true }), mkdir(home)]);
  await git({ cwd: dir, env: store.env, signal: work.signal }, ["checkout", "--quiet", "--detach", commit]);
  const { job, ticket, isolation } = work;
  return {
    dir,
    home,
    env: commandEnvironment(job, ticket.env, home, isolation.isOn),
    wrapper: isolation.confine({ write: [dir, home] }),
  };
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
