/** Reads a `.env` file. Node's parser alone skips or misreads a faulty line, and differently in each version. */

import { existsSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { decodeText } from "../../core/config/parse.ts";

const NOTHING = /^\s*(?:#.*)?$/;
const SETTING = /^\s*(?:export\s+)?([\w.-]+)\s*=\s*(.*)$/;
const QUOTED = /^(["'`])((?:(?!\1)[^])*)\1(.*)/;
const CURLY_QUOTE = /^[\u2018-\u201F«»]|[\u2018-\u201F«»]$/;

/** The variables in a file, or none if it is missing. The last value of a name wins. */
export function readEnvFile(file: string): Record<string, string> {
  const lines = existsSync(file) ? decodeText(bytesOf(file)).split("\n") : [];
  const variables: [string, string][] = [];
  for (let index = 0; index < lines.length; index++) {
    if (NOTHING.test(lines[index] ?? "")) continue;
    const setting = settingAtStartOf(lines.slice(index));
    // The message never quotes the line, which may hold a secret.
    if ("problem" in setting) throw new Error(`Cannot read ${file}: line ${index + 1} ${setting.problem}`);
    const { name, written } = setting;
    variables.push([name, parseEnv(`VALUE=${written}\n`).VALUE ?? ""]);
    index += written.split("\n").length - 1;
  }
  return Object.fromEntries(variables);
}

/**
 * Leaves out what `probot run` has copied from this file into the environment, since its misreadings would
 * otherwise win over the file itself.
 */
export function withoutCopiesOf(
  file: string,
  environment: Record<string, string | undefined>,
): Record<string, string | undefined> {
  const copied = existsSync(file) ? parseEnv(readFileSync(file, "utf8")) : {};
  return Object.fromEntries(Object.entries(environment).filter(([name, value]) => copied[name] !== value));
}

function bytesOf(file: string): Buffer {
  try {
    return readFileSync(file);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new Error(`Cannot read ${file} (${code}). It must be a file that this user may read.`, {
      cause: error,
    });
  }
}

/** Gives the value as it is written, with its quotes and without its comment. */
function settingAtStartOf([line = "", ...later]: readonly string[]):
  | { name: string; written: string }
  | { problem: string } {
  const [, name, rest = ""] = SETTING.exec(line) ?? [];
  if (line.includes("\0")) return { problem: "is in another encoding than line 1. Save the file as UTF-8." };
  if (name === undefined) return { problem: "is not NAME=VALUE. Correct it, or start it with #." };
  const written = /^["'`]/.test(rest) ? quotedValue([rest, ...later].join("\n")) : bareValue(rest);
  if (typeof written !== "string") return written;
  return written.includes("\uFFFD")
    ? { problem: "is not UTF-8. Save the file as UTF-8." }
    : { name, written };
}

function bareValue(text: string): string | { problem: string } {
  const value = text.replace(/#.*/, "").trim();
  return CURLY_QUOTE.test(value) ? { problem: "has a curly quote. Use straight quotes, or none." } : value;
}

function quotedValue(text: string): string | { problem: string } {
  const [, quote, value = "", after = ""] = QUOTED.exec(text) ?? [];
  const [, ...furtherLines] = value.split("\n");
  // A value that takes in a later setting was closed by that setting's quote. A key's last line may end in `=`.
  const swallowsSetting = furtherLines.some((line) => /[^=\s]/.test(SETTING.exec(line)?.[2] ?? ""));
  const hasTextAfter = !NOTHING.test(after);
  if (quote === undefined || swallowsSetting || (hasTextAfter && furtherLines.length > 0)) {
    return { problem: "opens a quote that is not closed. End the value with the same straight quote." };
  }
  if (hasTextAfter) return { problem: "has text after its closing quote. Use the other kind of quote." };
  return `${quote}${value}${quote}`;
}
