import { writeName } from "../../ledger/names.ts";
import { receiptOf, type State } from "../../ledger/state.ts";
import type { LinkChange } from "../../messages/sub-issues.ts";
import { MINUTE } from "../../model/time.ts";
import type { Turn } from "../../turn/turn.ts";
import { isFinished, issueNumberOf, type SliceLane } from "./lanes.ts";

/** Where sub-issues' blocked-by links differ from the plan. GitHub does not say who made one, so none steers. */

interface Linked {
  readonly lane: SliceLane;
  readonly issue: number;
}

/** The unfinished slices that have a sub-issue. */
export function linkedLanes(state: State, lanes: readonly SliceLane[]): Linked[] {
  return lanes.flatMap((lane) => {
    const issue = issueNumberOf(state, lane);
    return issue === undefined || isFinished(state, lane) ? [] : [{ lane, issue }];
  });
}

/** Each of `chosen` costs a request. */
export function changedLinks(
  { state, facts, now }: Turn,
  chosen: readonly Linked[],
  lanes: readonly SliceLane[],
): (Linked & LinkChange)[] {
  return chosen.flatMap(({ lane, issue }) => {
    const links = facts.get("blockers", { issue });
    if (!links) return [];
    const added = links.flatMap(({ number, isOpen }) => {
      const slice = lanes.find((other) => issueNumberOf(state, other) === number)?.id;
      const isPlanned = slice !== undefined && lane.slice.blockedBy.includes(slice);
      return isOpen && !isPlanned ? [slice ?? number] : [];
    });
    const removed = lanes
      .filter(({ id }) => lane.slice.blockedBy.includes(id))
      .filter((other) => !links.some(({ number }) => number === issueNumberOf(state, other)))
      // GitHub's lists lag, so a link that was made a moment ago may not show yet.
      .filter(({ id }) => (receiptOf(state, writeName.blockedBy(lane.id, id))?.at ?? now) <= now - MINUTE)
      .map(({ id }) => id);
    return added.length + removed.length > 0 ? [{ lane, issue, added, removed }] : [];
  });
}
