/** What a task makes of the comments that address it. */
import type { CommandComment } from "../commands/obey/handle.ts";
import { gating, thresholdsOf } from "../gate/threshold.ts";
import type { Inquiry } from "../ledger/state.ts";
import { NOT_A_WRITER } from "../messages/replies.ts";
import * as say from "../messages/talk.ts";
import { commentsIn } from "../model/snapshot.ts";
import type { TaskTalk } from "../talk/answer.ts";
import type { Turn } from "../turn/turn.ts";
import { obeyOnTask } from "./commands.ts";
import { hasAcceptedSince } from "./model/inquiries.ts";
import { hasLanded } from "./model/lanes.ts";
import { offersFor } from "../offer/offers.ts";
import { isPlanning, type Task, taskBrief } from "./model/task.ts";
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
    }),
    conclude: (inquiry, isRequest) =>
      isRequest ? takeRequest(turn, task, inquiry) : say.noRequest(isRequest, nextStep(turn, task, inquiry)),
  };
}

function isUnderWay({ state }: Turn, task: Task): boolean {
  return !state.stop && !state.isFinished && !hasLanded(task.number, state);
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
  if (!comment || comment.edit || comment.isHidden) return say.requestNotTaken(say.COMMENT_CHANGED);
  if (!turn.facts.isWriter(by, { fresh: true })) return say.requestNotTaken(NOT_A_WRITER);
  if (hasAcceptedSince(state, inquiry)) return say.requestNotTaken(say.ACCEPTED_SINCE);
  const raised = gating([...state.findings.values()], thresholdsOf(turn.config, "slices")).find(
    (finding) => finding.comment?.id === commentId,
  );
  if (raised && isUnderWay(turn, task)) return say.alreadyRaised(raised.id);

  const pull = snapshot.pulls.find(({ number }) => number === on) ?? null;
  const source: CommandComment = { comment, number: on, pull };
  const isAnswer = by === task.start.by && isOpenTo(state, comment);
  const fixesBefore = state.requestedFixes.length;
  const { isObeyed, reply } = obeyOnTask(turn, task, { name: isAnswer ? "answer" : "uat-fix", text }, source);
  if (isObeyed && isAnswer) return say.takenAsAnswer(text);
  if (isObeyed) return say.requestTaken(text, reply ?? "", state.requestedFixes[fixesBefore]?.findingId);
  if (!isUnderWay(turn, task) || on !== task.number) return say.requestNotTaken(reply);
  return say.requestNotTaken(reply, say.LATER_AGENTS_READ_IT, isPlanning(state) ? null : say.HOW_TO_REPLAN);
}
