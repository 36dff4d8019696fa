import { type Signal, signalSchema } from "../../core/ledger/events.ts";
import { parseStored } from "../damage.ts";
import { type Key, keyColumns } from "../key.ts";
import { type Database, inBatches } from "../schema.ts";

/** Webhook deliveries. Payloads are dropped, except for signals: facts that GitHub cannot be asked for again. */
export class Inbox {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Records deliveries, and returns the ids of those that are new. */
  async addDeliveries(
    deliveries: readonly { id: string; event: string }[],
    now: number,
  ): Promise<Set<string>> {
    const added = new Set<string>();
    for (const batch of inBatches(deliveries)) {
      const rows = await this.#db
        .insertInto("deliveries")
        .values(batch.map(({ id, event }) => ({ id, event, received_at: now })))
        .onConflict((conflict) => conflict.doNothing())
        .returning("id")
        .execute();
      for (const { id } of rows) added.add(id);
    }
    return added;
  }

  /** Tests that the store can write, by adding a delivery and deleting it. Call it in a transaction. */
  async probe(): Promise<void> {
    await this.addDeliveries([{ id: "", event: "" }], 0);
    await this.#db.deleteFrom("deliveries").where("id", "=", "").execute();
  }

  async forgetDeliveriesBefore(time: number): Promise<void> {
    await this.#db.deleteFrom("deliveries").where("received_at", "<", time).execute();
  }

  async addSignal(about: Key, signal: Signal, now: number): Promise<void> {
    await this.#db
      .insertInto("signals")
      .values({ ...keyColumns(about), id: signal.id, received_at: now, signal: JSON.stringify(signal) })
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  /** The signals about any of these issues and pull requests, oldest first. */
  async signals(repository: number, numbers: readonly number[]): Promise<Signal[]> {
    const rows = await this.#db
      .selectFrom("signals")
      .select(["signal", "received_at", "id"])
      .distinct()
      .where("repository", "=", repository)
      .where("number", "in", numbers)
      .orderBy("received_at")
      .orderBy("id")
      .execute();
    return rows.map((row) => parseStored(signalSchema, row.signal, "A stored signal"));
  }

  async dropSignals(repository: number, numbers: readonly number[], ids: readonly string[]): Promise<void> {
    for (const batch of inBatches(ids)) {
      await this.#db
        .deleteFrom("signals")
        .where("repository", "=", repository)
        .where("number", "in", numbers)
        .where("id", "in", batch)
        .execute();
    }
  }
}
