import type { Occasion } from "../ledger/names.ts";
import { SECOND } from "../model/time.ts";
import type { Asking, Progress } from "./progress.ts";
import type { Turn } from "./turn.ts";

const FIRST_POLL = 5 * SECOND;

/** Something that should happen by itself, and what to say if it does not. */
export interface Wait {
  /** Names the wait in the ledger, which records when it starts and ends. */
  readonly occasion: Occasion;
  readonly limit: number;
  /** No webhook may announce the end, so the key looks again, ever more seldom, until the limit. */
  readonly isPolled?: boolean;
  /** When the thing awaited last moved, if that should start the limit afresh. */
  readonly movedAt?: number;
  readonly meanwhile: Progress;
  overdue(since: number): Asking;
}

/** Waits, and asks a person once the limit has passed. A writer's `/sw retry` gives the wait its full time again. */
export function waitThenAsk(turn: Turn, wait: Wait): Progress {
  const retriedAt = turn.state.retries.at(-1)?.at ?? 0;
  const since = Math.max(turn.keepWaiting(wait.occasion), retriedAt, wait.movedAt ?? 0);
  const end = since + wait.limit;
  const isOver = wait.isPolled
    ? turn.pollUntil(end, FIRST_POLL + (turn.now - since) / 2)
    : turn.hasReached(end);
  return isOver ? wait.overdue(since) : wait.meanwhile;
}
