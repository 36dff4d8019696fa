import { acknowledge, declined } from "../../commands/obey/handle.ts";
import { isQuestion } from "../../commands/parse/mention.ts";
import { type WriteName, writeName } from "../../ledger/names.ts";
import { receiptOf, type State } from "../../ledger/state.ts";
import * as say from "../../messages/questions.ts";
import { NOT_AN_ANSWER } from "../../messages/replies.ts";
import type { Question } from "../../model/plan.ts";
import type { Comment } from "../../model/snapshot.ts";
import { openInquiry } from "../../talk/inquiries.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { isMarkedQuote } from "../../words/echoes.ts";
import { visibleBody } from "../../words/visible-words.ts";
import { subjectOf } from "../model/inquiries.ts";
import { isAfter, keepPosted, objectionTo, type Post } from "../../offer/tampering.ts";
import type { Task } from "../model/task.ts";

const DEPTHS = ["quick", "standard", "deep"] as const;

export function awaitAnswer(turn: Turn, task: Task, questions: readonly Question[]): Progress {
  // A reply comes first, because one that was written before an edit of the questions still counts.
  takeReply(turn, task);
  if (turn.state.interview?.answer) return say.POSTING_QUESTIONS;
  const goal = turn.state.plans.at(-1)?.plan.goal ?? "";
  const { url, asking } = keepPosted(turn, postOf(turn), () =>
    say.questions({ labeller: task.start.by, goal, questions }),
  );
  return url ? say.awaitingAnswer(url) : (asking ?? say.POSTING_QUESTIONS);
}

function takeReply(turn: Turn, task: Task): void {
  // Commands have been handled by now, so any other comment by the labeller is taken as the answer.
  const reply = task.issue.comments.find(
    (comment) =>
      comment.author.login === task.start.by &&
      comment.edit === null &&
      !comment.isHidden &&
      !turn.state.seen.has(comment.id) &&
      !comment.body.trimStart().startsWith("/") &&
      isOpenTo(turn.state, comment) &&
      !asksSomeoneElse(comment),
  );
  if (!reply || !turn.facts.isWriter(task.start.by, { fresh: true })) return;
  const { text } = visibleBody(reply);
  const isAnswer = text.trim() !== "" && reply.original?.isWhole !== false;
  const objection = objectionToAnswering(turn, reply) ?? (isAnswer ? null : NOT_AN_ANSWER);
  const source = { comment: reply, number: task.number, pull: null };
  if (isAnswer && isQuestion(text)) {
    acknowledge(
      turn,
      source,
      ["ask"],
      [openInquiry(turn, source, text.trim(), subjectOf(turn, task, source))],
    );
  } else if (objection) {
    acknowledge(turn, source, [], [declined(objection)]);
  } else {
    answer(turn, task.start.by, text);
    turn.record("write.queued", {
      name: writeName.react(reply.id),
      write: { kind: "react", commentId: reply.id },
    });
  }
}

function asksSomeoneElse({ body }: Comment): boolean {
  return /^\s*@\w/.test(body) && isQuestion(body);
}

/** The reply to an answer that tampering with the questions has spoilt, or else null. */
export function objectionToAnswering(turn: Turn, comment: Comment): string | null {
  return objectionTo(turn, postOf(turn), comment);
}

function postOf({ state, situation }: Turn): Post {
  const earlier: WriteName[] = [];
  let name = writeName.questions;
  while (state.tamperings.has(name)) name = writeName.questionsAgain(earlier.push(name));
  return { kind: "questions", on: situation.number, name, earlier };
}

/** Whether questions await an answer, and were there to be read when this comment was written. */
export function isOpenTo(state: State, comment: Comment): boolean {
  const posted = receiptOf(state, writeName.questions);
  return state.interview?.answer === null && posted !== undefined && isAfter(comment, posted);
}

export function answer(turn: Turn, by: string, text: string): void {
  // The questions themselves mention `research: deep`, and an answer may quote them.
  const own = text.split("\n").filter((line) => !isMarkedQuote(line));
  const asked = /\bresearch\s*[:=]\s*(\w+)/i.exec(own.join("\n"))?.[1]?.toLowerCase();
  const depth = DEPTHS.find((candidate) => candidate === asked && candidate !== turn.config.research) ?? null;
  turn.record("questions.answered", { by, text: text.trim(), depth });
}
