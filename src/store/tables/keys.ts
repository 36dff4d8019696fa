import { type Key, keyColumns } from "../key.ts";
import { type Database, inBatches } from "../schema.ts";

/** Why and when a key should next be reconciled. */
interface KeyState {
  /** The count of wakes. A wake during a run stays ahead of `doneSeq`, and so earns another run. */
  readonly wantedSeq: number;
  readonly doneSeq: number;
  /** The number of consecutive runs that have failed. */
  readonly attempts: number;
  readonly dueAt: number | null;
  /** The key does not run before this time, even if it is woken. */
  readonly heldUntil: number | null;
  /** Whether each sweep watches the key for changes that do not move `updated_at`. */
  readonly isActive: boolean;
  /** Whether the key's last decision read the repository's usage, which falls when another key's run ends. */
  readonly awaitsCapacity: boolean;
}

const NEW_KEY = { wanted_seq: 1, done_seq: 0, attempts: 0, is_active: 0, awaits_capacity: 0 } as const;

export class Keys {
  readonly #db: Database;
  readonly #onWanted: (key: Key) => void;

  constructor(db: Database, onWanted: (key: Key) => void) {
    this.#db = db;
    this.#onWanted = onWanted;
  }

  async want(repository: number, numbers: readonly number[]): Promise<void> {
    const keys = [...new Set(numbers)].map((number) => ({ repository, number }));
    // Transactions run one at a time. Outside one, a write to several rows could deadlock with another
    // replica's.
    if (keys.length <= 1 || this.#db.isTransaction) await markWanted(this.#db, keys);
    else await this.#db.transaction().execute((tx) => markWanted(tx, keys));
    for (const key of keys) this.#onWanted(key);
  }

  async get(key: Key): Promise<KeyState | null> {
    const row = await this.#db
      .selectFrom("keys")
      .selectAll()
      .where((eb) => eb.and(keyColumns(key)))
      .executeTakeFirst();
    if (!row) return null;
    return {
      wantedSeq: row.wanted_seq,
      doneSeq: row.done_seq,
      attempts: row.attempts,
      dueAt: row.due_at,
      heldUntil: row.held_until,
      isActive: row.is_active === 1,
      awaitsCapacity: row.awaits_capacity === 1,
    };
  }

  async finish(key: Key, state: Omit<KeyState, "wantedSeq">): Promise<void> {
    await this.#db
      .updateTable("keys")
      .set({
        done_seq: state.doneSeq,
        attempts: state.attempts,
        due_at: state.dueAt,
        held_until: state.heldUntil,
        is_active: state.isActive ? 1 : 0,
        awaits_capacity: state.awaitsCapacity ? 1 : 0,
      })
      .where((eb) => eb.and(keyColumns(key)))
      .execute();
  }

  /** The keys that have an unserved wake, or a due time. */
  async unfinished(): Promise<Key[]> {
    return this.#db
      .selectFrom("keys")
      .select(["repository", "number"])
      .where((eb) => eb.or([eb("wanted_seq", ">", eb.ref("done_seq")), eb("due_at", "is not", null)]))
      .execute();
  }

  /** The keys that should be running now, including those that are. */
  async due(now: number): Promise<Key[]> {
    return this.#db
      .selectFrom("keys")
      .select(["repository", "number"])
      .where((eb) => eb.or([eb("wanted_seq", ">", eb.ref("done_seq")), eb("due_at", "<=", now)]))
      .where((eb) => eb.or([eb("held_until", "is", null), eb("held_until", "<=", now)]))
      .execute();
  }

  active(repository: number): Promise<number[]> {
    return this.#flagged(repository, "is_active");
  }

  awaitingCapacity(repository: number): Promise<number[]> {
    return this.#flagged(repository, "awaits_capacity");
  }

  async hasLedger(key: Key): Promise<boolean> {
    const first = await this.#db
      .selectFrom("ledger")
      .select("seq")
      .where((eb) => eb.and({ ...keyColumns(key), seq: 1 }))
      .executeTakeFirst();
    return first !== undefined;
  }

  async #flagged(repository: number, flag: "is_active" | "awaits_capacity"): Promise<number[]> {
    const rows = await this.#db
      .selectFrom("keys")
      .select("number")
      .where("repository", "=", repository)
      .where(flag, "=", 1)
      .execute();
    return rows.map((row) => row.number);
  }
}

async function markWanted(db: Database, keys: readonly Key[]): Promise<void> {
  for (const batch of inBatches(keys)) {
    await db
      .insertInto("keys")
      .values(batch.map((key) => ({ ...key, ...NEW_KEY })))
      .onConflict((conflict) =>
        conflict
          .columns(["repository", "number"])
          .doUpdateSet((eb) => ({ wanted_seq: eb("keys.wanted_seq", "+", 1) })),
      )
      .execute();
  }
}
