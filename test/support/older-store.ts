import { sql } from "kysely";
import { openDatabase } from "../../src/store/drivers/database.ts";
import { knownMigrations } from "../../src/store/migrations.ts";

/** What takes each migration back. */
const UNDOING: Record<string, string> = {
  "0006-answers-since": "alter table repositories drop column answers_since",
  "0007-base-passes": "drop table base_passes",
  "0008-guarded-tests": "drop table guarded_tests",
  "0009-dashboard": "drop table held_pulls",
  "0010-learned-hosts": "drop table learned_hosts",
  "0011-key-priorities": "alter table keys drop column priority",
};

/** Leaves a store as it was before a migration, so that the next start is an upgrade. */
export async function takeBackFrom(first: string, url: string) {
  const db = await openDatabase(url);
  try {
    for (const name of knownMigrations().filter((each) => each >= first)) {
      const undoing = UNDOING[name];
      if (!undoing) throw new Error(`Add to UNDOING what takes ${name} back.`);
      await sql.raw(undoing).execute(db);
      await sql`delete from kysely_migration where name = ${name}`.execute(db);
    }
  } finally {
    await db.destroy();
  }
}
