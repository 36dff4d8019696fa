import { writeName } from "../../ledger/names.ts";
import { receiptOf } from "../../ledger/state.ts";
import * as say from "../../messages/slice.ts";
import type { Turn } from "../../turn/turn.ts";
import { issueNumberOf, type SliceLane } from "../model/lanes.ts";
import { offersFor } from "../../offer/offers.ts";
import { ownerOf } from "../../runs/house-style.ts";
import { isQuiet, type Task } from "../model/task.ts";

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
  const plan = offersFor(turn.state, null).at(-1);
  const text = (): ReturnType<typeof say.subIssue> =>
    say.subIssue(task.number, lane, ownerOf(turn), plan && receiptOf(turn.state, plan.name)?.url);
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

function databaseIdOf({ state, snapshot }: Turn, lane: SliceLane): number | undefined {
  const created = receiptOf(state, writeName.subIssue(lane.id))?.id;
  return created
    ? Number(created)
    : snapshot.issues.find(({ number }) => number === lane.slice.issue)?.databaseId;
}
