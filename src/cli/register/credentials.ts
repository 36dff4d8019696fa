/** The App's credentials on disk: in `.env`, in the folder of the data file. */

import { accessSync, constants, existsSync } from "node:fs";
import { open } from "node:fs/promises";
import { dirname } from "node:path";
import { encodingOf } from "../../core/config/parse.ts";
import { readEnvFile } from "../support/env-file.ts";

const OWNER_ONLY = 0o600;

/** GitHub hands the key out once, so call this before the App is created. */
export function checkWritable(file: string): void {
  try {
    accessSync(existsSync(file) ? file : dirname(file), constants.W_OK);
  } catch (error) {
    throw new Error(
      `Slicewise has no GitHub App yet, and could not save a new one's credentials in ${file} (${(error as Error).message}). ` +
        "Check that its folder exists and is writable, or change DATABASE_URL.",
      { cause: error },
    );
  }
}

/** Appends, since the last value of a name wins. That keeps every other line, and a link or a mount. */
export async function saveCredentials(file: string, credentials: Record<string, string>): Promise<void> {
  const lines = Object.entries(credentials).map(([name, value]) => `${name}='${value}'`);
  const handle = await open(file, "a+", OWNER_ONLY);
  try {
    await handle.chmod(OWNER_ONLY);
    const before = await handle.readFile();
    const gap = before.length > 0 ? "\n" : "";
    const text = `${gap}# The GitHub App of Slicewise. Keep these secret.\n${lines.join("\n")}\n`;
    await handle.appendFile(encodeLike(before, text));
    await handle.sync();
  } finally {
    await handle.close();
  }
  const saved = readEnvFile(file);
  if (Object.entries(credentials).some(([name, value]) => saved[name] !== value)) {
    throw new Error("they do not read back as written");
  }
}

function encodeLike(file: Uint8Array, text: string): Buffer {
  const encoding = encodingOf(file);
  const bytes = Buffer.from(text, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}
