import { SECOND } from "../core/model/time.ts";
import { keyId } from "../store/key.ts";
import { takeIn } from "./intake.ts";
import { signalDistress } from "./distress.ts";
import type { Ports } from "./ports.ts";
import { Reconciler } from "./reconcile.ts";
import type { Delivery } from "./routing.ts";
import { Scheduler } from "./scheduler.ts";
import { Sweeper } from "./sweep.ts";
import { work } from "./worker.ts";

/** Intake, the sweep and the reconcile loop, wired together. */
export class Service {
  readonly #ports: Ports;
  readonly #closing = new AbortController();
  readonly #scheduler: Scheduler;
  readonly #sweeper: Sweeper;
  /** Deliveries and sweeps under way. */
  readonly #inFlight = new Set<Promise<unknown>>();
  #cancelNextSweep = (): void => {};

  constructor(ports: Ports) {
    this.#ports = ports;
    this.#sweeper = new Sweeper(ports, this.#closing.signal);
    const reconciler = new Reconciler(ports, this.#closing.signal);
    this.#scheduler = new Scheduler({
      clock: ports.clock,
      work: async (key) => {
        const dueAt = await work(ports, key, () => reconciler.reconcile(key));
        await signalDistress(ports, key);
        return dueAt;
      },
      onError: (error, key) => ports.report(error, `scheduling ${keyId(key)}`),
    });
    ports.store.onWanted((key) => this.#scheduler.wake(key));
  }

  /** Takes up what the last process left, and sweeps now and at this interval. With 0 it never sweeps by itself. */
  async start(sweepSeconds: number): Promise<void> {
    for (const key of await this.#ports.store.keys.unfinished()) this.#scheduler.wake(key);
    if (sweepSeconds > 0) void this.#track(this.#sweepEvery(sweepSeconds * SECOND));
  }

  /** Resolves once the delivery is on disk. */
  receive(delivery: Delivery): Promise<void> {
    return this.#track(
      takeIn(this.#ports, delivery).then((repositories) => {
        if (repositories.length > 0) void this.#track(this.#sweeper.sweep(repositories));
      }),
    );
  }

  sweep(): Promise<void> {
    return this.#track(this.#sweeper.sweepAll());
  }

  isIdle(): boolean {
    return this.#inFlight.size === 0 && this.#scheduler.isIdle();
  }

  async idle(): Promise<void> {
    while (!this.isIdle()) await Promise.allSettled([...this.#inFlight, this.#scheduler.idle()]);
  }

  /** Lets each running key finish its pass. What is left stays wanted in the store, for the next start. */
  async close(): Promise<void> {
    this.#closing.abort();
    this.#cancelNextSweep();
    await this.#scheduler.close();
    await this.idle();
  }

  async #sweepEvery(interval: number): Promise<void> {
    await this.#sweeper.sweepAll();
    if (this.#closing.signal.aborted) return;
    const { clock } = this.#ports;
    this.#cancelNextSweep = clock.at(
      clock.now() + interval,
      () => void this.#track(this.#sweepEvery(interval)),
    );
  }

  #track<T>(task: Promise<T>): Promise<T> {
    const tracked = task.finally(() => this.#inFlight.delete(tracked));
    this.#inFlight.add(tracked);
    return tracked;
  }
}
