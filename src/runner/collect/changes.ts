import { isUtf8 } from "node:buffer";
import { type FileChange, type LeftOut, MAX_CHANGED_FILES } from "../../ticket/result.ts";
import { SUBMODULE_MODE } from "../checkout/gitmodules.ts";
import type { Store } from "../checkout/store.ts";
import { git, type GitPlace } from "../support/git.ts";
import { RunnerError } from "../support/job.ts";
import {
  bytesOf,
  DELETED_MODE,
  diff,
  type Entry,
  listPaths,
  quoted,
  type RawPath,
  textOf,
} from "../support/tree-diff.ts";
import type { Work } from "../work.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { readBlobs, sizesOf } from "./blobs.ts";
import { findLeftOut } from "./left-out.ts";
import { lfsPathsAmong, settleLfsPaths } from "./lfs-paths.ts";
import { stampFiles } from "./stamps.ts";

const MIB = 1024 * 1024;
/** A change of this size still fits in a result, in base64 and beside the report. */
export const MAX_CHANGED_BYTES = 12 * MIB;
const COLLECT_TIMEOUT_MS = 5 * 60_000;

interface Taken {
  readonly changes: FileChange[];
  readonly leftOut: LeftOut[];
}

export interface Collected extends Taken {
  /** The workspace's files, as a tree in the store. */
  readonly tree: string;
}

/**
 * Notes the workspace as `setup` left it, and returns a function that gives what has changed since.
 * `start` is the tree that the workspace was given; where that differs from `baseline`, it is a change too.
 * Only the store's git directory is used, so commits, config and hooks in the workspace's count for nothing.
 */
export async function watchChanges(
  work: Work,
  store: Store,
  workspace: Workspace,
  { baseline, tree: start }: { baseline: string; tree: string },
): Promise<() => Promise<Collected>> {
  const wrapper = work.isolation.confine({ read: [workspace.dir], write: [store.cwd] });
  // Collecting has its own time limit, so that an agent that finishes at the ticket's last second keeps its
  // work.
  const placeNow = (): GitPlace => ({
    cwd: workspace.dir,
    env: { ...store.env, GIT_DIR: store.gitDir, GIT_WORK_TREE: workspace.dir },
    signal: AbortSignal.timeout(COLLECT_TIMEOUT_MS),
    wrapper,
  });

  const first = placeNow();
  const before = stampFiles(workspace.dir);
  const inLfs = work.ticket.checkout?.lfs ? await lfsPathsAmong(first, await pathsIn(first, start)) : [];
  const fromSetup = new Set(await stageTracked(first, start, inLfs));
  const setupTree = await writeTree(first, [...fromSetup]);

  return async () => {
    const place = placeNow();
    const after = stampFiles(workspace.dir);
    const isUntouched = (path: RawPath): boolean => before.get(path) === after.get(path);
    // Should the agent edit .gitignore, what setup left under the old rules is still not its work.
    const untracked = (await stageTracked(place, start, inLfs.filter(isUntouched))).filter((path) =>
      isRepository(path)
        ? !before.has(`${path}.git/`) && !before.has(`${path}.git`)
        : fromSetup.has(path) || !isUntouched(path),
    );
    const nested = untracked.find(isRepository);
    if (nested !== undefined) throw nestedRepository(nested);
    if (untracked.length - fromSetup.size > MAX_CHANGED_FILES) throw tooManyFiles();

    const tree = await writeTree(place, untracked);
    const merged = start === baseline ? [] : await diff(place, baseline, start);
    const touched = new Set([...merged, ...(await diff(place, setupTree, tree))].map((entry) => entry.path));
    const entries = (await diff(place, baseline, tree)).filter((entry) => touched.has(entry.path));
    const { changes, leftOut } = await takeEntries(place, entries, start);
    return { tree, changes, leftOut: await findLeftOut(place, { before, after }, leftOut) };
  };
}

function pathsIn(place: GitPlace, tree: string): Promise<RawPath[]> {
  return listPaths(place, ["ls-tree", "-r", "-z", "--name-only", tree]);
}

/**
 * Stages the files that the tree holds, and lists the others that are not ignored.
 * The `kept` files stay as the tree has them, unread: they are LFS pointers there, and content on disk.
 */
async function stageTracked(place: GitPlace, tree: string, kept: readonly RawPath[]): Promise<RawPath[]> {
  await git(place, ["read-tree", tree]);
  if (kept.length > 0) await listPaths(place, ["update-index", "--assume-unchanged", "-z", "--stdin"], kept);
  await git(place, ["add", "--update"]);
  return listPaths(place, ["ls-files", "-z", "--others", "--exclude-standard"]);
}

async function writeTree(place: GitPlace, untracked: readonly RawPath[]): Promise<string> {
  const files = untracked.filter((path) => !isRepository(path));
  if (files.length > 0)
    await listPaths(place, ["update-index", "--add", "--replace", "-z", "--stdin"], files);
  return (await git(place, ["write-tree"])).toString().trim();
}

/** Sets aside what no change can carry: a commit inside a submodule, and some of what belongs in LFS. */
async function takeEntries(place: GitPlace, entries: readonly Entry[], start: string): Promise<Taken> {
  const moved = entries.filter(({ mode, oldMode }) => mode === SUBMODULE_MODE && oldMode === SUBMODULE_MODE);
  const others = entries.filter((entry) => !moved.includes(entry));
  const settled = await settleLfsPaths(place, others, { start, limit: MAX_CHANGED_BYTES });
  return {
    changes: await readChanges(place, settled.entries),
    leftOut: [
      ...moved.map(({ path }): LeftOut => ({ path: `${textOf(path)}/`, why: "submodule" })),
      ...settled.leftOut.map((path): LeftOut => ({ path: textOf(path), why: "lfs", rule: "filter=lfs" })),
    ],
  };
}

async function readChanges(place: GitPlace, entries: readonly Entry[]): Promise<FileChange[]> {
  if (entries.length > MAX_CHANGED_FILES) throw tooManyFiles();
  for (const { path, mode } of entries) {
    if (mode === SUBMODULE_MODE) throw nestedRepository(path);
    if (!isUtf8(bytesOf(path)))
      throw new RunnerError(`The name ${quoted(path)} is not UTF-8. Rename the file.`);
  }

  const blobs = entries.filter((entry) => entry.mode !== DELETED_MODE).map((entry) => entry.blob);
  const sizes = await sizesOf(place, blobs);
  const total = blobs.reduce((sum, blob) => sum + (sizes.get(blob) ?? 0), 0);
  if (total > MAX_CHANGED_BYTES) {
    throw new RunnerError(
      `The changed files hold ${Math.ceil(total / MIB)} MiB, and the limit is ${MAX_CHANGED_BYTES / MIB} MiB. Leave large and generated files out, or add them to .gitignore.`,
    );
  }

  const contents = await readBlobs(place, blobs);
  return entries.map((entry) => {
    const path = textOf(entry.path);
    const content = contents.get(entry.blob);
    return content
      ? { action: "write", path, mode: entry.mode, base64: content.toString("base64") }
      : { action: "delete", path };
  });
}

/** git lists a repository inside the work tree as one directory. */
function isRepository(path: RawPath): boolean {
  return path.endsWith("/");
}

function tooManyFiles(): RunnerError {
  return new RunnerError(
    `The change touches more than ${MAX_CHANGED_FILES} files. Make a smaller one, or add generated files to .gitignore.`,
  );
}

function nestedRepository(path: RawPath): RunnerError {
  return new RunnerError(
    `${quoted(path)} is a git repository of its own, and a change cannot add or move a submodule. Remove it, or its .git folder.`,
  );
}
