import { git, type GitPlace } from "./git.ts";

export const DELETED_MODE = "000000";
export const FILE_MODES = new Set(["100644", "100755"]);

/** A path as git prints it, one character per byte, so that no name is damaged on its way back to git. */
export type RawPath = string;

export interface Entry {
  readonly path: RawPath;
  readonly mode: string;
  readonly blob: string;
  readonly oldMode: string;
  readonly oldBlob: string;
}

export async function diff(place: GitPlace, from: string, to: string): Promise<Entry[]> {
  const raw = await git(place, ["diff-tree", "-r", "-z", "--no-renames", from, to]);
  // oxlint-disable-next-line no-control-regex -- NUL is git's separator.
  const records = raw.toString("latin1").matchAll(/:(\d+) (\d+) (\w+) (\w+) \w\0([^\0]+)\0/g);
  return [...records].map(([, oldMode = "", mode = "", oldBlob = "", blob = "", path = ""]) => ({
    path,
    mode,
    blob,
    oldMode,
    oldBlob,
  }));
}

/** Runs a command that has `-z`, and returns the fields that it prints. `paths` are its input. */
export async function listPaths(
  place: GitPlace,
  args: readonly string[],
  paths: readonly RawPath[] = [],
): Promise<RawPath[]> {
  const input = bytesOf(paths.map((path) => `${path}\0`).join(""));
  return (await git(place, args, input)).toString("latin1").split("\0").slice(0, -1);
}

export function bytesOf(path: RawPath): Buffer {
  return Buffer.from(path, "latin1");
}

export function textOf(path: RawPath): string {
  return bytesOf(path).toString("utf8");
}

export function quoted(path: RawPath): string {
  return JSON.stringify(textOf(path));
}
