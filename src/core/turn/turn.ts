import type { Config } from "../config/schema.ts";
import type { EventData, LedgerEvent, Receipt } from "../ledger/events.ts";
import { applyEvent, fold } from "../ledger/fold.ts";
import type { WriteName } from "../ledger/names.ts";
import { lastRetry, type Stamp, type State, type WriteRecord } from "../ledger/state.ts";
import type { Projection, Write } from "../model/effects.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { MINUTE, SECOND } from "../model/time.ts";
import type { Verdict } from "../model/verdict.ts";
import type { Situation } from "./decision.ts";
import { Facts } from "./facts.ts";

const WAITS_AFTER_REFUSAL = [5 * SECOND, MINUTE, 5 * MINUTE, 15 * MINUTE];
const LONGEST_WAIT = 60 * MINUTE;

export interface RefusedWrite extends NonNullable<WriteRecord["refusal"]> {
  readonly name: WriteName;
}

/** What the rules want done, given the state as it now stands. */
export interface Desired {
  /** Made only at the end, since most never need their text. */
  readonly writes: Map<WriteName, () => Write>;
  readonly refused: RefusedWrite[];
  /** The tickets whose results are still wanted. Any other open ticket is cancelled. */
  readonly tickets: Set<string>;
  readonly projections: Projection[];
  readonly verdicts: Verdict[];
  footprint: readonly string[];
  wakeAt: number | null;
}

/**
 * One decision in the making. Rules read `state`, and say what has happened (`record`) and what they want
 * (`write`). Nothing leaves until the decision is returned, so all of it is pure.
 */
export class Turn {
  readonly situation: Situation;
  readonly snapshot: Snapshot;
  readonly config: Config;
  readonly now: number;
  readonly facts: Facts;
  readonly state: State;
  readonly events: LedgerEvent[] = [];
  desired: Desired = nothingDesired();

  constructor(situation: Situation) {
    this.situation = situation;
    this.snapshot = situation.snapshot;
    this.config = situation.config;
    this.now = situation.now;
    this.facts = new Facts(situation.facts);
    this.state = fold(situation.ledger);
  }

  /** Runs the rules until they record nothing more, and keeps only the wishes of that last run. */
  settle<Result>(rules: () => Result): Result {
    for (let runs = 0; runs < 100; runs++) {
      const before = this.events.length;
      this.desired = nothingDesired();
      const result = rules();
      if (this.events.length === before) return result;
    }
    throw new Error(`The rules never settled; they keep recording ${this.events.at(-1)?.type}.`);
  }

  record<Type extends LedgerEvent["type"]>(type: Type, data: EventData<Type>): void {
    const event = { type, ...data } as unknown as LedgerEvent;
    this.events.push(event);
    applyEvent(this.state, { seq: this.state.seq + 1, at: this.now, event });
  }

  /** Whether an earlier decision recorded this, rather than this one. */
  isOld(stamp: Stamp): boolean {
    return stamp.seq <= this.situation.ledger.length;
  }

  /** The receipt, once the write has happened. Until then it is wished for, with pauses if refused. */
  write(name: WriteName, make: () => Write): (Receipt & Stamp) | undefined {
    const { receipt, refusal } = this.state.writes.get(name) ?? {};
    if (receipt) return receipt;
    if (refusal && refusal.seq > lastRetry(this.state)) {
      this.desired.refused.push({ name, ...refusal });
      const againAt = refusal.at + (WAITS_AFTER_REFUSAL[refusal.count - 1] ?? LONGEST_WAIT);
      if (!this.hasReached(againAt)) return undefined;
    }
    this.desired.writes.set(name, make);
    return undefined;
  }

  /** For a write that the work can do without: true once it has happened, or been refused. */
  tryWrite(name: WriteName, make: () => Write): boolean {
    const { receipt, refusal } = this.state.writes.get(name) ?? {};
    if (receipt || refusal) return true;
    this.desired.writes.set(name, make);
    return false;
  }

  /** Posts a comment about something that will not come up again, so the ledger must hold its text. */
  say(name: WriteName, issue: number, body: string): void {
    this.record("write.queued", { name, write: { kind: "comment", issue, body } });
  }

  /** For a pause: what is running is paid for, so it is left to finish. */
  letRunsFinish(): void {
    for (const { id } of this.state.tickets) this.desired.tickets.add(id);
  }

  /** If the time is still to come, asks to be woken then. */
  hasReached(time: number): boolean {
    if (this.now >= time) return true;
    this.wakeAt(time);
    return false;
  }

  wakeAt(time: number): void {
    this.desired.wakeAt = Math.min(time, this.desired.wakeAt ?? time);
  }
}

function nothingDesired(): Desired {
  return {
    writes: new Map(),
    refused: [],
    tickets: new Set(),
    projections: [],
    verdicts: [],
    footprint: [],
    wakeAt: null,
  };
}
