import type { Occasion } from "../ledger/names.ts";
import type { State } from "../ledger/state.ts";
import { SECOND } from "../model/time.ts";
import type { Asking, Progress } from "./progress.ts";

/**
 * Something that should happen by itself, and about which a person is asked if it does not. A pause after which
 * the work simply goes on, such as a back-off, is no wait: `turn.hasReached` times that.
 */
export interface Wait {
  /** Names the wait in the ledger, which records when it starts and ends. */
  readonly occasion: Occasion;
  readonly limit: number;
  /** When the wait began, if that is known. It then keeps its time though other work interrupts it. */
  readonly beganAt?: number;
  /** When the thing awaited last moved, if that should start the limit afresh. */
  readonly movedAt?: number;
  /** The time until the next look, if no webhook may announce the end. */
  readonly lookAgainAfter?: (waited: number) => number;
}

/** A wait, with what to say while it lasts and at its limit. */
export interface AskingWait extends Wait {
  readonly meanwhile: Progress;
  overdue(since: number): Asking;
}

export interface WaitTimes {
  readonly startedAt: number;
  /** The time from which the limit counts. A writer's `/sw retry` gives every wait its full time again. */
  readonly since: number;
  readonly isOverdue: boolean;
  /** When to decide again, unless the wait is overdue. */
  readonly nextLook: number;
}

export function timesOf(wait: Wait, { waits, retries }: State, now: number): WaitTimes {
  const startedAt = wait.beganAt ?? waits.get(wait.occasion) ?? now;
  const since = Math.max(startedAt, retries.at(-1)?.at ?? 0, wait.movedAt ?? 0);
  const end = since + wait.limit;
  const pause = wait.lookAgainAfter?.(Math.max(0, now - since)) ?? Infinity;
  return { startedAt, since, isOverdue: now >= end, nextLook: Math.min(now + pause, end) };
}

export function everMoreSeldom(waited: number): number {
  return 5 * SECOND + waited / 2;
}
