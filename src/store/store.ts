import { Claims } from "./claims.ts";
import { openDatabase } from "./database.ts";
import { Footprints } from "./footprints.ts";
import { Inbox } from "./inbox.ts";
import type { Key } from "./key.ts";
import { Keys } from "./keys.ts";
import { Ledger } from "./ledger.ts";
import { Lessons } from "./lessons.ts";
import { Repositories } from "./repositories.ts";
import type { Database } from "./schema.ts";
import { Spend } from "./spend.ts";
import { Verdicts } from "./verdicts.ts";

export interface Tables {
  readonly claims: Claims;
  readonly footprints: Footprints;
  readonly inbox: Inbox;
  readonly keys: Keys;
  readonly repositories: Repositories;
  readonly verdicts: Verdicts;
}

export interface Store extends Tables {
  readonly ledger: Ledger;
  readonly lessons: Lessons;
  readonly spend: Spend;
  /** `work` must use only the tables that it is given: the store's own wait for the transaction to end. */
  transaction<T>(work: (tables: Tables) => Promise<T>): Promise<T>;
  /** The database holds what is wanted; the listener only hears of it, once it is committed. */
  onWanted(listener: (key: Key) => void): void;
  close(): Promise<void>;
}

export async function openStore(url: string): Promise<Store> {
  const db = await openDatabase(url);
  const listeners: ((key: Key) => void)[] = [];

  function announce(key: Key): void {
    for (const listener of listeners) listener(key);
  }

  return {
    ...tablesOn(db, announce),
    ledger: new Ledger(db),
    lessons: new Lessons(db),
    spend: new Spend(db),
    async transaction(work) {
      const wanted: Key[] = [];
      const result = await db.transaction().execute((tx) => work(tablesOn(tx, (key) => wanted.push(key))));
      wanted.forEach(announce);
      return result;
    },
    onWanted: (listener) => void listeners.push(listener),
    close: () => db.destroy(),
  };
}

function tablesOn(db: Database, onWanted: (key: Key) => void): Tables {
  return {
    claims: new Claims(db),
    footprints: new Footprints(db),
    inbox: new Inbox(db),
    keys: new Keys(db, onWanted),
    repositories: new Repositories(db),
    verdicts: new Verdicts(db),
  };
}
