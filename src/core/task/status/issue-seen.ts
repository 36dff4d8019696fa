import type { Issue } from "../../model/snapshot.ts";
import type { Turn } from "../../turn/turn.ts";

/** Records that a task's issue has a new title, is gone or is back, so that the dashboard need not ask GitHub. */
export function noteIssue(turn: Turn, issue: Issue | undefined): void {
  const { task, issueSeen } = turn.state;
  if (!task) return;
  const last = issueSeen ?? { title: task.title, isGone: false };
  const now = { title: issue?.title ?? last.title, isGone: !issue };
  if (now.title !== last.title || now.isGone !== last.isGone) turn.record("task.issue-seen", now);
}
