import { taskMark } from "../../ledger/marks.ts";
import type { SubIssue } from "../../model/facts.ts";
import type { Turn } from "../../turn/turn.ts";
import { ownedNumbers } from "./lanes.ts";
import type { Task } from "./task.ts";

/** The task's sub-issues that the ledger does not know, because they were filed after its backup. */
export function forgottenSubIssues({ state, facts }: Turn, task: Task): SubIssue[] {
  if (state.restores.length === 0) return [];
  const owned = ownedNumbers(task.number, state).issues;
  // No slice is older than the task's label, and so none is older than the timeline's first event.
  return facts
    .get("ownIssues", { since: task.issue.timeline[0]?.at ?? 0 })
    .filter(({ number, body }) => !owned.includes(number) && body.includes(taskMark(task.number)));
}
