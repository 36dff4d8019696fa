import type { Entry, LedgerEvent } from "../ledger/events.ts";
import { GATE_CHECK } from "../model/checks.ts";
import { MINUTE, SECOND } from "../model/time.ts";
import type { Decision } from "../turn/decision.ts";

/** Findings that keep coming are shown this often, which is also the gap that GitHub asks for between writes. */
const SHOW_EVERY = SECOND;
/** How often a key is read in a burst while a gate is not yet red, since the next finding could close it. */
const LOOK_EVERY = 350;
const QUIET_AFTER = MINUTE;
/** After this many recent findings a key pauses, since each one's late webhook would cost another read. */
const MANY_FINDINGS = 10;
const WEBHOOKS_TRAIL_BY = 3 * SECOND;

/** How to spare requests while comments raise findings in quick succession. A gate still closes at once. */
export interface Burst {
  /** When the effects that close no gate are left to the next pass. */
  readonly defers: "never" | "if-woken" | "always";
  /** The key does not run again before this time, even if it is woken. */
  readonly pauseUntil: number | null;
}

export function burstOf(before: readonly Entry[], { events, verdicts }: Decision, now: number): Burst {
  let shownAt = Number.NEGATIVE_INFINITY;
  const raised = events.filter(isFromComment).length;
  let recent = raised;
  for (const { at, event } of before) {
    // A clock that has been set back must not prolong a pause.
    if (!isFromComment(event) || at > now) continue;
    if (at >= shownAt + SHOW_EVERY) shownAt = at;
    if (at > now - WEBHOOKS_TRAIL_BY) recent++;
  }
  const isAllRed = verdicts.every(({ checks }) =>
    checks.some(({ name, state }) => name === GATE_CHECK && state === "failure"),
  );
  const nextLook = now + (isAllRed ? SHOW_EVERY : LOOK_EVERY);
  const canWait = raised > 0;

  if (canWait && now < shownAt + SHOW_EVERY)
    return { defers: "always", pauseUntil: Math.min(shownAt + SHOW_EVERY, nextLook) };
  return {
    defers: canWait && now >= shownAt + QUIET_AFTER ? "if-woken" : "never",
    pauseUntil: recent >= MANY_FINDINGS ? nextLook : null,
  };
}

function isFromComment(event: LedgerEvent): boolean {
  return event.type === "finding.raised" && event.finding.comment !== null;
}
