import type { EventData } from "../ledger/events.ts";
import { writeName } from "../ledger/names.ts";
import { type Offer, receiptOf, type State } from "../ledger/state.ts";
import { fit } from "../markdown/write/defuse.ts";
import { superseded } from "../messages/plan.ts";
import { MAX_BODY_BYTES } from "../model/effects.ts";
import type { Comment } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { isAfter, isTooSoonAfter, keepPosted, objectionTo, type Post, type Posting } from "./tampering.ts";

/** An offer is a plan or an acceptance sheet: a comment that `/uat accept` can bind to. */

/** The acceptance sheets for a pull request, or the plan offers if `pull` is null. */
export function offersFor(state: State, pull: number | null): Offer[] {
  return state.offers.filter((offer) => offer.pull === pull);
}

/** The offer of exactly this content, unless it has been voided or replaced. */
export function standingOffer(state: State, pull: number | null, content: string): Offer | undefined {
  const last = offersFor(state, pull).at(-1);
  return last?.content === content && last.voided === null ? last : undefined;
}

/** Puts this content on offer, unless it already is. */
export function offer(
  turn: Turn,
  terms: Omit<EventData<"offer.made">["offer"], "name">,
  body: () => string,
): Posting {
  const standing = standingOffer(turn.state, terms.pull, terms.content);
  const name = standing?.name ?? writeName.offer(turn.state.offers.length + 1);
  if (!standing) turn.record("offer.made", { offer: { ...terms, name } });
  return keepPosted(turn, postOf(turn, { ...terms, name }), body);
}

/** The reply to a `/uat accept` that tampering with the last plan or sheet has spoilt, or else null. */
export function objectionToAccepting(turn: Turn, pull: number | null, comment: Comment): string | null {
  const last = offersFor(turn.state, pull).at(-1);
  const isLive = last && !last.accepted && (last.voided === null || turn.state.tamperings.has(last.name));
  return isLive ? objectionTo(turn, postOf(turn, last), comment) : null;
}

/** The last offer for a plan or a pull request, with the copies of it that were tampered with just before. */
function postOf({ state, situation }: Turn, { name, pull, content }: EventData<"offer.made">["offer"]): Post {
  const others = offersFor(state, pull).slice(0, -1);
  const first =
    others.findLastIndex((other) => other.content !== content || !state.tamperings.has(other.name)) + 1;
  const earlier = others.slice(first).map((other) => other.name);
  return { kind: pull === null ? "plan" : "sheet", on: pull ?? situation.number, name, earlier };
}

/** Whether a comment can be taken as an answer to this offer, rather than to an earlier one or to none. */
export function bindingOf(state: State, target: Offer, comment: Comment): "binds" | "too-early" | "too-soon" {
  const posted = receiptOf(state, target.name);
  if (!posted || !isAfter(comment, posted)) return "too-early";
  // A restored ledger may have forgotten the offer that this one replaces.
  const replacesAnother =
    state.restores.length > 0 ||
    offersFor(state, target.pull).some((other) => other !== target && receiptOf(state, other.name));
  return replacesAnother && isTooSoonAfter(comment, posted) ? "too-soon" : "binds";
}

/** Edits earlier plans and sheets to say at the top that a later one has replaced them. */
export function markSuperseded(turn: Turn): void {
  const { state, snapshot } = turn;
  const comments = [...snapshot.issues, ...snapshot.pulls].flatMap((subject) => subject.comments);
  for (const [index, { name, pull }] of state.offers.entries()) {
    const successor = state.offers
      .slice(index + 1)
      .find((later) => later.pull === pull && receiptOf(state, later.name));
    const { url, at = 0, createdAt = at } = (successor && receiptOf(state, successor.name)) ?? {};
    const comment = url && comments.find(({ databaseId }) => databaseId === receiptOf(state, name)?.id);
    // A comment that already links to its successor has had this edit.
    if (!url || !comment || comment.body.includes(url)) continue;
    // Whoever has edited it since would otherwise be answered with another edit, for ever.
    if (comment.edit && comment.edit.at > createdAt) continue;
    const body = fit(`${superseded(url)}\n\n${comment.body}`, MAX_BODY_BYTES);
    turn.show({ kind: "edit-comment", commentId: comment.databaseId, body });
  }
}
