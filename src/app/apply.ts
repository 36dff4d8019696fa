import type { Decision } from "../core/model/decision.ts";
import type { Projection } from "../core/model/effects.ts";
import type { Entry } from "../core/model/events.ts";
import type { Snapshot } from "../core/model/snapshot.ts";
import { Deferred, RateLimited, RepositoryGone } from "../github/errors.ts";
import type { RepositoryClient } from "../github/github.ts";
import { type Key, keyId } from "../store/key.ts";
import { Conflict } from "../store/ledger.ts";
import { checksInOrder, closesGate, type SentChecks } from "./checks.ts";
import { earliest } from "./earliest.ts";
import type { Ports } from "./ports.ts";
import { LIST_LAG, Writer } from "./writes.ts";

interface Target {
  readonly key: Key;
  readonly client: RepositoryClient;
  readonly snapshot: Snapshot;
  /** With the decision's events. */
  readonly ledger: readonly Entry[];
  readonly sentChecks: SentChecks;
  readonly isLastPass: boolean;
}

interface Applied {
  /** Whether GitHub or the ledger now holds something that the next decision needs. */
  readonly hasProgressed: boolean;
  readonly hasFailed: boolean;
  /** The rest of its effects wait for the key's turn to write. */
  readonly isDeferred: boolean;
  readonly wakeAt: number | null;
}

/** Sends a decision's effects to GitHub. One that fails does not stop the rest. */
export async function apply(ports: Ports, decision: Decision, target: Target): Promise<Applied> {
  const { key, client, snapshot, ledger, sentChecks, isLastPass } = target;
  const wakes = [decision.wakeAt];
  let hasFailed = false;
  let hasSentCheck = false;
  let isDeferred = false;

  async function attempt(what: string, effect: () => Promise<unknown>): Promise<boolean> {
    if (isDeferred) return false;
    try {
      await effect();
      return true;
    } catch (error) {
      if (error instanceof Deferred) {
        isDeferred = true;
        wakes.push(error.retryAt);
        return false;
      }
      if (error instanceof RateLimited || error instanceof RepositoryGone || error instanceof Conflict)
        throw error;
      ports.report(error, `sending ${what} for ${keyId(key)}`);
      hasFailed = true;
      return false;
    }
  }

  async function show(projection: Projection, use: "gate" | "write"): Promise<void> {
    await client.takeTurn(use);
    await client.project(projection, use);
  }

  const checks = checksInOrder(decision.projections);
  const closing = checks.filter((projection) => closesGate(projection, snapshot));
  for (const projection of new Set([...closing, ...checks])) {
    const use = closing.includes(projection) ? "gate" : "write";
    if (sentChecks.has(projection)) {
      wakes.push(ports.clock.now() + LIST_LAG);
    } else if (await attempt(`the check ${projection.check.name}`, () => show(projection, use))) {
      sentChecks.add(projection);
      hasSentCheck = true;
    }
  }

  const writer = new Writer(ports, client, key, ledger);
  for (const write of decision.writes) await attempt(`the write ${write.name}`, () => writer.perform(write));

  // After a write the state lasts only until the next pass, so it is not worth showing.
  if (!writer.hasProgressed || isLastPass) {
    for (const projection of decision.projections) {
      if (projection.kind !== "check") await attempt(projection.kind, () => show(projection, "write"));
    }
  }

  return {
    // The core merges only once it has read its own green gate.
    hasProgressed: !isDeferred && (writer.hasProgressed || (hasSentCheck && decision.isActive)),
    isDeferred,
    hasFailed,
    wakeAt: earliest([...wakes, ...writer.nextLooks]),
  };
}
