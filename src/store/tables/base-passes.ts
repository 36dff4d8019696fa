import type { LedgerEvent } from "../../core/ledger/events.ts";
import type { Database } from "../schema.ts";

/** The verifications of a base that a repository's tasks have seen pass, derived from their ledgers. */
export class BasePasses {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** The URL of the run in which this job passed, or null if it never has. */
  async runOf(repository: number, job: string): Promise<string | null> {
    const row = await this.#db
      .selectFrom("base_passes")
      .select("url")
      .where((eb) => eb.and({ repository, job }))
      .executeTakeFirst();
    return row?.url ?? null;
  }

  /** Keeps the passes among `events`. Call it in the transaction that appends them. */
  async record(repository: number, events: readonly LedgerEvent[]): Promise<void> {
    for (const event of events) {
      if (event.type !== "base.verified" && event.type !== "base.verified-early") continue;
      if (!event.job || !event.verification.passed) continue;
      await this.#db
        .insertInto("base_passes")
        .values({ repository, job: event.job, url: event.verification.url })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    }
  }
}
