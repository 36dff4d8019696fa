import { isDeepStrictEqual } from "node:util";
import PQueue from "p-queue";
import { MINUTE } from "../../core/model/time.ts";
import { Deferred, RateLimited, RepositoryGone } from "../../github/errors.ts";
import { isDamage } from "../../store/damage.ts";
import { wake } from "../intake/wake.ts";
import type { Ports } from "../support/ports.ts";
import { Comparison } from "./comparison.ts";
import { sweepConfigBases } from "./config-bases.ts";

const REPOSITORIES_AT_ONCE = 4;
/** Reading every active key costs far more than a probe, and a GitHub that fails the probe needs less load. */
const WAKE_ALL_AT_MOST_EVERY = 10 * MINUTE;

/** Wakes what webhooks may have missed. Failures are reported, and never thrown. */
export class Sweeper {
  readonly #ports: Ports;
  readonly #closing: AbortSignal;
  readonly #onDamage: (repository?: number) => void;
  /** A queue for each installation, so that a slow one holds up no other. */
  readonly #queues = new Map<number, PQueue>();
  readonly #underWay = new Set<number>();
  /** When a failed comparison last woke all of a repository's active keys. */
  readonly #wokeAllAt = new Map<number, number>();

  /** `onDamage` hears that a damaged store has stopped the sweep of one repository, or of all. */
  constructor(ports: Ports, closing: AbortSignal, onDamage: (repository?: number) => void) {
    this.#onDamage = onDamage;
    this.#ports = ports;
    this.#closing = closing;
  }

  async sweepAll(): Promise<void> {
    const { github, store, clock, report } = this.#ports;
    try {
      // The store is read before GitHub's list, so that a repository added meanwhile is not taken for gone.
      const known = await store.sweeps.present();
      const unlisted = new Set<number>();
      const refs = await github.repositories((error, installation) => {
        if (isDamage(error)) throw error;
        unlisted.add(installation);
        report(error, "listing an installation's repositories");
      });
      const listed = new Set(refs.map(({ id }) => id));
      for (const { id, installation } of known) {
        if (!listed.has(id) && !unlisted.has(installation)) await this.#markGone(id);
      }
      await store.transaction(async ({ repositories }) => {
        for (const ref of refs) await repositories.see(ref, clock.now());
      });
      await Promise.all([this.sweep(refs.map(({ id }) => id)), sweepConfigBases(this.#ports, refs)]);
    } catch (error) {
      report(error, "listing the App's repositories");
      if (isDamage(error)) this.#onDamage();
    }
  }

  async sweep(repositories: readonly number[]): Promise<void> {
    await Promise.all(repositories.map((id) => this.#sweepOne(id)));
  }

  async #sweepOne(id: number): Promise<void> {
    const { store, report } = this.#ports;
    if (this.#underWay.has(id)) return;
    this.#underWay.add(id);
    let name = `repository ${id}`;
    try {
      const { owner, name: repo, installationId } = (await store.repositories.get(id)).ref;
      name = `${owner}/${repo}`;
      const queue = this.#queues.get(installationId) ?? new PQueue({ concurrency: REPOSITORIES_AT_ONCE });
      this.#queues.set(installationId, queue);
      await queue.add(() => this.#wakeChanged(id));
    } catch (error) {
      report(error, `sweeping ${name}`);
      if (isDamage(error)) this.#onDamage(id);
    } finally {
      this.#underWay.delete(id);
    }
  }

  async #wakeChanged(id: number): Promise<void> {
    if (this.#closing.aborted) return;
    const { github, store, clock } = this.#ports;
    const repository = await store.repositories.get(id);
    const before = await store.sweeps.marks(id);
    const now = clock.now();
    try {
      const comparison = new Comparison(
        this.#ports,
        github.repository(repository.ref),
        repository,
        before,
        now,
      );
      const { targets, marks, sweptAt } = await comparison.changes();
      await store.transaction(async (tables) => {
        await wake(tables, id, targets, now);
        if (!isDeepStrictEqual(marks, before)) await tables.sweeps.setMarks(id, marks);
        if (sweptAt !== repository.sweptAt) await tables.repositories.setSweptAt(id, sweptAt);
      });
    } catch (error) {
      if (error instanceof Deferred) return;
      // If the comparison fails, every active key is woken to check for itself, unless GitHub would refuse it
      // too.
      const canLook = !(error instanceof RateLimited || error instanceof RepositoryGone);
      if (canLook && now >= (this.#wokeAllAt.get(id) ?? Number.NEGATIVE_INFINITY) + WAKE_ALL_AT_MOST_EVERY) {
        await wake(store, id, [{ everyActiveKey: true }], now);
        this.#wokeAllAt.set(id, now);
      }
      throw error;
    }
  }

  /**
   * Marks a repository as gone, so that its keys make no more requests. Their ledgers stay, in case it comes
   * back.
   */
  #markGone(id: number): Promise<void> {
    return this.#ports.store.transaction(async ({ sweeps, repositories }) => {
      await sweeps.setGone(id);
      await repositories.setSweptAt(id, null);
    });
  }
}
