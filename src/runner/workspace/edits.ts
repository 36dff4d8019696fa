import type { FileChange } from "../../ticket/result.ts";
import type { Store } from "../checkout/store.ts";
import { git } from "../support/git.ts";
import { DELETED_MODE } from "../support/tree-diff.ts";
import { applyEntries, type IndexEntry, withOwnIndex } from "./merge.ts";

const MAX_FILES_LISTED = 100;

/** Returns the tree with an earlier attempt's edits laid over it. */
export async function withEdits(store: Store, tree: string, edits: readonly FileChange[]): Promise<string> {
  const place = withOwnIndex(store);
  const entries: IndexEntry[] = [];
  for (const edit of edits) {
    const path = Buffer.from(edit.path).toString("latin1");
    if (edit.action === "delete") entries.push({ path, mode: DELETED_MODE, blob: "0".repeat(40) });
    else {
      const content = Buffer.from(edit.base64, "base64");
      const blob = await git(place, ["hash-object", "-w", "--no-filters", "--stdin"], content);
      entries.push({ path, mode: edit.mode, blob: blob.toString().trim() });
    }
  }
  return applyEntries(place, tree, entries);
}

/** The job says this itself, so that the prompt stays true under an Action that drops the edits. */
export function editsNote(edits: readonly FileChange[] = []): string[] {
  if (edits.length === 0) return [];
  const listed = edits.slice(0, MAX_FILES_LISTED).map(({ path }) => `    ${JSON.stringify(path)}`);
  return [
    "## Unfinished work in your workspace",
    "An earlier attempt ended without delivering its work, and your workspace holds its edits to the files below. Any others that it made were dropped. Nothing in them has been tested or reviewed, and a file may be half written. Read `git diff HEAD` first, keep what serves, undo the rest, and finish the work. Whatever stays is part of your change, and your report must cover it.",
    listed.join("\n"),
  ];
}
