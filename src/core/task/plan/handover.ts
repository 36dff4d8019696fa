import { writeName } from "../../ledger/names.ts";
import { leftToPerson } from "../../messages/no-change.ts";
import { digest } from "../../review/diff.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Task } from "../model/task.ts";

/** Work that only a person may do. Slicewise shows it as a patch, and never applies it. */

/** Posts the patch for the part of a task that no agent may build. A later plan may repeat it, and it is posted once. */
export function handOver(turn: Turn, task: Task, patch: string): void {
  const name = writeName.handover(digest(patch));
  if (!turn.state.outbox.some((queued) => queued.name === name))
    turn.say(name, task.number, leftToPerson(task.start.by, patch));
}
