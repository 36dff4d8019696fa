import type { LedgerEvent } from "../ledger/events.ts";
import type { Occasion, WriteName } from "../ledger/names.ts";
import type { State, WriteRecord } from "../ledger/state.ts";
import { fit } from "../markdown/write/defuse.ts";
import { changesVerdict, isMerge, MAX_BODY_BYTES, type Projection, type Write } from "../model/effects.ts";
import type { OwnVerdict } from "../model/verdict.ts";
import type { Decision } from "./decision.ts";

export interface RefusedWrite extends NonNullable<WriteRecord["refusal"]> {
  readonly name: WriteName;
  readonly remedy?: string | undefined;
}

/** What a rule makes of GitHub's refusal of its write. */
export interface Diagnosis {
  /** A digest of all that may have caused the refusal, or null while GitHub is still working that out. */
  readonly circumstances: string | null;
  /** Markdown that says what a person must do, where the rule knows better than the usual advice. */
  readonly remedy?: string | undefined;
}

/** What the rules want done, given the state as it now stands. Only a `Turn` holds one. */
export interface Desired {
  /** The desired writes. Each is built only when the turn ends, since most never need their text. */
  readonly writes: Map<WriteName, () => Write>;
  readonly refused: RefusedWrite[];
  /** The tickets whose results are still wanted. */
  readonly tickets: Set<string>;
  readonly waits: Set<Occasion>;
  readonly projections: Projection[];
  readonly verdicts: OwnVerdict[];
  readonly footprint: string[];
  wakeAt: number | null;
  mergeAwaitsChecks: boolean;
}

export function nothingDesired(): Desired {
  return {
    writes: new Map(),
    refused: [],
    tickets: new Set(),
    waits: new Set(),
    projections: [],
    verdicts: [],
    footprint: [],
    wakeAt: null,
    mergeAwaitsChecks: false,
  };
}

export function decisionFor(
  desired: Desired,
  { tickets, task, base, isFinished }: State,
  events: readonly LedgerEvent[],
  isActive: boolean,
): Decision {
  const { projections, verdicts, footprint, wakeAt } = desired;
  const wanted = [...desired.writes].map(([name, make]) => ({ name, write: withinLimits(make()) }));
  // A merge rests on the snapshot, so it waits for checks that are about to change, and then goes alone.
  const merge = wanted.find(({ write }) => isMerge(write));
  const checksWillChange = projections.some(changesVerdict);

  return {
    kind: "decided",
    events,
    writes: merge && !checksWillChange ? [merge] : wanted.filter(({ write }) => !isMerge(write)),
    projections,
    mergeAwaitsChecks: checksWillChange && (merge !== undefined || desired.mergeAwaitsChecks),
    verdicts,
    footprint: [...new Set(footprint)].sort(),
    base: task && !isFinished ? (base?.branch ?? null) : null,
    wakeAt,
    isActive: isActive || tickets.some(({ settled }) => !settled),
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
