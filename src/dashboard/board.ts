import { setImmediate as letOthersRun } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Cost, Entry } from "../core/ledger/events.ts";
import { fold } from "../core/ledger/fold.ts";
import { DAY } from "../core/model/time.ts";
import { addUp, type CostView } from "../core/view/cost.ts";
import { type HeldPullView, viewHeldPull } from "../core/view/gates.ts";
import {
  hasEnded,
  summariseTask,
  type TaskPlace,
  type TaskState,
  type TaskSummary,
} from "../core/view/task.ts";
import {
  type BotFinding,
  botFindingsIn,
  sharesOf,
  startOfTrends,
  type Trends,
  weeksOf,
} from "../core/view/trends.ts";
import type { TaskName } from "../core/view/values.ts";
import { COST_DAYS } from "../core/view/words.ts";
import { explainStoreError } from "../store/damage.ts";
import { type Key, keyId } from "../store/key.ts";
import type { Claims } from "../store/tables/claims.ts";
import type { HeldCounts, HeldPulls } from "../store/tables/held-pulls.ts";
import type { Ledger } from "../store/tables/ledger.ts";
import type { TaskIndex } from "../store/tables/task-index.ts";
import { Digests } from "./digests.ts";

const CACHED_SUMMARIES = 5000;
const ORDER: readonly TaskState[] = ["waiting", "working"];

type Unreadable = TaskName & { readonly problem: string };

export interface Gates extends HeldCounts {
  /** The held pull requests in the range that was asked for. Those that need a person come first, latest first. */
  readonly pulls: readonly HeldPullView[];
  readonly unreadable: readonly Unreadable[];
}

export interface Overview {
  /** Tasks that need a person come first, longest wait first; then working and ended ones, latest first. */
  readonly tasks: readonly TaskSummary[];
  /** How many tasks have ended, whether or not they are listed. */
  readonly ended: number;
  readonly unreadable: readonly Unreadable[];
  /** The cost of every run in the last 30 days. */
  readonly cost: CostView;
  /** The part of that which was spent outside tasks, as on `/review`, `/sw fix` and answers. */
  readonly costOutsideTasks: CostView;
  /** It lists as many pull requests as ended tasks. It is null for a store that no newer server has yet opened. */
  readonly gates: Gates | null;
}

/** A page of a list. No ledger is read for an ended task that is outside it. */
interface Range {
  readonly skip: number;
  readonly take: number;
}

export interface TaskLedger extends TaskPlace {
  readonly entries: readonly Entry[];
}

interface Tables {
  readonly claims: Pick<Claims, "ownerOf">;
  readonly heldPulls: HeldPulls;
  readonly ledger: Pick<Ledger, "read">;
  readonly taskIndex: TaskIndex;
}

interface Lifecycle {
  readonly lastAt: number;
  readonly hasEnded: boolean;
  readonly landedAt: number | null;
}

interface Listing extends TaskPlace {
  readonly key: Key;
  readonly endedAt: number | null;
}

/** Lists the tasks and the held pull requests in a store. It only reads, and never asks GitHub. */
export class Board {
  readonly #store: Tables;
  readonly #lifecycles: Digests<Lifecycle>;
  readonly #runs: Digests<{ at: number; cost: Cost }[]>;
  readonly #botFindings: Digests<BotFinding[]>;
  readonly #summaries = new LRUCache<string, { version: string; summary: TaskSummary }>({
    max: CACHED_SUMMARIES,
  });

  constructor(store: Tables) {
    this.#store = store;
    this.#lifecycles = new Digests(store.taskIndex, "tasks", lifecycleIn);
    this.#runs = new Digests(store.taskIndex, "settlements", (entries) =>
      entries.flatMap(({ at, event }) => (event.type === "ticket.settled" ? { at, cost: event.cost } : [])),
    );
    this.#botFindings = new Digests(store.taskIndex, "findings", botFindingsIn);
  }

  async overview({ skip, take }: Range, now: number): Promise<Overview> {
    const listings = await this.#listings();
    const open = listings.filter(({ endedAt }) => endedAt === null);
    const ended = listings
      .filter(({ endedAt }) => endedAt !== null)
      .sort((a, b) => (b.endedAt ?? 0) - (a.endedAt ?? 0) || b.number - a.number);

    const tasks: TaskSummary[] = [];
    const unreadable: Unreadable[] = [];
    for (const listing of [...open, ...ended.slice(skip, skip + take)]) {
      const { repository, number } = listing;
      const summary = await this.#summaryOf(listing);
      if (summary instanceof Error)
        unreadable.push({ repository, number, problem: explainStoreError(summary) });
      else tasks.push(summary);
    }
    return {
      tasks: tasks.sort(byUrgency),
      ended: ended.length,
      unreadable,
      ...(await this.#costs(listings, now - COST_DAYS * DAY)),
      gates: (await this.#store.heldPulls.isKept()) ? await this.gates({ skip: 0, take }) : null,
    };
  }

  async gates({ skip, take }: Range): Promise<Gates> {
    const { heldPulls, taskIndex } = this.#store;
    const names = await taskIndex.repositories();
    const pulls: HeldPullView[] = [];
    const unreadable: Unreadable[] = [];
    for (const { repository: id, number, since, pull } of await heldPulls.list(skip, take)) {
      const repository = names.get(id) ?? String(id);
      if (pull instanceof Error) unreadable.push({ repository, number, problem: explainStoreError(pull) });
      else pulls.push(viewHeldPull(repository, pull, since));
    }
    return { ...(await heldPulls.counts()), pulls, unreadable };
  }

  async trends(now: number): Promise<Trends> {
    const since = startOfTrends(now);
    const runs = await this.#runs.read();
    const landings = [...(await this.#lifecycles.read(since))].flatMap(([id, { value }]) => {
      const costs = runs.get(id)?.value.map(({ cost }) => cost) ?? [];
      return value.landedAt === null ? [] : { at: value.landedAt, costs };
    });
    const open = await this.#store.taskIndex.openPulls();
    const findings = [...(await this.#botFindings.read(since)).values()].flatMap(({ key, value }) =>
      value
        .filter(({ at }) => at >= since)
        .map((finding) => ({ ...finding, isPullOpen: open.has(keyId({ ...key, number: finding.pull })) })),
    );
    return { weeks: weeksOf(landings, now), bots: sharesOf(findings) };
  }

  /**
   * The tasks with this number, in the named repository or else in all. If there is none, those that own a
   * sub-issue or a pull request with it.
   */
  async find(number: number, repository?: string): Promise<TaskLedger[]> {
    const { claims, ledger, taskIndex } = this.#store;
    const gone = await taskIndex.goneRepositories();
    const found: TaskLedger[] = [];
    for (const [id, name] of await taskIndex.repositories()) {
      if (repository !== undefined && name.toLowerCase() !== repository.toLowerCase()) continue;
      const owner = await claims.ownerOf({ repository: id, number });
      for (const candidate of owner === null ? [number] : [number, owner]) {
        const entries = await ledger.read({ repository: id, number: candidate });
        if (entries.some(({ event }) => event.type === "task.started"))
          found.push({ repository: name, number: candidate, isRepositoryGone: gone.has(id), entries });
      }
    }
    const named = found.filter((task) => task.number === number);
    // A repository that was deleted and made again appears twice under one name. The later one wins.
    const latestLast = (named.length > 0 ? named : found).sort(
      (a, b) => (a.entries[0]?.at ?? 0) - (b.entries[0]?.at ?? 0),
    );
    return [...new Map(latestLast.map((task) => [task.repository, task])).values()];
  }

  async #listings(): Promise<Listing[]> {
    const names = await this.#store.taskIndex.repositories();
    const gone = await this.#store.taskIndex.goneRepositories();
    return [...(await this.#lifecycles.read()).values()].map(({ key, value }) => ({
      key,
      repository: names.get(key.repository) ?? String(key.repository),
      number: key.number,
      isRepositoryGone: gone.has(key.repository),
      endedAt: value.hasEnded || gone.has(key.repository) ? value.lastAt : null,
    }));
  }

  async #costs(
    tasks: readonly Listing[],
    since: number,
  ): Promise<Pick<Overview, "cost" | "costOutsideTasks">> {
    const ofTasks = new Set(tasks.map(({ key }) => keyId(key)));
    const ledgers = [...(await this.#runs.read(since))];
    const total = (some: typeof ledgers): CostView =>
      addUp(some.flatMap(([, { value }]) => value.filter(({ at }) => at >= since).map(({ cost }) => cost)));
    return { cost: total(ledgers), costOutsideTasks: total(ledgers.filter(([id]) => !ofTasks.has(id))) };
  }

  /** Returns an error instead of throwing it, so that one unreadable ledger does not hide the other tasks. */
  async #summaryOf(listing: Listing): Promise<TaskSummary | Error> {
    const { key, repository, isRepositoryGone } = listing;
    const version = `${repository} ${isRepositoryGone} ${await this.#store.taskIndex.versionOf(key)}`;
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

function lifecycleIn(entries: readonly Entry[]): Lifecycle {
  // A new title does not move an ended task up the list.
  const last = entries.findLast(({ event }) => event.type !== "task.issue-seen" || event.isGone);
  const landedAt = entries.find(({ event }) => event.type === "task.finished")?.at ?? null;
  return { lastAt: landedAt ?? last?.at ?? 0, hasEnded: hasEnded(fold(entries)), landedAt };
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
