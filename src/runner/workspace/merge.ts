import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pointedTo } from "../checkout/lfs.ts";
import type { Store } from "../checkout/store.ts";
import { git, type GitPlace } from "../support/git.ts";
import { NeedsPerson } from "../support/job.ts";
import { bytesOf, DELETED_MODE, diff, type Entry, FILE_MODES, quoted } from "../support/tree-diff.ts";
import type { Work } from "../work.ts";

/** `merge-file` exits with the number of conflicts, up to this limit. */
const MAX_CONFLICTS = 127;
/** git takes a file for binary if it finds a NUL this early. */
const SNIFFED_BYTES = 8000;

export interface Merge {
  /** The head with the files that only `from` changed. */
  readonly baseline: string;
  /** The tree that the workspace starts with. */
  readonly tree: string;
  /** One line for each file that git could not merge. */
  readonly conflicts: readonly string[];
}

/**
 * Merges path by path, as the server checks it. `git merge` would follow renames and the repository's
 * attributes, and so move changes into files that the server takes for untouched.
 */
export async function mergeCommits(
  { ticket: { head } }: Work,
  store: Store,
  { from, base }: { from: string; base: string },
): Promise<Merge> {
  const place = withOwnIndex(store);
  const ours = new Map((await diff(place, base, head)).map((entry) => [entry.path, entry]));
  const theirs = await diff(place, base, from);
  const baseline = await applyEntries(
    place,
    head,
    theirs.filter(({ path }) => !ours.has(path)),
  );

  const merged: Entry[] = [];
  const conflicts: string[] = [];
  for (const their of theirs) {
    const our = ours.get(their.path);
    if (!our || (our.blob === their.blob && our.mode === their.mode)) continue;
    const { entry, conflict } = await mergeFile(place, our, their);
    merged.push(entry);
    if (conflict) conflicts.push(`${quoted(entry.path)}: ${conflict}`);
  }
  return { baseline, tree: await applyEntries(place, baseline, merged), conflicts };
}

/** Where to make a tree. The store's own index will not do, since workspaces get a copy of it. */
export function withOwnIndex(store: Store): GitPlace {
  return { ...store, env: { ...store.env, GIT_INDEX_FILE: join(store.cwd, "index") } };
}

async function mergeFile(
  place: GitPlace,
  our: Entry,
  their: Entry,
): Promise<{ entry: Entry; conflict?: string }> {
  if (our.mode === DELETED_MODE) {
    return {
      entry: their,
      conflict: "this branch deleted it, and the incoming side changed it. The incoming version is in place.",
    };
  }
  if (their.mode === DELETED_MODE) {
    return {
      entry: our,
      conflict:
        "the incoming side deleted it, and this branch changed it. This branch's version is in place.",
    };
  }
  const unmergeable = {
    entry: our,
    conflict: "both sides changed it, and it is not text. This branch's version is in place.",
  };
  if (!FILE_MODES.has(our.mode) || !FILE_MODES.has(their.mode)) return unmergeable;

  const mode = our.mode === our.oldMode ? their.mode : our.mode;
  if (our.blob === our.oldBlob) return { entry: { ...their, mode } };
  if (their.blob === our.oldBlob || their.blob === our.blob) return { entry: { ...our, mode } };

  // These names become the markers' labels.
  const sides = {
    "this branch": our.blob,
    base: FILE_MODES.has(our.oldMode) ? our.oldBlob : null,
    incoming: their.blob,
  };
  for (const [name, blob] of Object.entries(sides)) {
    const content = blob ? await git(place, ["cat-file", "blob", blob]) : Buffer.alloc(0);
    if (content.subarray(0, SNIFFED_BYTES).includes(0) || pointedTo(content)) return unmergeable;
    await writeFile(join(place.cwd, name), content);
  }
  const text = await git({ ...place, maxExitCode: MAX_CONFLICTS }, [
    "merge-file",
    "--stdout",
    ...Object.keys(sides),
  ]);
  const blob = (await git(place, ["hash-object", "-w", "--no-filters", "--stdin"], text)).toString().trim();
  const entry = { ...our, mode, blob };
  return text.includes("<<<<<<< this branch") ? { entry, conflict: "it has conflict markers." } : { entry };
}

export type IndexEntry = Pick<Entry, "path" | "mode" | "blob">;

export async function applyEntries(
  place: GitPlace,
  tree: string,
  entries: readonly IndexEntry[],
): Promise<string> {
  await git(place, ["read-tree", tree]);
  const records = entries.map(({ mode, blob, path }) => `${mode} ${blob}\t${path}\0`);
  await git(place, ["update-index", "-z", "--index-info"], bytesOf(records.join("")));
  const result = (await git(place, ["write-tree"])).toString().trim();

  // Where a file and a directory want one name, the index drops the older without a word.
  const meant = new Set(entries.map(({ path }) => path));
  const dropped = (await diff(place, tree, result)).find(({ path }) => !meant.has(path));
  if (!dropped) return result;
  throw new NeedsPerson(
    `The branches cannot be merged here: at ${quoted(dropped.path)}, one has a file where the other has a directory. Merge them by hand, and push the result.`,
  );
}
