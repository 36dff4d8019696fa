/** Changes at paths that Git LFS stores. A job cannot upload, so it hands back content and never a new pointer. */

import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { MAX_POINTER_BYTES, pointedTo } from "../checkout/lfs.ts";
import { git, type GitPlace } from "../support/git.ts";
import { bytesOf, type Entry, FILE_MODES, listPaths, type RawPath } from "../support/tree-diff.ts";
import { readBlobs, sizesOf } from "./blobs.ts";

/** Returns the `paths` that the workspace's attributes send to Git LFS. */
export async function lfsPathsAmong(place: GitPlace, paths: readonly RawPath[]): Promise<RawPath[]> {
  if (paths.length === 0) return [];
  // Each answer has three fields: the path, the attribute and its value.
  const fields = await listPaths(place, ["check-attr", "-z", "--stdin", "filter"], paths);
  return paths.filter((_path, index) => fields[index * 3 + 2] === "lfs");
}

interface Settled {
  readonly entries: Entry[];
  readonly leftOut: RawPath[];
}

/** `start` is the tree that the workspace was given, and `limit` the bytes that a whole change may hold. */
export async function settleLfsPaths(
  place: GitPlace,
  entries: readonly Entry[],
  { start, limit }: { start: string; limit: number },
): Promise<Settled> {
  const files = entries.filter((entry) => FILE_MODES.has(entry.mode));
  const paths = new Set(
    await lfsPathsAmong(
      place,
      files.map(({ path }) => path),
    ),
  );
  if (paths.size === 0) return { entries: [...entries], leftOut: [] };

  const inLfs = files.filter(({ path }) => paths.has(path));
  const oldBlobs = inLfs.filter(({ oldMode }) => FILE_MODES.has(oldMode)).map(({ oldBlob }) => oldBlob);
  const sizes = await sizesOf(place, [...files.map(({ blob }) => blob), ...oldBlobs]);
  const sizeOf = (blob: string): number => sizes.get(blob) ?? 0;
  const small = [...inLfs.map(({ blob }) => blob), ...oldBlobs].filter(
    (blob) => sizeOf(blob) <= MAX_POINTER_BYTES,
  );
  const pointers = new Map(
    [...(await readBlobs(place, small))].map(([blob, bytes]) => [blob, pointedTo(bytes)]),
  );
  const committed = await git(place, ["ls-tree", "-r", start]);

  const settled: Settled = { entries: [], leftOut: [] };
  let room = files.reduce((left, { path, blob }) => (paths.has(path) ? left : left - sizeOf(blob)), limit);
  for (const entry of entries) {
    const { path, blob, oldBlob } = entry;
    const stored = pointers.get(oldBlob);
    if (!paths.has(path)) settled.entries.push(entry);
    else if (stored && stored === (await sha256Of(place, path))) {
      if (entry.mode !== entry.oldMode) settled.entries.push({ ...entry, blob: oldBlob });
    } else if (sizeOf(blob) > room || (pointers.get(blob) && !committed.includes(` blob ${blob}\t`))) {
      settled.leftOut.push(path);
    } else {
      settled.entries.push(entry);
      room -= sizeOf(blob);
    }
  }
  return settled;
}

async function sha256Of({ cwd }: GitPlace, path: RawPath): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(Buffer.concat([Buffer.from(`${cwd}/`), bytesOf(path)])), hash);
  return hash.digest("hex");
}
