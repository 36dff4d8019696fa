import { fit } from "../markdown/write/defuse.ts";
import { changesVerdict, isMerge, type Write } from "../model/effects.ts";
import type { Decision } from "./decision.ts";
import type { Turn } from "./turn.ts";

/** GitHub takes 65,536; the rest is room for a marker. */
export const MAX_BODY_BYTES = 65_000;

/** Turns a settled turn into its decision. */
export function conclude(turn: Turn, { isActive }: { isActive: boolean }): Decision {
  for (const { name, write } of turn.state.outbox) turn.tryWrite(name, () => write);

  const { projections, verdicts, footprint, wakeAt } = turn.desired;
  const wished = [...turn.desired.writes].map(([name, make]) => ({ name, write: withinLimits(make()) }));
  // A merge rests on the snapshot, so it waits for checks that are about to change, and then goes alone.
  const checksAreCurrent = !projections.some(changesVerdict);
  const merge = checksAreCurrent ? wished.find(({ write }) => isMerge(write)) : undefined;
  const writes = merge ? [merge] : wished.filter(({ write }) => !isMerge(write));
  const { tickets, task, base, isFinished } = turn.state;
  const hasOpenTicket = tickets.some(({ settled }) => !settled);

  return {
    kind: "decided",
    events: turn.events,
    writes,
    projections,
    verdicts,
    footprint,
    base: task && !isFinished ? (base?.branch ?? null) : null,
    wakeAt,
    isActive: isActive || hasOpenTicket,
  };
}

function withinLimits(write: Write): Write {
  if (write.kind === "review") {
    return {
      ...write,
      body: fit(write.body, MAX_BODY_BYTES),
      bodyWithoutComments: fit(write.bodyWithoutComments, MAX_BODY_BYTES),
    };
  }
  return "body" in write ? { ...write, body: fit(write.body, MAX_BODY_BYTES) } : write;
}
