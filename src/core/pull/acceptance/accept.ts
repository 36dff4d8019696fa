import { type CommandResult, declined } from "../../commands/obey/handle.ts";
import { clear, isOpen } from "../../findings/findings.ts";
import { needsSecondPerson } from "../../findings/second-person.ts";
import { requireCheck } from "../../gate/asked-checks.ts";
import { seenId, writeName } from "../../ledger/names.ts";
import { receiptOf } from "../../ledger/state.ts";
import * as say from "../../messages/pull-sheet.ts";
import { alreadyAccepted, changesAskedBy, headIsNewer, ownWork } from "../../messages/replies.ts";
import type { Comment, Pull } from "../../model/snapshot.ts";
import { MINUTE } from "../../model/time.ts";
import { accept, raiseRequestedFix } from "../../offer/answers.ts";
import { objectionToAccepting, offersFor } from "../../offer/offers.ts";
import { fingerprintOf } from "../../review/rounds.ts";
import type { Turn } from "../../turn/turn.ts";
import { commitsSeenIn } from "../fix/hold.ts";
import { isHeadOlder } from "../head.ts";
import { isSheetOnItsWay } from "./request.ts";
import { acceptanceOf, currentOffer, openSheetRequest } from "./standing.ts";

/** A fork's owner or an agent may push just as a writer types. */
const TIME_TO_NOTICE_A_PUSH = MINUTE;

/** Obeys `/uat accept`. It binds to the sheet that stands, or with none to the content that the writer could see. */
export function acceptPull(turn: Turn, pull: Pull, comment: Comment): CommandResult {
  const by = comment.author.login;
  if (needsSecondPerson(turn, pull, by)) return confirmCommits(turn, pull, comment);
  const objection = objectionToAccepting(turn, pull.number, comment);
  if (objection) return declined(objection);
  if (isSheetOnItsWay(turn, pull)) return declined(say.WAIT_FOR_THE_SHEET);
  if (acceptanceOf(turn, pull)?.by === by) return declined(alreadyAccepted(by));

  const sheet = currentOffer(turn, pull);
  const result =
    sheet && !sheet.hasNoSheet ? accept(turn, sheet, comment) : acceptAsItIs(turn, pull, comment);
  if (!result.isObeyed) return result;
  requireCheck(turn, pull.number, "uat");
  if (openSheetRequest(turn, pull)) turn.record("sheet.closed", { pull: pull.number, how: "accepted" });
  // Whoever accepts no longer asks for a change. Other writers' requests still hold the gate.
  for (const { findingId } of turn.state.requestedFixes.filter(
    (fix) => fix.by === by && fix.pull === pull.number,
  )) {
    const finding = turn.state.findings.get(findingId);
    if (finding && isOpen(finding)) clear(turn, finding, "approved", by);
  }
  return result;
}

/** An agent's commit that another writer asked for is not this one's own work, so a team of two can get past it. */
function confirmCommits(turn: Turn, pull: Pull, comment: Comment): CommandResult {
  const by = comment.author.login;
  const seen = commitsSeenIn(turn, pull, { by, commit: pull.head, at: comment.createdAt });
  if (seen.length === 0) return declined(ownWork("accept it"));
  const objection = objectionToHead(turn, pull, comment, isJustPushed(turn, pull, comment));
  if (objection) return declined(objection);
  for (const { commit } of seen) turn.record("commit.released", { commit, by });
  return { isObeyed: true, reply: say.COMMIT_CONFIRMED };
}

function acceptAsItIs(turn: Turn, pull: Pull, comment: Comment): CommandResult {
  const { number, head, baseBranch: base } = pull;
  const by = comment.author.login;
  const mayMeanAnother = showsOldSheet(turn, pull) || isJustPushed(turn, pull, comment);
  const objection = objectionToHead(turn, pull, comment, mayMeanAnother);
  if (objection) return declined(objection);
  const name = writeName.offer(turn.state.offers.length + 1);
  const content = fingerprintOf(turn, pull);
  turn.record("offer.made", { offer: { name, pull: number, content, head, base, hasNoSheet: true } });
  turn.record("offer.accepted", { name, by, url: comment.url });
  return { isObeyed: true, reply: say.acceptedWithoutSheet(head) };
}

/** Why a comment cannot be taken to mean the present head. A writer who may mean another is asked once. */
function objectionToHead(turn: Turn, pull: Pull, comment: Comment, mayMeanAnother: boolean): string | null {
  const isOlder = isHeadOlder(turn, pull, comment);
  const told = seenId.toldOfHead(turn.state.heads.get(pull.number)?.seq ?? 0, comment.author.login);
  const wasTold = turn.state.seen.has(told);
  if (isOlder && (wasTold || !mayMeanAnother)) return null;
  if (!wasTold) turn.record("item.seen", { id: told });
  return isOlder ? say.acceptWithoutSheet(pull.head) : headIsNewer(pull.head, "/uat accept");
}

/**
 * A restored ledger may have forgotten the sheet that the page shows. The report of a `/sw fix` takes an older
 * sheet's place, since it names its commit and asks for the accept.
 */
function showsOldSheet({ state }: Turn, pull: Pull): boolean {
  const last = offersFor(state, pull.number).at(-1);
  if (!last) return state.restores.length > 0;
  const isFixed = (state.unseenCommits.get(pull.head)?.seq ?? 0) > last.seq;
  return !last.accepted && !isFixed && receiptOf(state, last.name) !== undefined;
}

function isJustPushed({ state }: Turn, pull: Pull, { createdAt }: Comment): boolean {
  const seen = state.heads.get(pull.number);
  const isRecent = seen?.isFirst === false && createdAt < seen.at + TIME_TO_NOTICE_A_PUSH;
  return isRecent && (pull.isFork || state.unseenCommits.size > 0);
}

/** Obeys `/uat fix`. The branch is its author's, so the request holds the gate and sends no agent. */
export function requestChange(turn: Turn, pull: Pull, text: string, comment: Comment): CommandResult {
  const standing = currentOffer(turn, pull);
  if (standing?.accepted)
    turn.record("offer.voided", { name: standing.name, reason: changesAskedBy(comment.author.login) });
  requireCheck(turn, pull.number, "uat");
  return { isObeyed: true, reply: say.changeRequested(raiseRequestedFix(turn, pull, text, comment), pull) };
}
