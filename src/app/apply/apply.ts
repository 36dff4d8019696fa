import type { Entry } from "../../core/ledger/events.ts";
import { changesVerdict } from "../../core/model/effects.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import type { Burst } from "../../core/sending/burst.ts";
import { type Effect, effectsInOrder } from "../../core/sending/order.ts";
import { LIST_LAG } from "../../core/sending/unconfirmed-writes.ts";
import type { Decision } from "../../core/turn/decision.ts";
import { Deferred } from "../../github/errors.ts";
import type { RepositoryClient } from "../../github/github.ts";
import { type Key, keyId } from "../../store/key.ts";
import type { Ports } from "../support/ports.ts";
import { earliest } from "../support/time.ts";
import { endsPass } from "./ends-pass.ts";
import type { SentChecks } from "./sent-checks.ts";
import { WriteSender } from "./write-sender.ts";

interface Pass {
  readonly key: Key;
  readonly client: RepositoryClient;
  readonly snapshot: Snapshot;
  /** The ledger, which already holds the decision's events. */
  readonly ledger: readonly Entry[];
  readonly sentChecks: SentChecks;
  readonly burst: Burst;
  /** Whether this is the run's last pass. If so, progress is shown even if the key has more to do. */
  readonly isLast: boolean;
  /** Whether a webhook has woken the key since its snapshot was read. */
  readonly isWoken: () => Promise<boolean>;
  /** Called if every check that changes a verdict was sent. */
  readonly onChecksSent: () => Promise<void>;
}

/** Why `apply` stopped. */
export type Applied =
  /** GitHub or the ledger now holds something that the next decision needs, so the key decides again. */
  | { readonly kind: "progressed" }
  | { readonly kind: "finished"; readonly wakeAt: number | null }
  /** An effect failed and has been reported, so the key backs off. The effects after it were still tried. */
  | { readonly kind: "failed"; readonly wakeAt: number | null; readonly endedAs: Ending }
  | Interruption;

export type Ending = "finished" | Interruption["kind"];

/** The remaining effects are left to a later pass. */
type Interruption =
  /** The key is in the queue to write, and the limiter wakes it. */
  | { readonly kind: "awaits-write-slot"; readonly wakeAt: number | null }
  /** A webhook has already woken the key, and that pass will have more to show. */
  | { readonly kind: "newer-webhook"; readonly wakeAt: number | null }
  /** Findings are coming in a burst, and the last were shown a moment ago. */
  | { readonly kind: "debounced"; readonly wakeAt: number | null };

/** Sends a decision's effects to GitHub, in the core's order. One that fails does not stop the rest. */
export async function apply(ports: Ports, decision: Decision, pass: Pass): Promise<Applied> {
  const { key, client, sentChecks } = pass;
  const sender = new WriteSender(ports, client, key, pass.ledger);
  const wakes = [decision.wakeAt];
  const sent: Effect[] = [];
  const failed: Effect[] = [];

  async function send(effect: Effect): Promise<void> {
    if (effect.kind === "write") return sender.perform(effect.named);
    await client.acquireWriteSlot(effect.use, effect.projection);
    await client.project(effect.projection, effect.use);
    sentChecks.add(effect.projection);
  }

  async function sendAll(effects: readonly Effect[]): Promise<Interruption | null> {
    for (const effect of effects) {
      if (effect.kind === "projection" && sentChecks.has(effect.projection)) {
        wakes.push(ports.clock.now() + LIST_LAG);
        continue;
      }
      const deferral = effect.use === "gate" || effect.turnsGateRed ? null : await deferralInBurst(pass);
      if (deferral) return deferral;
      try {
        await send(effect);
        sent.push(effect);
      } catch (error) {
        if (error instanceof Deferred) return { kind: "awaits-write-slot", wakeAt: error.retryAt };
        if (endsPass(error)) throw error;
        ports.report(error, `sending ${describe(effect)} for ${keyId(key)}`);
        failed.push(effect);
      }
    }
    return null;
  }

  const { atOnce, onLastPass } = effectsInOrder(decision, pass.snapshot);
  let interruption = await sendAll(atOnce);
  const checksSent = sent.filter(({ kind }) => kind === "projection").length;
  const hasProgressed = sender.hasProgressed || (decision.mergeAwaitsChecks && checksSent > 0);
  if (!hasProgressed || pass.isLast) interruption ??= await sendAll(onLastPass);
  if (checksSent === decision.projections.filter(changesVerdict).length) await pass.onChecksSent();

  if (hasProgressed && interruption?.kind !== "awaits-write-slot") return { kind: "progressed" };
  const wakeAt = earliest([...wakes, ...sender.nextLooks, interruption?.wakeAt ?? null]);
  const ending = interruption?.kind ?? "finished";
  return failed.length > 0 ? { kind: "failed", wakeAt, endedAs: ending } : { kind: ending, wakeAt };
}

async function deferralInBurst({ burst, isWoken }: Pass): Promise<Interruption | null> {
  if (burst.defers === "always") return { kind: "debounced", wakeAt: burst.pauseUntil };
  if (burst.defers === "never" || !(await isWoken())) return null;
  return { kind: "newer-webhook", wakeAt: burst.pauseUntil };
}

function describe(effect: Effect): string {
  if (effect.kind === "write") return `the write ${effect.named.name}`;
  const { projection } = effect;
  return projection.kind === "check" ? `the check ${projection.check.name}` : projection.kind;
}
