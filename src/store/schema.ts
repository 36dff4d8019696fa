import { type Generated, type Kysely, SqliteIntrospector } from "kysely";
import type { Key } from "./key.ts";

/** The tables, in types that both SQLite and PostgreSQL have: times are milliseconds, and JSON is text. */
export interface Schema {
  ledger: Key & { seq: number; at: number; event: string };
  /** A row for each ticket, derived from the ledgers. `usd` is its cap until it is settled. */
  spend: Key & { ordinal: number; ticket: string; day: string; usd: number; in_flight: Flag };
  keys: Key & {
    wanted_seq: number;
    done_seq: number;
    attempts: number;
    due_at: number | null;
    held_until: number | null;
    is_active: Flag;
    awaits_capacity: Flag;
    /** The rank of the most urgent wake whose work is not done. */
    priority: Generated<number>;
  };
  repositories: {
    id: number;
    owner: string;
    name: string;
    installation: number;
    first_seen_at: number;
    swept_at: number | null;
    valid_config: string | null;
    config_problems: string | null;
    answers_since: Generated<number | null>;
  };
  /** `source` is a repository's full name in lower case. */
  config_bases: { repository: number; source: string; path: string; file: string };
  claims: Key & { task: number };
  verdicts: Key & { pull: number; head: string; queue_head: string | null; verdict: string };
  /** `needs_person` leaves out a task's pull requests, and `since` is 0 where it is not known. */
  held_pulls: Key & { pull: number; since: number; needs_person: Flag; held: string };
  footprints: Key & { paths: string };
  task_bases: Key & { branch: string };
  base_passes: { repository: number; job: string; url: string };
  learned_hosts: { repository: number; branch: string; learning: string };
  /** A row for each test file and criterion that a task has landed, derived from the ledgers. */
  guarded_tests: Key & { ordinal: number; path: string; test: string };
  /** A row for each lesson, derived from the ledgers. A higher `ordinal` is newer. */
  lessons: { repository: number; id: string; ordinal: number; lesson: string };
  paces: { installation: number; pace: string };
  sweeps: { repository: number; marks: string; is_gone: Flag };
  deliveries: { id: string; event: string; received_at: number };
  /** Signals are keyed by their own issue or pull request, since a task may claim that only later. */
  signals: Key & { id: string; received_at: number; signal: string };
}

type Flag = 0 | 1;

/** A connection, or a transaction on it. */
export type Database = Kysely<Schema>;

/** In PostgreSQL the tables have a schema to themselves, so the database may hold other things. */
export const POSTGRES_SCHEMA = "slicewise";

export function isSqlite(db: Database): boolean {
  return db.introspection instanceof SqliteIntrospector;
}

const BATCH_ROWS = 500;

/** Splits rows so that no statement has more parameters than a database allows. */
export function* inBatches<T>(rows: readonly T[]): Generator<T[]> {
  for (let start = 0; start < rows.length; start += BATCH_ROWS) yield rows.slice(start, start + BATCH_ROWS);
}
