import { isUtf8 } from "node:buffer";
import { lstatSync } from "node:fs";
import { type FileChange, MAX_CHANGED_FILES } from "../ticket/result.ts";
import { type GitPlace, git } from "./git.ts";
import { RunnerError } from "./job.ts";
import { bytesOf, DELETED_MODE, diff, type Entry, quoted, type RawPath } from "./tree-diff.ts";
import type { Work } from "./work.ts";
import type { Store, Workspace } from "./workspace.ts";

const MIB = 1024 * 1024;
/** In base64, with the report, this still fits a result. */
export const MAX_CHANGED_BYTES = 12 * MIB;
const COLLECT_TIMEOUT_MS = 5 * 60_000;
const SUBMODULE_MODE = "160000";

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
): Promise<() => Promise<FileChange[]>> {
  const wrapper = work.isolation.confine({ read: [workspace.dir], write: [store.dir] });
  // Its own time limit: an agent that finishes at the ticket's last second keeps its work.
  const placeNow = (): GitPlace => ({
    cwd: workspace.dir,
    env: { ...store.env, GIT_DIR: store.gitDir, GIT_WORK_TREE: workspace.dir },
    signal: AbortSignal.timeout(COLLECT_TIMEOUT_MS),
    wrapper,
  });

  const before = placeNow();
  const fromSetup = await stageTracked(before, start);
  const repositories = new Set(fromSetup.filter(isRepository));
  const setupTree = await writeTree(before, fromSetup);
  // Should the agent edit .gitignore, what setup left under the old rules is still not its work.
  const ignored = await list(before, ["ls-files", "-z", "--others"]);
  const ignoredStamps = new Map(ignored.map((path) => [path, stamp(workspace.dir, path)]));

  return async () => {
    const place = placeNow();
    const untracked = (await stageTracked(place, start)).filter(
      (path) => !repositories.has(path) && ignoredStamps.get(path) !== stamp(workspace.dir, path),
    );
    const nested = untracked.find(isRepository);
    if (nested !== undefined) throw nestedRepository(nested);
    if (untracked.length - fromSetup.length > MAX_CHANGED_FILES) throw tooManyFiles();

    const tree = await writeTree(place, untracked);
    const merged = start === baseline ? [] : await diff(place, baseline, start);
    const touched = new Set([...merged, ...(await diff(place, setupTree, tree))].map((entry) => entry.path));
    const entries = (await diff(place, baseline, tree)).filter((entry) => touched.has(entry.path));
    return readChanges(place, entries);
  };
}

/** Stages the files that the tree holds, and lists the others that are not ignored. */
async function stageTracked(place: GitPlace, tree: string): Promise<RawPath[]> {
  await git(place, ["read-tree", tree]);
  await git(place, ["add", "--update"]);
  return list(place, ["ls-files", "-z", "--others", "--exclude-standard"]);
}

async function writeTree(place: GitPlace, untracked: readonly RawPath[]): Promise<string> {
  const files = untracked.filter((path) => !isRepository(path));
  if (files.length > 0) {
    const input = bytesOf(`${files.join("\0")}\0`);
    await git(place, ["update-index", "--add", "--replace", "-z", "--stdin"], input);
  }
  return (await git(place, ["write-tree"])).toString().trim();
}

async function readChanges(place: GitPlace, entries: readonly Entry[]): Promise<FileChange[]> {
  if (entries.length > MAX_CHANGED_FILES) throw tooManyFiles();
  for (const { path, mode } of entries) {
    if (mode === SUBMODULE_MODE) throw nestedRepository(path);
    if (!isUtf8(bytesOf(path)))
      throw new RunnerError(`The name ${quoted(path)} is not UTF-8. Rename the file.`);
  }

  const blobs = entries.filter((entry) => entry.mode !== DELETED_MODE).map((entry) => entry.blob);
  const contents = await readBlobs(place, blobs);
  return entries.map((entry) => {
    const path = bytesOf(entry.path).toString("utf8");
    const content = contents.get(entry.blob);
    return content
      ? { action: "write", path, mode: entry.mode, base64: content.toString("base64") }
      : { action: "delete", path };
  });
}

async function readBlobs(place: GitPlace, blobs: readonly string[]): Promise<Map<string, Buffer>> {
  const contents = new Map<string, Buffer>();
  if (blobs.length === 0) return contents;

  const input = `${blobs.join("\n")}\n`;
  const sizeLines = await git(place, ["cat-file", "--batch-check=%(objectsize)"], input);
  const sizes = sizeLines.toString().trim().split("\n").map(Number);
  const total = sizes.reduce((sum, size) => sum + size, 0);
  if (total > MAX_CHANGED_BYTES) {
    throw new RunnerError(
      `The changed files hold ${Math.ceil(total / MIB)} MiB, and the limit is ${MAX_CHANGED_BYTES / MIB} MiB. Leave large and generated files out, or add them to .gitignore.`,
    );
  }

  // Each object comes as a header line, its content and a line break.
  const batch = await git(place, ["cat-file", "--batch"], input);
  let offset = 0;
  for (const [index, blob] of blobs.entries()) {
    const start = batch.indexOf("\n", offset) + 1;
    const end = start + (sizes[index] ?? 0);
    contents.set(blob, batch.subarray(start, end));
    offset = end + 1;
  }
  return contents;
}

async function list(place: GitPlace, args: readonly string[]): Promise<RawPath[]> {
  return (await git(place, args)).toString("latin1").split("\0").slice(0, -1);
}

/** Differs once the file has been written or replaced. */
function stamp(dir: string, path: RawPath): string {
  const file = Buffer.concat([Buffer.from(`${dir}/`), bytesOf(path)]);
  const stats = lstatSync(file, { bigint: true, throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeNs}` : "missing";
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
