import PQueue from "p-queue";
import { isStartLabel } from "../core/model/labels.ts";
import { MINUTE } from "../core/model/time.ts";
import { isKnown, wake } from "./intake.ts";
import type { Ports } from "./ports.ts";

const REPOSITORIES_AT_ONCE = 4;
/** GitHub's lists lag, and its clock is not ours. */
const OVERLAP = 2 * MINUTE;
/** GitHub redelivers for three days. */
const KEEP_DELIVERIES = 7 * 24 * 60 * MINUTE;

/** Wakes what webhooks may have missed. Failures are reported, and never thrown. */
export class Sweeper {
  readonly #ports: Ports;
  readonly #closing: AbortSignal;
  readonly #queue = new PQueue({ concurrency: REPOSITORIES_AT_ONCE });

  constructor(ports: Ports, closing: AbortSignal) {
    this.#ports = ports;
    this.#closing = closing;
  }

  async sweepAll(): Promise<void> {
    const { github, store, clock, report } = this.#ports;
    try {
      const refs = await github.repositories((error) =>
        report(error, "listing an installation's repositories"),
      );
      await store.transaction(async ({ repositories, inbox }) => {
        for (const ref of refs) await repositories.see(ref, clock.now());
        await inbox.forgetDeliveriesBefore(clock.now() - KEEP_DELIVERIES);
      });
      await this.sweep(refs.map(({ id }) => id));
    } catch (error) {
      report(error, "listing the App's repositories");
    }
  }

  async sweep(repositories: readonly number[]): Promise<void> {
    await this.#queue.addAll(repositories.map((id) => () => this.#sweepOne(id)));
  }

  async #sweepOne(id: number): Promise<void> {
    if (this.#closing.aborted) return;
    const { github, store, clock, report } = this.#ports;
    let name = `repository ${id}`;
    try {
      const { ref, sweptAt } = await store.repositories.get(id);
      name = `${ref.owner}/${ref.name}`;
      const startedAt = clock.now();
      const since = sweptAt === null ? null : sweptAt - OVERLAP;
      const updated = await github
        .repository(ref)
        .updatedSince(since)
        .catch(async (error: unknown) => {
          // Active keys need no list. Otherwise they are woken below, with those on it, to run only once.
          await wake(store, id, { everyActiveKey: true }, startedAt);
          throw error;
        });
      await store.transaction(async (tables) => {
        const numbers: number[] = [];
        for (const { number, isPull, labels } of updated) {
          if (isPull || labels.some(isStartLabel) || (await isKnown(tables, id, number)))
            numbers.push(number);
        }
        await wake(tables, id, { numbers, everyActiveKey: true }, startedAt);
        await tables.repositories.setSweptAt(id, startedAt);
      });
    } catch (error) {
      report(error, `sweeping ${name}`);
    }
  }
}
