/** Opens and closes inquiries: the comments that address Slicewise, each of which costs one run. */
import { isFromBeforeUpgrade } from "../commands/parse/of-comment.ts";
import { answerMark, withAnswerMark } from "../ledger/marks.ts";
import { writeName } from "../ledger/names.ts";
import type { Inquiry, State } from "../ledger/state.ts";
import * as say from "../messages/talk.ts";
import { type Comment, commentsIn, type Issue, type Pull } from "../model/snapshot.ts";
import { SECOND } from "../model/time.ts";
import { baseHeadOf } from "../runs/base.ts";
import { hasWorkflow } from "../runs/installed.ts";
import type { Turn } from "../turn/turn.ts";
import { hasExchangesLeft, MAX_EXCHANGES, replyTo } from "./replies.ts";

interface Source {
  readonly comment: Comment;
  readonly number: number;
  readonly pull: Pull | null;
}

/** The code that a comment is about. */
export interface Subject {
  readonly pull: Pull | null;
  readonly head: string;
}

export function openInquiries({ inquiries }: State): Inquiry[] {
  return [...inquiries.values()].filter(({ isClosed }) => !isClosed);
}

export function placeOf({ snapshot }: Turn, number: number): Issue | Pull | undefined {
  return [...snapshot.issues, ...snapshot.pulls].find((place) => place.number === number);
}

/** Takes a writer's words as an inquiry, or says why not. */
export function openInquiry(
  turn: Turn,
  source: Source,
  text: string,
  { pull, head }: Subject = { pull: source.pull, head: source.pull?.head ?? baseHeadOf(turn) },
): { isObeyed: boolean; reply?: string } {
  const { comment, number } = source;
  if (isAnsweredOnGitHub(turn, comment.id)) return { isObeyed: false };
  const place = turn.state.task ? undefined : placeOf(turn, number);
  const reply = objectionTo(turn, comment, place);
  if (reply) return { isObeyed: false, reply };
  turn.record("inquiry.opened", {
    commentId: comment.id,
    by: comment.author.login,
    url: comment.url,
    on: number,
    text,
    pull: pull?.number ?? null,
    head,
    description: place ? { title: place.title, body: place.body } : null,
  });
  return { isObeyed: true };
}

function objectionTo(turn: Turn, comment: Comment, described: Issue | Pull | undefined): string | null {
  if (!hasExchangesLeft(turn.state, comment.author.login)) return say.enoughReplies(MAX_EXCHANGES);
  if (isFromBeforeUpgrade(comment, turn.situation)) return say.BEFORE_UPGRADE;
  if (isFromBeforeRestore(turn, comment)) return say.BEFORE_RESTORE;
  if (!hasWorkflow(turn)) return say.NEEDS_WORKFLOW;
  return described && strangerEditedSince(turn, described, comment.createdAt) ? say.DESCRIPTION_EDITED : null;
}

/**
 * Whether lost records may hold a run for this comment. An issue that is no task has no gate or status comment to
 * show a restore, so there our reaction is the only sign. A restore takes a restart, and so one look is enough.
 */
function isFromBeforeRestore({ state, situation, facts }: Turn, { id, createdAt }: Comment): boolean {
  if (state.restores.some(({ at }) => createdAt + SECOND <= at)) return true;
  return situation.isFirstLook === true && facts.get("hasReacted", { comment: id });
}

/** Whether GitHub shows our last word on a comment. If the ledger does not know of it, it is an old copy. */
export function isAnsweredOnGitHub({ snapshot, situation }: Turn, commentId: string): boolean {
  const mark = answerMark(commentId);
  return commentsIn(snapshot).some(
    ({ author, body }) => author.login === situation.self && body.includes(mark),
  );
}

/** Whether the description may hold words of a stranger's that the writer never saw. Times are whole seconds. */
export function strangerEditedSince({ facts }: Turn, place: Issue | Pull, time: number): boolean {
  const renames =
    "timeline" in place
      ? place.timeline.flatMap(({ kind, at, actor }) => (kind === "renamed" ? [{ at, by: actor }] : []))
      : [place.renamed];
  return [place.edit, ...renames].some(
    (edit) => edit && edit.at >= time && !facts.isWriter(edit.by.login, { fresh: true }),
  );
}

/** Ends an inquiry, with the last word on it unless there is nobody to tell. */
export function closeInquiry(turn: Turn, { commentId, on }: Inquiry, body: string | null): void {
  turn.record("inquiry.closed", { commentId });
  if (body !== null)
    replyTo(turn, writeName.answerTo(commentId), on, commentId, withAnswerMark(body, commentId));
}

/** Ends every open inquiry for a `/sw stop`, and returns whether there was one. */
export function stopInquiries(turn: Turn, by: string): boolean {
  const open = openInquiries(turn.state);
  for (const inquiry of open) closeInquiry(turn, inquiry, say.noAnswer(inquiry, say.stoppedBy(by)));
  return open.length > 0;
}
