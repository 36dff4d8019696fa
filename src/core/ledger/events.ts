/** Everything that a ledger can hold. Stored ledgers must always open: add, but never rename or remove. */

import { z } from "zod";
import { acceptanceTestEvents } from "./events/acceptance-tests.ts";
import { findingEvents } from "./events/findings.ts";
import { lessonEvents } from "./events/lessons.ts";
import { pullFixEvents } from "./events/pull-fixes.ts";
import { pullCheckEvents } from "./events/pull-checks.ts";
import { reviewEvents } from "./events/reviews.ts";
import { runEvents } from "./events/runs.ts";
import { steeringEvents } from "./events/steering.ts";
import { talkEvents } from "./events/talk.ts";
import { taskEvents } from "./events/tasks.ts";
import { writeEvents } from "./events/writes.ts";

export { type Clearance, type NewFinding, newFinding } from "./events/findings.ts";
export { type Lesson, lessonSchema } from "./events/lessons.ts";
export type { Point } from "./events/pull-fixes.ts";
export type { Cost, Learning, Omission } from "./events/runs.ts";
export { locationOf, type Receipt, type Signal, signalSchema, type WriteLocation } from "./events/writes.ts";

export const eventSchema = z.discriminatedUnion("type", [
  ...writeEvents,
  ...steeringEvents,
  ...talkEvents,
  ...runEvents,
  ...findingEvents,
  ...reviewEvents,
  ...pullFixEvents,
  ...taskEvents,
  ...pullCheckEvents,
  ...lessonEvents,
  ...acceptanceTestEvents,
]);

export type LedgerEvent = z.infer<typeof eventSchema>;

/** An event's own fields. */
export type EventData<Type extends LedgerEvent["type"]> = Omit<Extract<LedgerEvent, { type: Type }>, "type">;

export interface Entry {
  /** The entry's position in the ledger, counted from 1 with no gaps. */
  readonly seq: number;
  readonly at: number;
  readonly event: LedgerEvent;
}
