import { MISSING_ADVICE } from "../damage.ts";
import { appliedMigrations } from "../migrations.ts";
import type { Database } from "../schema.ts";
import { openDatabase } from "./database.ts";
import type { Location } from "./location.ts";
import { connectToRead, explainFileError } from "./sqlite.ts";

const UNUSED = `Slicewise has never used it, or it has been emptied. ${MISSING_ADVICE}`;
const LOCKED =
  "a server holds it, and does not answer on its socket. If it is starting, try again. Otherwise its log says why.";

/** Opens a store as it is, whichever release wrote it. Nothing is created or migrated. */
export async function openToRead(location: Location): Promise<Database> {
  let db =
    location.kind === "postgres" ? await openDatabase(location.url, { shouldMigrate: false }) : undefined;
  const name = location.kind === "file" ? `the data file ${location.path}` : "the PostgreSQL database";
  try {
    if (location.kind === "file") db = connectToRead(location.path);
    if (db && (await appliedMigrations(db)).length > 0) return db;
    throw new Error(UNUSED);
  } catch (error) {
    await db?.destroy();
    const message = error instanceof Error ? error.message : String(error);
    const reason = message.includes("database is locked") ? LOCKED : explainFileError(error);
    throw new Error(`Cannot read ${name}: ${reason}`, { cause: error });
  }
}
