import { sql } from "kysely";
import { type Entry, eventSchema, type LedgerEvent } from "../../core/ledger/events.ts";
import type { OtherTask } from "../../core/model/facts.ts";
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

  /** The other tasks of a key's repository that have neither stopped nor finished, newest first. */
  async underWayBeside(key: Key): Promise<OtherTask[]> {
    const rows = await this.#db
      .selectFrom("keys")
      .innerJoin("ledger", (join) =>
        join.onRef("ledger.repository", "=", "keys.repository").onRef("ledger.number", "=", "keys.number"),
      )
      .select(["ledger.number", "at", "event"])
      .where("keys.repository", "=", key.repository)
      .where("keys.number", "!=", key.number)
      .where("is_active", "=", 1)
      .where((row) =>
        row.or([TASK_EVENTS, REQUEST_UPDATES].map((pattern) => row("event", "like", sql.lit(pattern)))),
      )
      .orderBy("seq")
      .execute();
    const tasks = new Map<number, OtherTask>();
    const halted = new Set<number>();
    for (const { number, at, event: json } of rows) {
      const event = parseIfReadable(json);
      if (event?.type === "task.started")
        tasks.set(number, { number, title: event.title, body: event.body, startedAt: at });
      const task = tasks.get(number);
      if (task && event?.type === "request.updated")
        tasks.set(number, { ...task, title: event.title, body: event.body });
      if (event?.type === "task.started" || event?.type === "task.resumed") halted.delete(number);
      if (event?.type === "task.stopped" || event?.type === "task.finished") halted.add(number);
    }
    return [...tasks.values()]
      .filter(({ number }) => !halted.has(number))
      .sort((a, b) => b.startedAt - a.startedAt);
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
const REQUEST_UPDATES = '{"type":"request.updated"%';
const SETTLEMENTS = '{"type":"ticket.settled"%';

/** An event that is damaged, or that a newer release wrote, must not hide every other task. */
function parseIfReadable(json: string): LedgerEvent | undefined {
  try {
    return eventSchema.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}
