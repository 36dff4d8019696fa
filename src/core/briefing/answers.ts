/** What Slicewise has answered to writers, since their later words may refer to it. */
import { answerMark } from "../ledger/marks.ts";
import { commentsIn } from "../model/snapshot.ts";
import type { Brief } from "../prompts/contexts.ts";
import type { Turn } from "../turn/turn.ts";
import { cut, type Omissions } from "./omissions.ts";

const MAX_ANSWERS = 5;
const LONGEST_QUESTION = 1000;
const LONGEST_ANSWER = 3000;

/** The answers come from the ledger, since anyone with write access can edit a post. Minimising one withdraws it. */
export function answersIn(
  { state, snapshot, situation }: Turn,
  places: readonly number[],
  omissions: Omissions,
): Brief["answers"] {
  const comments = commentsIn(snapshot);
  const answers = [...state.inquiries.values()].flatMap(({ commentId, by, on, text, report, isClosed }) => {
    if (!report || !isClosed || !places.includes(on)) return [];
    const asked = comments.find(({ id }) => id === commentId);
    const mark = answerMark(commentId);
    const posted = comments.find(
      ({ author, body }) => author.login === situation.self && body.includes(mark),
    );
    // An answer that has reached its thread is passed on with that thread.
    if (!asked || asked.isHidden || posted?.isHidden || posted?.kind === "inline") return [];
    return [
      { on, asker: by, comment: cut(text, LONGEST_QUESTION), answer: cut(report.answer, LONGEST_ANSWER) },
    ];
  });
  if (answers.length > MAX_ANSWERS) omissions.add("older answers", "no-room");
  return answers.slice(-MAX_ANSWERS);
}
