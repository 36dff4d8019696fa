import { reviewStalled, runRefused } from "../messages/review.ts";
import { forEndedWork } from "../messages/runs.ts";
import type { JobProgress } from "../runs/job.ts";
import { askIfStalled } from "../runs/stall.ts";
import type { Asking } from "../turn/progress.ts";
import type { Turn } from "../turn/turn.ts";

/** Why a job cannot go on, or null if it can. No task is there to pause and resume, so the caller ends its work. */
export function obstacleTo(turn: Turn, what: string, progress: JobProgress): Asking | null {
  const { headline, ask } = progress.refusal
    ? runRefused(progress.refusal)
    : askIfStalled(turn, what, progress, turn.state.tickets, reviewStalled);
  return ask ? { headline, ask: { ...ask, advice: forEndedWork(ask.advice) } } : null;
}
