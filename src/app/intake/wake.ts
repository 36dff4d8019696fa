import type { RepositoryName } from "../../core/config/location.ts";
import type { Priority } from "../../core/model/priority.ts";
import type { Tables } from "../../store/store.ts";
import type { WakeTargets } from "./routing.ts";

/** GitHub's schema allows no larger issue number, but the name of a branch or a run can hold one. */
const LARGEST_NUMBER = 2 ** 31 - 1;

/** Marks the key of each target as wanted. An issue or pull request that a task owns has that task's key. */
export async function wake(
  tables: Tables,
  repository: number,
  targets: readonly WakeTargets[],
  now: number,
): Promise<void> {
  const { claims, inbox, keys, taskBases, verdicts } = tables;
  const concerned: Record<Priority, number[]> = { person: [], task: [], backlog: [] };
  for (const { numbers = [], ifKnown, commit, onlyOwnPulls, signal, priority = "task" } of targets) {
    const named = [...numbers];
    for (const number of commit ? await verdicts.pullsAt(repository, commit) : []) {
      if (!onlyOwnPulls || (await claims.ownerOf({ repository, number })) !== null) named.push(number);
    }
    const known = ifKnown && (await isKnown(tables, repository, ifKnown)) ? [ifKnown] : [];
    concerned[priority].push(...named, ...known);
    if (signal) {
      // A task that a branch is named for need not own the pull request that the signal is about.
      const subjects = named.length > 0 ? named : known;
      for (const number of subjects) await inbox.addSignal({ repository, number }, signal, now);
    }
  }

  const wanted: number[] = [];
  if (targets.some(({ mayChangeConfig }) => mayChangeConfig))
    wanted.push(...(await verdicts.keys(repository)).slice(0, 1));
  for (const branch of new Set(targets.flatMap(({ bases = [] }) => bases)))
    wanted.push(...(await taskBases.tasksOn(repository, branch)));
  const active = targets.some(({ everyActiveKey }) => everyActiveKey) ? await keys.active(repository) : [];
  const rechecked = targets.flatMap(({ toRecheck = [] }) => toRecheck);
  // These wakes reach too many keys to take any out of the backlog.
  const waiting = new Set(active.length + rechecked.length > 0 ? await keys.inBacklog(repository) : []);
  for (const number of active) (waiting.has(number) ? concerned.backlog : wanted).push(number);
  for (const number of rechecked) concerned[waiting.has(number) ? "backlog" : "task"].push(number);

  const owners = await claims.ownersOf(repository, Object.values(concerned).flat());
  const keyOf = (number: number): number => owners.get(number) ?? number;
  const { person, task, backlog } = concerned;
  // A task is never part of the backlog, however old its pull requests are.
  const owned = backlog.filter((number) => owners.has(number));
  const awaited = new Set(person.map(keyOf));
  const others = [...wanted, ...[...task, ...owned].map(keyOf)].filter((number) => !awaited.has(number));
  await keys.want(repository, [...awaited], "person");
  await keys.want(repository, others);
  await keys.want(
    repository,
    backlog.filter((number) => !owners.has(number)),
    "backlog",
  );
}

/** Has the repositories that inherit a config from `source` read it afresh. */
export async function wakeInheritingRepositories(
  tables: Tables,
  source: RepositoryName,
  now: number,
): Promise<void> {
  for (const heir of await tables.configBases.forget(source)) {
    await wake(tables, heir, [{ everyActiveKey: true, mayChangeConfig: true }], now);
  }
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
