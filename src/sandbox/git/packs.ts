/** Reads objects that are in a pack, which takes git itself. Only an imported repository has packs. */

import { runGitForBytes } from "./run.ts";

export type ObjectType = "blob" | "tree" | "commit" | "tag";

export interface StoredObject {
  readonly type: ObjectType;
  readonly content: Buffer;
}

/** Reads several objects with one git process, and leaves out any that the repository lacks. */
export function readPacked(gitDirectory: string, shas: readonly string[]): Map<string, StoredObject> {
  const input = Buffer.from(shas.map((sha) => `${sha}\n`).join(""));
  const { output } = runGitForBytes(gitDirectory, ["cat-file", "--batch"], { input });
  const objects = new Map<string, StoredObject>();
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf("\n", at) + 1;
    const [sha = "", type, size] = output.toString("latin1", at, start - 1).split(" ");
    at = size === undefined ? start : start + Number(size) + 1;
    if (size !== undefined)
      objects.set(sha, { type: type as ObjectType, content: output.subarray(start, at - 1) });
  }
  return objects;
}
