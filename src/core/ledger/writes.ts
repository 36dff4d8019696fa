import type { Entry, LedgerEvent } from "./events.ts";
import type { WriteName } from "./names.ts";
import type { Stamp, WriteRecord } from "./state.ts";

export type Writes = Map<WriteName, WriteRecord>;

/** Folds only the events about writes, which is all that sending needs. */
export function foldWrites(ledger: readonly Entry[]): Writes {
  const writes: Writes = new Map();
  for (const { seq, at, event } of ledger) applyWriteEvent(writes, event, { seq, at });
  return writes;
}

export function applyWriteEvent(writes: Writes, event: LedgerEvent, stamp: Stamp): void {
  switch (event.type) {
    case "write.intended": {
      const record = recordOf(writes, event.name);
      const { firstAt = stamp.at, sends = 0 } = record.intent ?? {};
      record.marker ??= event.marker;
      record.intent = { location: event.place, firstAt, sends: sends + 1, missedAt: [], isRefused: false };
      return;
    }
    case "write.missed":
      writes.get(event.name)?.intent?.missedAt.push(stamp.at);
      return;
    case "write.done": {
      const record = recordOf(writes, event.name);
      record.intent = undefined;
      record.receipt = Object.assign({}, event.receipt, stamp);
      return;
    }
    case "write.refused": {
      const record = recordOf(writes, event.name);
      const { status, message, secrets } = event;
      record.refusal = {
        status,
        message,
        ...(secrets && { secrets }),
        count: (record.refusal?.count ?? 0) + 1,
        ...stamp,
      };
      (record.reasons ??= new Map()).set(message, stamp.seq);
      if (record.intent) record.intent.isRefused = true;
      return;
    }
    case "write.circumstances-seen":
      recordOf(writes, event.name).circumstances = { digest: event.digest, ...stamp };
      return;
    default:
      return;
  }
}

/** Whether a write has reached GitHub, or was sent and has had no answer. */
export function mayHaveHappened({ receipt, intent }: WriteRecord = {}): boolean {
  return receipt !== undefined || intent?.isRefused === false;
}

function recordOf(writes: Writes, name: WriteName): WriteRecord {
  const record = writes.get(name) ?? {};
  writes.set(name, record);
  return record;
}
