import { type Key, keyColumns } from "../key.ts";
import { type Database, inBatches } from "../schema.ts";

/** Which task owns a sub-issue or pull request, so that news of it reaches that task's key. */
export class Claims {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async ownerOf(key: Key): Promise<number | null> {
    const claim = await this.#db
      .selectFrom("claims")
      .select("task")
      .where((eb) => eb.and(keyColumns(key)))
      .executeTakeFirst();
    return claim?.task ?? null;
  }

  /** Maps each of `numbers` that a task owns to that task. */
  async ownersOf(repository: number, numbers: readonly number[]): Promise<Map<number, number>> {
    const owners = new Map<number, number>();
    for (const batch of inBatches(numbers)) {
      const claims = await this.#db
        .selectFrom("claims")
        .select(["number", "task"])
        .where("repository", "=", repository)
        .where("number", "in", batch)
        .execute();
      for (const { number, task } of claims) owners.set(number, task);
    }
    return owners;
  }

  /** Makes these the task's only claims, and gives the numbers that it has let go. */
  async replace({ repository, number: task }: Key, numbers: readonly number[]): Promise<number[]> {
    const rows = await this.#db
      .selectFrom("claims")
      .select("number")
      .where((eb) => eb.and({ repository, task }))
      .execute();
    const held = rows.map((row) => row.number);
    const released = held.filter((number) => !numbers.includes(number));
    const added = numbers.filter((number) => number !== task && !held.includes(number));
    for (const batch of inBatches(released)) {
      await this.#db
        .deleteFrom("claims")
        .where("repository", "=", repository)
        .where("number", "in", batch)
        .execute();
    }
    for (const batch of inBatches(added)) {
      await this.#db
        .insertInto("claims")
        .values(batch.map((number) => ({ repository, number, task })))
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    }
    return released;
  }
}
