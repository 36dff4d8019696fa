import { z } from "zod";
import { parseStored } from "../damage.ts";
import type { Database } from "../schema.ts";

/** A digest of each thing that a sweep saw, by name. The next sweep wakes only what differs. */
export type Marks = Readonly<Record<string, string>>;

const marksSchema = z.record(z.string(), z.string());

/** What the sweep remembers of each repository, and what it must watch there. */
export class Sweeps {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  async marks(repository: number): Promise<Marks> {
    return parseStored(marksSchema, (await this.#row(repository))?.marks ?? "{}", "A stored sweep");
  }

  /** Whether the repository is archived, deleted or removed from the App, or its installation is suspended. */
  async isGone(repository: number): Promise<boolean> {
    return (await this.#row(repository))?.is_gone === 1;
  }

  setMarks(repository: number, marks: Marks): Promise<void> {
    return this.#set(repository, { marks: JSON.stringify(marks), is_gone: 0 });
  }

  setGone(repository: number): Promise<void> {
    return this.#set(repository, { marks: "{}", is_gone: 1 });
  }

  /** The repositories that are not gone. */
  present(): Promise<{ id: number; installation: number }[]> {
    return this.#db
      .selectFrom("repositories")
      .leftJoin("sweeps", "sweeps.repository", "repositories.id")
      .select(["id", "installation"])
      .where((eb) => eb.or([eb("is_gone", "is", null), eb("is_gone", "=", 0)]))
      .execute();
  }

  /** The active keys, and the pull requests and sub-issues that they own. */
  async watched(repository: number): Promise<number[]> {
    const active = this.#db
      .selectFrom("keys")
      .select("number")
      .where((eb) => eb.and({ repository, is_active: 1 }));
    const owned = this.#db
      .selectFrom("claims")
      .select("number")
      .where("repository", "=", repository)
      .where("task", "in", active);
    return (await active.union(owned).execute()).map((row) => row.number);
  }

  ticketsInFlight(repository: number): Promise<{ number: number; ticket: string }[]> {
    return this.#db
      .selectFrom("spend")
      .select(["number", "ticket"])
      .where((eb) => eb.and({ repository, in_flight: 1 }))
      .execute();
  }

  #row(repository: number): Promise<{ marks: string; is_gone: 0 | 1 } | undefined> {
    return this.#db.selectFrom("sweeps").selectAll().where("repository", "=", repository).executeTakeFirst();
  }

  async #set(repository: number, fields: { marks: string; is_gone: 0 | 1 }): Promise<void> {
    await this.#db
      .insertInto("sweeps")
      .values({ repository, ...fields })
      .onConflict((conflict) => conflict.column("repository").doUpdateSet(fields))
      .execute();
  }
}
