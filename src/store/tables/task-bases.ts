import { type Key, keyColumns } from "../key.ts";
import type { Database } from "../schema.ts";

/** The unfinished tasks that name their own base branch, so that a push to that branch wakes just those. */
export class TaskBases {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async branches(repository: number): Promise<string[]> {
    const rows = await this.#db
      .selectFrom("task_bases")
      .select("branch")
      .distinct()
      .where("repository", "=", repository)
      .orderBy("branch")
      .execute();
    return rows.map(({ branch }) => branch);
  }

  async tasksOn(repository: number, branch: string): Promise<number[]> {
    const rows = await this.#db
      .selectFrom("task_bases")
      .select("number")
      .where((eb) => eb.and({ repository, branch }))
      .execute();
    return rows.map(({ number }) => number);
  }

  async replace(key: Key, branch: string | null): Promise<void> {
    await this.#db
      .deleteFrom("task_bases")
      .where((eb) => eb.and(keyColumns(key)))
      .execute();
    if (branch === null) return;
    await this.#db
      .insertInto("task_bases")
      .values({ ...keyColumns(key), branch })
      .execute();
  }
}
