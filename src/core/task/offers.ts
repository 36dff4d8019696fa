import type { EventData } from "../model/events.ts";
import type { Comment } from "../model/snapshot.ts";
import { type Offer, receiptOf, type State } from "../model/state.ts";
import { MINUTE } from "../model/time.ts";
import type { Turn } from "../turn/turn.ts";

/** An offer is a plan or an acceptance sheet: a comment that `/uat accept` can bind to. */

/** Someone who answers this soon after a replacement may have been reading what it replaced. */
const TIME_TO_NOTICE_A_REPLACEMENT = MINUTE;

/** For a pull request, or with null for the plan. */
export function offersFor(state: State, pull: number | null): Offer[] {
  return state.offers.filter((offer) => offer.pull === pull);
}

/** The offer of exactly this content, unless it has been voided or replaced. */
export function standingOffer(state: State, pull: number | null, content: string): Offer | undefined {
  const last = offersFor(state, pull).at(-1);
  return last?.content === content && last.voided === null ? last : undefined;
}

/** Makes sure that this content is on offer. Gives the comment's address once it is posted. */
export function offer(
  turn: Turn,
  terms: Omit<EventData<"offer.made">["offer"], "name">,
  comment: { readonly on: number; body(): string },
): string | undefined {
  const standing = standingOffer(turn.state, terms.pull, terms.content);
  const name = standing?.name ?? `offer/${turn.state.offers.length + 1}`;
  if (!standing) turn.record("offer.made", { offer: { ...terms, name } });
  return turn.write(name, () => ({ kind: "comment", issue: comment.on, body: comment.body() }))?.url;
}

/** Whether a comment can be taken as an answer to this offer, rather than to an earlier one or to none. */
export function bindingOf(state: State, target: Offer, comment: Comment): "binds" | "too-early" | "too-soon" {
  const posted = receiptOf(state, target.name);
  if (!posted) return "too-early";
  const postedAt = posted.createdAt ?? posted.at;
  // Within one second, only the ids of two conversation comments tell which came first.
  const isLaterInSameSecond = comment.kind !== "comment" || Number(comment.databaseId) > Number(posted.id);
  const isAfter = comment.createdAt === postedAt ? isLaterInSameSecond : comment.createdAt > postedAt;
  if (!isAfter) return "too-early";
  const replacesAnother = offersFor(state, target.pull).some(
    (other) => other !== target && receiptOf(state, other.name),
  );
  return replacesAnother && comment.createdAt < postedAt + TIME_TO_NOTICE_A_REPLACEMENT
    ? "too-soon"
    : "binds";
}
