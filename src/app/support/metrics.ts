import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Key } from "../../store/key.ts";

/** Counts and times for Prometheus. No label ever holds a name, a number or any text from outside. */
export class Metrics {
  readonly registry = new Registry();

  readonly webhooks = new Histogram({
    name: "slicewise_webhook_seconds",
    help: "Time to answer a webhook, by the status of the reply.",
    labelNames: ["status"],
    buckets: [0.005, 0.025, 0.1, 0.5, 2, 10],
    registers: [this.registry],
  });

  readonly failures = new Counter({
    name: "slicewise_failures_total",
    help: "Failures that were logged.",
    labelNames: ["kind"],
    registers: [this.registry],
  });

  readonly takeovers = new Counter({
    name: "slicewise_takeovers_total",
    help: "Silent replicas whose work this one has freed.",
    registers: [this.registry],
  });

  readonly #running = new Gauge({
    name: "slicewise_keys_running",
    help: "Tasks and pull requests that this process is reconciling.",
    registers: [this.registry],
  });

  readonly #reconciles = new Histogram({
    name: "slicewise_reconcile_seconds",
    help: "Time to reconcile a task or pull request.",
    buckets: [0.1, 0.5, 2, 10, 30, 120],
    registers: [this.registry],
  });

  /** `dueKeys` must not ask the database each time: anyone may be able to ask for the metrics. */
  constructor(dueKeys: () => Promise<readonly Key[] | null>) {
    this.#measure(
      "slicewise_keys_due",
      "Tasks and pull requests that are due or running, on any replica.",
      async () => (await dueKeys())?.length ?? Number.NaN,
    );
    this.#measure("process_resident_memory_bytes", "Resident memory size in bytes.", async () =>
      process.memoryUsage.rss(),
    );
    this.#measure("process_start_time_seconds", "Start time of the process since the epoch.", async () =>
      Math.round(performance.timeOrigin / 1000),
    );
  }

  async timeReconcile<T>(reconcile: () => Promise<T>): Promise<T> {
    const stop = this.#reconciles.startTimer();
    this.#running.inc();
    try {
      return await reconcile();
    } finally {
      this.#running.dec();
      stop();
    }
  }

  #measure(name: string, help: string, read: () => Promise<number>): void {
    const gauge: Gauge = new Gauge({
      name,
      help,
      registers: [],
      collect: async () => gauge.set(await read()),
    });
    this.registry.registerMetric(gauge);
  }
}
