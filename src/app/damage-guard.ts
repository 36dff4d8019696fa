import PQueue from "p-queue";
import { SERVER_IS_OLDER, STORE_IS_DAMAGED } from "../core/messages/restore.ts";
import { branchPrefix } from "../core/model/branches.ts";
import type { Pull } from "../core/model/snapshot.ts";
import { MINUTE } from "../core/model/time.ts";
import { closedGates } from "../core/sending/closed-gates.ts";
import { RepositoryGone } from "../github/errors.ts";
import type { RepositoryClient, RepositoryRef } from "../github/github.ts";
import { type Key, keyId } from "../store/key.ts";
import { type Delivery, route } from "./intake/routing.ts";
import type { Ports } from "./support/ports.ts";

const TRY_AGAIN_AFTER = MINUTE;
/** GitHub's lists lag, so a listing reaches back this far before the last change that is known. */
const OVERLAP = 2 * MINUTE;

/**
 * Closes the gates that an unreadable store can no longer vouch for. It writes nothing to the store, and
 * does without whatever it cannot read there. Failures are reported and tried again, and never thrown.
 */
export class DamageGuard {
  readonly #ports: Ports;
  readonly #closing: AbortSignal;
  /** The limiter's pacing is in the store, so these requests go one at a time instead. */
  readonly #queue = new PQueue({ concurrency: 1 });
  /** The jobs that wait to run, or to run again, each with the function that cancels its timer. */
  readonly #waiting = new Map<string, () => void>();
  /** When each repository's changes were last listed here. */
  readonly #listedAt = new Map<number, number>();

  constructor(ports: Ports, closing: AbortSignal) {
    this.#ports = ports;
    this.#closing = closing;
  }

  /** Closes the gates of a key that could not be reconciled. */
  closeKey(key: Key): void {
    this.#enqueue(keyId(key), async () => {
      const ref = await this.#ports.store.repositories.get(key.repository).then(
        (stored) => stored.ref,
        async () => (await this.#repositories()).find(({ id }) => id === key.repository),
      );
      if (ref) await this.#close(ref, key.number);
    });
  }

  /**
   * Closes the gates of a key that a newer release has written to. Only the key's next run tries again, because a
   * late closing could undo the work of a newer replica.
   */
  async closeUntilUpgrade(key: Key): Promise<void> {
    const { store, report } = this.#ports;
    try {
      const { ref } = await store.repositories.get(key.repository);
      await this.#queue.add(() => this.#close(ref, key.number, SERVER_IS_OLDER));
    } catch (error) {
      report(error, `closing the gates of ${keyId(key)}`);
    }
  }

  /** Closes the gates that a delivery is about, if it could not be stored. */
  closeDelivery(delivery: Delivery): void {
    const routed = route(delivery, this.#ports.self);
    if (routed?.kind !== "wake") return;
    const { numbers = [], ifKnown } = routed.target;
    for (const number of ifKnown ? [...numbers, ifKnown] : numbers)
      this.#closeSoon(routed.repository, number);
  }

  /** Closes the gates of all that has changed since the last good sweep, of one repository or of every one. */
  closeUnswept(repository?: number): void {
    this.#enqueue(repository === undefined ? "every repository" : `repository ${repository}`, async () => {
      for (const ref of await this.#repositories()) {
        if (repository === undefined || ref.id === repository) await this.#closeChanged(ref);
      }
    });
  }

  isIdle(): boolean {
    return this.#queue.size + this.#queue.pending === 0;
  }

  idle(): Promise<void> {
    return this.#queue.onIdle();
  }

  cancelRetries(): void {
    for (const cancel of this.#waiting.values()) cancel();
  }

  async #closeChanged(ref: RepositoryRef): Promise<void> {
    const { store, clock, githubWithoutStore } = this.#ports;
    const now = clock.now();
    const stored = await store.repositories.get(ref.id).catch(() => null);
    const since = this.#listedAt.get(ref.id) ?? stored?.sweptAt ?? null;
    const changed = await githubWithoutStore.repository(ref).updatedSince(since && since - OVERLAP);
    for (const { number, isPull } of changed) if (isPull) this.#closeSoon(ref, number);
    this.#listedAt.set(ref.id, now);
  }

  #closeSoon(ref: RepositoryRef, number: number): void {
    this.#enqueue(keyId({ repository: ref.id, number }), () => this.#close(ref, number));
  }

  async #close(ref: RepositoryRef, number: number, notice = STORE_IS_DAMAGED): Promise<void> {
    const client = this.#ports.githubWithoutStore.repository(ref, number);
    for (const pull of await pullsOfKey(client, number)) {
      for (const check of closedGates(pull, notice)) await client.project(check, "gate");
    }
  }

  #repositories(): Promise<RepositoryRef[]> {
    const { githubWithoutStore, report } = this.#ports;
    return githubWithoutStore.repositories((error) =>
      report(error, "listing an installation's repositories"),
    );
  }

  #enqueue(name: string, job: () => Promise<void>): void {
    if (this.#waiting.has(name)) return;
    this.#waiting.set(name, () => {});
    void this.#queue.add(() => this.#run(name, job));
  }

  async #run(name: string, job: () => Promise<void>): Promise<void> {
    const { clock, report } = this.#ports;
    this.#waiting.delete(name);
    try {
      await job();
    } catch (error) {
      report(error, `closing the gates of ${name}`);
      if (error instanceof RepositoryGone || this.#closing.aborted || this.#waiting.has(name)) return;
      const retry = (): void => void this.#queue.add(() => this.#run(name, job));
      this.#waiting.set(name, clock.at(clock.now() + TRY_AGAIN_AFTER, retry));
    }
  }
}

/** The key's own pull request or, for a task, those from its branches, as GitHub alone tells of them. */
async function pullsOfKey(client: RepositoryClient, number: number): Promise<readonly Pull[]> {
  const scope = { issues: [], pulls: [], branchPrefix: branchPrefix(number) };
  const snapshot = await client.snapshot(number, scope);
  if (snapshot.pulls.length > 0) return snapshot.pulls;
  const pulls: number[] = [];
  for (const branch of snapshot.branches.keys()) {
    for (const pull of await client.ownPulls(branch)) if (pull.isOpen) pulls.push(pull.number);
  }
  return pulls.length === 0 ? [] : (await client.snapshot(number, { ...scope, pulls })).pulls;
}
