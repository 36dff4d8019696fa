import type { Entry } from "../../core/ledger/events.ts";
import { type GuardedTest, guardedTestSchema } from "../../core/model/guarded.ts";
import { changesGuardedTests, guardedTestsOf } from "../../core/task/model/guarded-tests.ts";
import { parseStored } from "../damage.ts";
import { type Key, keyColumns } from "../key.ts";
import { type Database, inBatches } from "../schema.ts";

/** The tests that proved a repository's accepted criteria, derived from its tasks' ledgers. */
export class GuardedTests {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async paths(repository: number): Promise<string[]> {
    const rows = await this.#db
      .selectFrom("guarded_tests")
      .select("path")
      .distinct()
      .where("repository", "=", repository)
      .execute();
    return rows.map(({ path }) => path).sort();
  }

  /** Those at these paths, or with null all of them, newest task first. */
  async at(repository: number, paths: readonly string[] | null): Promise<GuardedTest[]> {
    const all = this.#db.selectFrom("guarded_tests").selectAll().where("repository", "=", repository);
    const queries = paths ? [...inBatches(paths)].map((batch) => all.where("path", "in", batch)) : [all];
    return (await Promise.all(queries.map((query) => query.execute())))
      .flat()
      .sort((a, b) => b.number - a.number || a.ordinal - b.ordinal)
      .map((row) => parseStored(guardedTestSchema, row.test, "A stored guarded test"))
      .sort((a, b) => b.task - a.task);
  }

  /** Brings a task's rows up to date with its ledger. Call it in the transaction that appends `added`. */
  async record(key: Key, before: readonly Entry[], added: readonly Entry[]): Promise<void> {
    if (!added.some(({ event }) => changesGuardedTests(event))) return;
    await this.#db
      .deleteFrom("guarded_tests")
      .where((eb) => eb.and(keyColumns(key)))
      .execute();
    const rows = guardedTestsOf(key.number, [...before, ...added]).map((test, ordinal) => ({
      ...keyColumns(key),
      ordinal,
      path: test.path,
      test: JSON.stringify(test),
    }));
    for (const batch of inBatches(rows)) await this.#db.insertInto("guarded_tests").values(batch).execute();
  }
}
