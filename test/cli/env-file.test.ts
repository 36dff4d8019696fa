import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { expect, test } from "vitest";
import { saveCredentials } from "../../src/cli/register/credentials.ts";
import { withoutCopiesOf } from "../../src/cli/support/env-file.ts";
import { readVariables } from "../../src/cli/support/variables.ts";
import { temporaryFolder } from "../store/fixtures.ts";

const VARIABLES = {
  DATABASE_URL: "postgres://user:hunter2@db/slicewise?sslmode=require",
  PRIVATE_KEY: "-----BEGIN KEY-----\nhunter2\nAB==\n-----END KEY-----",
  APP_ID: "7",
};
const TEXT = `DATABASE_URL=${VARIABLES.DATABASE_URL}\n# It's the App.\nPRIVATE_KEY="${VARIABLES.PRIVATE_KEY}"\nAPP_ID=7\n`;
const NAMES = /^([A-Z_]{6,})=/gm;

const utf16 = (text: string) => Buffer.from(text, "utf16le");

function folderWith(content: string | Buffer) {
  const folder = temporaryFolder();
  writeFileSync(join(folder, ".env"), content);
  return folder;
}

test.each([
  ["with a byte-order mark", `\uFEFF${TEXT}`],
  ["as UTF-16", utf16(`\uFEFF${TEXT.replaceAll("\n", "\r\n")}`)],
  ["as big-endian UTF-16", utf16(`\uFEFF${TEXT}`).swap16()],
  ["as UTF-16 with no mark", utf16(TEXT)],
  ["as big-endian UTF-16 with no mark", utf16(TEXT).swap16()],
  ["as two files with marks, joined", `\uFEFF# First\n\uFEFF${TEXT}`],
  ["with CRLF", TEXT.replaceAll("\n", "\r\n")],
  ["with CR", TEXT.replaceAll("\n", "\r")],
  ["with no last newline", TEXT.trimEnd()],
  ["with export", TEXT.replace(NAMES, "export  $1=")],
  ["with spaces and tabs", TEXT.replace(NAMES, " \n\t$1\u00A0=\t").replace("\t7", "\t7\t")],
  ["with comments after values", TEXT.replace('-"', '-" # "Mine"').replace("=7", "=7 # it's “mine”")],
  ["with escaped newlines", TEXT.replace(VARIABLES.PRIVATE_KEY, (key) => key.replaceAll("\n", "\\n"))],
  ["with a name that is set again", `APP_ID=1\n${TEXT}`],
  ["with a comment in Latin-1", Buffer.from(`# Café\n${TEXT}`, "latin1")],
])(".env reads alike %s, before and after registration adds to it", async (_how, content) => {
  const folder = folderWith(content);
  expect(readVariables({}, folder)).toEqual(VARIABLES);
  await saveCredentials(join(folder, ".env"), { WEBHOOK_SECRET: "a#b" });
  expect(readVariables({}, folder)).toEqual({ ...VARIABLES, WEBHOOK_SECRET: "a#b" });
});

test.each([
  ["a stray line", "hunter2\nPORT=1\n", "is not NAME=VALUE"],
  ["a colon", "SECRET: hunter2\n", "is not NAME=VALUE"],
  ["curly quotes", "SECRET=“hunter2”\n", "has a curly quote"],
  ["a curly quote that a straight one closes", 'SECRET=“hunter2"\n', "has a curly quote"],
  ["a curly quote at the end alone", "SECRET=hunter2”\n", "has a curly quote"],
  ["a curly closing quote", 'SECRET="hunter2”\nPORT=1\n', "opens a quote"],
  ["an unclosed quote", "SECRET='hunter2\n", "opens a quote"],
  ["a quote that a later setting closes", 'SECRET="hunter2\nHOST=""\n', "opens a quote"],
  ["two unpaired quotes", 'SECRET="hunter2\nHOST=here"\n', "opens a quote"],
  ["a quote inside quotes", 'SECRET="hunter2\\"s"\n', "has text after its closing quote"],
  ["a value in Latin-1", Buffer.from("SECRET=hunter2é\n", "latin1"), "is not UTF-8"],
  ["a line that PowerShell appended", utf16("SECRET=hunter2\r\n"), "is in another encoding"],
])(".env with %s is refused by its line, and no value is shown", (_what, added, problem) => {
  const folder = folderWith(Buffer.concat([Buffer.from(TEXT), Buffer.from(added)]));
  expect(() => readVariables({}, folder)).toThrow(`${join(folder, ".env")}: line 8 ${problem}`);
  expect(() => readVariables({}, folder)).not.toThrow("hunter2");
});

test("a .env that is a folder, as Docker makes of a missing mount, is refused by its name", () => {
  const file = join(temporaryFolder(), ".env");
  mkdirSync(file);
  expect(() => readVariables({}, join(file, ".."))).toThrow(`Cannot read ${file} (EISDIR)`);
});

test("what probot run misread from .env does not win over the file, and the true environment does", () => {
  const folder = folderWith('DATABASE_URL=\t"mine.db"\nHOST=file\n');
  const file = join(folder, ".env");
  const environment = { ...parseEnv(readFileSync(file, "utf8")), HOST: "given" };
  expect(readVariables(withoutCopiesOf(file, environment), folder)).toEqual({
    DATABASE_URL: "mine.db",
    HOST: "given",
  });
});
