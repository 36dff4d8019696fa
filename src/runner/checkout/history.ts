/** Fetches the repository's own commits, with as much history as the ticket asks for. */

import { existsSync } from "node:fs";
import { join } from "node:path";
import { git } from "../support/git.ts";
import type { Work } from "../work.ts";
import type { Remote } from "./remote.ts";
import { askRemote, EVERY_REF, FETCH, type Store } from "./store.ts";

/** How far back `history: recent` goes from each commit and branch. */
export const RECENT_COMMITS = 50;
/** These depths are tried in turn until the head and the base share a commit. The last means no limit. */
const GREATER_DEPTHS = [500, 5000, 2 ** 31 - 1];

/** Returns the ref of the base branch, or null if the ticket names none and the remote has no default. */
export async function fetchHistory(
  { ticket }: Work,
  store: Store,
  remote: Remote,
  commits: readonly string[],
): Promise<string | null> {
  const defaultBranch = ticket.branches?.default ?? (await askDefaultBranch(store, remote));
  const base = ticket.branches?.base ?? defaultBranch;
  const branches = [...new Set([defaultBranch, base])].filter((name) => name !== undefined);
  const fetch = (options: readonly string[], refspecs: readonly string[]): Promise<Buffer> =>
    askRemote(store, remote, commits.join(" and "), [
      ...FETCH,
      ...options,
      "origin",
      ...commits,
      ...refspecs,
    ]);
  const tips = branches.map((name) => `+refs/heads/${name}:${trackingRef(name)}`);

  if (ticket.checkout?.history === "full") await fetch([], [...tips, ...EVERY_REF]);
  else {
    await fetch([`--depth=${RECENT_COMMITS}`], tips);
    for (const depth of GREATER_DEPTHS) {
      if (await reachesMergeBases(store, ticket.head, branches)) break;
      await fetch([`--depth=${depth}`], tips);
    }
  }
  if (defaultBranch) await git(store, ["symbolic-ref", trackingRef("HEAD"), trackingRef(defaultBranch)]);
  return base ? trackingRef(base) : null;
}

function trackingRef(branch: string): string {
  return `refs/remotes/origin/${branch}`;
}

async function askDefaultBranch(store: Store, remote: Remote): Promise<string | undefined> {
  const listing = await askRemote(store, remote, "the branches", ["ls-remote", "--symref", "origin", "HEAD"]);
  return /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(listing.toString())?.[1];
}

async function reachesMergeBases(store: Store, head: string, branches: readonly string[]): Promise<boolean> {
  if (!existsSync(join(store.gitDir, "shallow"))) return true;
  for (const branch of branches) {
    const common = await git({ ...store, maxExitCode: 1 }, ["merge-base", head, trackingRef(branch)]);
    if (common.length === 0) return false;
  }
  return true;
}
