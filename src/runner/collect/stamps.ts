/** Tells which files were written. git is not asked, since it overlooks ignored files and those in submodules. */

import { lstatSync, readdirSync } from "node:fs";
import { bytesOf, type RawPath } from "../support/tree-diff.ts";

/** A value for each file and link, which differs once that has been written or replaced. */
export type Stamps = ReadonlyMap<RawPath, string>;

/** A `.git` folder is one entry, `PATH/.git/`, since even `git status` writes in it. No link is followed. */
export function stampFiles(dir: string): Stamps {
  const stamps = new Map<RawPath, string>();
  const root = Buffer.from(`${dir}/`);
  const onDisk = (path: RawPath): Buffer => Buffer.concat([root, bytesOf(path)]);
  const folders: RawPath[] = [""];
  for (const folder of folders) {
    for (const name of namesIn(onDisk(folder))) {
      const path = folder + name;
      if (path === ".git") continue;
      const stats = lstatSync(onDisk(path), { bigint: true, throwIfNoEntry: false });
      if (stats?.isDirectory() && name === ".git") stamps.set(`${path}/`, "repository");
      else if (stats?.isDirectory()) folders.push(`${path}/`);
      else if (stats?.isFile() || stats?.isSymbolicLink())
        stamps.set(path, `${stats.ino} ${stats.size} ${stats.ctimeNs}`);
    }
  }
  return stamps;
}

function namesIn(folder: Buffer): RawPath[] {
  try {
    // The final dot makes the read fail for a folder that can be listed but not entered.
    return readdirSync(Buffer.concat([folder, Buffer.from(".")]), "latin1");
  } catch {
    // git cannot read such a folder either.
    return [];
  }
}

/** Returns the paths that were written or removed between the two sets of stamps. */
export function differing(before: Stamps, after: Stamps): RawPath[] {
  const written = [...after.keys()].filter((path) => before.get(path) !== after.get(path));
  return [...written, ...[...before.keys()].filter((path) => !after.has(path))];
}
