import { pullsBehindLanding } from "../../findings/findings.ts";
import { isSameTitle } from "../../findings/titles.ts";
import { LANDING } from "../../ledger/names.ts";
import type { Round, State } from "../../ledger/state.ts";
import type { Concern } from "../../messages/doubts.ts";
import type { LateFinding } from "../../messages/remarks.ts";
import type { Pull } from "../../model/snapshot.ts";
import type { Turn } from "../../turn/turn.ts";
import { findingsOf, type Lane, worksOf } from "../model/lanes.ts";

/**
 * How each of the agents' concerns stands, by the rounds that read the code as it now is. A concern is mended
 * only if the code has changed since and a reviewer says so, since the fixer's own word is not enough.
 */
export function concernsOf(state: State, lane: Lane, rounds: readonly Round[]): Concern[] {
  const works = worksOf(state, lane);
  const lastRaised = new Map(works.flatMap((work) => work.report.concerns.map((text) => [text, work])));
  return [...lastRaised].map(([text, raised]): Concern => {
    const later = works.filter(({ seq, hasChanges }) => seq > raised.seq && hasChanges);
    const verdicts = rounds.flatMap(({ concerns = [] }) => concerns.filter((each) => each.text === text));
    if (later.length === 0 || verdicts.some(({ stands }) => stands)) return { text, state: "stands" };
    const reason = verdicts.at(-1)?.reason;
    if (reason !== undefined) return { text, state: "mended", reason };
    const isFixedSince = later.some(
      ({ slice, purpose }) =>
        slice === raised.slice ||
        (slice === LANDING && purpose !== "resolve") ||
        state.slices.get(slice)?.fix,
    );
    return { text, state: isFixedSince ? "unjudged" : "stands" };
  });
}

/** The late findings on what this lane lands, but for those that have since been raised in earnest. */
export function lateFindingsOf(turn: Turn, lane: Lane, { number }: Pull): LateFinding[] {
  const pulls = [number, ...(lane.slice ? [] : pullsBehindLanding(turn.state))];
  const raised = findingsOf(turn, lane);
  return turn.state.rounds
    .filter(({ pull }) => pulls.includes(pull))
    .flatMap(({ late = [], seq }) =>
      late.filter(
        ({ title }) => !raised.some((finding) => finding.seq > seq && isSameTitle(finding.title, title)),
      ),
    );
}
