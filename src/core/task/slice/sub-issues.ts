import * as say from "../../messages/slice.ts";
import { receiptOf } from "../../model/state.ts";
import type { Turn } from "../../turn/turn.ts";
import { issueWrite, type SliceLane } from "../lanes.ts";
import type { Task } from "../task.ts";

/** Gives each slice its sub-issue and its blocked-by links. True once all are there. */
export function fileSubIssues(turn: Turn, task: Task, lanes: readonly SliceLane[]): boolean {
  const issues = lanes.map((lane) =>
    turn.write(issueWrite(lane.id), () => ({
      kind: "issue",
      ...say.subIssue(task.number, lane),
      parent: task.issue.databaseId,
    })),
  );
  if (issues.includes(undefined)) return false;

  // The links are for people. Slicewise orders the slices by the plan, so it can do without them.
  const links = lanes.flatMap(({ id, slice }) =>
    slice.blockedBy.map((blocker) =>
      turn.tryWrite(`blocked-by/${id}/${blocker}`, () => ({
        kind: "blocked-by",
        issue: Number(receiptOf(turn.state, issueWrite(id))?.number),
        blockerId: Number(receiptOf(turn.state, issueWrite(blocker))?.id),
      })),
    ),
  );
  return links.every(Boolean);
}
