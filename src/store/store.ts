import { sql } from "kysely";
import { openDatabase } from "./drivers/database.ts";
import type { Database } from "./schema.ts";
import { BasePasses } from "./tables/base-passes.ts";
import { Claims } from "./tables/claims.ts";
import { ConfigBases } from "./tables/config-bases.ts";
import { Footprints } from "./tables/footprints.ts";
import { GuardedTests } from "./tables/guarded-tests.ts";
import { HeldPulls } from "./tables/held-pulls.ts";
import { Inbox } from "./tables/inbox.ts";
import { Keys, type OnWanted } from "./tables/keys.ts";
import { LearnedHosts } from "./tables/learned-hosts.ts";
import { Ledger } from "./tables/ledger.ts";
import { Lessons } from "./tables/lessons.ts";
import { Paces } from "./tables/paces.ts";
import { Repositories } from "./tables/repositories.ts";
import { Spend } from "./tables/spend.ts";
import { Sweeps } from "./tables/sweeps.ts";
import { TaskBases } from "./tables/task-bases.ts";
import { TaskIndex } from "./tables/task-index.ts";
import { Verdicts } from "./tables/verdicts.ts";

export interface Tables {
  readonly claims: Claims;
  readonly configBases: ConfigBases;
  readonly footprints: Footprints;
  readonly heldPulls: HeldPulls;
  readonly inbox: Inbox;
  readonly keys: Keys;
  readonly repositories: Repositories;
  readonly sweeps: Sweeps;
  readonly taskBases: TaskBases;
  readonly verdicts: Verdicts;
}

export interface Store extends Tables {
  readonly basePasses: BasePasses;
  readonly guardedTests: GuardedTests;
  readonly learnedHosts: LearnedHosts;
  readonly ledger: Ledger;
  readonly lessons: Lessons;
  readonly paces: Paces;
  readonly spend: Spend;
  readonly taskIndex: TaskIndex;
  /**
   * Transactions run one at a time, across all replicas, so `work` must be brief. It must use only the tables
   * that it is given, since the store's own tables wait for the transaction to end.
   */
  transaction<T>(work: (tables: Tables) => Promise<T>): Promise<T>;
  /** Calls `listener` whenever a key is woken, after the wake is committed to the database. */
  onWanted(listener: OnWanted): void;
  /** Writes a consistent copy of a SQLite store to a new file. Other work waits during the copy. */
  copyTo(path: string): Promise<void>;
  close(): Promise<void>;
}

export async function openStore(url: string): Promise<Store> {
  const db = await openDatabase(url);
  const listeners: OnWanted[] = [];

  const announce: OnWanted = (key, priority) => {
    for (const listener of listeners) listener(key, priority);
  };

  return {
    ...tablesOn(db, announce),
    basePasses: new BasePasses(db),
    guardedTests: new GuardedTests(db),
    learnedHosts: new LearnedHosts(db),
    ledger: new Ledger(db),
    lessons: new Lessons(db),
    paces: new Paces(db, announce),
    spend: new Spend(db),
    taskIndex: new TaskIndex(db),
    async transaction(work) {
      const wanted: Parameters<OnWanted>[] = [];
      const result = await db
        .transaction()
        .execute((tx) => work(tablesOn(tx, (...wake) => wanted.push(wake))));
      for (const wake of wanted) announce(...wake);
      return result;
    },
    onWanted: (listener) => void listeners.push(listener),
    async copyTo(path) {
      await sql`vacuum into ${path}`.execute(db);
    },
    close: () => db.destroy(),
  };
}

function tablesOn(db: Database, onWanted: OnWanted): Tables {
  return {
    claims: new Claims(db),
    configBases: new ConfigBases(db),
    footprints: new Footprints(db),
    heldPulls: new HeldPulls(db),
    inbox: new Inbox(db),
    keys: new Keys(db, onWanted),
    repositories: new Repositories(db),
    sweeps: new Sweeps(db),
    taskBases: new TaskBases(db),
    verdicts: new Verdicts(db),
  };
}
