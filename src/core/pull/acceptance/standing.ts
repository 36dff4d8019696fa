import type { Offer } from "../../ledger/state.ts";
import type { Pull } from "../../model/snapshot.ts";
import { offersFor, standingOffer } from "../../offer/offers.ts";
import { digest } from "../../review/diff.ts";
import { fingerprintOf } from "../../review/rounds.ts";
import type { Turn } from "../../turn/turn.ts";

/** What an acceptance of a person's pull request binds to: the change, and the branch that it is for. */
export function contentOf(turn: Turn, pull: Pull): string {
  return digest([fingerprintOf(turn, pull), pull.baseBranch]);
}

/** The offer of exactly what the pull request now holds, if there is one. */
export function currentOffer(turn: Turn, pull: Pull): Offer | undefined {
  if (offersFor(turn.state, pull.number).length === 0) return undefined;
  return standingOffer(turn.state, pull.number, contentOf(turn, pull));
}

/** A writer's `/uat accept` of exactly what the pull request now holds. */
export function acceptanceOf(turn: Turn, pull: Pull): Offer["accepted"] {
  return currentOffer(turn, pull)?.accepted ?? null;
}
