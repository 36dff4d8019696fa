import type { Tree, TreeEntry } from "../model/facts.ts";

/** One commit's files, as the rules that read a repository's own guidance see them. */
export interface Files {
  readonly tree: Tree;
  /** The texts of these blobs, in order. Asking for several at once lets them be fetched together. */
  read(blobs: readonly string[]): string[];
}

export interface File extends TreeEntry {
  readonly path: string;
}

const SYMBOLIC_LINK = "120000";
const MAX_LINKS_IN_A_ROW = 4;

/** The path that `target` names from inside the file `from`, or null if it leaves the repository. */
export function pathFrom(from: string, target: string): string | null {
  const parts = from.split("/").slice(0, -1);
  for (const part of target.split("/")) {
    if (part === ".." && parts.pop() === undefined) return null;
    if (!["", ".", ".."].includes(part)) parts.push(part);
  }
  return parts.join("/");
}

/**
 * The ordinary file at a path, through any symbolic links, or null if they loop, dangle or leave the
 * repository.
 */
export function fileAt(files: Files, path: string, linksLeft = MAX_LINKS_IN_A_ROW): File | null {
  const parts = path.split("/");
  for (let depth = 1; depth <= parts.length; depth++) {
    const start = parts.slice(0, depth).join("/");
    const entry = files.tree.entries.get(start);
    if (entry?.mode !== SYMBOLIC_LINK) continue;
    const [target = ""] = linksLeft > 0 ? files.read([entry.sha]) : [];
    const next = /^[^/]/.test(target) && pathFrom(start, [target.trim(), ...parts.slice(depth)].join("/"));
    return next ? fileAt(files, next, linksLeft - 1) : null;
  }
  const entry = files.tree.entries.get(path);
  return entry?.mode.startsWith("100") ? { ...entry, path } : null;
}
