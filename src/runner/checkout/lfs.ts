/** Git LFS content: it is downloaded into a store, and checked out from there with no network. */

import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileIn, git, type GitPlace } from "../support/git.ts";
import { NeedsPerson } from "../support/job.ts";
import type { Remote } from "./remote.ts";
import { askRemote, type Store } from "./store.ts";

/** The specification of Git LFS allows no longer pointer. */
export const MAX_POINTER_BYTES = 1024;

/** Returns the SHA-256 of the content that an LFS pointer stands for, or undefined for any other file. */
export function pointedTo(content: Buffer): string | undefined {
  if (content.length > MAX_POINTER_BYTES) return undefined;
  return /^version https:\/\/\S+\/spec\/v1\s.*^oid sha256:([0-9a-f]{64})/ms.exec(content.toString())?.[1];
}

export async function requireLfs(store: Store): Promise<void> {
  if ((await git({ ...store, maxExitCode: 1 }, ["lfs", "version"])).length > 0) return;
  throw new NeedsPerson(
    "`checkout.lfs` is on, and this runner has no git-lfs. Install it in a step before Slicewise's in both jobs of the workflow, or turn `checkout.lfs` off.",
  );
}

/** Downloads LFS content. The .lfsconfig is read from `trusted` alone, since that file can name another server. */
export async function fetchLfs(
  store: Store,
  remote: Remote,
  trusted: string | null,
  commits: readonly string[],
): Promise<void> {
  if (trusted) await writeFile(join(store.cwd, ".lfsconfig"), await fileIn(store, trusted, ".lfsconfig"));
  await askRemote(store, remote, "the Git LFS files", ["lfs", "fetch", "origin", ...commits]);
  // git-lfs logs an error with its whole environment, which held the token.
  await rm(join(store.gitDir, "lfs", "logs"), { recursive: true, force: true });
}

/** Sets a workspace's repository up as `git lfs install` does, and returns the place to check files out in. */
export async function installLfs(place: GitPlace): Promise<GitPlace> {
  await git(place, ["lfs", "install", "--local", "--skip-repo"]);
  // With nowhere to download from, what the store lacks stays a pointer, whatever the commit's .lfsconfig says.
  const offline = {
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: "lfs.url",
    GIT_CONFIG_VALUE_0: "none://",
    GIT_LFS_SKIP_DOWNLOAD_ERRORS: "1",
  };
  return { ...place, env: { ...place.env, ...offline } };
}
