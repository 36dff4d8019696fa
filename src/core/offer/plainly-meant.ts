import { writeName } from "../ledger/names.ts";
import { type Offer, receiptOf, type State } from "../ledger/state.ts";
import type { Comment } from "../model/snapshot.ts";
import type { Turn } from "../turn/turn.ts";
import { offersFor } from "./offers.ts";
import { isAfter } from "./tampering.ts";

/**
 * A quick accept of a new plan or sheet may come from someone who was still reading the old one. These are the
 * people who cannot have been.
 */
export function isPlainlyMeant(state: State, target: Offer, comment: Comment): boolean {
  return hasLeftBehind(state, target, comment.author.login) || wasPointedTo(state, target, comment);
}

/** Notes that the reply to this comment links to the offer. */
export function pointOut(turn: Turn, { name }: Offer, { id, author }: Comment): void {
  turn.record("offer.pointed-out", { name, to: author.login, reply: writeName.reply(id) });
}

/** Whether this person accepted the last offer to be posted before the target, or asked for it to be changed. */
function hasLeftBehind(state: State, target: Offer, login: string): boolean {
  const earlier = offersFor(state, target.pull).filter((other) => other !== target);
  const last = earlier.findLast(({ name }) => receiptOf(state, name));
  // A restored ledger may have forgotten an offer that came between the two.
  if (!last || (receiptOf(state, last.name)?.seq ?? 0) < (state.restores.at(-1)?.seq ?? 0)) return false;
  return earlier.slice(earlier.indexOf(last)).some(({ answeredBy }) => answeredBy.includes(login));
}

function wasPointedTo(state: State, { pointers }: Offer, comment: Comment): boolean {
  return pointers.some(({ to, reply }) => {
    const posted = receiptOf(state, reply);
    return to === comment.author.login && posted !== undefined && isAfter(comment, posted);
  });
}
