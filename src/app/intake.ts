import type { RepositoryName } from "../core/config/location.ts";
import { MINUTE } from "../core/model/time.ts";
import type { StoredRepository } from "../store/repositories.ts";
import type { Tables } from "../store/store.ts";
import { GroupCommit } from "./group-commit.ts";
import type { Ports } from "./ports.ts";
import { type Audience, type Delivery, route } from "./routing.ts";

/** The largest that GitHub's schema allows. A branch or a run can be named for any number. */
const LARGEST_NUMBER = 2 ** 31 - 1;
/** GitHub redelivers for three days. */
const KEEP_DELIVERIES = 7 * 24 * 60 * MINUTE;
const PRUNE_EVERY = 10 * MINUTE;

type IntakePorts = Pick<Ports, "store" | "clock" | "self">;

interface Routed extends Pick<Delivery, "id" | "event"> {
  readonly target: NonNullable<ReturnType<typeof route>>;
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
    const target = route(delivery, this.#ports.self);
    return target ? this.#commits.add({ id: delivery.id, event: delivery.event, target }) : [];
  }

  #commit(deliveries: readonly Routed[]): Promise<number[][]> {
    const now = this.#ports.clock.now();
    return this.#ports.store.transaction(async (tables) => {
      // Only deliveries make that table grow, so they also prune it.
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
  const wakes = new Map<number, { ref: StoredRepository["ref"]; audiences: Audience[] }>();
  const sweeps: number[][] = [];
  for (const { id, target } of deliveries) {
    if (!unseen.delete(id)) {
      sweeps.push([]);
    } else if (target.kind === "wake") {
      const ref = target.repository;
      wakes.set(ref.id, { ref, audiences: [...(wakes.get(ref.id)?.audiences ?? []), target.audience] });
      sweeps.push([]);
    } else if (target.repositories.length === 0) {
      sweeps.push(await repositories.ofInstallation(target.installationId));
    } else {
      for (const repository of target.repositories) await repositories.see(repository, now);
      sweeps.push(target.repositories.map((repository) => repository.id));
    }
  }
  for (const { ref, audiences } of wakes.values()) {
    await repositories.see(ref, now);
    await wakeAll(tables, ref.id, audiences, now);
    if (audiences.some(({ mayChangeConfig }) => mayChangeConfig)) {
      await wakeHeirs(tables, { owner: ref.owner, repo: ref.name }, now);
    }
  }
  return sweeps;
}

/** Marks as wanted the keys that decide for an audience. */
export function wake(tables: Tables, repository: number, audience: Audience, now: number): Promise<void> {
  return wakeAll(tables, repository, [audience], now);
}

/** Has the repositories that inherit a config from `source` read it afresh. */
export async function wakeHeirs(tables: Tables, source: RepositoryName, now: number): Promise<void> {
  for (const heir of await tables.configBases.forget(source)) {
    await wake(tables, heir, { everyActiveKey: true, mayChangeConfig: true }, now);
  }
}

async function wakeAll(
  tables: Tables,
  repository: number,
  audiences: readonly Audience[],
  now: number,
): Promise<void> {
  const { claims, inbox, keys, verdicts } = tables;
  const concerned: number[] = [];
  for (const { numbers = [], ifKnown, commit, onlyOwnPulls, signal } of audiences) {
    const named = [...numbers];
    for (const number of commit ? await verdicts.pullsAt(repository, commit) : []) {
      if (!onlyOwnPulls || (await claims.ownerOf({ repository, number })) !== null) named.push(number);
    }
    const known = ifKnown && (await isKnown(tables, repository, ifKnown)) ? [ifKnown] : [];
    concerned.push(...named, ...known);
    if (signal) {
      // A task that a branch is named for need not own the pull request that the signal is about.
      const subjects = named.length > 0 ? named : known;
      for (const number of subjects) await inbox.addSignal({ repository, number }, signal, now);
    }
  }

  const wanted = audiences.some(({ everyActiveKey }) => everyActiveKey) ? await keys.active(repository) : [];
  if (audiences.some(({ mayChangeConfig }) => mayChangeConfig))
    wanted.push(...(await verdicts.keys(repository)).slice(0, 1));
  const owners = await claims.ownersOf(repository, concerned);
  await keys.want(repository, [...wanted, ...concerned.map((number) => owners.get(number) ?? number)]);
}

export async function isKnown(
  { claims, keys }: Tables,
  repository: number,
  number: number,
): Promise<boolean> {
  if (number > LARGEST_NUMBER) return false;
  const key = { repository, number };
  return (await keys.hasLedger(key)) || (await claims.ownerOf(key)) !== null;
}
