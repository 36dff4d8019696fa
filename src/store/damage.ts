/** Tells a store that has lost data from one that is only busy, full, out of reach or newer than this release. */

import { z } from "zod";

export const RESTORE_ADVICE =
  "Set DATABASE_URL to a new file or database, and run `slicewise backup --restore FILE`. With no backup, start on the new one as it is.";

export const MISSING_ADVICE =
  "Run this in the server's folder, or set DATABASE_URL. If the store is lost, run `slicewise backup --restore FILE`.";

/** Something stored is missing, or cannot be what was written. */
export class Damaged extends Error {
  override readonly name = "Damaged";
}

/** Something stored is sound, but names an event or a choice that only a later release has. */
export class FromNewerRelease extends Error {
  override readonly name = "FromNewerRelease";
}

/** SQLite's codes for a corrupt or unreadable file, and PostgreSQL's for corrupt data or a missing file. */
const DAMAGE_CODES = /^(?:SQLITE_(?:CORRUPT\w*|NOTADB|IOERR_(?:SHORT_READ|READ|CORRUPTFS))|XX00[12]|58P01)$/;

export function isDamage(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const { code } = error as NodeJS.ErrnoException;
  return error instanceof Damaged || DAMAGE_CODES.test(String(code)) || isDamage(error.cause);
}

/** An error's message for the operator, with what to do if it is damage. */
export function explainStoreError(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  return isDamage(error)
    ? `The store is damaged (${message.replace(/\.$/, "")}). ${RESTORE_ADVICE}`
    : message;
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
  const { issues } = parsed.error;
  if (issues.every((issue) => isUnknownChoice(issue, value))) {
    throw new FromNewerRelease(
      `${what} was written by a newer release of Slicewise. Upgrade this server: no restore is needed.`,
    );
  }
  throw new Damaged(`${what} is not in a form that this release knows:\n${z.prettifyError(parsed.error)}`);
}

const NAME = /^[\w.:/-]+$/;

/**
 * Releases add to what is stored and never change it, so a new name is all that an older one can fail on. No
 * release adds one that is garbled, or that differs from a known one in a single character.
 */
function isUnknownChoice(issue: z.core.$ZodIssue, stored: unknown): boolean {
  if (issue.code !== "invalid_value" && issue.code !== "invalid_union") return false;
  const found = issue.path.reduce(
    (parent, step) => Reflect.get(Object(parent) as object, step) as unknown,
    stored,
  );
  const known = "values" in issue ? issue.values : "options" in issue ? issue.options : [];
  return (
    typeof found === "string" && NAME.test(found) && !known?.some((name) => isGarbled(found, String(name)))
  );
}

function isGarbled(found: string, name: string): boolean {
  return (
    found.length === name.length && found.split("").filter((letter, at) => letter !== name[at]).length === 1
  );
}
