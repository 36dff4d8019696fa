import { MINUTE } from "../../core/model/time.ts";
import type { Tables } from "../../store/store.ts";
import type { StoredRepository } from "../../store/tables/repositories.ts";
import { GroupCommit } from "../support/group-commit.ts";
import type { Ports } from "../support/ports.ts";
import { type Delivery, route, type WakeTargets } from "./routing.ts";
import { wake, wakeInheritingRepositories } from "./wake.ts";

/** GitHub can redeliver for three days, so a delivery's id is kept for longer than that. */
const KEEP_DELIVERIES = 7 * 24 * 60 * MINUTE;
const PRUNE_EVERY = 10 * MINUTE;

type IntakePorts = Pick<Ports, "store" | "clock" | "self">;

interface Routed extends Pick<Delivery, "id" | "event"> {
  readonly routed: NonNullable<ReturnType<typeof route>>;
}

export class Intake {
  readonly #ports: IntakePorts;
  readonly #commits = new GroupCommit((deliveries: readonly Routed[]) => this.#commit(deliveries));
  #pruneAt = 0;

  constructor(ports: IntakePorts) {
    this.#ports = ports;
  }

  /**
   * Stores a delivery and marks its keys as wanted, all or nothing. It may be acknowledged once this has
   * returned. Gives the ids of the repositories that it asks to have swept.
   */
  async takeIn(delivery: Delivery): Promise<number[]> {
    const routed = route(delivery, this.#ports.self);
    return routed ? this.#commits.add({ id: delivery.id, event: delivery.event, routed }) : [];
  }

  #commit(deliveries: readonly Routed[]): Promise<number[][]> {
    const now = this.#ports.clock.now();
    return this.#ports.store.transaction(async (tables) => {
      // Old deliveries are pruned here, since only new ones make their table grow.
      if (now >= this.#pruneAt) {
        this.#pruneAt = now + PRUNE_EVERY;
        await tables.inbox.forgetDeliveriesBefore(now - KEEP_DELIVERIES);
      }
      return storeAll(tables, deliveries, now);
    });
  }
}

/** A burst is mostly about one repository, so the statements are for each repository, not each delivery. */
async function storeAll(tables: Tables, deliveries: readonly Routed[], now: number): Promise<number[][]> {
  const { inbox, repositories } = tables;
  const unseen = await inbox.addDeliveries(deliveries, now);
  const wakes = new Map<number, { ref: StoredRepository["ref"]; targets: WakeTargets[] }>();
  const sweeps: number[][] = [];
  for (const { id, routed } of deliveries) {
    if (!unseen.delete(id)) {
      sweeps.push([]);
    } else if (routed.kind === "wake") {
      const ref = routed.repository;
      const targets = wakes.get(ref.id)?.targets ?? [];
      targets.push(routed.target);
      wakes.set(ref.id, { ref, targets });
      sweeps.push([]);
    } else if (routed.repositories.length === 0) {
      sweeps.push(await repositories.ofInstallation(routed.installationId));
    } else {
      for (const repository of routed.repositories) await repositories.see(repository, now);
      sweeps.push(routed.repositories.map((repository) => repository.id));
    }
  }
  for (const { ref, targets } of wakes.values()) {
    await repositories.see(ref, now);
    await wake(tables, ref.id, targets, now);
    if (targets.some(({ mayChangeConfig }) => mayChangeConfig)) {
      await wakeInheritingRepositories(tables, { owner: ref.owner, repo: ref.name }, now);
    }
  }
  return sweeps;
}
