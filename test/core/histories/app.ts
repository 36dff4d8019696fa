import { isDeepStrictEqual } from "node:util";
import { decide, scopeOf } from "../../../src/core/decide.ts";
import { type Entry, eventSchema, type LedgerEvent } from "../../../src/core/ledger/events.ts";
import { isNonIdempotent, type NamedWrite } from "../../../src/core/model/effects.ts";
import { factKey } from "../../../src/core/model/facts.ts";
import type { SnapshotScope } from "../../../src/core/model/snapshot.ts";
import type { Decision } from "../../../src/core/turn/decision.ts";
import type { History } from "./history.ts";
import { promised } from "./oracle/breach.ts";
import { judgeDecision, witness } from "./oracle/oracle.ts";
import { push } from "./people.ts";
import { FAULT_WORD } from "./record.ts";
import { EveryFact, lookUp } from "./world/facts.ts";
import { APP, TASK } from "./world/world.ts";
import { project, send } from "./world/writes.ts";

const MAX_PASSES = 200;

/** Reads, decides and applies as the reconciler does, with the oracle looking on. */
export class App {
  readonly #history: History;
  readonly #asksForFacts: boolean;
  readonly #ledger: Entry[] = [];
  #adoptions = 0;
  #owned: { version: number; scope: SnapshotScope } | undefined;
  wakeAt: number | null = null;

  constructor(history: History, { asksForFacts }: { asksForFacts: boolean }) {
    this.#history = history;
    this.#asksForFacts = asksForFacts;
  }

  /** While it is calm, nobody pushes between a decision and its writes. `meanwhile` comes between passes. */
  reconcile({ isCalm, meanwhile }: { isCalm: boolean; meanwhile?: () => void }) {
    const { world } = this.#history;
    const decisions: Decision[] = [];
    while (decisions.length < MAX_PASSES) {
      const decision = this.#decide();
      decisions.push(decision);
      for (const event of decision.events) this.#record(event);
      judgeDecision(this.#history, decision);
      if (!isCalm) this.#race(decision);

      const hasWrites = decision.writes.length > 0;
      const projections = decision.projections.filter(({ kind }) => kind === "check" || !hasWrites);
      for (const projection of projections) project(world, projection);
      for (const write of decision.writes) this.#perform(write);

      if (hasWrites) meanwhile?.();

      this.wakeAt = decision.wakeAt;
      const hasSentCheck = decision.isActive && projections.some(({ kind }) => kind === "check");
      if (!hasWrites && !hasSentCheck && (this.wakeAt ?? Infinity) > world.now) return decisions;
    }
    throw new Error(`Promise 6: still deciding after ${MAX_PASSES} passes`);
  }

  #decide(): Decision {
    const { world } = this.#history;
    const facts = this.#asksForFacts ? new Map<string, unknown>() : new EveryFact(world);
    const situation = {
      number: TASK,
      ledger: this.#ledger,
      snapshot: world.snapshot(this.#scope()),
      facts,
      signals: [],
      config: world.setting.config,
      configProblems: [],
      self: APP,
      listeningSince: 0,
      now: world.now,
      nonce: "n",
    };
    for (;;) {
      const outcome = decide(situation);
      if (outcome.kind === "decided") return outcome;
      promised(outcome.kind === "needs-facts", "The task is taken for a pull request");
      promised(
        outcome.requests.some((request) => !facts.has(factKey(request))),
        "A decision asks only for facts that it has",
      );
      for (const request of outcome.requests) facts.set(factKey(request), lookUp(world, request));
    }
  }

  /** Folding the ledger for it at each pass would double that cost, and it changes only with these. */
  #scope() {
    const { issues, pulls } = this.#history.world;
    const version = issues.length + pulls.length + this.#adoptions;
    if (this.#owned?.version !== version) this.#owned = { version, scope: scopeOf(TASK, this.#ledger) };
    return this.#owned.scope;
  }

  #race({ writes }: Decision) {
    const { world, odds } = this.#history;
    const isAtStake = writes.some(({ write }) => ["merge", "branch", "sync", "review"].includes(write.kind));
    if (!isAtStake || !world.dice.chance(odds.race)) return;
    this.#history.record.setbacks.clear();
    push(this.#history, "developer");
  }

  #perform({ name, write }: NamedWrite) {
    const { world, odds } = this.#history;
    const marker = "marker";
    if (isNonIdempotent(write)) this.#append({ type: "write.intended", name, marker });
    const isRefused = write.kind === odds.ban || world.dice.chance(odds.refusal);
    const answer = isRefused ? { status: 403, message: "Forbidden" } : send(world, write, marker);
    if ("status" in answer) {
      this.#append({ type: "write.refused", name, ...answer });
      world.tell(`    ${name} is refused: ${answer.message}`);
    } else {
      this.#append({ type: "write.done", name, receipt: answer });
      world.tell(`    ${name} ${answer.number ? `#${answer.number}` : (answer.sha ?? "")}`);
      witness(this.#history, { name, write }, answer);
    }
  }

  /** The next decision reads what a store would give back. */
  #record(event: LedgerEvent) {
    const { world, record } = this.#history;
    const written: unknown = JSON.parse(JSON.stringify(event));
    const stored = eventSchema.parse(written);
    promised(isDeepStrictEqual(stored, written), `The event ${event.type} does not survive the store`);
    this.#append(stored);

    if (event.type === "plan.adopted") this.#adoptions++;
    if (event.type === "status.changed") world.tell(`    status: ${event.headline}`);
    if (event.type !== "finding.raised") return;
    const { id, title, detail, pull } = event.finding;
    record.words.set(id, `${title} ${detail}`.match(FAULT_WORD)?.[0] ?? "");
    world.tell(`    ${id} on #${pull}: ${title}`);
  }

  #append(event: LedgerEvent) {
    this.#ledger.push({ seq: this.#ledger.length + 1, at: this.#history.world.now, event });
  }
}
