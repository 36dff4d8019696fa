import { writeName } from "../../ledger/names.ts";
import { receiptOf } from "../../ledger/state.ts";
import * as say from "../../messages/slice.ts";
import type { Turn } from "../../turn/turn.ts";
import { issueNumberOf, type SliceLane } from "../model/lanes.ts";
import { offersFor } from "../../offer/offers.ts";
import { ownerOf } from "../../runs/house-style.ts";
import { isQuiet, type Task } from "../model/task.ts";
import { withTicks } from "../model/work-items.ts";

/** Gives each slice its sub-issue and its blocked-by links. True once all are there. */
export function fileSubIssues(turn: Turn, task: Task, lanes: readonly SliceLane[]): boolean {
  if (!lanes.map((lane) => file(turn, task, lane)).every(Boolean)) return false;

  // The links are for people. Slicewise orders the slices by the plan, so it can do without them.
  const links = lanes.flatMap((lane) =>
    lanes
      .filter(({ id }) => lane.slice.blockedBy.includes(id))
      .map((blocker) => {
        const issue = issueNumberOf(turn.state, lane);
        const blockerId = databaseIdOf(turn, blocker);
        if (issue === undefined || blockerId === undefined) return true;
        return turn.tryWrite(writeName.blockedBy(lane.id, blocker.id), () => ({
          kind: "blocked-by",
          issue,
          blockerId,
        }));
      }),
  );
  return links.every(Boolean);
}

/** Files a slice's sub-issue. If a person already wrote one, the slice's details go in a comment on it. */
function file(turn: Turn, task: Task, lane: SliceLane): boolean {
  const { issue } = lane.slice;
  const text = (): ReturnType<typeof say.subIssue> => subIssueText(turn, task, lane);
  if (issue !== null) {
    return turn.tryWrite(writeName.sliceDetails(lane.id), () => ({
      kind: "comment",
      issue,
      body: text().body,
    }));
  }
  if (lane.record.isLone && isQuiet(turn) && !turn.state.writes.has(writeName.subIssue(lane.id))) return true;
  const parent = task.issue.databaseId;
  return Boolean(turn.write(writeName.subIssue(lane.id), () => ({ kind: "issue", ...text(), parent })));
}

export function subIssueText(turn: Turn, task: Task, lane: SliceLane): ReturnType<typeof say.subIssue> {
  const plan = offersFor(turn.state, null).at(-1);
  return say.subIssue(task.number, lane, ownerOf(turn), plan && receiptOf(turn.state, plan.name)?.url);
}

/** Ticks the work items on a person's sub-issue, where they are in a comment. Our own are ticked as they close. */
export function tickDetails(turn: Turn, lane: SliceLane): void {
  const { state, snapshot } = turn;
  const posted = receiptOf(state, writeName.sliceDetails(lane.id))?.id;
  const details = snapshot.issues
    .find(({ number }) => number === lane.slice.issue)
    ?.comments.find(({ databaseId, edit }) => databaseId === posted && !edit);
  if (!details) return;
  const body = withTicks(state, lane, details.body);
  if (body !== details.body) turn.show({ kind: "edit-comment", commentId: details.databaseId, body });
}

function databaseIdOf({ state, snapshot }: Turn, lane: SliceLane): number | undefined {
  const created = receiptOf(state, writeName.subIssue(lane.id))?.id;
  return created
    ? Number(created)
    : snapshot.issues.find(({ number }) => number === lane.slice.issue)?.databaseId;
}
