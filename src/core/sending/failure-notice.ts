import type { Entry } from "../ledger/events.ts";
import { writeName } from "../ledger/names.ts";
import { foldWrites } from "../ledger/writes.ts";
import { keepsFailing } from "../messages/troubles.ts";
import type { NamedWrite } from "../model/effects.ts";
import { dayOf } from "../model/time.ts";

/** With the back-off between them, this many failures take about a quarter of an hour. */
export const FAILURES_BEFORE_NOTICE = 10;

/**
 * The comment that tells people, once a day, that a key keeps failing. It comes from no turn: without a snapshot
 * there is no decision, and the status comment and checks go on saying whatever they said last.
 */
export function failureNotice(
  { number, id }: { number: number; id: string },
  ledger: readonly Entry[],
  now: number,
): NamedWrite | null {
  const name = writeName.keepsFailing(dayOf(now));
  const { receipt, refusal } = foldWrites(ledger).get(name) ?? {};
  if (receipt || refusal) return null;
  // The whole ledger is not folded, since that may be the very thing that fails.
  const [labeller = null] = ledger.flatMap(({ event }) => (event.type === "task.started" ? [event.by] : []));
  return { name, write: { kind: "comment", issue: number, body: keepsFailing(labeller, id) } };
}
