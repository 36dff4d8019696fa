import { type CommandResult, declined, OBEYED } from "../commands/obey/handle.ts";
import { raise } from "../findings/findings.ts";
import { type Offer, receiptOf } from "../ledger/state.ts";
import { firstLine } from "../messages/format.ts";
import * as say from "../messages/replies.ts";
import type { Comment, Pull } from "../model/snapshot.ts";
import { threadOf } from "../talk/replies.ts";
import type { Turn } from "../turn/turn.ts";
import { bindingOf } from "./offers.ts";
import { isPlainlyMeant, pointOut } from "./plainly-meant.ts";

/** What `/uat`, `/uat accept` and `/uat fix` do once it is clear which offer or pull request they mean. */

export function show(turn: Turn, offer: Offer | undefined, comment: Comment): CommandResult {
  const url = offer && receiptOf(turn.state, offer.name)?.url;
  if (!offer || !url) return { isObeyed: true, reply: say.nothingAwaits(turn.state.status?.headline) };
  pointOut(turn, offer, comment);
  return { isObeyed: true, reply: say.awaits(offer.pull, url) };
}

export function accept(turn: Turn, offer: Offer | undefined, comment: Comment): CommandResult {
  const url = offer && receiptOf(turn.state, offer.name)?.url;
  if (!offer || !url) return declined(say.nothingAwaits(turn.state.status?.headline));
  const binding = bindingOf(turn.state, offer, comment);
  if (binding === "too-early" || (binding === "too-soon" && !isPlainlyMeant(turn.state, offer, comment))) {
    pointOut(turn, offer, comment);
    return declined(say.acceptAgain(binding, url));
  }
  turn.record("offer.accepted", { name: offer.name, by: comment.author.login, url: comment.url });
  return OBEYED;
}

/**
 * Turns a `/uat fix` into a finding, so that it is fixed and reviewed like any other, and returns its id. A person
 * still has the last word, with the next acceptance.
 */
export function raiseRequestedFix(
  turn: Turn,
  pull: Pull,
  text: string,
  { id, author, url }: Comment,
): string {
  const by = author.login;
  const thread = threadOf(turn.snapshot, id);
  const findingId = raise(turn, {
    pull: pull.number,
    severity: "BLOCKER",
    // Outside a task no round follows a fix by right, so the request is left to whoever made it.
    source: turn.state.task ? "reviewer" : "writer",
    author: by,
    title: firstLine(text),
    detail: text,
    url,
    // A thread that is already resolved would clear the finding at once.
    ...(thread && { path: thread.path, line: thread.line, threadId: thread.isResolved ? null : thread.id }),
  });
  turn.record("uat.fix-requested", { pull: pull.number, by, text, findingId });
  return findingId;
}
