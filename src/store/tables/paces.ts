import { z } from "zod";
import { parseStored } from "../damage.ts";
import type { Key } from "../key.ts";
import type { Database } from "../schema.ts";
import type { Keys } from "./keys.ts";

/** What each installation has used of GitHub's limits, as JSON that only the limiter interprets. */
export class Paces {
  readonly #db: Database;
  readonly #keys: Keys;

  constructor(db: Database, keys: Keys) {
    this.#db = db;
    this.#keys = keys;
  }

  async read(installation: number): Promise<string | null> {
    const row = await this.#db
      .selectFrom("paces")
      .select("pace")
      .where("installation", "=", installation)
      .executeTakeFirst();
    if (row) parseStored(z.object({}), row.pace, "A stored pace");
    return row?.pace ?? null;
  }

  /** Stores `pace` only if the row still holds `before`, and then wakes `next`. */
  async swap(installation: number, before: string | null, pace: string, next: Key | null): Promise<boolean> {
    const statement =
      before === null
        ? this.#db
            .insertInto("paces")
            .values({ installation, pace })
            .onConflict((conflict) => conflict.doNothing())
        : this.#db
            .updateTable("paces")
            .set({ pace })
            .where((eb) => eb.and({ installation, pace: before }));
    const { numAffectedRows } = await this.#db.executeQuery(statement.compile());
    if (!numAffectedRows) return false;
    if (next) await this.#keys.want(next.repository, [next.number]);
    return true;
  }
}
