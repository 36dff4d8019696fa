import {
  type ColumnDefinitionBuilder,
  type CreateTableBuilder,
  type DatabaseMetadataOptions,
  DEFAULT_MIGRATION_TABLE,
  type Kysely,
  type Migration,
  Migrator,
  sql,
} from "kysely";
import { z } from "zod";
import { eventSchema } from "../core/ledger/events.ts";
import type { GuardedTest } from "../core/model/guarded.ts";
import { guardedTestsOf } from "../core/task/model/guarded-tests.ts";
import { type Database, inBatches, isSqlite, POSTGRES_SCHEMA } from "./schema.ts";
import { isOnTopic } from "./topics.ts";

/** Migrations run in the order of their names. A released one is never changed. */
const MIGRATIONS: Record<string, Migration> = {
  "0001-initial": { up: createTables },
  "0002-lessons-and-footprints": { up: addLessonsAndFootprints },
  "0003-paces-and-sweeps": { up: addPacesAndSweeps },
  "0004-config-bases": { up: addConfigBases },
  "0005-task-bases": { up: addTaskBases },
  "0006-answers-since": { up: addAnswersSince },
  "0007-base-passes": { up: addBasePasses },
  "0008-guarded-tests": { up: addGuardedTests },
  "0009-dashboard": { up: addDashboardTables },
  "0010-learned-hosts": { up: addLearnedHosts },
  "0011-key-priorities": { up: addKeyPriorities },
};

export async function migrate(db: Database): Promise<void> {
  await refuseNewerDatabase(db);
  const migrator = new Migrator({
    db,
    provider: { getMigrations: async () => MIGRATIONS },
    migrationTableSchema: isSqlite(db) ? undefined : POSTGRES_SCHEMA,
  });
  const { error } = await migrator.migrateToLatest();
  if (error !== undefined) throw error;
}

export function knownMigrations(): string[] {
  return Object.keys(MIGRATIONS).sort();
}

export async function appliedMigrations(db: Database): Promise<string[]> {
  if (!(await tableNames(db, { withInternalKyselyTables: true })).includes(DEFAULT_MIGRATION_TABLE))
    return [];
  const applied = await sql<{ name: string }>`select name from ${sql.table(DEFAULT_MIGRATION_TABLE)}`.execute(
    db,
  );
  return applied.rows.map(({ name }) => name).sort();
}

/** Runs migrations without recording them, to make again the tables that a restore has dropped. */
export async function replayMigrations(db: Database, names: readonly string[]): Promise<void> {
  for (const name of names) await MIGRATIONS[name]?.up(db);
}

/** The store's tables, read from the database, so that a new migration's tables need no listing anywhere. */
export async function tableNames(db: Database, options?: DatabaseMetadataOptions): Promise<string[]> {
  const tables = await db.introspection.getTables(options);
  return tables
    .filter(({ isView, schema = POSTGRES_SCHEMA }) => !isView && schema === POSTGRES_SCHEMA)
    .map(({ name }) => name)
    .sort();
}

async function refuseNewerDatabase(db: Database): Promise<void> {
  const unknown = (await appliedMigrations(db)).find((name) => !Object.hasOwn(MIGRATIONS, name));
  if (unknown) {
    throw new Error(
      `it was written by a newer release of Slicewise (migration ${unknown}). ` +
        "Upgrade Slicewise, or restore a backup that this release made.",
    );
  }
}

function required(column: ColumnDefinitionBuilder): ColumnDefinitionBuilder {
  return column.notNull();
}

async function createTables(db: Kysely<unknown>): Promise<void> {
  const keyed = (table: string): CreateTableBuilder<string, "repository" | "number"> =>
    db.schema
      .createTable(table)
      .addColumn("repository", "bigint", required)
      .addColumn("number", "integer", required);

  const statements = [
    keyed("ledger")
      .addColumn("seq", "integer", required)
      .addColumn("at", "bigint", required)
      .addColumn("event", "text", required)
      .addPrimaryKeyConstraint("ledger_pk", ["repository", "number", "seq"]),

    keyed("spend")
      .addColumn("ordinal", "integer", required)
      .addColumn("ticket", "text", required)
      .addColumn("day", "text", required)
      .addColumn("usd", "double precision", required)
      .addColumn("in_flight", "integer", required)
      .addPrimaryKeyConstraint("spend_pk", ["repository", "ordinal"]),
    db.schema.createIndex("spend_by_ticket").on("spend").columns(["repository", "ticket"]),

    keyed("keys")
      .addColumn("wanted_seq", "integer", required)
      .addColumn("done_seq", "integer", required)
      .addColumn("attempts", "integer", required)
      .addColumn("due_at", "bigint")
      .addColumn("held_until", "bigint")
      .addColumn("is_active", "integer", required)
      .addColumn("awaits_capacity", "integer", required)
      .addPrimaryKeyConstraint("keys_pk", ["repository", "number"]),

    db.schema
      .createTable("repositories")
      .addColumn("id", "bigint", (column) => column.primaryKey())
      .addColumn("owner", "text", required)
      .addColumn("name", "text", required)
      .addColumn("installation", "bigint", required)
      .addColumn("first_seen_at", "bigint", required)
      .addColumn("swept_at", "bigint")
      .addColumn("valid_config", "text"),

    keyed("claims")
      .addColumn("task", "integer", required)
      .addPrimaryKeyConstraint("claims_pk", ["repository", "number"]),
    db.schema.createIndex("claims_by_task").on("claims").columns(["repository", "task"]),

    keyed("verdicts")
      .addColumn("pull", "integer", required)
      .addColumn("head", "text", required)
      .addColumn("queue_head", "text")
      .addColumn("verdict", "text", required)
      .addPrimaryKeyConstraint("verdicts_pk", ["repository", "pull"]),
    db.schema.createIndex("verdicts_by_key").on("verdicts").columns(["repository", "number"]),
    db.schema.createIndex("verdicts_by_head").on("verdicts").columns(["repository", "head"]),
    db.schema.createIndex("verdicts_by_queue_head").on("verdicts").columns(["repository", "queue_head"]),

    db.schema
      .createTable("deliveries")
      .addColumn("id", "text", (column) => column.primaryKey())
      .addColumn("event", "text", required)
      .addColumn("received_at", "bigint", required),
    db.schema.createIndex("deliveries_by_age").on("deliveries").column("received_at"),

    keyed("signals")
      .addColumn("id", "text", required)
      .addColumn("received_at", "bigint", required)
      .addColumn("signal", "text", required)
      .addPrimaryKeyConstraint("signals_pk", ["repository", "number", "id"]),
  ];
  for (const statement of statements) await statement.execute();
}

async function addLessonsAndFootprints(db: Kysely<unknown>): Promise<void> {
  await db.schema
    .createTable("lessons")
    .addColumn("repository", "bigint", required)
    .addColumn("id", "text", required)
    .addColumn("ordinal", "integer", required)
    .addColumn("lesson", "text", required)
    .addPrimaryKeyConstraint("lessons_pk", ["repository", "id"])
    .execute();
  await db.schema
    .createTable("footprints")
    .addColumn("repository", "bigint", required)
    .addColumn("number", "integer", required)
    .addColumn("paths", "text", required)
    .addPrimaryKeyConstraint("footprints_pk", ["repository", "number"])
    .execute();
}

async function addPacesAndSweeps(db: Kysely<unknown>): Promise<void> {
  await db.schema
    .createTable("paces")
    .addColumn("installation", "bigint", (column) => column.primaryKey())
    .addColumn("pace", "text", required)
    .execute();
  await db.schema
    .createTable("sweeps")
    .addColumn("repository", "bigint", (column) => column.primaryKey())
    .addColumn("marks", "text", required)
    .addColumn("is_gone", "integer", required)
    .execute();
}

async function addConfigBases(db: Kysely<unknown>): Promise<void> {
  await db.schema
    .createTable("config_bases")
    .addColumn("repository", "bigint", required)
    .addColumn("source", "text", required)
    .addColumn("path", "text", required)
    .addColumn("file", "text", required)
    .addPrimaryKeyConstraint("config_bases_pk", ["repository", "source", "path"])
    .execute();
  await db.schema.createIndex("config_bases_source").on("config_bases").column("source").execute();
  await db.schema.alterTable("repositories").addColumn("config_problems", "text").execute();
}

async function addTaskBases(db: Kysely<unknown>): Promise<void> {
  await db.schema
    .createTable("task_bases")
    .addColumn("repository", "bigint", required)
    .addColumn("number", "integer", required)
    .addColumn("branch", "text", required)
    .addPrimaryKeyConstraint("task_bases_pk", ["repository", "number"])
    .execute();
}

/** The repositories that are here already get null, which the server replaces with the time of its next start. */
async function addAnswersSince(db: Kysely<unknown>): Promise<void> {
  await db.schema
    .alterTable("repositories")
    .addColumn("answers_since", "bigint", (column) => column.defaultTo(0))
    .execute();
  await sql`update repositories set answers_since = null`.execute(db);
}

async function addBasePasses(db: Kysely<unknown>): Promise<void> {
  await db.schema
    .createTable("base_passes")
    .addColumn("repository", "bigint", required)
    .addColumn("job", "text", required)
    .addColumn("url", "text", required)
    .addPrimaryKeyConstraint("base_passes_pk", ["repository", "job"])
    .execute();
}

/** The tasks that have already landed are guarded too. */
async function addGuardedTests(db: Database): Promise<void> {
  await db.schema
    .createTable("guarded_tests")
    .addColumn("repository", "bigint", required)
    .addColumn("number", "integer", required)
    .addColumn("ordinal", "integer", required)
    .addColumn("path", "text", required)
    .addColumn("test", "text", required)
    .addPrimaryKeyConstraint("guarded_tests_pk", ["repository", "number", "ordinal"])
    .execute();
  await db.schema
    .createIndex("guarded_tests_by_path")
    .on("guarded_tests")
    .columns(["repository", "path"])
    .execute();

  const tasks = await db
    .selectFrom("ledger")
    .select(["repository", "number"])
    .distinct()
    .where("event", "like", sql.lit('{"type":"pull.merged"%'))
    .execute();
  for (const key of tasks) {
    const ledger = await db
      .selectFrom("ledger")
      .select(["seq", "at", "event"])
      .where((eb) => eb.and(key))
      .orderBy("seq")
      .execute();
    const rows = guardedIfReadable(key.number, ledger).map((test, ordinal) => ({
      ...key,
      ordinal,
      path: test.path,
      test: JSON.stringify(test),
    }));
    for (const batch of inBatches(rows)) await db.insertInto("guarded_tests").values(batch).execute();
  }
}

/** One damaged ledger must not stop an upgrade. It is reported when its own key is read. */
function guardedIfReadable(
  task: number,
  rows: readonly { seq: number; at: number; event: string }[],
): GuardedTest[] {
  try {
    return guardedTestsOf(
      task,
      rows.map((row) => ({ ...row, event: eventSchema.parse(JSON.parse(row.event)) })),
    );
  } catch {
    return [];
  }
}

async function addDashboardTables(db: Database): Promise<void> {
  for (const topic of ["tasks", "settlements", "findings"] as const) {
    await sql`create index if not exists ${sql.id(`ledger_${topic}`)} on ledger (repository, number, seq, at)
      where ${isOnTopic(topic)}`.execute(db);
  }
  await db.schema
    .createTable("held_pulls")
    .addColumn("repository", "bigint", required)
    .addColumn("number", "integer", required)
    .addColumn("pull", "integer", required)
    .addColumn("since", "bigint", required)
    .addColumn("needs_person", "integer", required)
    .addColumn("held", "text", required)
    .addPrimaryKeyConstraint("held_pulls_pk", ["repository", "pull"])
    .execute();
  await db.schema
    .createIndex("held_pulls_by_key")
    .on("held_pulls")
    .columns(["repository", "number"])
    .execute();
  await copyHeldVerdicts(db);
  // A task that has not ended and yet is not watched has lost its issue. One more look records that.
  await sql`update keys set wanted_seq = wanted_seq + 1 where is_active = 0 and (
      select event not like '{"type":"task.finished"%' and event not like '%"byWriter":true%' from ledger
      where ledger.repository = keys.repository and ledger.number = keys.number and ${isOnTopic("tasks")}
      order by seq desc limit 1)`.execute(db);
}

const releasedVerdict = z.object({
  checks: z.array(z.object({ name: z.string(), state: z.string(), title: z.string() })),
});

/** An upgrade wakes no pull request, so until one changes, its gate's title is all that says why it is held. */
async function copyHeldVerdicts(db: Database): Promise<void> {
  const rows = await db.selectFrom("verdicts").select(["repository", "number", "pull", "verdict"]).execute();
  const copies = rows.flatMap(({ verdict, ...row }) => {
    const checks = checksIn(verdict);
    const gate = checks.find(({ name }) => name === "slicewise / gate");
    if (!gate || gate.state === "success") return [];
    const task = checks.some(({ name }) => name === "slicewise / verify") ? row.number : null;
    const needsPerson = gate.state === "action_required" || (gate.state === "failure" && task === null);
    const unknown = { title: null, author: null, url: null, holds: [], unlisted: 0 };
    const held = { number: row.pull, ...unknown, state: gate.state, headline: gate.title, task, needsPerson };
    const needs_person = needsPerson && task === null ? 1 : 0;
    return [{ ...row, since: 0, needs_person, held: JSON.stringify(held) } as const];
  });
  for (const batch of inBatches(copies)) await db.insertInto("held_pulls").values(batch).execute();
}

/** A damaged verdict must not stop an upgrade. */
function checksIn(verdict: string): z.infer<typeof releasedVerdict>["checks"] {
  try {
    return releasedVerdict.parse(JSON.parse(verdict)).checks;
  } catch {
    return [];
  }
}

async function addLearnedHosts(db: Kysely<unknown>): Promise<void> {
  await db.schema
    .createTable("learned_hosts")
    .ifNotExists()
    .addColumn("repository", "bigint", required)
    .addColumn("branch", "text", required)
    .addColumn("learning", "text", required)
    .addPrimaryKeyConstraint("learned_hosts_pk", ["repository", "branch"])
    .execute();
}

/** Work under way gets a task's priority. A key at rest gets the lowest, which its next wake raises. */
async function addKeyPriorities(db: Kysely<unknown>): Promise<void> {
  await db.schema
    .alterTable("keys")
    .addColumn("priority", "integer", (column) => column.notNull().defaultTo(1))
    .execute();
  await sql`update keys set priority = 2 where wanted_seq = done_seq and due_at is null`.execute(db);
}
