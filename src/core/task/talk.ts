/** What a task makes of the comments that address it. */
import type { CommandComment } from "../commands/obey/handle.ts";
import { clear, isOpen } from "../findings/findings.ts";
import { gating, thresholdsOf } from "../gate/threshold.ts";
import type { Finding, Inquiry } from "../ledger/state.ts";
import { NOT_A_WRITER } from "../messages/replies.ts";
import * as say from "../messages/talk.ts";
import { commentsIn } from "../model/snapshot.ts";
import type { TaskTalk } from "../talk/answer.ts";
import type { Turn } from "../turn/turn.ts";
import { obeyOnTask } from "./commands.ts";
import { hasAcceptedSince, inquiryBehind } from "./model/inquiries.ts";
import { hasLanded } from "./model/lanes.ts";
import { offersFor } from "../offer/offers.ts";
import { isPlanning, type Task, taskBrief } from "./model/task.ts";
import { earlierTasks } from "./plan/facts.ts";
import { isAwaitingReply } from "./plan/no-change.ts";
import { isOpenTo } from "./plan/questions.ts";

export function talkOn(turn: Turn, task: Task): TaskTalk {
  const { state } = turn;
  return {
    brief: (paths) => taskBrief(turn, task, paths),
    describe: () => ({
      status: state.status?.headline ?? "",
      plan: state.plans.at(-1)?.plan ?? null,
      openQuestions: state.interview?.answer === null ? state.interview.questions : [],
      foundNothingToBuild: isAwaitingReply(state),
      earlierTasks: state.noChange?.kind === "duplicate" ? earlierTasks(turn, task) : [],
    }),
    conclude: (inquiry, isRequest) =>
      isRequest
        ? takeRequest(turn, task, inquiry)
        : say.noRequest(isRequest, whatStands(turn, task, inquiry) ?? nextStep(turn, task, inquiry)),
    whatStands: (inquiry) => whatStands(turn, task, inquiry),
  };
}

function isUnderWay({ state }: Turn, task: Task): boolean {
  return !state.stop && !state.isFinished && !hasLanded(task.number, state);
}

/** The open findings that were read from the comment itself. A remark that opens a thread is one. */
function findingsIn({ state }: Turn, { commentId }: Inquiry): Finding[] {
  return [...state.findings.values()].filter(
    (finding) => finding.comment?.id === commentId && isOpen(finding),
  );
}

/** What becomes of a finding in the comment, if it holds the merge. No agent's reading of the comment clears it. */
function whatStands(turn: Turn, task: Task, inquiry: Inquiry): string | null {
  const [raised] = gating(findingsIn(turn, inquiry), thresholdsOf(turn.config, "slices"));
  if (!raised || !isUnderWay(turn, task)) return null;
  const isQuestion = inquiryBehind(turn.state, raised)?.report?.isRequest === false;
  return isQuestion ? say.holdsUntilResolved(raised.id) : say.goesToFixer(raised.id);
}

/** The command that the writer may want next, if one would be obeyed now. */
function nextStep(turn: Turn, task: Task, inquiry: Inquiry): string | null {
  const { state, snapshot } = turn;
  if (!isUnderWay(turn, task)) return null;
  if (state.interview?.answer === null) return say.QUESTIONS_STAY_OPEN;
  if (isAwaitingReply(state)) return say.HOW_TO_RESTART;
  const mayFix = isPlanning(state)
    ? inquiry.on !== inquiry.pull && offersFor(state, null).length > 0
    : snapshot.pulls.some((pull) => pull.number === inquiry.on && pull.state === "open") ||
      (inquiry.on === task.number && inquiry.pull !== null);
  return mayFix ? say.HOW_TO_FIX : null;
}

/** Obeys the writer's own words as a command. The agent has only said that they are one, and adds nothing to them. */
function takeRequest(turn: Turn, task: Task, inquiry: Inquiry): string {
  const { state, snapshot } = turn;
  const { commentId, by, on, text } = inquiry;
  const comment = commentsIn(snapshot).find(({ id }) => id === commentId);
  const standing = whatStands(turn, task, inquiry);
  const notTaken = (...reasons: (string | null | undefined)[]): string =>
    standing ? say.alreadyRaised(standing) : say.requestNotTaken(...reasons);
  if (!comment || comment.edit || comment.isHidden) return notTaken(say.COMMENT_CHANGED);
  if (!turn.facts.isWriter(by, { fresh: true })) return notTaken(NOT_A_WRITER);
  if (hasAcceptedSince(state, inquiry)) return notTaken(say.ACCEPTED_SINCE);
  // A finding that its author gave a higher severity stays theirs to clear.
  const findings = findingsIn(turn, inquiry);
  const remarks = findings.filter((finding) => inquiryBehind(state, finding));
  if (standing && remarks.length < findings.length) return say.alreadyRaised(standing);

  const pull = snapshot.pulls.find(({ number }) => number === on) ?? null;
  const source: CommandComment = { comment, number: on, pull };
  const isAnswer = by === task.start.by && isOpenTo(state, comment);
  const fixesBefore = state.requestedFixes.length;
  const { isObeyed, reply } = obeyOnTask(turn, task, { name: isAnswer ? "answer" : "uat-fix", text }, source);
  if (isObeyed && isAnswer) return say.takenAsAnswer(text);
  const request = state.requestedFixes[fixesBefore]?.findingId;
  if (request) for (const remark of remarks) clear(turn, remark, "duplicate", by);
  if (isObeyed) return say.requestTaken(text, reply ?? "", request);
  if (!isUnderWay(turn, task) || on !== task.number) return notTaken(reply);
  return notTaken(reply, say.LATER_AGENTS_READ_IT, isPlanning(state) ? null : say.HOW_TO_REPLAN);
}
