import type { Ticket } from "../ticket/ticket.ts";
import type { Isolation } from "./isolation/isolation.ts";
import type { Job } from "./support/job.ts";

/** One ticket in progress. */
export interface Work {
  readonly job: Job;
  readonly ticket: Ticket;
  /** This folder is removed when the job ends. */
  readonly scratchDir: string;
  /** The signal aborts at the ticket's time limit, or when the job is cancelled. */
  readonly signal: AbortSignal;
  readonly isolation: Isolation;
}

export function isOutOfTime({ signal, job }: Work): boolean {
  return signal.aborted && !job.signal?.aborted;
}
