import type { DiffFile, Tree } from "../../model/facts.ts";
import { filesAbove, folderOf, foldPath, nameOf } from "../../model/paths.ts";
import { type Lockfile, lockfileAt } from "../manifests.ts";
import { isReadable, type ReadBlobs, tryReading } from "./formats.ts";
import { workspacePrefixes } from "./npm.ts";

/** The changed lockfiles for which no manifest changed, in their own folder or in a member of their workspace. */
export function loneLockfiles(files: readonly DiffFile[], tree: Tree, readBlobs: ReadBlobs): string[] {
  const paths = files.map(({ path }) => path);
  const changed = new Map<Lockfile, string[]>();
  return paths.filter((path) => {
    const lockfile = lockfileAt(path);
    if (!lockfile) return false;
    const manifests =
      changed.get(lockfile) ?? paths.filter((other) => lockfile.manifests.test(foldPath(other)));
    changed.set(lockfile, manifests);
    const folder = folderOf(path);
    if (manifests.some((manifest) => folderOf(manifest) === folder)) return false;
    const below = manifests.filter(
      (manifest) => manifest.startsWith(folder) && !hasNearerLock(manifest, path, tree),
    );
    if (lockfile.reach === "folder" || below.length === 0) return true;
    if (lockfile.reach === "below") return false;
    const prefixes = workspacesIn(folder, tree, readBlobs);
    return !below.some((manifest) => prefixes.some((prefix) => manifest.startsWith(folder + prefix)));
  });
}

function hasNearerLock(manifest: string, lockfile: string, { entries }: Tree): boolean {
  return filesAbove(manifest, nameOf(lockfile)).some(
    (path) => path.length > lockfile.length && entries.has(path),
  );
}

function workspacesIn(folder: string, { entries }: Tree, readBlobs: ReadBlobs): string[] {
  const root = entries.get(`${folder}package.json`);
  if (!root || !isReadable(root)) return [];
  return tryReading(workspacePrefixes, readBlobs([root.sha]).get(root.sha)) ?? [];
}
