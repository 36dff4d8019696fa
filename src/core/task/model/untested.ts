import { pullsBehindLanding } from "../../findings/findings.ts";
import { untestedIn } from "../../hunks/outcomes.ts";
import type { Pull } from "../../model/snapshot.ts";
import type { Untested } from "../../model/untested.ts";
import type { Turn } from "../../turn/turn.ts";
import { type Lane, lanesOf, pullOf } from "./lanes.ts";
import type { Task } from "./task.ts";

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
  // A refactoring may change any source and has no proof, so its lines are listed though nothing was searched.
  const slices = lane.slice ? [lane.slice] : lane.plan.slices;
  if (slices.some(({ exemption }) => exemption === "refactor")) searches.push([]);
  return untestedIn(turn, facts.diff(pull.baseHead, pull.head), pull.head, searches);
}

/** The same, for the code that a lane's fixer starts from. A new fix slice starts from the landing's. */
export function untestedBefore(turn: Turn, task: Task, own: Lane): Untested | null {
  const isNewFix = own.record?.fix && !pullOf(turn, own);
  const lane = isNewFix ? lanesOf(task.number, turn.state).find(({ slice }) => !slice) : own;
  const pull = lane && pullOf(turn, lane);
  return lane && pull ? untestedOn(turn, lane, pull) : null;
}
