/** Fetches all that a job's workspaces will hold. This is the last use of any token. */

import { NeedsPerson } from "../support/job.ts";
import type { Work } from "../work.ts";
import { declaredIn, pinnedIn } from "./gitmodules.ts";
import { fetchHistory } from "./history.ts";
import { fetchLfs, requireLfs } from "./lfs.ts";
import { ownRemote, type Remote, submoduleRemote } from "./remote.ts";
import { askRemote, createStore, EVERY_REF, FETCH, NotOnRemote, type Store } from "./store.ts";

/** A repository whose commits are in its store: the job's own, or a submodule at any depth. */
interface Fetched {
  readonly store: Store;
  readonly remote: Remote;
  /** The repository's path in the workspace, with a final slash. It is empty for the job's own repository. */
  readonly prefix: string;
  /** The commits whose files are wanted. */
  readonly commits: readonly string[];
  /** This repository's commit on the base branch. No other commit may say where anything is fetched from. */
  readonly trusted: string | null;
}

interface Checkout {
  readonly store: Store;
  /** One sentence for each submodule that stays empty, though the ticket asks for submodules. */
  readonly gaps: readonly string[];
}

/** Fetches the commits. The `shown` ones get into a workspace, while `others` need only git's own objects. */
export async function fetchCheckout(
  work: Work,
  shown: readonly string[],
  others: readonly string[] = [],
): Promise<Checkout> {
  const remote = ownRemote(work.job);
  const store = await createStore(work, remote);
  if (work.ticket.checkout?.lfs) await requireLfs(store);
  const trusted = await fetchHistory(work, store, remote, [...new Set([...shown, ...others])]);
  const gaps = await fetchContents(work, { store, remote, prefix: "", commits: shown, trusted });
  for (const gap of gaps) work.job.log(gap);
  return { store, gaps };
}

/** Fetches the LFS content and the submodules that the commits point to, and returns the `gaps`. */
async function fetchContents(work: Work, repository: Fetched): Promise<string[]> {
  const { store, remote, prefix, commits, trusted } = repository;
  const { lfs, submodules } = work.ticket.checkout ?? {};
  if (lfs) await fetchLfs(store, remote, trusted, commits);
  if (!submodules) return [];

  const wanted = await pinnedInAny(store, commits);
  if (wanted.size === 0) return [];
  const declared = trusted ? await declaredIn(store, trusted) : undefined;
  const pinnedByBase = trusted ? await pinnedIn(store, trusted) : undefined;
  const gaps: string[] = [];
  for (const [path, pinned] of wanted) {
    const declaration = declared?.get(path);
    if (!declaration) {
      gaps.push(
        `The submodule ${JSON.stringify(prefix + path)} is empty, because the base branch's .gitmodules does not list it. Add it there first.`,
      );
    } else if (!declaration.isSkipped) {
      const submodule = await fetchSubmodule(work, {
        remote: submoduleRemote(work.job, remote, prefix + path, declaration.url),
        prefix: `${prefix}${path}/`,
        commits: [...pinned],
        trusted: pinnedByBase?.get(path) ?? null,
      });
      store.submodules.set(path, {
        name: declaration.name,
        url: submodule.remote.url,
        store: submodule.store,
      });
      gaps.push(...(await fetchContents(work, submodule)));
    }
  }
  return gaps;
}

async function pinnedInAny(store: Store, commits: readonly string[]): Promise<Map<string, Set<string>>> {
  const byPath = new Map<string, Set<string>>();
  for (const commit of commits) {
    for (const [path, pinned] of await pinnedIn(store, commit)) {
      byPath.set(path, (byPath.get(path) ?? new Set<string>()).add(pinned));
    }
  }
  return byPath;
}

async function fetchSubmodule(work: Work, submodule: Omit<Fetched, "store">): Promise<Fetched> {
  const { remote, prefix, commits, trusted } = submodule;
  const store = await createStore(work, remote);
  const what = `the submodule ${JSON.stringify(prefix.slice(0, -1))} at ${commits.join(" and ")}`;
  const extent =
    work.ticket.checkout?.history === "full" ? ["origin", ...EVERY_REF] : ["--depth=1", "origin"];
  const fetch = (wanted: readonly string[]): Promise<Buffer> =>
    askRemote(store, remote, what, [...FETCH, ...extent, ...wanted]);

  await fetch(commits).catch((error: unknown) => {
    throw error instanceof NotOnRemote ? new NeedsPerson(error.message) : error;
  });
  try {
    if (trusted && !commits.includes(trusted)) await fetch([trusted]);
    return { ...submodule, store };
  } catch (error) {
    // The base may pin a commit that is gone, which must not hold up the change that mends it.
    if (error instanceof NotOnRemote) return { ...submodule, store, trusted: null };
    throw error;
  }
}
