import { z } from "zod";
import type { Footprint } from "../../core/model/facts.ts";
import { parseStored } from "../damage.ts";
import { type Key, keyColumns } from "../key.ts";
import type { Database } from "../schema.ts";

const pathsSchema = z.array(z.string());

/** The paths that each task may still write. A key with none has no row. */
export class Footprints {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async ofOthers(key: Key): Promise<Footprint[]> {
    const rows = await this.#db
      .selectFrom("footprints")
      .select(["number", "paths"])
      .where("repository", "=", key.repository)
      .where("number", "!=", key.number)
      .orderBy("number")
      .execute();
    return rows.map((row) => ({
      task: row.number,
      paths: parseStored(pathsSchema, row.paths, "A stored footprint"),
    }));
  }

  /** Stores a key's footprint. If it changed, returns the other keys that have one, so that they can be woken. */
  async replace(key: Key, footprint: readonly string[]): Promise<number[]> {
    const paths = JSON.stringify([...new Set(footprint)].sort());
    const before = await this.#db
      .selectFrom("footprints")
      .select("paths")
      .where((eb) => eb.and(keyColumns(key)))
      .executeTakeFirst();
    if (paths === (before?.paths ?? "[]")) return [];

    if (footprint.length === 0) {
      await this.#db
        .deleteFrom("footprints")
        .where((eb) => eb.and(keyColumns(key)))
        .execute();
    } else {
      await this.#db
        .insertInto("footprints")
        .values({ ...keyColumns(key), paths })
        .onConflict((conflict) => conflict.columns(["repository", "number"]).doUpdateSet({ paths }))
        .execute();
    }
    return (await this.ofOthers(key)).map(({ task }) => task);
  }
}
