import { LRUCache } from "lru-cache";
import { z } from "zod";
import { type Entry, eventSchema, type LedgerEvent } from "../../core/ledger/events.ts";
import type { Stamp } from "../../core/ledger/state.ts";
import { Damaged, parseStored } from "../damage.ts";
import { type Key, keyColumns, keyId } from "../key.ts";
import { type Database, inBatches } from "../schema.ts";
import { BasePasses } from "./base-passes.ts";
import { GuardedTests } from "./guarded-tests.ts";
import { LearnedHosts } from "./learned-hosts.ts";
import { Lessons } from "./lessons.ts";
import { Spend } from "./spend.ts";

const CACHED_ENTRIES = 50_000;

/** The state that an append was decided on has changed. Nothing was written: read again and decide again. */
export class Conflict extends Error {
  override readonly name = "Conflict";
}

interface Append {
  /** The whole ledger, as it was read. */
  readonly after: readonly Entry[];
  readonly events: readonly LedgerEvent[];
  readonly at: number;
  /** The repository's newest reservation when its usage was read, if these events depend on that usage. */
  readonly lastReservation?: number | undefined;
}

export class Ledger {
  readonly #db: Database;
  /** Entries never change, so a read fetches just what this process or another has added since. */
  readonly #cache = new LRUCache<string, readonly Entry[]>({
    maxSize: CACHED_ENTRIES,
    sizeCalculation: (entries) => entries.length + 1,
  });

  constructor(db: Database) {
    this.#db = db;
  }

  async read(key: Key): Promise<readonly Entry[]> {
    const known = this.#cache.get(keyId(key)) ?? [];
    const rows = await this.#db
      .selectFrom("ledger")
      .select(["seq", "at", "event"])
      .where((eb) => eb.and(keyColumns(key)))
      .where("seq", ">=", known.length)
      .orderBy("seq")
      .execute();
    const last = known.at(-1);
    // A database that fails over to a standby can lose its latest commits, under a server that saw them.
    if (last && !isSameEntry(rows.shift(), last)) {
      this.#cache.delete(keyId(key));
      return this.read(key);
    }
    if (rows.length === 0) return known;
    const rest = rows.map(({ seq, at, event }, index) => {
      const expected = known.length + index + 1;
      if (seq !== expected) throw new Damaged(`${entryName(key, expected)} is missing.`);
      return { seq, at, event: parseStored(eventSchema, event, entryName(key, seq)) };
    });
    return this.#remember(key, [...known, ...rest]);
  }

  /** Appends all of the events or none, and gives the whole ledger. */
  async append(key: Key, { after, events, at, lastReservation }: Append): Promise<readonly Entry[]> {
    if (events.length === 0) return after;
    const added = events.map((event, index) => {
      const seq = after.length + index + 1;
      return { seq, at, event: checkEvent(key, seq, event) };
    });
    await this.#db.transaction().execute(async (tx) => {
      if (!(await holds(tx, key, after.at(-1)))) {
        throw new Conflict(`The ledger of ${keyId(key)} has lost entries since it was read.`);
      }
      for (const batch of inBatches(added)) {
        const { numInsertedOrUpdatedRows } = await tx
          .insertInto("ledger")
          .values(
            batch.map(({ seq, event }) => ({ ...keyColumns(key), seq, at, event: JSON.stringify(event) })),
          )
          .onConflict((conflict) => conflict.doNothing())
          .executeTakeFirstOrThrow();
        if (Number(numInsertedOrUpdatedRows) !== batch.length) {
          throw new Conflict(`The ledger of ${keyId(key)} has grown since it was read.`);
        }
      }
      const checked = added.map(({ event }) => event);
      await new Lessons(tx).record(key.repository, checked);
      await new BasePasses(tx).record(key.repository, checked);
      await new LearnedHosts(tx).record(key.repository, checked);
      await new GuardedTests(tx).record(key, after, added);
      if (!(await new Spend(tx).record(key, added, lastReservation))) {
        throw new Conflict(`Another key has reserved a run since ${keyId(key)} read the repository's usage.`);
      }
    });
    return this.#remember(key, [...after, ...added]);
  }

  #remember(key: Key, entries: readonly Entry[]): readonly Entry[] {
    this.#cache.set(keyId(key), entries);
    return entries;
  }
}

function isSameEntry(row: Stamp | undefined, entry: Stamp): boolean {
  return row?.seq === entry.seq && row.at === entry.at;
}

async function holds(db: Database, key: Key, entry: Stamp | undefined): Promise<boolean> {
  if (!entry) return true;
  const row = await db
    .selectFrom("ledger")
    .select(["seq", "at"])
    .where((eb) => eb.and({ ...keyColumns(key), seq: entry.seq }))
    .executeTakeFirst();
  return isSameEntry(row, entry);
}

export function entryName(key: Key, seq: number): string {
  return `Entry ${seq} of the ledger of ${keyId(key)}`;
}

/** Refuses an event that could not be read back, since it would make its ledger unreadable for good. */
function checkEvent(key: Key, seq: number, event: LedgerEvent): LedgerEvent {
  const parsed = eventSchema.safeParse(event);
  if (parsed.success) return parsed.data;
  throw new Error(
    `${entryName(key, seq)} is not an event that this release knows:\n` + z.prettifyError(parsed.error),
  );
}
