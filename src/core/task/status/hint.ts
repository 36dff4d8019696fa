import { isFromBeforeUpgrade } from "../../commands/parse/of-comment.ts";
import type { Receipt } from "../../ledger/events.ts";
import { seenId, writeName } from "../../ledger/names.ts";
import { lastRetry, receiptOf, type Stamp, type State } from "../../ledger/state.ts";
import { hint } from "../../messages/talk.ts";
import { type Comment, commentsOn } from "../../model/snapshot.ts";
import { isMuted, replyTo } from "../../talk/replies.ts";
import type { Ask, Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { visibleBody } from "../../words/visible-words.ts";
import { isAfter } from "../../offer/tampering.ts";
import type { Task } from "../model/task.ts";

/**
 * Tells someone whom the task waits for that their plain comment has not ended the wait. A wait is known by the
 * post that asked, and each person gets one hint for it.
 */
export function hintAtWaits(turn: Turn, task: Task, asks: readonly Progress[]): void {
  const { state } = turn;
  const waits = asks.flatMap((progress) => {
    const post = progress.ask && postOf(state, progress.ask);
    return post ? [{ progress, post, logins: [task.start.by, ...(progress.ask?.logins ?? [])] }] : [];
  });
  if (waits.length === 0 || state.stop) return;

  for (const { comment, on } of commentsByTime(turn)) {
    const by = comment.author.login;
    const idOf = (post: Receipt): string => seenId.hint(post.id ?? "", by);
    const due = waits.filter(
      ({ post, logins }) => logins.includes(by) && isAfter(comment, post) && !state.seen.has(idOf(post)),
    );
    if (due.length === 0 || !isUnheeded(turn, comment) || isMuted(state, by)) continue;
    if (!turn.facts.isWriter(by, { fresh: false })) continue;
    for (const { post } of due) turn.record("item.seen", { id: idOf(post) });
    const shown = due.map(({ progress, post }) => ({ ...progress, postUrl: post.url }));
    const text = hint(by, turn.situation.self, shown, /\/(?:uat|sw) /.test(comment.body));
    replyTo(turn, writeName.hint(comment.id), on, comment.id, text);
  }
}

function postOf(state: State, { occasion, askedAt }: Ask): (Receipt & Stamp) | undefined {
  if (!askedAt) return receiptOf(state, writeName.ask(occasion, lastRetry(state)));
  return [...state.writes.values()].find(({ receipt }) => receipt?.url === askedAt)?.receipt;
}

function commentsByTime({ snapshot }: Turn): { comment: Comment; on: number }[] {
  return [
    ...snapshot.issues.flatMap(({ number, comments }) =>
      comments.map((comment) => ({ comment, on: number })),
    ),
    ...snapshot.pulls.flatMap((pull) => commentsOn(pull).map((comment) => ({ comment, on: pull.number }))),
  ].sort((a, b) => a.comment.createdAt - b.comment.createdAt);
}

/** Whether a comment says something that no rule has taken up. One that opens with / or @ is for someone else. */
function isUnheeded({ state, situation }: Turn, comment: Comment): boolean {
  const { id, isHidden, createdAt } = comment;
  if (isHidden || state.seen.has(id) || state.outbox.some(({ name }) => name === writeName.react(id)))
    return false;
  if (isFromBeforeUpgrade(comment, situation) || state.restores.some(({ at }) => createdAt <= at))
    return false;
  const isFinding = [...state.findings.values()].some((finding) => finding.comment?.id === id);
  return !isFinding && /^[^/@]/.test(visibleBody(comment).text.trim());
}
