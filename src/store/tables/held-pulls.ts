import type { SelectQueryBuilder } from "kysely";
import { type HeldPull, heldPullSchema } from "../../core/model/held-pull.ts";
import { parseStored } from "../damage.ts";
import { type Key, keyColumns } from "../key.ts";
import { tableNames } from "../migrations.ts";
import type { Database, Schema } from "../schema.ts";

export interface HeldCounts {
  /** The open pull requests that have a gate. */
  readonly open: number;
  readonly held: number;
  /** Those that wait for a person, apart from the ones for which a task asks. */
  readonly needPerson: number;
}

interface Row {
  readonly repository: number;
  readonly number: number;
  /** When the gate stopped being green, or null if that was before this table was kept. */
  readonly since: number | null;
  readonly pull: HeldPull | Error;
}

/** What holds each open pull request whose gate is not green. No rule reads it. */
export class HeldPulls {
  readonly #db: Database;
  #isKept = false;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Makes these the key's only held pull requests. */
  async replace(key: Key, pulls: readonly HeldPull[], now: number): Promise<void> {
    const before = await this.#db
      .selectFrom("held_pulls")
      .select(["pull", "held"])
      .where((eb) => eb.and(keyColumns(key)))
      .execute();
    for (const { pull } of before.filter((old) => !pulls.some(({ number }) => number === old.pull))) {
      await this.#db
        .deleteFrom("held_pulls")
        .where((eb) => eb.and({ ...keyColumns(key), pull }))
        .execute();
    }
    for (const pull of pulls) {
      const held = JSON.stringify(heldPullSchema.parse(pull));
      if (before.some((old) => old.held === held)) continue;
      const needs_person = pull.needsPerson && pull.task === null ? 1 : 0;
      const row = { ...keyColumns(key), pull: pull.number, needs_person, held } as const;
      await this.#db
        .insertInto("held_pulls")
        .values({ ...row, since: now })
        .onConflict((conflict) => conflict.columns(["repository", "pull"]).doUpdateSet(row))
        .execute();
    }
  }

  /** Whether the store has this table. `slicewise status` also reads stores that an older release left. */
  async isKept(): Promise<boolean> {
    this.#isKept ||= (await tableNames(this.#db)).includes("held_pulls");
    return this.#isKept;
  }

  async counts(): Promise<HeldCounts> {
    const open = await this.#db
      .selectFrom("verdicts")
      .select((eb) => eb.fn.countAll().as("count"))
      .where("repository", "not in", goneRepositories(this.#db))
      .executeTakeFirstOrThrow();
    const held = await this.#db
      .selectFrom("held_pulls")
      .select((eb) => [eb.fn.countAll().as("count"), eb.fn.sum("needs_person").as("asking")])
      .where("repository", "not in", goneRepositories(this.#db))
      .executeTakeFirstOrThrow();
    return { open: Number(open.count), held: Number(held.count), needPerson: Number(held.asking ?? 0) };
  }

  /** Those that need a person come first. The latest lead, since a red pull request may be left open for years. */
  async list(skip: number, take: number): Promise<Row[]> {
    const rows = await this.#db
      .selectFrom("held_pulls")
      .select(["repository", "pull", "since", "held"])
      .where("repository", "not in", goneRepositories(this.#db))
      .orderBy("needs_person", "desc")
      .orderBy("since", "desc")
      .orderBy("pull", "desc")
      .orderBy("repository")
      .limit(Math.min(take, Number.MAX_SAFE_INTEGER))
      .offset(skip)
      .execute();
    return rows.map(({ repository, pull: number, since, held }) => ({
      repository,
      number,
      since: since || null,
      pull: parseOrExplain(held),
    }));
  }
}

function goneRepositories(db: Database): SelectQueryBuilder<Schema, "sweeps", { repository: number }> {
  return db.selectFrom("sweeps").select("sweeps.repository").where("is_gone", "=", 1);
}

function parseOrExplain(json: string): HeldPull | Error {
  try {
    return parseStored(heldPullSchema, json, "A held pull request");
  } catch (error) {
    return error as Error;
  }
}
