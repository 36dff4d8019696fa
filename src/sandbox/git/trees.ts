/** Reading and editing trees by path. */

import { Refusal } from "../refusal.ts";
import { type ObjectStore, TREE_MODE, type TreeEntry, typeOfMode } from "./objects.ts";

/** A null `sha` deletes the path. */
export interface TreeEdit {
  readonly path: string;
  readonly mode: string;
  readonly sha: string | null;
}

export function entryAt(objects: ObjectStore, tree: string, path: string): TreeEntry | undefined {
  let entry: TreeEntry | undefined = { name: "", mode: TREE_MODE, type: "tree", sha: tree };
  for (const name of path.split("/").filter(Boolean)) {
    entry = entry?.type === "tree" ? objects.tree(entry.sha).find((child) => child.name === name) : undefined;
  }
  return entry;
}

/** Every entry below a tree, named by its full path. */
export function walkTree(objects: ObjectStore, tree: string, prefix = ""): TreeEntry[] {
  return objects.tree(tree).flatMap((entry) => {
    const name = prefix + entry.name;
    return [{ ...entry, name }, ...(entry.type === "tree" ? walkTree(objects, entry.sha, `${name}/`) : [])];
  });
}

export function filesAt(
  objects: ObjectStore,
  commit: string,
): Map<string, { mode: string; content: Buffer | undefined }> {
  const files = walkTree(objects, objects.commit(commit).tree).filter(({ type }) => type !== "tree");
  return new Map(
    files.map(({ name, mode, type, sha }) => [
      name,
      { mode, content: type === "blob" ? objects.blob(sha) : undefined },
    ]),
  );
}

export function editTree(objects: ObjectStore, base: string | undefined, edits: readonly TreeEdit[]): string {
  for (const { path, sha } of edits) {
    if (path.includes("\0") || path.split("/").some((name) => /^(\.{0,2}|\.git)$/i.test(name))) {
      throw new Refusal(422, "tree.path contains a malformed path component");
    }
    if (sha === null && !(base && entryAt(objects, base, path)))
      throw new Refusal(422, "GitRPC::BadObjectState");
  }
  return objects.writeTree(editedEntries(objects, base, edits));
}

function editedEntries(
  objects: ObjectStore,
  base: string | undefined,
  edits: readonly TreeEdit[],
): TreeEntry[] {
  const entries = new Map((base ? objects.tree(base) : []).map((entry) => [entry.name, entry]));
  const nested = new Map<string, TreeEdit[]>();
  for (const edit of edits) {
    const [name = "", ...rest] = edit.path.split("/");
    if (rest.length > 0) {
      const siblings = nested.get(name) ?? [];
      siblings.push({ ...edit, path: rest.join("/") });
      nested.set(name, siblings);
    } else if (edit.sha === null) entries.delete(name);
    else entries.set(name, { name, mode: edit.mode, type: typeOfMode(edit.mode), sha: edit.sha });
  }
  for (const [name, inner] of nested) {
    const existing = entries.get(name);
    const subtree = existing?.type === "tree" ? existing.sha : undefined;
    const children = editedEntries(objects, subtree, inner);
    if (children.length > 0) {
      entries.set(name, { name, mode: TREE_MODE, type: "tree", sha: objects.writeTree(children) });
    } else if (subtree) entries.delete(name);
  }
  return [...entries.values()];
}

/** Writes whole files into a tree, where null deletes one. A file that exists keeps its mode. */
export function writeFiles(
  objects: ObjectStore,
  base: string | undefined,
  files: ReadonlyMap<string, Uint8Array | string | null>,
): string {
  const edits = [...files].map(([path, content]) => {
    const existing = base ? entryAt(objects, base, path) : undefined;
    const mode = existing?.type === "blob" ? existing.mode : "100644";
    return { path, mode, sha: content === null ? null : objects.writeBlob(content) };
  });
  return editTree(objects, base, edits);
}
