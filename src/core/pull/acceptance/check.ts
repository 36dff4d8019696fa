import { wasAskedFor } from "../../gate/asked-checks.ts";
import { writeName } from "../../ledger/names.ts";
import { receiptOf } from "../../ledger/state.ts";
import { acceptedCheck, awaitingCheck, POSTING_SHEET } from "../../messages/acceptance.ts";
import * as say from "../../messages/pull-sheet.ts";
import { refusal } from "../../messages/troubles.ts";
import { UAT_CHECK } from "../../model/checks.ts";
import type { Pull } from "../../model/snapshot.ts";
import type { CheckView } from "../../model/verdict.ts";
import { offer, offersFor } from "../../offer/offers.ts";
import { fingerprintOf } from "../../review/rounds.ts";
import type { Progress } from "../../turn/progress.ts";
import type { Turn } from "../../turn/turn.ts";
import { gatherEvidence, giveUpSheet, sheetFor } from "./sheet.ts";
import { acceptanceOf, currentOffer, openSheetRequest } from "./standing.ts";

function needsAcceptance({ config, state }: Turn, pull: Pull): boolean {
  return config.gate.uat || wasAskedFor(state, pull.number, "uat");
}

/**
 * Ends the sheet, the acceptance and the request that were for other content, for good. This comes before commands,
 * so that none is taken to mean them.
 */
export function voidWhatIsOutdated(turn: Turn, pull: Pull): void {
  if (!needsAcceptance(turn, pull)) return;
  const { state } = turn;
  const request = openSheetRequest(turn, pull);
  if (request && (request.content !== fingerprintOf(turn, pull) || request.base !== pull.baseBranch))
    giveUpSheet(turn, request, "outdated", say.changedSince(request, pull));
  // The lost records may hold the run, which is not paid for twice.
  else if (request && !request.audit && state.restores.some(({ seq }) => seq > request.seq))
    giveUpSheet(turn, request, "abandoned", say.RECORDS_WERE_LOST);

  const last = offersFor(state, pull.number).at(-1);
  if (!last || last.voided !== null || currentOffer(turn, pull)) return;
  const reason = say.changedSince(last, pull);
  turn.record("offer.voided", { name: last.name, reason });
  if (last.accepted)
    turn.say(writeName.offerVoided(last.name), pull.number, say.acceptanceVoided(last.accepted.by, reason));
}

/** Moves the acceptance of a person's pull request on, and returns its check if it has one. */
export function advanceAcceptance(turn: Turn, pull: Pull): CheckView | null {
  if (!needsAcceptance(turn, pull)) return null;
  const name = UAT_CHECK;
  const accepted = acceptanceOf(turn, pull);
  if (accepted) return { name, state: "success", ...acceptedCheck(accepted) };
  const progress = advanceSheet(turn, pull);
  if (progress)
    return { name, state: progress.ask ? "action_required" : "pending", ...say.preparingCheck(progress) };

  const sheet = currentOffer(turn, pull);
  const url = sheet && receiptOf(turn.state, sheet.name)?.url;
  const voided = offersFor(turn.state, pull.number).at(-1)?.voided ?? null;
  return { name, state: "action_required", ...(url ? awaitingCheck(url) : say.noSheetCheck(voided)) };
}

/** Returns null if no sheet is wanted, or once it is posted. */
function advanceSheet(turn: Turn, pull: Pull): Progress | null {
  const request = openSheetRequest(turn, pull);
  if (!request) return null;
  const { audit, content, head, base } = request;
  if (!audit) return gatherEvidence(turn, pull, request);
  const terms = { pull: pull.number, content, head, base };
  const { url, asking } = offer(turn, terms, () => sheetFor(turn, pull, request, audit));
  if (url) return null;
  const refused = turn.refusedWrites.find(({ name }) => name === currentOffer(turn, pull)?.name);
  return asking ?? (refused ? refusal(refused) : POSTING_SHEET);
}
