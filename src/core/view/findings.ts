/** Which of a task's findings still count. */

import { isOpen } from "../findings/findings.ts";
import type { Entry } from "../ledger/events.ts";
import type { Finding, State } from "../ledger/state.ts";
import { findingsOf, lanesOf } from "../task/model/lanes.ts";

/** The findings that the task's severity label stands for: none of a dropped slice's, and none once it is done. */
export function countedFindings(task: number, state: State): Set<Finding> {
  if (isDone(state)) return new Set();
  return new Set(lanesOf(task, state).flatMap((lane) => findingsOf({ state }, lane).filter(isOpen)));
}

/** The label says "done" a moment before the issue is closed, which is when the task finishes. */
function isDone({ isFinished, status }: State): boolean {
  return isFinished || status?.phase === "done";
}

/** The earlier findings that were still open on a pull request after each round, by the round's ledger position. */
export function openAfterRounds(ledger: readonly Entry[], { findings }: State): Map<number, string[]> {
  const open = new Set<string>();
  const after = new Map<number, string[]>();
  for (const { seq, event } of ledger) {
    if (event.type === "finding.raised") open.add(event.finding.id);
    if (event.type === "finding.reopened") open.add(event.id);
    if (event.type === "finding.cleared") open.delete(event.id);
    if (event.type !== "round.finished") continue;
    const { pull, raised, judged } = event.round;
    const isKept = (id: string): boolean =>
      !raised.includes(id) && (judged.includes(id) || findings.get(id)?.pull === pull);
    after.set(seq, [...open].filter(isKept));
  }
  return after;
}
