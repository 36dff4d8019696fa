import { isInFamily, occasion, writeFamily } from "../ledger/names.ts";
import type { TicketRecord } from "../ledger/state.ts";
import { stalled } from "../messages/troubles.ts";
import { HOUR } from "../model/time.ts";
import type { RefusedWrite } from "../turn/desired.ts";
import type { Progress } from "../turn/progress.ts";
import type { Turn } from "../turn/turn.ts";

/** This is longer than any run may take, with its time in the queue. */
export const LONGEST_STANDSTILL = 8 * HOUR;

/**
 * The last resort for work that asks nobody: if none of its runs starts or ends for too long, a person is asked.
 * All progress passes through here, so a rule that forgets to bound its wait still cannot stall in silence.
 */
export function askIfStalled<Step extends Progress>(
  turn: Turn,
  what: string,
  step: Step,
  tickets: readonly TicketRecord[],
  say: typeof stalled = stalled,
): Step {
  if (step.ask) return step;
  const progress = turn.waitThenAsk({
    occasion: occasion.moving(what),
    limit: LONGEST_STANDSTILL,
    movedAt: Math.max(0, ...tickets.map(({ at, settled }) => settled?.at ?? at)),
    meanwhile: step,
    overdue: (since) => say(step, what, since),
  });
  return { ...step, ...progress };
}

/** A first refused merge is usually GitHub lagging, and a sync's conflict goes to an agent, so neither asks anyone. */
export function asksPerson({ name, count, status }: RefusedWrite): boolean {
  if (isInFamily(name, writeFamily.merges)) return count > 1;
  return !(isInFamily(name, writeFamily.syncs) && status === 409);
}

/** Runs one piece of work, and tells whether a person is asked about a write of its own that GitHub refused. */
export function noteRefusals<Result>(turn: Turn, work: () => Result): [result: Result, isRefused: boolean] {
  const before = turn.refusedWrites.length;
  const result = work();
  return [result, turn.refusedWrites.slice(before).some(asksPerson)];
}
