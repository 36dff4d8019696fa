import { writeName } from "../../ledger/names.ts";
import * as say from "../../messages/landing.ts";
import { phaseLabel } from "../../model/labels.ts";
import { SECOND } from "../../model/time.ts";
import { totalCost } from "../../runs/cost.ts";
import type { Turn } from "../../turn/turn.ts";
import { forgottenSubIssues } from "../model/forgotten.ts";
import { absentSlices, acceptorOf, issueNumberOf, type Lane, pullNumberOf, pullOf } from "../model/lanes.ts";
import { deferredItems, fileDeferredItems } from "../../offer/deferrals.ts";
import { ownerOf } from "../../runs/house-style.ts";
import { spendingOf } from "../model/spending.ts";
import type { Task } from "../model/task.ts";
import { withTicks } from "../model/work-items.ts";
import { deleteMergedBranch } from "../pipeline/merging.ts";
import { tidyDroppedSlices } from "../plan/drop-slices.ts";
import { drawLessons } from "./lessons.ts";

const TIME_FOR_LABELS = 10 * SECOND;

/**
 * Tidies up after the last merge: branches, sub-issues, the follow-up issue. Returns true once the report is
 * posted.
 */
export function finishTask(turn: Turn, task: Task, lanes: readonly Lane[]): boolean {
  const { state, snapshot } = turn;
  tidyDroppedSlices(turn, task, lanes);
  const deletions = lanes.map((lane) => {
    const pull = pullOf(turn, lane);
    return pull?.state !== "merged" || deleteMergedBranch(turn, lane, pull);
  });
  const closings = lanes.map((lane) => {
    const issue = issueNumberOf(state, lane);
    return issue === undefined || closeAsDone(turn, issue, lane);
  });
  const leftOver = forgottenSubIssues(turn, task)
    .filter(({ isOpen }) => isOpen)
    .map(({ number: issue }) =>
      turn.tryWrite(writeName.close(issue), () => ({ kind: "close-issue", issue, reason: "not_planned" })),
    );
  const followUp =
    state.deferrals.length > 0
      ? turn.write(writeName.followUp, () => ({
          kind: "issue",
          ...say.followUp(
            task.number,
            task.start.title,
            ownerOf(turn),
            deferredItems(state),
            state.adopted?.plan,
          ),
          parent: null,
        }))
      : null;
  const isItemised = state.writes.has(writeName.report) || fileDeferredItems(turn, task.number);
  const isLearning = lanes[0] !== undefined && drawLessons(turn, task, lanes[0]) === "running";
  if (
    followUp === undefined ||
    isLearning ||
    ![...deletions, ...closings, ...leftOver, isItemised].every(Boolean)
  )
    return false;

  const report = turn.write(writeName.report, () => ({
    kind: "comment",
    issue: task.number,
    body: say.report({
      // A person may have changed the base before merging.
      base: lanes.flatMap((lane) => pullOf(turn, lane)?.baseBranch ?? lane.base).at(-1) ?? "",
      lanes: lanes.map((lane) => ({
        id: lane.id,
        title: lane.slice?.title ?? null,
        issue: issueNumberOf(state, lane),
        pull: pullNumberOf(state, lane),
        lands: lane.lands,
      })),
      merges: state.merges,
      acceptedBy: lanes.filter(({ lands }) => lands).flatMap((lane) => acceptorOf(state, lane) ?? []),
      findings: [...state.findings.values()].filter(({ pull }) => state.merges.has(pull)),
      keptBranches: [...snapshot.branches.keys()],
      ...absentSlices(state),
      lessons: state.lessons ?? [],
      followUp: followUp?.number,
      spending: spendingOf(state, lanes),
      cost: totalCost(state.tickets),
      runs: state.tickets.length,
    }),
  }));
  if (!report) return false;

  // The issue closes after its "done" label is on, so that whoever is notified sees the label.
  const isLabelled = task.issue.labels.includes(phaseLabel("done"));
  const mayClose = isLabelled || turn.hasReached(report.at + TIME_FOR_LABELS, 0);
  if (mayClose && closeAsDone(turn, task.number)) turn.record("task.finished", {});
  return true;
}

/** The write that closes a lane's sub-issue also ticks its work items. */
export function closeAsDone(turn: Turn, issue: number, lane?: Lane): boolean {
  const open = turn.snapshot.issues.find(({ number, isOpen }) => number === issue && isOpen);
  if (!open) return true;
  return turn.tryWrite(writeName.close(issue), () => {
    const body = lane?.slice?.issue === null ? withTicks(turn.state, lane, open.body) : open.body;
    return { kind: "close-issue", issue, reason: "completed", ...(body !== open.body && { newBody: body }) };
  });
}
