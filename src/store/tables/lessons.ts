import { type LedgerEvent, type Lesson, lessonSchema } from "../../core/ledger/events.ts";
import { parseStored } from "../damage.ts";
import { type Database, inBatches } from "../schema.ts";

const MAX_LESSONS = 200;

/** What a repository's tasks have learned, derived from their ledgers. */
export class Lessons {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async newest(repository: number): Promise<Lesson[]> {
    const rows = await this.#db
      .selectFrom("lessons")
      .select("lesson")
      .where("repository", "=", repository)
      .orderBy("ordinal", "desc")
      .orderBy("id")
      .limit(MAX_LESSONS)
      .execute();
    return rows.map((row) => parseStored(lessonSchema, row.lesson, "A stored lesson"));
  }

  /** Applies the lesson events among `events`. Call it in the transaction that appends them. */
  async record(repository: number, events: readonly LedgerEvent[]): Promise<void> {
    for (const event of events) {
      if (event.type === "lessons.learned") await this.#learn(repository, event.lessons);
      if (event.type === "lessons.forgotten") await this.#forget(repository, event.ids);
    }
  }

  async #learn(repository: number, lessons: readonly Lesson[]): Promise<void> {
    const { last } = await this.#db
      .selectFrom("lessons")
      .select((eb) => eb.fn.max<number | null>("ordinal").as("last"))
      .where("repository", "=", repository)
      .executeTakeFirstOrThrow();
    for (const [index, lesson] of lessons.entries()) {
      const row = {
        repository,
        id: lesson.id,
        ordinal: (last ?? 0) + index + 1,
        lesson: JSON.stringify(lesson),
      };
      await this.#db
        .insertInto("lessons")
        .values(row)
        .onConflict((conflict) => conflict.columns(["repository", "id"]).doUpdateSet(row))
        .execute();
    }
  }

  async #forget(repository: number, ids: readonly string[]): Promise<void> {
    for (const batch of inBatches(ids)) {
      await this.#db
        .deleteFrom("lessons")
        .where("repository", "=", repository)
        .where("id", "in", batch)
        .execute();
    }
  }
}
