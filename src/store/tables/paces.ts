import { z } from "zod";
import { parseStored } from "../damage.ts";
import { type Key, keyColumns } from "../key.ts";
import type { Database } from "../schema.ts";
import { Keys, type OnWanted } from "./keys.ts";

/** What each installation has used of GitHub's limits, as JSON that only the limiter interprets. */
export class Paces {
  readonly #db: Database;
  readonly #onWanted: OnWanted;

  constructor(db: Database, onWanted: OnWanted) {
    this.#db = db;
    this.#onWanted = onWanted;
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

  /** Stores `pace` only if the row still holds `before`, and with it wakes `next`. */
  async swap(installation: number, before: string | null, pace: string, next: Key | null): Promise<boolean> {
    if (!next) return replace(this.#db, installation, before, pace);
    const isStored = await this.#db.transaction().execute(async (tx) => {
      if (!(await replace(tx, installation, before, pace))) return false;
      // The lowest priority leaves the key's own as it is.
      await new Keys(tx, () => {}).want(next.repository, [next.number], "backlog");
      return true;
    });
    // The whole installation waits for the key that holds its write slot, so that key runs first.
    if (isStored) this.#onWanted(keyColumns(next), "person");
    return isStored;
  }
}

async function replace(
  db: Database,
  installation: number,
  before: string | null,
  pace: string,
): Promise<boolean> {
  const statement =
    before === null
      ? db
          .insertInto("paces")
          .values({ installation, pace })
          .onConflict((conflict) => conflict.doNothing())
      : db
          .updateTable("paces")
          .set({ pace })
          .where((eb) => eb.and({ installation, pace: before }));
  return Boolean((await db.executeQuery(statement.compile())).numAffectedRows);
}
