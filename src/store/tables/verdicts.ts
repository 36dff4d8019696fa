import { type Verdict, verdictSchema } from "../../core/model/verdict.ts";
import { parseStored } from "../damage.ts";
import { type Key, keyColumns } from "../key.ts";
import type { Database } from "../schema.ts";

/** The last verdict on each open pull request. Checks belong to commits, which pull requests can share. */
export class Verdicts {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** The verdicts on this head commit, and those on these pull requests. */
  async find(repository: number, head: string, pulls: readonly number[]): Promise<Verdict[]> {
    const rows = await this.#db
      .selectFrom("verdicts")
      .select("verdict")
      .where("repository", "=", repository)
      .where((eb) => eb.or([eb("head", "=", head), ...(pulls.length > 0 ? [eb("pull", "in", pulls)] : [])]))
      .orderBy("pull")
      .execute();
    return rows.map((row) => parseStored(verdictSchema, row.verdict, "A stored verdict"));
  }

  /** The keys that have an open pull request, newest first. */
  async keys(repository: number): Promise<number[]> {
    const rows = await this.#db
      .selectFrom("verdicts")
      .select("number")
      .distinct()
      .where("repository", "=", repository)
      .orderBy("number", "desc")
      .execute();
    return rows.map((row) => row.number);
  }

  /** Those of the keys that are tasks. */
  async tasks(repository: number): Promise<number[]> {
    const rows = await this.#db
      .selectFrom("verdicts")
      .select("number")
      .where("repository", "=", repository)
      .whereRef("number", "!=", "pull")
      .execute();
    return rows.map((row) => row.number);
  }

  /** The pull requests whose head, or whose merge group's, is this commit. */
  async pullsAt(repository: number, commit: string): Promise<number[]> {
    const rows = await this.#db
      .selectFrom("verdicts")
      .select("pull")
      .where((eb) =>
        eb.or([eb.and({ repository, head: commit }), eb.and({ repository, queue_head: commit })]),
      )
      .execute();
    return rows.map((row) => row.pull);
  }

  /**
   * Makes these the key's only verdicts. Gives the numbers of the keys whose checks may depend on what
   * changed: those with another pull request on the same head, or in the merge queue.
   */
  async replace(key: Key, verdicts: readonly Verdict[]): Promise<number[]> {
    const before = await this.#db
      .selectFrom("verdicts")
      .select(["pull", "head", "verdict"])
      .where((eb) => eb.and(keyColumns(key)))
      .execute();
    const after = verdicts.map((verdict) => ({
      ...keyColumns(key),
      pull: verdict.pull,
      head: verdict.head,
      queue_head: verdict.queueHead,
      verdict: JSON.stringify(verdictSchema.parse(verdict)),
    }));
    const gone = before.filter((old) => !after.some((row) => row.verdict === old.verdict));
    const added = after.filter((row) => !before.some((old) => old.verdict === row.verdict));

    for (const { pull } of gone) {
      await this.#db
        .deleteFrom("verdicts")
        .where((eb) => eb.and({ ...keyColumns(key), pull }))
        .execute();
    }
    for (const row of added) {
      await this.#db
        .insertInto("verdicts")
        .values(row)
        .onConflict((conflict) => conflict.columns(["repository", "pull"]).doUpdateSet(row))
        .execute();
    }

    const affected = new Set<number>();
    for (const changed of [...gone, ...added]) {
      for (const number of await this.#dependants(key.repository, changed)) affected.add(number);
    }
    return [...affected];
  }

  async #dependants(repository: number, { pull, head }: { pull: number; head: string }): Promise<number[]> {
    const rows = await this.#db
      .selectFrom("verdicts")
      .select("number")
      .where("repository", "=", repository)
      .where("pull", "!=", pull)
      .where((eb) => eb.or([eb("head", "=", head), eb("queue_head", "is not", null)]))
      .execute();
    return rows.map((row) => row.number);
  }
}
