/** Tells a store that has lost data from one that is only busy, full or out of reach. */

import { z } from "zod";

export const RESTORE_ADVICE =
  "Set DATABASE_URL to a new file or database, and run `slicewise backup --restore FILE`. With no backup, start on the new one as it is.";

/** Something stored is missing, or cannot be what was written. */
export class Damaged extends Error {
  override readonly name = "Damaged";
}

/** SQLite's codes for a corrupt or unreadable file, and PostgreSQL's for corrupt data or a missing file. */
const DAMAGE_CODES = /^(?:SQLITE_(?:CORRUPT\w*|NOTADB|IOERR_(?:SHORT_READ|READ|CORRUPTFS))|XX00[12]|58P01)$/;

export function isDamage(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { code } = error as NodeJS.ErrnoException;
  return error instanceof Damaged || DAMAGE_CODES.test(String(code)) || isDamage(error.cause);
}

/** Reads a column that holds JSON. `what` names the row for the log. */
export function parseStored<Value>(schema: z.ZodType<Value>, json: string, what: string): Value {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    // The parser's own message quotes the text, which may be private.
    throw new Damaged(`${what} is not JSON.`);
  }
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new Damaged(`${what} is not in a form that this release knows:\n${z.prettifyError(parsed.error)}`);
}
