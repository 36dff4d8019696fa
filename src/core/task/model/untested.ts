import { pullsBehindLanding } from "../../findings/findings.ts";
import { untestedIn } from "../../hunks/outcomes.ts";
import type { Pull } from "../../model/snapshot.ts";
import type { Untested } from "../../model/untested.ts";
import type { Turn } from "../../turn/turn.ts";
import type { Lane } from "./lanes.ts";

/** The lines of a lane's head that no test is known to need. A landing goes by the proofs of its slices and fixes. */
export function untestedOn(turn: Turn, lane: Lane, pull: Pull): Untested | null {
  const { state, facts } = turn;
  const pulls = [pull.number, ...(lane.slice ? [] : pullsBehindLanding(state))];
  const verifications = pulls.flatMap(
    (number) => state.verifications.findLast((each) => each.pull === number && each.passed) ?? [],
  );
  const searches = [...verifications, ...(lane.slice ? [] : state.provenFixes)]
    .sort((a, b) => b.seq - a.seq)
    .flatMap(({ lineOutcomes }) => (lineOutcomes ? [lineOutcomes] : []));
  return untestedIn(turn, facts.diff(pull.baseHead, pull.head), pull.head, searches);
}
