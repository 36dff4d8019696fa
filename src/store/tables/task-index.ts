import { sql } from "kysely";
import { type Entry, eventSchema, type LedgerEvent } from "../../core/ledger/events.ts";
import { type Key, keyColumns } from "../key.ts";
import type { Database } from "../schema.ts";

/** Questions that span the ledgers, answered without reading each one whole. It never writes. */
export class TaskIndex {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Each repository's `owner/name`, by its id. */
  async repositories(): Promise<Map<number, string>> {
    const rows = await this.#db.selectFrom("repositories").select(["id", "owner", "name"]).execute();
    return new Map(rows.map(({ id, owner, name }) => [id, `${owner}/${name}`]));
  }

  /** Every ledger's `task.*` entries, in ledger order. One that cannot be read has no event. */
  async lifecycles(): Promise<(Key & Omit<Entry, "event"> & { event: LedgerEvent | undefined })[]> {
    const rows = await this.#db
      .selectFrom("ledger")
      .selectAll()
      .where("event", "like", sql.lit(TASK_EVENTS))
      .execute();
    return rows.map((row) => ({ ...row, event: parseIfReadable(row.event) })).sort((a, b) => a.seq - b.seq);
  }

  /** The `ticket.settled` events from this time on, for tasks and for `/review`. */
  async settlementsSince(time: number): Promise<LedgerEvent[]> {
    const rows = await this.#db
      .selectFrom("ledger")
      .select("event")
      .where("event", "like", sql.lit(SETTLEMENTS))
      .where("at", ">=", time)
      .execute();
    return rows.flatMap(({ event }) => parseIfReadable(event) ?? []);
  }

  /** A string that changes whenever the key's ledger does. */
  async versionOf(key: Key): Promise<string> {
    const last = await this.#db
      .selectFrom("ledger")
      .select(["seq", "at"])
      .where((eb) => eb.and(keyColumns(key)))
      .orderBy("seq", "desc")
      .limit(1)
      .executeTakeFirst();
    return `${last?.seq}@${last?.at}`;
  }
}

/** An event is stored with its type first, so both stores can pick events out with no JSON functions. */
const TASK_EVENTS = '{"type":"task.%';
const SETTLEMENTS = '{"type":"ticket.settled"%';

/** An event that is damaged, or that a newer release wrote, must not hide every other task. */
function parseIfReadable(json: string): LedgerEvent | undefined {
  try {
    return eventSchema.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}
