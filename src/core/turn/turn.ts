import type { Config } from "../config/schema.ts";
import type { EventData, LedgerEvent, Receipt } from "../ledger/events.ts";
import { applyEvent, fold } from "../ledger/fold.ts";
import type { WriteName } from "../ledger/names.ts";
import { lastRetry, type Stamp, type State } from "../ledger/state.ts";
import type { Projection, Write } from "../model/effects.ts";
import type { Snapshot } from "../model/snapshot.ts";
import { DAY, MINUTE, SECOND } from "../model/time.ts";
import type { OwnVerdict } from "../model/verdict.ts";
import { newPrints, withoutEchoes } from "../words/posts.ts";
import type { Decision, Situation } from "./decision.ts";
import { decisionFor, type Desired, type Diagnosis, nothingDesired, type RefusedWrite } from "./desired.ts";
import { Facts } from "./facts.ts";
import type { Progress } from "./progress.ts";
import { type AskingWait, timesOf, type Wait, type WaitTimes } from "./waits.ts";

const SHORTEST_WAIT = 5 * SECOND;
const WAITS_AFTER_REFUSAL = [SHORTEST_WAIT, MINUTE, 5 * MINUTE, 15 * MINUTE];
const LONGEST_WAIT = 60 * MINUTE;
/** No webhook tells of a changed rule, so a key looks for one during its first refusals, which last about a day. */
const CLOSELY_WATCHED_REFUSALS = 24;
const LOOK_AT_RULES_EVERY = 5 * MINUTE;

/**
 * One decision in the making. Rules read `state`, and say what has happened (`record`) and what they want
 * (`write`, `show`). A rule can add to what is wanted, and can never change what another has asked for.
 * Nothing leaves until the decision is returned, so all of it is pure.
 */
export class Turn {
  readonly situation: Situation;
  /** What GitHub holds, with echoes and quoted e-mails taken out of others' comments. */
  readonly snapshot: Snapshot;
  readonly config: Config;
  readonly now: number;
  readonly facts: Facts;
  readonly state: State;
  readonly #events: LedgerEvent[] = [];
  #desired: Desired = nothingDesired();

  constructor(situation: Situation) {
    this.situation = situation;
    this.config = situation.config;
    this.now = situation.now;
    this.facts = new Facts(situation.facts);
    this.state = fold(situation.ledger);
    this.snapshot = withoutEchoes(situation.snapshot, this.state, situation.self);
  }

  /** Runs the rules until they record nothing more, and keeps only what that last run wanted. */
  settle<Result>(rules: () => Result): Result {
    for (let runs = 0; runs < 100; runs++) {
      const before = this.#events.length;
      this.#desired = nothingDesired();
      const result = rules();
      if (this.#events.length === before) return result;
    }
    throw new Error(`The rules never settled; they keep recording ${this.#events.at(-1)?.type}.`);
  }

  /** Ends the turn, and gives its decision. */
  conclude({ isActive }: { isActive: boolean }): Decision {
    const { outbox, waits } = this.state;
    for (const { name, write } of outbox) this.tryWrite(name, () => write);
    for (const occasion of waits.keys()) {
      if (!this.#desired.waits.has(occasion)) this.record("wait.ended", { occasion });
    }
    for (const occasion of this.#desired.waits) {
      if (!waits.has(occasion)) this.record("wait.started", { occasion });
    }
    const decision = decisionFor(this.#desired, this.state, this.#events, isActive);
    const prints = newPrints(decision, this.snapshot, this.state, this.situation.self);
    if (prints) this.record("posts.noted", prints);
    return { ...decision, events: this.#events };
  }

  record<Type extends LedgerEvent["type"]>(type: Type, data: EventData<Type>): void {
    const event = { type, ...data } as unknown as LedgerEvent;
    this.#events.push(event);
    applyEvent(this.state, { seq: this.state.seq + 1, at: this.now, event });
  }

  /** Whether an earlier decision, rather than this one, recorded the stamped event. */
  isOld(stamp: Stamp): boolean {
    return stamp.seq <= this.situation.ledger.length;
  }

  /**
   * Returns a write's receipt once it has happened. Until then it asks for the write, with pauses after
   * refusals. With `diagnose`, a pause ends early when the refusal's circumstances change.
   */
  write(
    name: WriteName,
    make: () => Write,
    diagnose?: (refusal: RefusedWrite) => Diagnosis,
  ): (Receipt & Stamp) | undefined {
    const { receipt, refusal } = this.state.writes.get(name) ?? {};
    if (receipt) return receipt;
    if (refusal && refusal.seq > lastRetry(this.state)) {
      const refused = { name, ...refusal };
      const diagnosis = diagnose?.(refused);
      this.#desired.refused.push({ ...refused, remedy: diagnosis?.remedy });
      if (!this.#isDueAgain(refused, diagnosis)) return undefined;
    }
    this.#desired.writes.set(name, make);
    return undefined;
  }

  #isDueAgain({ name, seq, at, count }: RefusedWrite, diagnosis: Diagnosis | undefined): boolean {
    const usual = at + (WAITS_AFTER_REFUSAL[count - 1] ?? LONGEST_WAIT);
    if (!diagnosis) return this.hasReached(usual);
    const record = this.state.writes.get(name);
    const digest = diagnosis.circumstances;
    if (digest !== null && digest !== record?.circumstances?.digest)
      this.record("write.circumstances-seen", { name, digest });
    const isRecent = count <= CLOSELY_WATCHED_REFUSALS;
    // Even a change gets a pause, in case each try brings about the next change.
    if ((record?.circumstances?.seq ?? 0) > seq)
      return this.hasReached(at + (isRecent ? SHORTEST_WAIT : MINUTE));
    return this.hasReached(usual, isRecent ? LOOK_AT_RULES_EVERY : Infinity);
  }

  /**
   * Asks for a write that the work can do without. Returns true once it has happened or been refused. What is meant
   * for people to read is tried again until it is given up, though nothing waits for that.
   */
  tryWrite(name: WriteName, make: () => Write): boolean {
    const { receipt, refusal } = this.state.writes.get(name) ?? {};
    if (receipt) return true;
    const isDue =
      !refusal ||
      (!this.isGivenUp(name) &&
        ["comment", "reply"].includes(make().kind) &&
        this.#isDueAgain({ name, ...refusal }, undefined));
    if (isDue) this.#desired.writes.set(name, make);
    return refusal !== undefined;
  }

  /**
   * Whether a post is refused for good. Only a 403 can pass, as when a conversation is unlocked, and it gets a few
   * more tries. One that is a day old would be out of place by now.
   */
  isGivenUp(name: WriteName): boolean {
    const { receipt, refusal } = this.state.writes.get(name) ?? {};
    if (receipt || !refusal) return false;
    const { status, count, at } = refusal;
    return status !== 403 || count > WAITS_AFTER_REFUSAL.length || this.now >= at + DAY;
  }

  /** The writes that rules still want, and that GitHub has refused since the last retry. */
  get refusedWrites(): readonly RefusedWrite[] {
    return this.#desired.refused;
  }

  /** Queues a one-off comment. No rule will ask for it again, so the ledger holds its text. */
  say(name: WriteName, issue: number, body: string): void {
    this.record("write.queued", { name, write: { kind: "comment", issue, body } });
  }

  /** Changes a check, labels or a comment. The caller has found that GitHub shows something else. */
  show(projection: Projection): void {
    this.#desired.projections.push(projection);
  }

  /** Lets other keys read this verdict, for a commit that their pull requests share. */
  shareVerdict(verdict: OwnVerdict): void {
    this.#desired.verdicts.push(verdict);
  }

  /** Lets other tasks see which paths this one may still write. */
  shareFootprint(paths: readonly string[]): void {
    this.#desired.footprint.push(...paths);
  }

  /** Says that a ticket's result is still wanted. A run that no rule keeps is cancelled. */
  keepRun(ticket: string): void {
    this.#desired.tickets.add(ticket);
  }

  isRunKept(ticket: string): boolean {
    return this.#desired.tickets.has(ticket);
  }

  /** Keeps every run through a pause, since what is running is already paid for. */
  letRunsFinish(): void {
    for (const { id } of this.state.tickets) this.keepRun(id);
  }

  /** Starts or continues a wait, which ends when no rule continues it. */
  keepWaiting(wait: Wait): WaitTimes {
    this.#desired.waits.add(wait.occasion);
    const times = timesOf(wait, this.state, this.now);
    if (!times.isOverdue) this.#wakeAt(times.nextLook);
    return times;
  }

  /** Waits, and asks a person once the limit has passed. */
  waitThenAsk(wait: AskingWait): Progress {
    const { since, isOverdue } = this.keepWaiting(wait);
    return isOverdue ? wait.overdue(since) : wait.meanwhile;
  }

  /** Whether the time has come. If it has not, the key is woken when it does, and after each `lookEvery`. */
  hasReached(time: number, lookEvery = Infinity): boolean {
    if (this.now < time) this.#wakeAt(Math.min(this.now + lookEvery, time));
    return this.now >= time;
  }

  #wakeAt(time: number): void {
    this.#desired.wakeAt = Math.min(time, this.#desired.wakeAt ?? time);
  }

  /** Has the key decide again at once, on a new snapshot. Only what this turn has recorded may call for that. */
  decideAgain(): void {
    if (this.#events.length > 0) this.#desired.wakeAt = this.now;
  }

  /**
   * Says that a merge waits only for GitHub to show our checks, so the key decides again once they are sent.
   */
  awaitOwnChecks(): void {
    this.#desired.mergeAwaitsChecks = true;
  }
}
