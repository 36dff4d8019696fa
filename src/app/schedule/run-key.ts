import type { Priority } from "../../core/model/priority.ts";
import { MINUTE, SECOND } from "../../core/model/time.ts";
import { failureNotice, FAILURES_BEFORE_NOTICE } from "../../core/sending/failure-notice.ts";
import { Deferred, RateLimited, RepositoryGone } from "../../github/errors.ts";
import { type Key, keyId } from "../../store/key.ts";
import { WriteSender } from "../apply/write-sender.ts";
import type { ReconcileResult } from "../reconcile/reconciler.ts";
import type { Ports } from "../support/ports.ts";
import { earliest } from "../support/time.ts";
import type { NextRun } from "./scheduler.ts";

const FIRST_BACK_OFF = 2 * SECOND;
const LONGEST_BACK_OFF = 10 * MINUTE;

/** Reconciles a key if the store says that it is due, records how that went, and says when it is next due. */
export async function runKey(
  { store, clock, report }: Pick<Ports, "store" | "clock" | "report">,
  key: Key,
  reconcile: (key: Key, priority: Priority) => Promise<ReconcileResult>,
): Promise<NextRun | null> {
  const state = await store.keys.get(key);
  if (!state) return null;
  if (state.heldUntil !== null && state.heldUntil > clock.now())
    return nextRun(state.heldUntil, state.priority);
  const isDue = state.dueAt !== null && state.dueAt <= clock.now();
  if (!isDue && state.wantedSeq === state.doneSeq) return nextRun(state.dueAt, state.priority);

  const startedAt = clock.now();
  /**
   * The back-off after a failure. A completed write resets the count, and a run that was woken early does not
   * add to it.
   */
  const backOff = async (): Promise<{ attempts: number; dueAt: number }> => {
    const last = (await store.ledger.read(key).catch(() => [])).findLast(
      ({ event }) => event.type === "write.done",
    );
    const before = last && last.at > startedAt ? 0 : state.attempts;
    if (before > 0 && !isDue && state.dueAt !== null) return { attempts: before, dueAt: state.dueAt };
    return {
      attempts: before + 1,
      dueAt: clock.now() + Math.min(FIRST_BACK_OFF * 2 ** before, LONGEST_BACK_OFF),
    };
  };
  let next: typeof state = { ...state, doneSeq: state.wantedSeq, heldUntil: null };
  try {
    const result = await reconcile(key, state.priority);
    const { endedAs, hasFailed, wakeAt, heldUntil, isActive, awaitsCapacity } = result;
    const { attempts, dueAt } = hasFailed ? await backOff() : { attempts: 0, dueAt: null };
    next = { ...next, isActive, awaitsCapacity, attempts, heldUntil, dueAt: earliest([wakeAt, dueAt]) };
    // The wake has been served. What the key's own timers call for is no person's, and no backlog.
    if (endedAs === "finished" && !hasFailed)
      next = { ...next, priority: wakeAt === null ? "backlog" : "task" };
  } catch (error) {
    if (!(error instanceof Deferred)) report(error, `reconciling ${keyId(key)}`);
    if (error instanceof Deferred) {
      next = { ...next, dueAt: error.retryAt };
    } else if (error instanceof RateLimited) {
      // GitHub's clock may be behind ours, and a time that has already passed would mean asking again at
      // once.
      const time = Math.max(error.retryAt, clock.now() + SECOND);
      next = { ...next, dueAt: time, heldUntil: time };
    } else if (error instanceof RepositoryGone) {
      // If the repository comes back, a sweep from the beginning wakes its keys again.
      await store.repositories.setSweptAt(key.repository, null);
      next = { ...next, isActive: false, awaitsCapacity: false, attempts: 0, dueAt: null };
    } else {
      next = { ...next, ...(await backOff()) };
    }
  }
  await store.keys.finish(key, next);
  return nextRun(next.dueAt, next.priority);
}

function nextRun(time: number | null, priority: Priority): NextRun | null {
  return time === null ? null : { time, priority };
}

/** Posts the notice that a key keeps failing, if one is due. */
export async function reportRepeatedFailure(ports: Ports, key: Key): Promise<void> {
  const { store, github, clock } = ports;
  const state = await store.keys.get(key);
  if (!state || state.attempts < FAILURES_BEFORE_NOTICE) return;
  try {
    const ledger = await store.ledger.read(key);
    const notice = failureNotice({ number: key.number, id: keyId(key) }, ledger, clock.now());
    if (!notice) return;
    const client = github.repository((await store.repositories.get(key.repository)).ref, key.number);
    await new WriteSender(ports, client, key, ledger)
      .perform(notice)
      .finally(() => client.releaseWriteSlot());
  } catch (error) {
    if (!(error instanceof Deferred)) ports.report(error, `saying that ${keyId(key)} keeps failing`);
  }
}
