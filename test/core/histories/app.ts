import { apply } from "../../../src/app/apply/apply.ts";
import { SentChecks } from "../../../src/app/apply/sent-checks.ts";
import { WriteSender } from "../../../src/app/apply/write-sender.ts";
import type { Ports } from "../../../src/app/support/ports.ts";
import { decide, scopeOf } from "../../../src/core/decide.ts";
import type { LedgerEvent } from "../../../src/core/ledger/events.ts";
import { foldWrites } from "../../../src/core/ledger/writes.ts";
import { factKey } from "../../../src/core/model/facts.ts";
import type { Snapshot, SnapshotScope } from "../../../src/core/model/snapshot.ts";
import { SECOND } from "../../../src/core/model/time.ts";
import { unconfirmedWrites } from "../../../src/core/sending/unconfirmed-writes.ts";
import type { Decision } from "../../../src/core/turn/decision.ts";
import type { RepositoryClient } from "../../../src/github/github.ts";
import { Client, NoReply } from "./client.ts";
import type { History } from "./history.ts";
import { promised } from "./oracle/breach.ts";
import { judgeDashboard } from "./oracle/dashboard.ts";
import { judgeDecision, judgeGates } from "./oracle/oracle.ts";
import { push } from "./people/branches.ts";
import { EveryFact, lookUp } from "./world/facts.ts";
import { APP, TASK } from "./world/world.ts";
import { project } from "./world/writes.ts";

const MAX_PASSES = 200;
const BACK_OFF = 5 * SECOND;
const KEY = { repository: 1, number: TASK };

/** Reads and decides as the reconciler does, and sends with the App's own code, while the oracle looks on. */
export class App {
  readonly #history: History;
  readonly #asksForFacts: boolean;
  readonly #client: Client;
  readonly #ports: Ports;
  readonly #texts = new Map<string, string>();
  #decisions = 0;
  #scope: SnapshotScope | undefined;
  wakeAt: number | null = null;
  /** Whether GitHub is known to have all that the last decision wanted. */
  isSettled = true;

  constructor(history: History, { asksForFacts }: { asksForFacts: boolean }) {
    this.#history = history;
    this.#asksForFacts = asksForFacts;
    this.#client = new Client(history);
    this.#ports = {
      clock: { now: () => history.world.now },
      store: {
        ledger: { append: (_key: unknown, { events }: { events: LedgerEvent[] }) => this.#record(events) },
      },
      report(error: unknown) {
        if (!(error instanceof NoReply)) throw error;
      },
    } as unknown as Ports;
  }

  /** While it is calm, nothing is lost, and nobody pushes before a decision's writes. `meanwhile` comes between passes. */
  async reconcile({ isCalm, meanwhile }: { isCalm: boolean; meanwhile?: () => void }) {
    const { world, record, store } = this.#history;
    const client = this.#client as unknown as RepositoryClient;
    this.#client.isReliable = isCalm;
    if (store.isFirstLook) this.#scope = undefined;
    if (store.isFirstLook || !this.isSettled)
      await new WriteSender(this.#ports, client, KEY, store.ledger).findUnconfirmedWrites();

    const decisions: Decision[] = [];
    const sentChecks = new SentChecks();
    while (decisions.length < MAX_PASSES) {
      const snapshot = world.snapshot((this.#scope ??= scopeOf(TASK, store.ledger)));
      const decision = this.#decide(TASK, snapshot);
      promised(decision, "The task is taken for a pull request");
      decisions.push(decision);
      store.isFirstLook = false;
      judgeDecision(this.#history, this.#withoutMade(decision));
      const ledger = this.#record(decision.events);
      const hasRaced = !isCalm && this.#race(decision);

      this.#client.writes = decision.writes;
      const applied = await apply(this.#ports, decision, {
        key: KEY,
        client,
        snapshot,
        ledger,
        sentChecks,
        burst: { defers: "never", pauseUntil: null },
        isLast: false,
        isWoken: async () => false,
        onChecksSent: async () => {},
      });
      if (applied.kind === "progressed") meanwhile?.();
      if (applied.kind === "progressed" || hasRaced || (applied.wakeAt ?? Infinity) <= world.now) continue;

      const hasFailed = applied.kind === "failed";
      this.wakeAt = hasFailed ? world.now + BACK_OFF : applied.wakeAt;
      this.isSettled =
        !hasFailed &&
        ((this.#history.odds.loss === 0 && !record.wasRestored) || this.#unconfirmed().length === 0);
      this.#decideForUnclaimed();
      record.mayLackEvidence = !this.isSettled || record.isRefused || world.status === "";
      if (this.isSettled) judgeGates(this.#history);
      if (this.isSettled) judgeDashboard(this.#history, decision);
      return decisions;
    }
    throw new Error(`Promise 6: still deciding after ${MAX_PASSES} passes`);
  }

  /** Gives null for a pull request that is left to its task. */
  #decide(number: number, snapshot: Snapshot) {
    const { world, store } = this.#history;
    const facts = this.#asksForFacts ? new Map<string, unknown>() : new EveryFact(world);
    const situation = {
      number,
      ledger: number === TASK ? store.ledger : [],
      snapshot,
      facts,
      signals: [],
      config: world.config,
      configProblems: world.configProblems,
      self: APP,
      listeningSince: store.listeningSince,
      isFirstLook: store.isFirstLook,
      now: world.now,
      nonce: `n${++this.#decisions}`,
    };
    for (;;) {
      const outcome = decide(situation);
      if (outcome.kind !== "needs-facts") return outcome.kind === "decided" ? outcome : null;
      promised(
        outcome.requests.some((request) => !facts.has(factKey(request))),
        "A decision asks only for facts that it has",
      );
      for (const request of outcome.requests) facts.set(factKey(request), lookUp(world, request));
    }
  }

  /** A pull request that the ledger does not know is a key of its own. */
  #decideForUnclaimed() {
    const { world } = this.#history;
    for (const { number } of world.openPulls.filter((pull) => !this.#scope?.pulls.includes(pull.number))) {
      const decision = this.#decide(
        number,
        world.snapshot({ issues: [], pulls: [number], branchPrefix: null }),
      );
      for (const projection of decision?.projections ?? []) project(world, projection);
    }
  }

  #unconfirmed() {
    return unconfirmedWrites(foldWrites(this.#history.store.ledger));
  }

  /** The rules go on asking for a write whose reply was lost. It was judged when it was made. */
  #withoutMade(decision: Decision): Decision {
    if (this.#history.odds.loss === 0 && !this.#history.record.wasRestored) return decision;
    const made = this.#unconfirmed().filter(({ marker }) => this.#client.hasMade(marker));
    return {
      ...decision,
      writes: decision.writes.filter(({ name }) => !made.some((each) => each.name === name)),
    };
  }

  #race({ writes }: Decision) {
    const { world, record, odds } = this.#history;
    const isAtStake = writes.some(({ write }) =>
      ["merge", "enqueue", "branch", "sync", "review"].includes(write.kind),
    );
    if (!isAtStake || !world.dice.chance(odds.race)) return false;
    record.disturb(world.nextId());
    push(this.#history, "developer");
    return true;
  }

  #record(events: readonly LedgerEvent[]) {
    const { world, record, store } = this.#history;
    for (const event of events) {
      // Folding the ledger for the scope at each pass would double that cost, and only these change it.
      if (event.type === "plan.adopted" || (event.type === "write.done" && event.receipt.number))
        this.#scope = undefined;
      if (event.type === "status.changed") world.tell(`    status: ${event.headline}`);
      if (event.type === "restore.noticed") record.reached.add("restore noticed");
      if (event.type !== "finding.raised") continue;
      const { id, title, detail, pull } = event.finding;
      // A finding that comes back after a restore has lost its detail.
      const text = this.#texts.get(`${id} ${title}`) ?? `${title} ${detail}`;
      this.#texts.set(`${id} ${title}`, text);
      record.findings.set(id, { text, pull, head: world.pull(pull).head });
      world.tell(`    ${id} on #${pull}: ${title}`);
    }
    return store.append(events, world.now);
  }
}
