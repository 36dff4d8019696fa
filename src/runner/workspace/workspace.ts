import { chmod, constants, cp, lstat, mkdir, mkdtemp, realpath, rm } from "node:fs/promises";
import { join } from "node:path";
import { pinnedIn } from "../checkout/gitmodules.ts";
import { installLfs } from "../checkout/lfs.ts";
import type { Store } from "../checkout/store.ts";
import { git, type GitPlace } from "../support/git.ts";
import { NeedsPerson } from "../support/job.ts";
import type { Work } from "../work.ts";
import { prepareSurroundings, type Surroundings } from "./surroundings.ts";

const OWNER_ONLY = 0o700;

export interface Workspace extends Surroundings {
  readonly dir: string;
}

/** Changes a fresh checkout's index and files. Submodules then follow the index. */
type Arrangement = (place: GitPlace) => Promise<unknown>;

export async function createWorkspace(
  work: Work,
  store: Store,
  commit: string,
  arrange?: Arrangement,
): Promise<Workspace> {
  const root = await mkdtemp(join(work.scratchDir, "work-"));
  const dir = join(root, "workspace");
  await checkOut(work, store, dir, commit, arrange);
  return { dir, ...(await prepareSurroundings(work, root)) };
}

async function checkOut(
  work: Work,
  store: Store,
  dir: string,
  commit: string,
  arrange?: Arrangement,
): Promise<void> {
  await cp(store.gitDir, join(dir, ".git"), { recursive: true, mode: constants.COPYFILE_FICLONE });
  // Collecting a change leaves its files staged in the store, and they are no part of a fresh checkout.
  await rm(join(dir, ".git", "index"), { force: true });
  const plain = { cwd: dir, env: store.env, signal: work.signal };
  const place = work.ticket.checkout?.lfs ? await installLfs(plain) : plain;
  await git(place, ["checkout", "--quiet", "--detach", commit]);
  await arrange?.(place);
  if (store.submodules.size === 0) return;

  const tree = (await git(place, ["write-tree"])).toString().trim();
  for (const [path, pinned] of await pinnedIn(place, tree)) {
    const submodule = store.submodules.get(path);
    if (!submodule) continue;
    const folder = join(dir, path);
    if ((await realpath(folder).catch(() => null)) !== folder) {
      throw new NeedsPerson(
        `The submodule ${JSON.stringify(path)} lies behind a symbolic link. Remove one of them.`,
      );
    }
    // With this setting, a `git submodule update --init` in `setup` finds nothing left to do.
    await git(place, ["config", `submodule.${submodule.name}.url`, submodule.url]);
    await checkOut(work, submodule.store, folder, pinned);
  }
}

export const WAS_REPLACED = "It moved or replaced the workspace's folder or HOME. Leave both where they are.";

/**
 * Call this whenever a program has ended that could write to `root`. It could have left a link in place of either
 * folder, which the runner would follow to files that the sandbox hides. Returns whether one had to be made anew.
 */
export async function restoreFolders({ root, dir, home }: Workspace): Promise<boolean> {
  await chmod(root, OWNER_ONLY);
  const replaced = await Promise.all(
    [dir, home].map(async (folder) => {
      if ((await lstat(folder).catch(() => null))?.isDirectory()) return false;
      await rm(folder, { force: true });
      await mkdir(folder);
      return true;
    }),
  );
  return replaced.includes(true);
}

/** Where to run git on a workspace in which programs have run. They could write to its own git directory. */
export function throughStore(work: Work, store: Store, { dir }: Workspace): GitPlace {
  return {
    cwd: dir,
    env: { ...store.env, GIT_DIR: store.gitDir, GIT_WORK_TREE: dir },
    signal: work.signal,
    wrapper: work.isolation.confine({ read: [], write: [dir, store.cwd] }),
  };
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
