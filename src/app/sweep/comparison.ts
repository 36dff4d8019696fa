import { parseCommands } from "../../core/commands/parse/parse.ts";
import { isStartLabel } from "../../core/model/labels.ts";
import { PRIORITIES, type Priority } from "../../core/model/priority.ts";
import { MINUTE, SECOND } from "../../core/model/time.ts";
import type { RepositoryClient } from "../../github/github.ts";
import type { Probe } from "../../github/sweep/probe.ts";
import type { Store } from "../../store/store.ts";
import { listeningSince, type StoredRepository } from "../../store/tables/repositories.ts";
import type { Marks } from "../../store/tables/sweeps.ts";
import type { WakeTargets } from "../intake/routing.ts";
import { isKnown } from "../intake/wake.ts";
import type { Ports } from "../support/ports.ts";

/** GitHub's lists lag, so each sweep reaches back this far before the newest change that the last one saw. */
const OVERLAP = 2 * MINUTE;
/** Times are whole seconds, and reads lag. Until a change is this old, another may share its `updated_at`. */
const SETTLED_AFTER = 15 * SECOND;
/** Permissions and branch rules change without a trace, so a task is read in full this often regardless. */
const REREAD_TASKS_EVERY = 60 * MINUTE;
/** Whoever made a change this recently is probably waiting for its result. */
const JUST_NOW = 10 * MINUTE;

interface Changes {
  readonly targets: readonly WakeTargets[];
  readonly marks: Marks;
  /** The newest change that has been listed, by GitHub's clock. */
  readonly sweptAt: number | null;
}

/** Compares a repository with what the last sweep saw of it. While nothing happens, that is one request. */
export class Comparison {
  readonly #store: Store;
  readonly #client: RepositoryClient;
  readonly #repository: StoredRepository;
  readonly #before: Marks;
  readonly #now: number;
  readonly #self: string;
  readonly #marks: Record<string, string> = {};
  /** The priorities of the items that are listed as changed. Any other has a task's. */
  readonly #priorities = new Map<number, Priority>();

  constructor(
    { store, self }: Pick<Ports, "store" | "self">,
    client: RepositoryClient,
    repository: StoredRepository,
    last: Marks,
    now: number,
  ) {
    this.#store = store;
    this.#self = self.login;
    this.#client = client;
    this.#repository = repository;
    this.#before = repository.sweptAt === null ? {} : last;
    this.#now = now;
  }

  async changes(): Promise<Changes> {
    const watched = await this.#store.sweeps.watched(this.#repository.ref.id);
    const chosen = await this.#store.taskBases.branches(this.#repository.ref.id);
    const probe = await this.#client.probe(watched, chosen);
    const { numbers: updated, sweptAt } = await this.#updated(probe);
    const numbers = [
      ...updated,
      ...probe.queued.filter((number) => !watched.includes(number)),
      ...(await this.#withFinishedRuns()),
    ];
    // The App's own checks change a digest too, so this need not be anyone's doing.
    const toRecheck = this.#changedInSilence(probe);
    const everyActiveKey = this.#differs("head", probe.defaultHead);
    const mayChangeConfig = this.#differs("config", probe.config);
    const bases = chosen.filter((branch) => this.#differs(`base/${branch}`, probe.heads.get(branch) ?? ""));
    const named = PRIORITIES.map((priority) => ({
      priority,
      numbers: numbers.filter((number) => (this.#priorities.get(number) ?? "task") === priority),
    }));
    return {
      targets: [...named, { toRecheck, bases, everyActiveKey, mayChangeConfig }],
      marks: this.#marks,
      sweptAt,
    };
  }

  /** The backlog is the old pull requests that a first sweep finds. A change that was missed could close a gate. */
  #prioritize({ number, isPull, updatedAt }: Probe["newest"][number]): void {
    if (updatedAt + JUST_NOW > this.#now) this.#priorities.set(number, "person");
    else if (isPull && this.#repository.sweptAt === null) this.#priorities.set(number, "backlog");
  }

  /** Whether a mark has changed since the last sweep, and saves it for the next. A null mark always differs. */
  #differs(name: string, mark: string | null): boolean {
    if (mark !== null) this.#marks[name] = mark;
    return this.#before[name] !== mark;
  }

  #isSettled({ updatedAt }: { readonly updatedAt: number }): boolean {
    return updatedAt + SETTLED_AFTER <= this.#now;
  }

  #isNews(name: string, item: { readonly updatedAt: number }): boolean {
    return this.#differs(name, this.#isSettled(item) ? String(item.updatedAt) : null);
  }

  #changedInSilence({ watched, branches }: Probe): number[] {
    const changed = [...watched].filter(([number, { digest, isIssue }]) => {
      const hour = Math.floor(this.#now / REREAD_TASKS_EVERY);
      const ofTask = branches && `${branches.get(number) ?? ""} ${hour}`;
      const parts = isIssue ? [digest, ofTask] : [digest];
      return this.#differs(`watched/${number}`, parts.includes(null) ? null : parts.join(" "));
    });
    return changed.map(([number]) => number);
  }

  async #withFinishedRuns(): Promise<number[]> {
    const tickets = await this.#store.sweeps.ticketsInFlight(this.#repository.ref.id);
    if (tickets.length === 0) return [];
    const running = await this.#client.runningTickets();
    return tickets.filter(({ ticket }) => !running.includes(ticket)).map(({ number }) => number);
  }

  async #updated({ newest }: Probe): Promise<{ numbers: number[]; sweptAt: number | null }> {
    const { ref, sweptAt } = this.#repository;
    const mark = newest.map(({ number, updatedAt }) => `${number}@${updatedAt}`).join();
    if (mark === this.#before.newest) {
      for (const [name, kept] of Object.entries(this.#before)) {
        if (name === "newest" || name.startsWith("updated/")) this.#marks[name] = kept;
      }
      return { numbers: [], sweptAt };
    }

    const since = sweptAt === null ? null : sweptAt - OVERLAP;
    const listed = await this.#client.updatedSince(since);
    const numbers: number[] = [];
    const otherIssues: number[] = [];
    for (const item of listed) {
      const { number, isPull, labels } = item;
      if (!this.#isNews(`updated/${number}`, item)) continue;
      this.#prioritize(item);
      const isOurs = isPull || labels.some(isStartLabel) || (await isKnown(this.#store, ref.id, number));
      (isOurs ? numbers : otherIssues).push(number);
    }
    numbers.push(...(await this.#withCommands(otherIssues, since)));

    const isListed = (item: Probe["newest"][number]): boolean =>
      since === null ||
      item.updatedAt < since ||
      listed.some(({ number, updatedAt }) => number === item.number && updatedAt >= item.updatedAt);
    const unlisted = newest.filter((item) => !isListed(item));
    // The list gives a pull request's time as an issue, which a review or an inline comment may never move.
    for (const item of unlisted.filter(({ isPull }) => isPull)) {
      if (!this.#isNews(`updated/${item.number}/as-pull`, item)) continue;
      this.#prioritize(item);
      numbers.push(item.number);
    }
    if (unlisted.some(({ isPull, updatedAt }) => !isPull || updatedAt + OVERLAP > this.#now))
      return { numbers, sweptAt };
    if (newest.every((item) => this.#isSettled(item))) this.#marks.newest = mark;
    return { numbers, sweptAt: Math.max(sweptAt ?? 0, ...newest.map(({ updatedAt }) => updatedAt)) };
  }

  /** The issues that have new commands or mentions. An issue that is not a task is worth reading only then. */
  async #withCommands(issues: readonly number[], since: number | null): Promise<number[]> {
    if (issues.length === 0) return [];
    const comments = await this.#client.commentsSince(Math.max(since ?? 0, listeningSince(this.#repository)));
    return comments
      .filter(
        ({ number, body }) => issues.includes(number) && parseCommands(body, { self: this.#self }).length > 0,
      )
      .map(({ number }) => number);
  }
}
