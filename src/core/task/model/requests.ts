import { isOpen } from "../../findings/findings.ts";
import type { Finding, State } from "../../ledger/state.ts";
import type { Turn } from "../../turn/turn.ts";
import { findingsOf, type Lane, pullNumberOf } from "./lanes.ts";
import { offersFor } from "../../offer/offers.ts";

/** A request is a finding that a writer raised with `/uat fix`. */

export function isRequest({ requestedFixes }: State, id: string): boolean {
  return requestedFixes.some(({ findingId }) => findingId === id);
}

/** Slicewise's own blockers, such as failing CI, are checks already. */
export function isBlockerToProve(state: State, id: string): boolean {
  const finding = state.findings.get(id);
  return finding?.severity === "BLOCKER" && finding.source !== "slicewise" && !isRequest(state, id);
}

export function requestsOn(turn: Turn, lane: Lane): Finding[] {
  return findingsOf(turn, lane).filter(({ id }) => isRequest(turn.state, id));
}

/** Whether a lane is between a request and its next sheet. Whatever must be mended then belongs to the request. */
export function isMeetingRequest(turn: Turn, lane: Lane): boolean {
  const pull = pullNumberOf(turn.state, lane) ?? 0;
  const lastSheet = offersFor(turn.state, pull).at(-1)?.seq ?? 0;
  return requestsOn(turn, lane).some(
    (request) => isOpen(request) || (request.pull === pull && request.seq > lastSheet),
  );
}
