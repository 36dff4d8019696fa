import { patchOf } from "../change/patch.ts";
import type { Edit } from "../model/reports.ts";
import type { Turn } from "../turn/turn.ts";

const MAX_FILE_BYTES = 200_000;

/** The patch that makes these edits to a commit, or what is wrong with them. */
export function patchAt({ facts }: Turn, commit: string, edits: readonly Edit[]): ReturnType<typeof patchOf> {
  return patchOf(edits, (path) => {
    const entry = facts.get("tree", { commit }).entries.get(path);
    if (!entry) return null;
    const isText = entry.mode.startsWith("100") && entry.size <= MAX_FILE_BYTES;
    return isText ? facts.get("text", { blob: entry.sha }) : undefined;
  });
}
