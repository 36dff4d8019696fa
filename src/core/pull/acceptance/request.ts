import { type CommandResult, declined } from "../../commands/obey/handle.ts";
import { requireCheck } from "../../gate/asked-checks.ts";
import { receiptOf, type SheetRequest } from "../../ledger/state.ts";
import * as say from "../../messages/pull-sheet.ts";
import { alreadyAccepted, headIsNewer } from "../../messages/replies.ts";
import { DESCRIPTION_EDITED, stoppedBy } from "../../messages/talk.ts";
import type { Comment, Pull } from "../../model/snapshot.ts";
import { show } from "../../offer/answers.ts";
import { digest } from "../../review/diff.ts";
import { fingerprintOf } from "../../review/rounds.ts";
import { hasWorkflow } from "../../runs/installed.ts";
import { strangerEditedSince } from "../../talk/inquiries.ts";
import type { Turn } from "../../turn/turn.ts";
import { runningFix } from "../fix/drafts.ts";
import { isHeadOlder } from "../head.ts";
import { isKeptFromSecrets } from "../secrets.ts";
import { pointsFor } from "./points.ts";
import { giveUpSheet } from "./sheet.ts";
import { acceptanceOf, currentOffer, openSheetRequest } from "./standing.ts";

/** Obeys `/uat`: links to the sheet that stands, unless a new one could say more. */
export function requestSheet(turn: Turn, pull: Pull, comment: Comment): CommandResult {
  const accepted = acceptanceOf(turn, pull);
  if (accepted) return declined(alreadyAccepted(accepted.by));
  if (isSheetOnItsWay(turn, pull)) return declined(say.ON_ITS_WAY);
  if (!hasWorkflow(turn)) return declined(say.NEEDS_WORKFLOW);
  if (strangerEditedSince(turn, pull, comment.createdAt)) return declined(DESCRIPTION_EDITED);
  if (pull.isFork && !isHeadOlder(turn, pull, comment)) return declined(headIsNewer(pull.head, "/uat"));

  const { number, head, baseBranch: base, title, body } = pull;
  const { issues, points } = pointsFor(turn, pull, comment);
  const [standing, last] = [currentOffer(turn, pull), openSheetRequest(turn, pull)];
  if (standing && last && saysAll(turn, last, points)) return show(turn, standing, comment);
  if (runningFix(turn.state)?.isPatch === false) return declined(say.FIX_COMES_FIRST);

  const isSealed = isKeptFromSecrets(turn, pull);
  if (standing) turn.record("offer.voided", { name: standing.name, reason: say.NEW_SHEET_ASKED });
  requireCheck(turn, number, "uat");
  turn.record("sheet.requested", {
    pull: number,
    by: comment.author.login,
    askedAt: comment.createdAt,
    head,
    content: fingerprintOf(turn, pull),
    base,
    description: { title, body },
    issues,
    points,
    isSealed,
  });
  return { isObeyed: true, reply: say.started(head, issues, isSealed, turn.config.verify.length > 0) };
}

function saysAll({ config }: Turn, request: SheetRequest, points: readonly string[]): boolean {
  const hasAllRuns = config.verify.length === 0 || request.verified?.outcome?.passed === true;
  return hasAllRuns && digest(request.points) === digest(points);
}

export function isSheetOnItsWay(turn: Turn, pull: Pull): boolean {
  const sheet = currentOffer(turn, pull);
  return openSheetRequest(turn, pull) !== undefined && !(sheet && receiptOf(turn.state, sheet.name));
}

/** Cancels a sheet for `/sw stop`, and returns whether one was on its way. The gate still waits for an acceptance. */
export function stopSheet(turn: Turn, pull: Pull, by: string): boolean {
  const request = openSheetRequest(turn, pull);
  if (!request || !isSheetOnItsWay(turn, pull)) return false;
  const unposted = currentOffer(turn, pull);
  if (unposted) turn.record("offer.voided", { name: unposted.name, reason: say.STOPPED });
  giveUpSheet(turn, request, "abandoned", stoppedBy(by));
  return true;
}

/** Whether the last sheet that was asked for could not be made, and the pull request still needs one. */
export function isSheetStuck(turn: Turn, pull: Pull): boolean {
  const request = turn.state.sheetRequests.get(pull.number);
  return request?.closed === "abandoned" && request.head === pull.head && !acceptanceOf(turn, pull);
}
