import type { Tables } from "../store/store.ts";
import type { Ports } from "./ports.ts";
import { type Audience, type Delivery, route } from "./routing.ts";

/** The largest that GitHub's schema allows. A branch or a run can be named for any number. */
const LARGEST_NUMBER = 2 ** 31 - 1;

/**
 * Stores a delivery and marks its keys as wanted, all or nothing. It may be acknowledged once this has
 * returned. Gives the ids of the repositories that it asks to have swept.
 */
export async function takeIn(
  { store, clock, self }: Pick<Ports, "store" | "clock" | "self">,
  delivery: Delivery,
): Promise<number[]> {
  const target = route(delivery, self);
  if (!target) return [];
  const now = clock.now();
  return store.transaction(async (tables) => {
    if (!(await tables.inbox.addDelivery(delivery.id, delivery.event, now))) return [];
    const { repositories } = tables;
    if (target.kind === "wake") {
      await repositories.see(target.repository, now);
      await wake(tables, target.repository.id, target.audience, now);
      return [];
    }
    if (target.repositories.length === 0) return repositories.ofInstallation(target.installationId);
    for (const repository of target.repositories) await repositories.see(repository, now);
    return target.repositories.map(({ id }) => id);
  });
}

/** Marks as wanted the keys that decide for an audience. */
export async function wake(
  tables: Tables,
  repository: number,
  audience: Audience,
  now: number,
): Promise<void> {
  const { claims, inbox, keys, verdicts } = tables;
  const { numbers = [], ifKnown, commit, everyActiveKey, mayChangeConfig, signal } = audience;
  const named = [...numbers, ...(commit ? await verdicts.pullsAt(repository, commit) : [])];
  const known = ifKnown && (await isKnown(tables, repository, ifKnown)) ? [ifKnown] : [];

  if (signal) {
    // A task that a branch is named for need not own the pull request that the signal is about.
    const subjects = named.length > 0 ? named : known;
    for (const number of subjects) await inbox.addSignal({ repository, number }, signal, now);
  }

  const wanted = everyActiveKey ? await keys.active(repository) : [];
  if (mayChangeConfig) wanted.push(...(await verdicts.keys(repository)).slice(0, 1));
  for (const number of [...named, ...known])
    wanted.push((await claims.ownerOf({ repository, number })) ?? number);
  await keys.want(repository, wanted);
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
