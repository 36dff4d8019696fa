import { migrate } from "../migrations.ts";
import type { Database } from "../schema.ts";
import { locate } from "./location.ts";
import { connectToFile, explainFileError } from "./sqlite.ts";

/** Opens the data file or the PostgreSQL database and, unless told not to, brings its schema up to date. */
export async function openDatabase(url: string, { shouldMigrate = true } = {}): Promise<Database> {
  const location = locate(url);
  if (location.kind === "postgres") {
    // The driver is loaded on demand, so that SQLite users do not pay its time and memory.
    const { openPostgres } = await import("./postgres.ts");
    return openPostgres(location.url, shouldMigrate);
  }
  let db: Database | undefined;
  try {
    db = connectToFile(location.path);
    if (shouldMigrate) await migrate(db);
    return db;
  } catch (error) {
    await db?.destroy();
    const reason = explainFileError(error);
    throw new Error(`Cannot use the data file ${location.path}: ${reason}`, { cause: error });
  }
}
