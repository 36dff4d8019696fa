import type { Entry } from "../../core/ledger/events.ts";
import type { RepositoryUsage } from "../../core/model/facts.ts";
import { dayOf } from "../../core/model/time.ts";
import { countedUsd } from "../../core/runs/cost.ts";
import { type Key, keyColumns } from "../key.ts";
import type { Database } from "../schema.ts";

/** Runs and dollars across a repository's ledgers, for the limits that its keys share. */
export class Spend {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** What the repository's other keys have used. */
  async ofOthers(key: Key, day: string): Promise<{ usage: RepositoryUsage; lastReservation: number }> {
    // This is read before the usage, so that a reservation between the two reads causes a conflict.
    const lastReservation = await this.#lastReservation(key.repository);
    const tickets = await this.#db
      .selectFrom("spend")
      .select(["day", "usd", "in_flight"])
      .where("repository", "=", key.repository)
      .where("number", "!=", key.number)
      .where((eb) => eb.or([eb("day", "=", day), eb("in_flight", "=", 1)]))
      .execute();
    const usage = {
      runsInFlight: tickets.filter((ticket) => ticket.in_flight === 1).length,
      runsToday: tickets.filter((ticket) => ticket.day === day).length,
      usdToday: tickets.reduce((sum, ticket) => sum + ticket.usd, 0),
    };
    return { usage, lastReservation };
  }

  /**
   * Records issued and settled tickets. A repository's reservations are numbered, so of two keys that read
   * the same usage, only one can take the next number. The other gets false, and must roll back.
   */
  async record(key: Key, entries: readonly Entry[], lastReservation: number | undefined): Promise<boolean> {
    let ordinal = lastReservation;
    for (const { at, event } of entries) {
      if (event.type === "ticket.issued") {
        ordinal = (ordinal ?? (await this.#lastReservation(key.repository))) + 1;
        const day = dayOf(at);
        const { numInsertedOrUpdatedRows } = await this.#db
          .insertInto("spend")
          .values({ ...keyColumns(key), ordinal, ticket: event.id, day, usd: event.capUsd, in_flight: 1 })
          .onConflict((conflict) => conflict.doNothing())
          .executeTakeFirstOrThrow();
        if (!numInsertedOrUpdatedRows) return false;
      } else if (event.type === "ticket.settled") {
        await this.#db
          .updateTable("spend")
          .set({ usd: countedUsd(event.cost), in_flight: 0 })
          .where((eb) => eb.and({ ...keyColumns(key), ticket: event.id }))
          .execute();
      }
    }
    return true;
  }

  async #lastReservation(repository: number): Promise<number> {
    const last = await this.#db
      .selectFrom("spend")
      .select("ordinal")
      .where("repository", "=", repository)
      .orderBy("ordinal", "desc")
      .limit(1)
      .executeTakeFirst();
    return last?.ordinal ?? 0;
  }
}
