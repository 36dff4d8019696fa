import { setImmediate as letOthersRun } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Entry } from "../core/ledger/events.ts";
import { fold } from "../core/ledger/fold.ts";
import { DAY } from "../core/model/time.ts";
import { addUp, type CostView } from "../core/view/cost.ts";
import { hasEnded, summariseTask, type TaskState, type TaskSummary } from "../core/view/task.ts";
import type { TaskName } from "../core/view/values.ts";
import { COST_DAYS } from "../core/view/words.ts";
import { explainStoreError } from "../store/damage.ts";
import { type Key, keyColumns, keyId } from "../store/key.ts";
import type { Ledger } from "../store/tables/ledger.ts";
import type { TaskIndex } from "../store/tables/task-index.ts";

const CACHED_SUMMARIES = 5000;
const ORDER: readonly TaskState[] = ["waiting", "working"];

export interface Overview {
  /** Tasks that need a person come first, longest wait first; then working and ended ones, latest first. */
  readonly tasks: readonly TaskSummary[];
  /** How many tasks have ended, whether or not they are listed. */
  readonly ended: number;
  readonly unreadable: readonly (TaskName & { readonly problem: string })[];
  /** The cost of every run in the last 30 days, `/review` included. */
  readonly cost: CostView;
}

/** The page of ended tasks to list, latest first. No other ended task's ledger is read. */
interface Range {
  readonly skip: number;
  readonly take: number;
}

export interface TaskLedger extends TaskName {
  readonly entries: readonly Entry[];
}

interface Tables {
  readonly ledger: Pick<Ledger, "read">;
  readonly taskIndex: TaskIndex;
}

interface Listing extends TaskName {
  readonly key: Key;
  readonly endedAt: number | null;
}

/** Lists the tasks in a store. It only reads, and never asks GitHub. */
export class Board {
  readonly #store: Tables;
  readonly #summaries = new LRUCache<string, { version: string; summary: TaskSummary }>({
    max: CACHED_SUMMARIES,
  });

  constructor(store: Tables) {
    this.#store = store;
  }

  async overview({ skip, take }: Range, now: number): Promise<Overview> {
    const listings = await this.#listings();
    const open = listings.filter(({ endedAt }) => endedAt === null);
    const ended = listings
      .filter(({ endedAt }) => endedAt !== null)
      .sort((a, b) => (b.endedAt ?? 0) - (a.endedAt ?? 0) || b.number - a.number);

    const tasks: TaskSummary[] = [];
    const unreadable: Overview["unreadable"][number][] = [];
    for (const listing of [...open, ...ended.slice(skip, skip + take)]) {
      const { repository, number } = listing;
      const summary = await this.#summaryOf(listing);
      if (summary instanceof Error)
        unreadable.push({ repository, number, problem: explainStoreError(summary) });
      else tasks.push(summary);
    }
    const settlements = await this.#store.taskIndex.settlementsSince(now - COST_DAYS * DAY);
    const cost = addUp(settlements.flatMap((event) => (event.type === "ticket.settled" ? event.cost : [])));
    return { tasks: tasks.sort(byUrgency), ended: ended.length, unreadable, cost };
  }

  /** The tasks with this number, in the named repository or else in all. */
  async find(number: number, repository?: string): Promise<TaskLedger[]> {
    const found: TaskLedger[] = [];
    for (const [id, name] of await this.#store.taskIndex.repositories()) {
      if (repository !== undefined && name.toLowerCase() !== repository.toLowerCase()) continue;
      const entries = await this.#store.ledger.read({ repository: id, number });
      if (entries.some(({ event }) => event.type === "task.started"))
        found.push({ repository: name, number, entries });
    }
    // A repository that was deleted and made again appears twice under one name. The later one wins.
    const latestLast = found.sort((a, b) => (a.entries[0]?.at ?? 0) - (b.entries[0]?.at ?? 0));
    return [...new Map(latestLast.map((task) => [task.repository, task])).values()];
  }

  async #listings(): Promise<Listing[]> {
    const lifecycles = new Map<string, { key: Key; entries: Entry[] }>();
    for (const entry of await this.#store.taskIndex.lifecycles()) {
      const lifecycle = lifecycles.get(keyId(entry)) ?? { key: keyColumns(entry), entries: [] };
      if (entry.event) lifecycle.entries.push({ ...entry, event: entry.event });
      lifecycles.set(keyId(entry), lifecycle);
    }
    const names = await this.#store.taskIndex.repositories();
    return [...lifecycles.values()].map(({ key, entries }) => ({
      key,
      repository: names.get(key.repository) ?? String(key.repository),
      number: key.number,
      endedAt: hasEnded(fold(entries)) ? (entries.at(-1)?.at ?? 0) : null,
    }));
  }

  /** Returns an error instead of throwing it, so that one unreadable ledger does not hide the other tasks. */
  async #summaryOf(listing: Listing): Promise<TaskSummary | Error> {
    const { key, repository } = listing;
    const version = `${repository} ${await this.#store.taskIndex.versionOf(key)}`;
    const cached = this.#summaries.get(keyId(key));
    if (cached?.version === version) return cached.summary;
    // SQLite answers synchronously, so without this yield no webhook would be served until the last task is
    // read.
    await letOthersRun();
    try {
      const summary = summariseTask(listing, await this.#store.ledger.read(key));
      this.#summaries.set(keyId(key), { version, summary });
      return summary;
    } catch (error) {
      return error instanceof Error ? error : new Error(String(error));
    }
  }
}

function byUrgency(a: TaskSummary, b: TaskSummary): number {
  const rank = ({ state }: TaskSummary): number =>
    ORDER.includes(state) ? ORDER.indexOf(state) : ORDER.length;
  // A wait can be older than its task's status, which anything else in the task may change.
  const timeOf = (task: TaskSummary): number =>
    Math.min(...[task, ...task.waits].map(({ since }) => Date.parse(since)));
  const olderFirst = timeOf(a) - timeOf(b);
  return rank(a) - rank(b) || (a.state === "waiting" ? olderFirst : -olderFirst);
}
