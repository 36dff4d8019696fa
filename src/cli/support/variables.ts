/** Reads the server's variables, for `serve` and for every command that needs its settings. */

import { dirname, join } from "node:path";
import { locate } from "../../store/drivers/location.ts";
import { readEnvFile } from "./env-file.ts";

export type Variables = Record<string, string | undefined>;

export const DEFAULT_DATABASE_URL = "./slicewise.db";

const CREDENTIALS = ["APP_ID", "PRIVATE_KEY", "PRIVATE_KEY_PATH", "WEBHOOK_SECRET"];

/** The environment wins over `.env` in the working folder, and that over the data folder's. A blank counts as unset. */
export function readVariables(environment: Variables, folder: string): Variables {
  const files = [dataEnvFile(environment, folder), join(folder, ".env")];
  return layered([...files.map(readEnvFile), environment]);
}

/** A single credential shows that an App exists, and a second App must not be registered over it. */
export function hasAnyCredential(variables: Variables): boolean {
  return CREDENTIALS.some((name) => variables[name] !== undefined);
}

/** Names the store that `serve` would use, for commands that need no other setting. */
export function readDatabaseUrl(environment: Variables, folder: string): string {
  return layered([readEnvFile(join(folder, ".env")), environment]).DATABASE_URL ?? DEFAULT_DATABASE_URL;
}

/** Gives the path of `.env` beside the data file. With PostgreSQL, that file is in the working folder. */
export function dataEnvFile(environment: Variables, folder: string): string {
  const location = locate(readDatabaseUrl(environment, folder), folder);
  return join(location.kind === "file" ? dirname(location.path) : folder, ".env");
}

function layered(lowestFirst: readonly Variables[]): Variables {
  const entries = lowestFirst.flatMap((layer) => Object.entries(layer));
  return Object.fromEntries(entries.filter(([, value]) => value?.trim()));
}
