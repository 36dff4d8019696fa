import type { Finding, Inquiry, State } from "../../ledger/state.ts";
import { taskBranch } from "../../model/branches.ts";
import type { Pull } from "../../model/snapshot.ts";
import { baseHeadOf } from "../../runs/base.ts";
import { openInquiries, type Subject } from "../../talk/inquiries.ts";
import type { Turn } from "../../turn/turn.ts";
import { issueNumberOf, lanesOf, pullOf } from "./lanes.ts";
import { isAbandoned, type Task } from "./task.ts";

/** A comment on an issue is about that issue's open pull request, or else about as much of the task as has merged. */
export function subjectOf(turn: Turn, task: Task, source: { number: number; pull: Pull | null }): Subject {
  const { state, snapshot } = turn;
  const open = lanesOf(task.number, state)
    .filter((lane) =>
      source.number === task.number ? lane.lands : issueNumberOf(state, lane) === source.number,
    )
    .flatMap((lane) => pullOf(turn, lane) ?? [])
    .filter((pull) => pull.state === "open");
  const pull = source.pull ?? (open.length === 1 ? open[0] : undefined) ?? null;
  const merged = isAbandoned(state) ? undefined : snapshot.branches.get(taskBranch(task.number));
  return { pull, head: pull?.head ?? merged ?? baseHeadOf(turn) };
}

/** The inquiry that a thread's remark opened, if the remark is this finding too. */
export function inquiryBehind(
  { inquiries }: State,
  { severity, threadId, comment }: Finding,
): Inquiry | undefined {
  return severity === "MINOR" && threadId !== null && comment ? inquiries.get(comment.id) : undefined;
}

/** A writer who accepts what they asked about, without waiting for the answer, has had the last word. */
export function hasAcceptedSince({ offers }: State, { by, seq, pull }: Inquiry): boolean {
  return offers.some((offer) => offer.pull === pull && offer.accepted?.by === by && offer.accepted.seq > seq);
}

/** Whether a comment may yet turn out to ask for a change to this pull request. None is taken out of a queue for that. */
export function awaitsAnswer(state: State, pull: Pull): boolean {
  return (
    !pull.isQueued &&
    openInquiries(state).some((inquiry) => inquiry.pull === pull.number && !hasAcceptedSince(state, inquiry))
  );
}
