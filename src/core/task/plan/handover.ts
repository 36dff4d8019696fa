import { patchOf } from "../../change/patch.ts";
import { writeName } from "../../ledger/names.ts";
import { leftToPerson } from "../../messages/no-change.ts";
import type { Edit } from "../../model/reports.ts";
import { digest } from "../../review/diff.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Task } from "../model/task.ts";

/** Work that only a person may do. Slicewise shows it as a patch, and never applies it. */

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

/** Posts the patch for the part of a task that no agent may build. A later plan may repeat it, and it is posted once. */
export function handOver(turn: Turn, task: Task, patch: string): void {
  const name = writeName.handover(digest(patch));
  if (!turn.state.outbox.some((queued) => queued.name === name))
    turn.say(name, task.number, leftToPerson(task.start.by, patch));
}
