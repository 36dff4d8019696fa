/** The directory that git's own programs see. */

import { mkdirSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const CONFIG = `[core]
bare = true
[uploadpack]
allowAnySHA1InWant = true
allowFilter = true
[http]
receivepack = true
`;

export function createBareRepository(directory: string, defaultBranch: string, forkOf?: string): void {
  mkdirSync(join(directory, "refs"), { recursive: true });
  if (forkOf) symlinkSync(join(forkOf, "objects"), join(directory, "objects"), "junction");
  else mkdirSync(join(directory, "objects"));
  setHead(directory, defaultBranch);
  writeFileSync(join(directory, "config"), CONFIG);
}

export function setHead(directory: string, branch: string): void {
  writeFileSync(join(directory, "HEAD"), `ref: refs/heads/${branch}\n`);
}

/** Refs live in memory, and are written out only when git is about to read them. */
export function exportRefs(directory: string, refs: ReadonlyMap<string, string>): void {
  const draft = join(directory, "packed-refs.new");
  writeFileSync(draft, [...refs].map(([ref, sha]) => `${sha} ${ref}\n`).join(""));
  renameSync(draft, join(directory, "packed-refs"));
}
