import { LRUCache } from "lru-cache";
import type { Entry, Signal } from "../../core/ledger/events.ts";
import type { Priority } from "../../core/model/priority.ts";
import type { SnapshotScope } from "../../core/model/snapshot.ts";
import { burstOf } from "../../core/sending/burst.ts";
import { stalenessOf } from "../../core/sending/staleness.ts";
import type { Decision, Outcome, Situation } from "../../core/turn/decision.ts";
import type { RepositoryClient } from "../../github/github.ts";
import { type Key, keyId } from "../../store/key.ts";
import { Conflict } from "../../store/tables/ledger.ts";
import { listeningSince } from "../../store/tables/repositories.ts";
import { apply, type Ending } from "../apply/apply.ts";
import { SentChecks } from "../apply/sent-checks.ts";
import { WriteSender } from "../apply/write-sender.ts";
import type { Ports } from "../support/ports.ts";
import { randomToken } from "../support/random.ts";
import { ConfigReader } from "./config-reader.ts";
import { FactLoader } from "./fact-loader.ts";

/** The most passes in a row, so that a busy key cannot starve the others. */
const MAX_PASSES = 20;
const MAX_FACT_ROUNDS = 1000;
const REMEMBERED_KEYS = 50_000;

/** How a key is left, once its passes have ended. */
export interface ReconcileResult {
  readonly endedAs: Ending;
  /** An effect of the last pass failed, and has been reported. */
  readonly hasFailed: boolean;
  readonly wakeAt: number | null;
  /** Until this time not even a webhook runs the key. */
  readonly heldUntil: number | null;
  readonly isActive: boolean;
  /** Whether the key waits for another key's run to end, because of the repository's limits. */
  readonly awaitsCapacity: boolean;
}

const ASLEEP: ReconcileResult = {
  endedAs: "finished",
  hasFailed: false,
  wakeAt: null,
  heldUntil: null,
  isActive: false,
  awaitsCapacity: false,
};

/** Reads, decides and applies, until a key has nothing more to do for now. */
export class Reconciler {
  readonly #ports: Ports;
  readonly #configs: ConfigReader;
  readonly #closing: AbortSignal;
  /** The keys that this process has decided for. */
  readonly #decided = new LRUCache<string, true>({ max: REMEMBERED_KEYS });

  constructor(ports: Ports, closing: AbortSignal) {
    this.#ports = ports;
    this.#configs = new ConfigReader(ports);
    this.#closing = closing;
  }

  /** Gives the client for a run. It throws `Deferred` if the key must wait, and keeps its place in the queue. */
  async admit(key: Key, priority: Priority): Promise<RepositoryClient> {
    const { store, github } = this.#ports;
    const client = github.repository(
      (await store.repositories.get(key.repository)).ref,
      key.number,
      priority,
    );
    await client.admitRun();
    return client;
  }

  async reconcile(key: Key, client: RepositoryClient): Promise<ReconcileResult> {
    const { store } = this.#ports;
    let result: ReconcileResult | undefined;
    try {
      // If the repository comes back, a sweep from the beginning wakes its keys again.
      if (await store.sweeps.isGone(key.repository)) return ASLEEP;
      result = await this.#passes(key, client);
      return result;
    } finally {
      if (result?.endedAs !== "awaits-write-slot") await client.releaseWriteSlot();
    }
  }

  async #passes(key: Key, client: RepositoryClient): Promise<ReconcileResult> {
    const sentChecks = new SentChecks();
    let hasLooked = false;
    for (let pass = 1; pass <= MAX_PASSES && !this.#closing.aborted; pass++) {
      try {
        if (!hasLooked) {
          const ledger = await this.#ports.store.ledger.read(key);
          await new WriteSender(this.#ports, client, key, ledger).findUnconfirmedWrites();
          hasLooked = true;
        }
        const result = await this.#pass(key, client, sentChecks, pass === MAX_PASSES);
        if (result !== "again") return result;
      } catch (error) {
        if (!(error instanceof Conflict)) throw error;
      }
    }
    return { ...ASLEEP, wakeAt: this.#ports.clock.now(), isActive: true };
  }

  async #pass(
    key: Key,
    client: RepositoryClient,
    sentChecks: SentChecks,
    isLastPass: boolean,
  ): Promise<ReconcileResult | "again"> {
    const { store, clock, self } = this.#ports;
    const owner = await store.claims.ownerOf(key);
    if (owner !== null) return this.#defer(key, owner);

    const repository = await store.repositories.get(key.repository);
    const before = await store.ledger.read(key);
    const scope = await this.#claim(key, before);
    const wakes = await this.#wakesOf(key);
    const readAt = clock.now();
    const snapshot = await client.snapshot(key.number, scope);
    const facts = new FactLoader(store, client, key);
    const config = await this.#configs.read(repository, client, snapshot.repository.configFiles);
    const numbers = [key.number, ...scope.issues, ...scope.pulls];
    // Signals are read late, so that a comment which the snapshot lacks most likely has its signal.
    const signals = await store.inbox.signals(key.repository, numbers);
    const outcome = await this.#decide(key, facts, {
      number: key.number,
      ledger: before,
      snapshot,
      facts: facts.known,
      ...config,
      signals,
      self: self.login,
      listeningSince: listeningSince(repository),
      answersSince: repository.answersSince,
      isFirstLook: !this.#decided.has(keyId(key)),
      now: clock.now(),
      nonce: randomToken(),
    });
    if (outcome.kind === "belongs-to-task") return this.#defer(key, outcome.task);
    const isWoken = async (): Promise<boolean> => (await this.#wakesOf(key)) !== wakes;
    const staleness = stalenessOf(outcome, clock.now() - readAt);
    if (staleness === "stale") return "again";
    // The last pass ignores webhooks, or a key that is always being woken would never get on.
    if (staleness === "stale-if-woken" && !isLastPass && (await isWoken())) return "again";

    const { events, isActive } = outcome;
    const { lastReservation } = facts;
    const burst = burstOf(before, outcome, clock.now());
    const ledger = await store.ledger.append(key, {
      after: before,
      events,
      at: clock.now(),
      lastReservation,
    });
    this.#decided.set(keyId(key), true);
    if (events.length > 0) await this.#claim(key, ledger);
    if (events.some((event) => event.type === "ticket.settled")) {
      await store.keys.want(key.repository, others(key, await store.keys.awaitingCapacity(key.repository)));
    }
    const hasDependants = await this.#publish(key, outcome);

    const applied = await apply(this.#ports, outcome, {
      key,
      client,
      snapshot,
      ledger,
      sentChecks,
      burst,
      isLast: isLastPass,
      isWoken,
      // A press of Re-run is kept until the checks are sent, so that a failed send is tried again.
      onChecksSent: () => store.inbox.dropSignals(key.repository, numbers, idsSeen(signals, ledger)),
    });
    // Another key may have published after this one read its facts, and not known to wake it.
    if (applied.kind === "progressed" || hasDependants) return "again";
    const endedAs = applied.kind === "failed" ? applied.endedAs : applied.kind;
    // A key that is in the queue to write, or has been woken with things still to show, does not pause first.
    const skipsPause = endedAs === "awaits-write-slot" || endedAs === "newer-webhook";
    return {
      endedAs,
      hasFailed: applied.kind === "failed",
      wakeAt: applied.wakeAt,
      heldUntil: skipsPause ? null : burst.pauseUntil,
      isActive,
      awaitsCapacity: lastReservation !== undefined,
    };
  }

  async #wakesOf(key: Key): Promise<number | undefined> {
    return (await this.#ports.store.keys.get(key))?.wantedSeq;
  }

  async #decide(
    key: Key,
    facts: FactLoader,
    situation: Situation,
  ): Promise<Exclude<Outcome, { kind: "needs-facts" }>> {
    for (let round = 0; round < MAX_FACT_ROUNDS; round++) {
      const outcome = this.#ports.core.decide(situation);
      if (outcome.kind !== "needs-facts") return outcome;
      await facts.lookUp(outcome.requests);
    }
    throw new Error(`The decision for ${keyId(key)} still lacked facts after ${MAX_FACT_ROUNDS} rounds.`);
  }

  async #defer(key: Key, task: number): Promise<ReconcileResult> {
    await this.#publish(key, { verdicts: [], footprint: [], base: null });
    await this.#ports.store.keys.want(key.repository, [task]);
    return ASLEEP;
  }

  /**
   * Claims the issues and pull requests that the key owns. Any that it releases is woken, to be judged by
   * itself.
   */
  async #claim(key: Key, ledger: readonly Entry[]): Promise<SnapshotScope> {
    const scope = this.#ports.core.scopeOf(key.number, ledger);
    await this.#ports.store.transaction(async ({ claims, keys }) => {
      await keys.want(key.repository, await claims.replace(key, [...scope.issues, ...scope.pulls]));
    });
    return scope;
  }

  /** Stores what other keys may read of this one, and returns whether a change in it affects any of them. */
  #publish(
    key: Key,
    { verdicts, footprint, base }: Pick<Decision, "verdicts" | "footprint" | "base">,
  ): Promise<boolean> {
    return this.#ports.store.transaction(async (tables) => {
      await tables.taskBases.replace(key, base);
      const held = verdicts.flatMap((verdict) => verdict.held ?? []);
      await tables.heldPulls.replace(key, held, this.#ports.clock.now());
      const dependants = [
        ...(await tables.verdicts.replace(key, verdicts)),
        ...(await tables.footprints.replace(key, footprint)),
      ];
      await tables.keys.want(key.repository, others(key, dependants));
      return dependants.length > 0;
    });
  }
}

function idsSeen(signals: readonly Signal[], ledger: readonly Entry[]): string[] {
  return signals
    .map(({ id }) => id)
    .filter((id) => ledger.some(({ event }) => event.type === "signal.seen" && event.signal.id === id));
}

function others(key: Key, numbers: readonly number[]): number[] {
  return numbers.filter((number) => number !== key.number);
}
