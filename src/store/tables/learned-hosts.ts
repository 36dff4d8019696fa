import type { Learning, LedgerEvent } from "../../core/ledger/events.ts";
import { learning } from "../../core/ledger/shapes.ts";
import { parseStored } from "../damage.ts";
import type { Database } from "../schema.ts";

/** The hosts that each branch's commands last reached in a run that passed, derived from the ledgers. */
export class LearnedHosts {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async of(repository: number, branch: string): Promise<Learning | null> {
    const row = await this.#db
      .selectFrom("learned_hosts")
      .select("learning")
      .where((eb) => eb.and({ repository, branch }))
      .executeTakeFirst();
    return row ? parseStored(learning, row.learning, `The row of learned hosts for ${branch}`) : null;
  }

  /** Keeps what `events` have learned. Call it in the transaction that appends them. */
  async record(repository: number, events: readonly LedgerEvent[]): Promise<void> {
    for (const event of events) {
      if (event.type !== "hosts.learned" || !event.learning.isComplete) continue;
      const row = { learning: JSON.stringify(event.learning) };
      await this.#db
        .insertInto("learned_hosts")
        .values({ repository, branch: event.learning.branch, ...row })
        .onConflict((conflict) => conflict.columns(["repository", "branch"]).doUpdateSet(row))
        .execute();
    }
  }
}
