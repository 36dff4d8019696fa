import { type Entry, eventSchema, type LedgerEvent } from "../../core/ledger/events.ts";
import { fold } from "../../core/ledger/fold.ts";
import type { OtherTask, PastRun } from "../../core/model/facts.ts";
import { type Key, keyColumns, keyId } from "../key.ts";
import { type Database, inBatches } from "../schema.ts";
import { isOnTopic, type Topic } from "../topics.ts";

/** Enough for some dozens of tasks, and few enough that an estimate follows a change of model. */
const RECENT_RUNS = 500;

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

  /** The repositories that are archived, deleted or no longer open to the App. */
  async goneRepositories(): Promise<Set<number>> {
    const rows = await this.#db.selectFrom("sweeps").select("repository").where("is_gone", "=", 1).execute();
    return new Set(rows.map(({ repository }) => repository));
  }

  /** The key ids of the open pull requests that have a gate. */
  async openPulls(): Promise<Set<string>> {
    const rows = await this.#db.selectFrom("verdicts").select(["repository", "pull as number"]).execute();
    return new Set(rows.map(keyId));
  }

  /** The keys with an entry on a topic from this time on, each with a string that changes when it gets another. */
  async versionsOn(topic: Topic, since: number): Promise<(Key & { version: string })[]> {
    const rows = await this.#db
      .selectFrom("ledger")
      .select(({ fn }) => ["repository", "number", fn.max("seq").as("seq"), fn.max("at").as("at")])
      .where(isOnTopic(topic))
      .groupBy(["repository", "number"])
      .having(({ fn }) => fn.max("at"), ">=", since)
      .execute();
    return rows.map(({ repository, number, seq, at }) => ({ repository, number, version: `${seq}@${at}` }));
  }

  /** By key id, these keys' entries on a topic, in ledger order. One that cannot be read is left out. */
  async entriesOn(topic: Topic, keys: readonly Key[]): Promise<Map<string, Entry[]>> {
    const entries = new Map(keys.map((key): [string, Entry[]] => [keyId(key), []]));
    for (const repository of new Set(keys.map((key) => key.repository))) {
      const numbers = keys.filter((key) => key.repository === repository).map(({ number }) => number);
      const rows = await this.#db
        .selectFrom("ledger")
        .selectAll()
        .where("repository", "=", repository)
        .where("number", "in", numbers)
        .where(isOnTopic(topic))
        .orderBy("number")
        .orderBy("seq")
        .execute();
      for (const row of rows) {
        const event = parseIfReadable(row.event);
        if (event) entries.get(keyId(row))?.push({ seq: row.seq, at: row.at, event });
      }
    }
    return entries;
  }

  /** The other tasks of a key's repository that have neither stopped nor finished, newest first. */
  async underWayBeside(key: Key): Promise<OtherTask[]> {
    const others = await this.#db
      .selectFrom("keys")
      .select(["repository", "number"])
      .where("repository", "=", key.repository)
      .where("number", "!=", key.number)
      .where("is_active", "=", 1)
      .execute();
    const tasks: OtherTask[] = [];
    for (const keys of inBatches(others)) {
      const topics = [await this.entriesOn("tasks", keys), await this.entriesOn("requests", keys)];
      for (const other of keys) {
        const entries = topics.flatMap((topic) => topic.get(keyId(other)) ?? []);
        const { task, stop, isFinished } = fold(entries.sort((a, b) => a.seq - b.seq));
        if (task && !stop && !isFinished)
          tasks.push({ number: other.number, title: task.title, body: task.body, startedAt: task.at });
      }
    }
    return tasks.sort((a, b) => b.startedAt - a.startedAt);
  }

  /** Among the last runs of the repository's newest other keys, those that did their work at a known cost. */
  async runsBeside(key: Key): Promise<PastRun[]> {
    const rows = await this.#db
      .selectFrom("ledger")
      .select(["number", "event"])
      .where("repository", "=", key.repository)
      .where("number", "!=", key.number)
      .where(isOnTopic("settlements"))
      .orderBy("number", "desc")
      .orderBy("seq", "desc")
      .limit(RECENT_RUNS)
      .execute();
    return rows.flatMap(({ number, event: json }) => {
      const event = parseIfReadable(json);
      return event?.type === "ticket.settled" && event.usdByRole
        ? [{ key: number, usdByRole: event.usdByRole }]
        : [];
    });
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

/** An event that is damaged, or that a newer release wrote, must not hide every other task. */
function parseIfReadable(json: string): LedgerEvent | undefined {
  try {
    return eventSchema.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}
