import type { Entry } from "../../core/ledger/events.ts";
import {
  changesVerdict,
  type NamedWrite,
  type Projection,
  useOf,
  type WriteUse,
} from "../../core/model/effects.ts";
import type { Snapshot } from "../../core/model/snapshot.ts";
import { checksInOrder, closesGate, isGreenGate } from "../../core/sending/order.ts";
import { LIST_LAG } from "../../core/sending/unconfirmed-writes.ts";
import type { Decision } from "../../core/turn/decision.ts";
import { Deferred, RateLimited, RepositoryGone } from "../../github/errors.ts";
import type { RepositoryClient } from "../../github/github.ts";
import { type Key, keyId } from "../../store/key.ts";
import { Conflict } from "../../store/tables/ledger.ts";
import type { Ports } from "../support/ports.ts";
import { earliest } from "../support/time.ts";
import type { SentChecks } from "./sent-checks.ts";
import { WriteSender } from "./write-sender.ts";

interface Target {
  readonly key: Key;
  readonly client: RepositoryClient;
  readonly snapshot: Snapshot;
  /** With the decision's events. */
  readonly ledger: readonly Entry[];
  readonly sentChecks: SentChecks;
  readonly isLastPass: boolean;
  /** Asked before each effect but a gate's closing: whether to leave the rest to a pass that is sure to come. */
  readonly mayDeferRemainder: () => Promise<boolean>;
}

interface Applied {
  /** Whether GitHub or the ledger now holds something that the next decision needs. */
  readonly hasProgressed: boolean;
  readonly hasFailed: boolean;
  /** Every check that changes a verdict was sent. */
  readonly hasShownChecks: boolean;
  /** The rest of its effects wait for the key's turn to write. */
  readonly isDeferred: boolean;
  /** The rest of its effects were left to the next pass. */
  readonly isCutShort: boolean;
  readonly wakeAt: number | null;
}

/** Sends a decision's effects to GitHub. One that fails does not stop the rest. */
export async function apply(ports: Ports, decision: Decision, target: Target): Promise<Applied> {
  const { key, client, snapshot, ledger, sentChecks, isLastPass, mayDeferRemainder } = target;
  const wakes = [decision.wakeAt];
  let hasFailed = false;
  const shown: Projection[] = [];
  let isDeferred = false;
  let isCutShort = false;

  async function attempt(what: string, use: WriteUse, effect: () => Promise<unknown>): Promise<boolean> {
    if (isDeferred) return false;
    isCutShort ||= use !== "gate" && (await mayDeferRemainder());
    if (isCutShort) return false;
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

  async function show(projection: Projection, use: WriteUse = "write"): Promise<void> {
    const isCheck = projection.kind === "check";
    if (isCheck && sentChecks.has(projection)) return void wakes.push(ports.clock.now() + LIST_LAG);
    const isSent = await attempt(
      isCheck ? `the check ${projection.check.name}` : projection.kind,
      use,
      async () => {
        await client.acquireWriteSlot(use);
        await client.project(projection, use);
      },
    );
    if (!isCheck || !isSent) return;
    sentChecks.add(projection);
    if (changesVerdict(projection)) shown.push(projection);
  }

  const sender = new WriteSender(ports, client, key, ledger);
  const send = (named: NamedWrite): Promise<boolean> =>
    attempt(`the write ${named.name}`, useOf(named.write), () => sender.perform(named));

  const checks = checksInOrder(decision.projections.filter(changesVerdict));
  const closing = checks.filter((projection) => closesGate(projection, snapshot));
  const urgent = decision.writes.filter(({ write }) => useOf(write) === "gate");
  for (const projection of closing) await show(projection, "gate");
  for (const named of urgent) await send(named);
  for (const projection of checks) if (!closing.includes(projection)) await show(projection);
  for (const named of decision.writes) if (!urgent.includes(named)) await send(named);

  // Where another pass follows, this state lasts only until then, so it is not worth showing.
  const hasProgressed = sender.hasProgressed || (shown.length > 0 && mayMerge(decision, target));
  if (!hasProgressed || isLastPass) {
    for (const projection of decision.projections) if (!changesVerdict(projection)) await show(projection);
  }

  return {
    hasProgressed: hasProgressed && !isDeferred,
    isDeferred,
    isCutShort,
    hasFailed,
    hasShownChecks: shown.length === checks.length,
    wakeAt: earliest([...wakes, ...sender.nextLooks]),
  };
}

/** The core merges only once it has read its own checks back. Only a task merges, and only with a green gate. */
function mayMerge({ isActive, verdicts }: Decision, { key, snapshot }: Target): boolean {
  const isTask = isActive && !snapshot.pulls.some(({ number }) => number === key.number);
  return isTask && verdicts.some(({ checks }) => checks.some(isGreenGate));
}
