import type { Priority } from "../core/model/priority.ts";
import { SECOND } from "../core/model/time.ts";
import { FromNewerRelease, isDamage } from "../store/damage.ts";
import { type Key, keyId } from "../store/key.ts";
import { DamageGuard } from "./damage-guard.ts";
import { Intake } from "./intake/intake.ts";
import type { Delivery } from "./intake/routing.ts";
import { Reconciler, type ReconcileResult } from "./reconcile/reconciler.ts";
import { reportRepeatedFailure, runKey } from "./schedule/run-key.ts";
import { LocalScheduler, type Scheduler, type SchedulerOptions } from "./schedule/scheduler.ts";
import type { Metrics } from "./support/metrics.ts";
import type { Ports } from "./support/ports.ts";
import { Sweeper } from "./sweep/sweep.ts";

interface ServiceOptions {
  /** The default makes a `LocalScheduler`, for a single process. */
  readonly createScheduler?: ((options: SchedulerOptions) => Scheduler) | undefined;
  readonly metrics?: Metrics;
}

/** Intake, the sweep and the reconcile loop, wired together. */
export class Service {
  readonly #ports: Ports;
  readonly #closing = new AbortController();
  readonly #intake: Intake;
  readonly #scheduler: Scheduler;
  readonly #sweeper: Sweeper;
  readonly #guard: DamageGuard;
  /** `idle` waits for these deliveries and sweeps, which are under way. */
  readonly #inFlight = new Set<Promise<unknown>>();
  #cancelNextSweep = (): void => {};

  constructor(
    ports: Ports,
    { createScheduler = (options) => new LocalScheduler(options), metrics }: ServiceOptions = {},
  ) {
    this.#ports = ports;
    this.#intake = new Intake(ports);
    this.#guard = new DamageGuard(ports, this.#closing.signal);
    this.#sweeper = new Sweeper(ports, this.#closing.signal, (id) => this.#guard.closeUnswept(id));
    const reconciler = new Reconciler(ports, this.#closing.signal);
    const reconcile = async (key: Key, priority: Priority): Promise<ReconcileResult> => {
      // This comes first, since a key that is turned away here has not run.
      const client = await reconciler.admit(key, priority);
      const run = (): Promise<ReconcileResult> => reconciler.reconcile(key, client);
      try {
        return await (metrics?.timeReconcile(run) ?? run());
      } catch (error) {
        // The key is held until its gates are closed, so that a newer replica's verdict comes afterwards.
        if (error instanceof FromNewerRelease) await this.#guard.closeUntilUpgrade(key);
        throw error;
      }
    };
    const reportFor =
      (key: Key): Ports["report"] =>
      (error, doing) => {
        ports.report(error, doing);
        if (isDamage(error)) this.#guard.closeKey(key);
      };
    this.#scheduler = createScheduler({
      clock: ports.clock,
      unfinished: () => ports.store.keys.unfinished(),
      work: async (key) => {
        const next = await runKey({ ...ports, report: reportFor(key) }, key, reconcile);
        await reportRepeatedFailure(ports, key);
        return next;
      },
      onError: (error, key) => reportFor(key)(error, `scheduling ${keyId(key)}`),
    });
    ports.store.onWanted((key, priority) => this.#scheduler.wake(key, priority));
  }

  /** Resumes what the last process left, and sweeps now and at this interval. An interval of 0 turns that off. */
  async start(sweepSeconds: number): Promise<void> {
    await this.#ports.store.repositories.beginAnswering(this.#ports.clock.now());
    await this.#scheduler.start();
    if (sweepSeconds > 0) void this.#track(this.#sweepEvery(sweepSeconds * SECOND));
  }

  /** Resolves once the delivery is on disk. */
  receive(delivery: Delivery): Promise<void> {
    return this.#track(
      this.#intake.takeIn(delivery).then(
        (repositories) => {
          if (repositories.length > 0) void this.#track(this.#sweeper.sweep(repositories));
        },
        (error: unknown) => {
          if (isDamage(error)) this.#guard.closeDelivery(delivery);
          throw error;
        },
      ),
    );
  }

  sweep(): Promise<void> {
    return this.#track(this.#sweeper.sweepAll());
  }

  isIdle(): boolean {
    return this.#inFlight.size === 0 && this.#scheduler.isIdle() && this.#guard.isIdle();
  }

  async idle(): Promise<void> {
    do await Promise.allSettled([...this.#inFlight, this.#scheduler.idle(), this.#guard.idle()]);
    while (!this.isIdle());
  }

  /** Lets each running key finish its pass. What is left stays wanted in the store, for the next start. */
  async close(): Promise<void> {
    this.#closing.abort();
    this.#cancelNextSweep();
    this.#guard.cancelRetries();
    await this.#scheduler.close();
    await this.idle();
  }

  async #sweepEvery(interval: number): Promise<void> {
    const { clock } = this.#ports;
    // The next sweep is set first, so that one slow repository does not delay it for all the others.
    this.#cancelNextSweep = clock.at(
      clock.now() + interval,
      () => void this.#track(this.#sweepEvery(interval)),
    );
    // The claim lasts a little under the interval, or a timer that fired early would skip a whole sweep.
    const isMine = await this.#scheduler.claimChore("sweep", interval * 0.9).catch((error: unknown) => {
      this.#ports.report(error, "taking a turn to sweep");
      return false;
    });
    if (isMine) await this.#sweeper.sweepAll();
  }

  #track<T>(task: Promise<T>): Promise<T> {
    const tracked = task.finally(() => this.#inFlight.delete(tracked));
    this.#inFlight.add(tracked);
    return tracked;
  }
}
