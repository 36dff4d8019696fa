import { writeName } from "../../ledger/names.ts";
import { receiptOf, type State } from "../../ledger/state.ts";
import * as say from "../../messages/questions.ts";
import type { Question } from "../../model/plan.ts";
import type { Comment } from "../../model/snapshot.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { isAfter } from "../model/offers.ts";
import type { Task } from "../model/task.ts";

const DEPTHS = ["quick", "standard", "deep"] as const;

export function awaitAnswer(turn: Turn, task: Task, questions: readonly Question[]): Progress {
  const posted = turn.write(writeName.questions, () => ({
    kind: "comment",
    issue: task.number,
    body: say.questions({
      labeller: task.start.by,
      goal: turn.state.plans.at(-1)?.plan.goal ?? "",
      questions,
    }),
  }));
  if (!posted?.url) return say.POSTING_QUESTIONS;

  // Commands have been handled by now, so any other comment by the labeller is taken as the answer.
  const reply = task.issue.comments.find(
    (comment) =>
      comment.author.login === task.start.by &&
      comment.edit === null &&
      !turn.state.seen.has(comment.id) &&
      !comment.body.trimStart().startsWith("/") &&
      isOpenTo(turn.state, comment),
  );
  if (reply && turn.facts.isWriter(task.start.by, { fresh: true })) {
    answer(turn, task.start.by, reply.body);
    turn.record("write.queued", {
      name: writeName.react(reply.id),
      write: { kind: "react", commentId: reply.id },
    });
  }
  return say.awaitingAnswer(posted.url);
}

/** Whether questions await an answer, and were there to be read when this comment was written. */
export function isOpenTo(state: State, comment: Comment): boolean {
  const posted = receiptOf(state, writeName.questions);
  return state.interview?.answer === null && posted !== undefined && isAfter(comment, posted);
}

export function answer(turn: Turn, by: string, text: string): void {
  const asked = /\bresearch\s*[:=]\s*(\w+)/i.exec(text)?.[1]?.toLowerCase();
  const depth = DEPTHS.find((candidate) => candidate === asked && candidate !== turn.config.research) ?? null;
  turn.record("questions.answered", { by, text: text.trim(), depth });
}
