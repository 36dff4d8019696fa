import type { Phase } from "../model/labels.ts";
import type { Progress } from "../model/progress.ts";
import type { Turn } from "../turn/turn.ts";

interface Status {
  readonly headline: string;
  readonly phase: Phase | undefined;
  readonly progress: readonly Progress[];
  /** Says which lane each piece of progress is about. */
  readonly stages: ReadonlyMap<string, Progress>;
}

/** Puts in the ledger what only a snapshot can tell, so that a task can be shown without asking GitHub. */
export function recordStatus(turn: Turn, { headline, phase, progress, stages }: Status): void {
  const waits = progress.flatMap((item) => {
    if (!item.ask) return [];
    const { occasion, logins = [], askedAt = null } = item.ask;
    const lane = [...stages].find(([, stage]) => stage === item)?.[0] ?? null;
    return [{ headline: item.headline, occasion, lane, logins: [...logins], askedAt }];
  });
  const last = turn.state.status;
  const isSame =
    last?.headline === headline &&
    last.phase === phase &&
    JSON.stringify(last.waits ?? []) === JSON.stringify(waits);
  if (!isSame) turn.record("status.changed", { headline, ...(phase && { phase }), waits });
}
