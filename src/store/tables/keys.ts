import { PRIORITIES, type Priority, rankOf } from "../../core/model/priority.ts";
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
  /** The priority of the most urgent wake whose work is not done. */
  readonly priority: Priority;
}

export type OnWanted = (key: Key, priority: Priority) => void;

export interface WantedKey extends Key {
  readonly priority: Priority;
}

const NEW_KEY = { wanted_seq: 1, done_seq: 0, attempts: 0, is_active: 0, awaits_capacity: 0 } as const;

export class Keys {
  readonly #db: Database;
  readonly #onWanted: OnWanted;

  constructor(db: Database, onWanted: OnWanted) {
    this.#db = db;
    this.#onWanted = onWanted;
  }

  /** Wakes keys. One that is already wanted keeps the higher priority. */
  async want(repository: number, numbers: readonly number[], priority: Priority = "task"): Promise<void> {
    const keys = [...new Set(numbers)].map((number) => ({ repository, number }));
    if (priority === "backlog") keys.sort((a, b) => b.number - a.number);
    // Transactions run one at a time. Outside one, a write to several rows could deadlock with another
    // replica's.
    if (keys.length <= 1 || this.#db.isTransaction) await markWanted(this.#db, keys, priority);
    else await this.#db.transaction().execute((tx) => markWanted(tx, keys, priority));
    for (const key of keys) this.#onWanted(key, priority);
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
      priority: priorityOf(row.priority),
    };
  }

  async finish(key: Key, state: Omit<KeyState, "wantedSeq">): Promise<void> {
    await this.#db
      .updateTable("keys")
      .set((eb) => ({
        done_seq: state.doneSeq,
        attempts: state.attempts,
        due_at: state.dueAt,
        held_until: state.heldUntil,
        is_active: state.isActive ? 1 : 0,
        awaits_capacity: state.awaitsCapacity ? 1 : 0,
        // A wake during the run may have raised the priority, and its work is still to do.
        priority: eb
          .case()
          .when("wanted_seq", ">", state.doneSeq)
          .then(eb.ref("priority"))
          .else(eb.lit(rankOf(state.priority)))
          .end(),
      }))
      .where((eb) => eb.and(keyColumns(key)))
      .execute();
  }

  /** The keys that have an unserved wake, or a due time. */
  async unfinished(): Promise<WantedKey[]> {
    const rows = await this.#db
      .selectFrom("keys")
      .select(["repository", "number", "priority"])
      .where((eb) => eb.or([eb("wanted_seq", ">", eb.ref("done_seq")), eb("due_at", "is not", null)]))
      .execute();
    return inOrder(rows);
  }

  /** The keys that should be running now, including those that are. */
  async due(now: number): Promise<WantedKey[]> {
    const rows = await this.#db
      .selectFrom("keys")
      .select(["repository", "number", "priority"])
      .where((eb) => eb.or([eb("wanted_seq", ">", eb.ref("done_seq")), eb("due_at", "<=", now)]))
      .where((eb) => eb.or([eb("held_until", "is", null), eb("held_until", "<=", now)]))
      .execute();
    return inOrder(rows);
  }

  /** The keys that still have work to do as part of the backlog. */
  async inBacklog(repository: number): Promise<number[]> {
    const rows = await this.#db
      .selectFrom("keys")
      .select("number")
      .where((eb) => eb.and({ repository, priority: rankOf("backlog") }))
      .where((eb) => eb.or([eb("wanted_seq", ">", eb.ref("done_seq")), eb("due_at", "is not", null)]))
      .execute();
    return rows.map((row) => row.number);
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

function priorityOf(rank: number): Priority {
  return PRIORITIES[rank] ?? "task";
}

/** Puts the most urgent first, and the backlog's newest before its older keys. */
function inOrder(rows: readonly (Key & { readonly priority: number })[]): WantedKey[] {
  return rows
    .toSorted(
      (a, b) => a.priority - b.priority || (a.priority === rankOf("backlog") ? b.number - a.number : 0),
    )
    .map((row) => ({ ...row, priority: priorityOf(row.priority) }));
}

async function markWanted(db: Database, keys: readonly Key[], priority: Priority): Promise<void> {
  const rank = rankOf(priority);
  for (const batch of inBatches(keys)) {
    await db
      .insertInto("keys")
      .values(batch.map((key) => ({ ...key, ...NEW_KEY, priority: rank })))
      .onConflict((conflict) =>
        conflict.columns(["repository", "number"]).doUpdateSet((eb) => ({
          wanted_seq: eb("keys.wanted_seq", "+", 1),
          priority: eb
            .case()
            .when("keys.priority", "<", rank)
            .then(eb.ref("keys.priority"))
            .else(eb.lit(rank))
            .end(),
        })),
      )
      .execute();
  }
}
