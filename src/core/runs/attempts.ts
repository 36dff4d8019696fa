import type { JobName } from "../ledger/names.ts";
import { TIERS, type Tier } from "../model/roles.ts";
import { lastRetry, type State, type TicketRecord } from "../ledger/state.ts";
import { DAY, MINUTE, SECOND } from "../model/time.ts";

export const MAX_FAILURES = 5;
/** How often an agent may say that it cannot do a job before a person is asked. */
export const MAX_DOUBTS = 2;
export const MAX_OUTAGES = 5;
const FIRST_BACK_OFF = 30 * SECOND;
const LONGEST_BACK_OFF = 15 * MINUTE;

type Settlement = NonNullable<TicketRecord["settled"]>;

/** How a job has gone since it last succeeded. */
export interface History {
  /** Every failure, for the next agent to learn from. */
  readonly failures: readonly Settlement[];
  /** This list and the next start afresh at `/sw retry`. Outages are never counted as failures. */
  readonly countedFailures: readonly Settlement[];
  readonly outagesInARow: readonly Settlement[];
}

export function historyOf(state: State, job: JobName): History {
  const all = state.tickets.flatMap((ticket) =>
    ticket.job === job && ticket.settled && ticket.settled.outcome !== "dropped" ? [ticket.settled] : [],
  );
  const unsuccessful = all.slice(all.findLastIndex(({ outcome }) => outcome === "done") + 1);
  const counted = unsuccessful.filter(({ seq }) => seq > lastRetry(state));
  return {
    failures: unsuccessful.filter(isFailure),
    countedFailures: counted.filter(isFailure),
    outagesInARow: counted.slice(counted.findLastIndex(isFailure) + 1),
  };
}

function isFailure({ outcome }: Settlement): boolean {
  return outcome !== "outage";
}

/** Whether a cap has stopped a job that a cap or the time limit had stopped before, and its edits are no further. */
export function isTooMuchWork(countedFailures: History["countedFailures"]): boolean {
  const last = countedFailures.at(-1);
  const earlier = countedFailures.slice(0, -1).filter(({ atCap, outOfMinutes }) => atCap ?? outOfMinutes);
  if (!last?.atCap || earlier.length === 0) return false;
  return !last.keptDigest || earlier.some(({ keptDigest }) => keptDigest === last.keptDigest);
}

/** When to try again after an outage; each one doubles the pause, and the provider may ask for a longer one. */
export function backOffUntil({ outagesInARow }: History): number {
  const last = outagesInARow.at(-1);
  if (!last) return 0;
  const asked = Math.min(last.resumeAt ?? 0, last.at + LONGEST_BACK_OFF);
  return Math.max(last.at + FIRST_BACK_OFF * 2 ** (outagesInARow.length - 1), asked);
}

/** A provider's usage limit holds back every agent of the key, until its end or a writer's retry. */
export function usagePause(state: State): { settled: Settlement; until: number } | null {
  const settled = state.tickets.findLast((ticket) => ticket.settled?.obstacle === "usage-limit")?.settled;
  if (!settled || settled.seq < lastRetry(state)) return null;
  // The time comes from an untrusted job, so the wait is kept between a minute and a day.
  const wait = (settled.resumeAt ?? settled.at + 30 * MINUTE) - settled.at;
  return { settled, until: settled.at + Math.min(Math.max(wait, MINUTE), DAY) };
}

/** Moves a job up a tier for every two failures, and each time that its agent says it cannot do the work. */
export function escalate(tier: Tier, { failures }: History, failuresElsewhere: number): Tier {
  const doubts = failures.filter(({ outcome }) => outcome === "doubted").length;
  const steps = doubts + Math.floor((failures.length - doubts + failuresElsewhere) / 2);
  return TIERS[TIERS.indexOf(tier) + steps] ?? "large";
}
