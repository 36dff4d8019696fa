import { needsSecondPerson } from "../../findings/second-person.ts";
import type { Offer, SheetRequest } from "../../ledger/state.ts";
import type { Pull } from "../../model/snapshot.ts";
import { offersFor, standingOffer } from "../../offer/offers.ts";
import { fingerprintOf } from "../../review/rounds.ts";
import type { Turn } from "../../turn/turn.ts";

/** The offer of exactly what the pull request now holds, for the branch that it is now to merge into. */
export function currentOffer(turn: Turn, pull: Pull): Offer | undefined {
  if (offersFor(turn.state, pull.number).length === 0) return undefined;
  const offer = standingOffer(turn.state, pull.number, fingerprintOf(turn, pull));
  return (offer?.base ?? pull.baseBranch) === pull.baseBranch ? offer : undefined;
}

/** A writer's `/uat accept` of exactly what the pull request now holds, unless it has to be a second person's. */
export function acceptanceOf(turn: Turn, pull: Pull): Offer["accepted"] {
  const accepted = currentOffer(turn, pull)?.accepted;
  return accepted && !needsSecondPerson(turn, pull, accepted.by) ? accepted : null;
}

/** The request for a sheet that is being made, or is on offer. */
export function openSheetRequest({ state }: Turn, pull: Pull): SheetRequest | undefined {
  const request = state.sheetRequests.get(pull.number);
  return request?.closed === null ? request : undefined;
}
