import type { EventData, Receipt } from "../../ledger/events.ts";
import { writeName } from "../../ledger/names.ts";
import { type Offer, receiptOf, type Stamp, type State } from "../../ledger/state.ts";
import { fit } from "../../markdown/write/defuse.ts";
import { superseded } from "../../messages/plan.ts";
import { MAX_BODY_BYTES } from "../../model/effects.ts";
import type { Comment } from "../../model/snapshot.ts";
import { MINUTE } from "../../model/time.ts";
import type { Turn } from "../../turn/turn.ts";

/** An offer is a plan or an acceptance sheet: a comment that `/uat accept` can bind to. */

/** Someone who answers this soon after a replacement may have been reading what it replaced. */
const TIME_TO_NOTICE_A_REPLACEMENT = MINUTE;

/** The acceptance sheets for a pull request, or the plan offers if `pull` is null. */
export function offersFor(state: State, pull: number | null): Offer[] {
  return state.offers.filter((offer) => offer.pull === pull);
}

/** The offer of exactly this content, unless it has been voided or replaced. */
export function standingOffer(state: State, pull: number | null, content: string): Offer | undefined {
  const last = offersFor(state, pull).at(-1);
  return last?.content === content && last.voided === null ? last : undefined;
}

/** Puts this content on offer, unless it already is. Returns the comment's URL once it is posted. */
export function offer(
  turn: Turn,
  terms: Omit<EventData<"offer.made">["offer"], "name">,
  comment: { readonly on: number; body(): string },
): string | undefined {
  const standing = standingOffer(turn.state, terms.pull, terms.content);
  const name = standing?.name ?? writeName.offer(turn.state.offers.length + 1);
  if (!standing) turn.record("offer.made", { offer: { ...terms, name } });
  return turn.write(name, () => ({ kind: "comment", issue: comment.on, body: comment.body() }))?.url;
}

/** Whether a comment can be taken as an answer to this offer, rather than to an earlier one or to none. */
export function bindingOf(state: State, target: Offer, comment: Comment): "binds" | "too-early" | "too-soon" {
  const posted = receiptOf(state, target.name);
  if (!posted || !isAfter(comment, posted)) return "too-early";
  const postedAt = posted.createdAt ?? posted.at;
  const replacesAnother = offersFor(state, target.pull).some(
    (other) => other !== target && receiptOf(state, other.name),
  );
  return replacesAnother && comment.createdAt < postedAt + TIME_TO_NOTICE_A_REPLACEMENT
    ? "too-soon"
    : "binds";
}

export function isAfter(comment: Comment, posted: Receipt & Stamp): boolean {
  const postedAt = posted.createdAt ?? posted.at;
  if (comment.createdAt !== postedAt) return comment.createdAt > postedAt;
  // Within one second, only the ids of two conversation comments tell which came first.
  return comment.kind !== "comment" || Number(comment.databaseId) > Number(posted.id);
}

/** Edits earlier plans and sheets to say at the top that a later one has replaced them. */
export function markSuperseded(turn: Turn): void {
  const { state, snapshot } = turn;
  const comments = [...snapshot.issues, ...snapshot.pulls].flatMap((subject) => subject.comments);
  for (const [index, { name, pull }] of state.offers.entries()) {
    const successor = state.offers
      .slice(index + 1)
      .find((later) => later.pull === pull && receiptOf(state, later.name));
    const url = successor && receiptOf(state, successor.name)?.url;
    const comment = url && comments.find(({ databaseId }) => databaseId === receiptOf(state, name)?.id);
    // A comment that already links to its successor has had this edit.
    if (!url || !comment || comment.body.includes(url)) continue;
    const body = fit(`${superseded(url)}\n\n${comment.body}`, MAX_BODY_BYTES);
    turn.show({ kind: "edit-comment", commentId: comment.databaseId, body });
  }
}
