import PQueue from "p-queue";
import { factKey, type FactRequest, type KnownFacts } from "../../core/model/facts.ts";
import type { RepositoryClient } from "../../github/github.ts";
import type { Key } from "../../store/key.ts";
import type { Store } from "../../store/store.ts";

const LOOKUPS_AT_ONCE = 8;

/** The facts that one pass has looked up. */
export class FactLoader {
  readonly #store: Store;
  readonly #client: RepositoryClient;
  readonly #key: Key;
  readonly #known = new Map<string, unknown>();
  #lastReservation: number | undefined;

  constructor(store: Store, client: RepositoryClient, key: Key) {
    this.#store = store;
    this.#client = client;
    this.#key = key;
  }

  get known(): KnownFacts {
    return this.#known;
  }

  /** The latest spending reservation when the repository's usage was read, or undefined if it was not read. */
  get lastReservation(): number | undefined {
    return this.#lastReservation;
  }

  async lookUp(requests: readonly FactRequest[]): Promise<void> {
    const missing = new Map(requests.map((request) => [factKey(request), request]));
    for (const key of this.#known.keys()) missing.delete(key);
    if (missing.size === 0) {
      throw new Error(`The decision asked only for facts that it has: ${requests.map(factKey).join(", ")}`);
    }

    const queue = new PQueue({ concurrency: LOOKUPS_AT_ONCE });
    try {
      await Promise.all(
        [...missing].map(([key, request]) =>
          queue.add(async () => this.#known.set(key, await this.#answer(request))),
        ),
      );
    } finally {
      // After a failure, no lookup may outlive the pass.
      queue.clear();
      await queue.onIdle();
    }
  }

  async #answer({ kind, query }: FactRequest): Promise<unknown> {
    switch (kind) {
      case "writer":
        return this.#client.isWriter(query.login, { fresh: query.fresh });
      case "branch":
        return this.#client.branch(query.name);
      case "newName":
        return this.#client.newName(query.branch);
      case "branchUse":
        return this.#client.branchUse(query.branch);
      case "tasksOn":
        return this.#store.taskBases.tasksOn(this.#key.repository, query.branch);
      case "diff":
        return this.#client.diff(query.base, query.head);
      case "diffIfAny":
        return this.#client.diffIfAny(query.base, query.head);
      case "tree":
        return this.#client.tree(query.commit);
      case "text":
        return Buffer.from(await this.#client.blob(query.blob)).toString("utf8");
      case "configChanges":
        return this.#client.configChanges(query.base, query.head);
      case "firstEdit":
        return this.#client.firstEdit(query.comment);
      case "pushes":
        return this.#client.pushes(query.branch);
      case "dismissals":
        return this.#client.dismissals(query.pull);
      case "sidebarIssues":
        return this.#client.sidebarIssues(query.pull);
      case "hasReacted":
        return this.#client.hasReacted(query.comment);
      case "run":
        return this.#client.run(query.ticket, query.runId);
      case "checks":
        return this.#client.checks(query.commit);
      case "earlierChecks":
        return this.#client.earlierChecks(query.pull);
      case "log":
        return this.#client.log(query.job);
      case "rules":
        return this.#client.rules(query.branch);
      case "houseStyle":
        return this.#client.houseStyle(query.branch);
      case "blockers":
        return this.#client.blockers(query.issue);
      case "subIssues":
        return this.#client.subIssues(query.issue);
      case "issue":
        return this.#client.issue(query.number);
      case "ranges":
        return this.#client.ranges(query.threads);
      case "image":
        return this.#client.image(query.post, query.address);
      case "screenshots":
        return this.#client.screenshots(query.runId, query.names);
      case "ownIssues":
        return this.#client.ownIssues(query.since);
      case "ownPulls":
        return this.#client.ownPulls(query.branch);
      case "footprints":
        return this.#store.footprints.ofOthers(this.#key);
      case "otherTasks":
        return this.#store.taskIndex.underWayBeside(this.#key);
      case "pastRuns":
        return this.#store.taskIndex.runsBeside(this.#key);
      case "basePass":
        return this.#store.basePasses.runOf(this.#key.repository, query.job);
      case "learnedHosts":
        return this.#store.learnedHosts.of(this.#key.repository, query.branch);
      case "guardedPaths":
        return this.#store.guardedTests.paths(this.#key.repository);
      case "guardedTests":
        return this.#store.guardedTests.at(this.#key.repository, query.paths);
      case "lessons":
        return this.#store.lessons.newest(this.#key.repository);
      case "verdicts":
        return this.#store.verdicts.find(this.#key.repository, query.head, query.pulls);
      case "usage": {
        const { usage, lastReservation } = await this.#store.spend.ofOthers(this.#key, query.day);
        this.#lastReservation = Math.min(lastReservation, this.#lastReservation ?? lastReservation);
        return usage;
      }
    }
  }
}
