import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { withhold, withoutSecrets } from "../../src/github/runs/withhold.ts";

const TOKEN = `ghp_${"aB3".repeat(12)}`;
const KEY = generateKeyPairSync("rsa", { modulusLength: 1024 }).privateKey.export({
  type: "pkcs8",
  format: "pem",
});

test.each([
  ["no secret", "FAIL a\n", "FAIL a\n"],
  ["one alone", TOKEN, "NOTE"],
  ["one in a line", `FAIL a\nid=7 ${TOKEN} more\n  at a.js:3\n`, "FAIL a\nNOTE\n  at a.js:3\n"],
  ["several together", `${TOKEN} ${TOKEN}\n${TOKEN}\nok\n${TOKEN}\n`, "NOTE\nok\nNOTE\n"],
  ["one of many lines", `FAIL a\n${String(KEY)}end`, "FAIL a\nNOTE\nend"],
  ["the start of a key", `FAIL a\n${String(KEY).slice(0, 400)}\n[cut]`, "FAIL a\nNOTE\n[cut]"],
  ["the end of a key", `[cut]\n${String(KEY).slice(400)}end`, "[cut]\nNOTE\nend"],
  [
    "a key's first line alone",
    "no -----BEGIN PRIVATE KEY-----\nin it",
    "no -----BEGIN PRIVATE KEY-----\nin it",
  ],
  [
    "passwords in URLs",
    "expected 'https://user:pass@example.com/a' to be 'postgres://shop:du@mmy1@db:5432/b'",
    "expected 'https://[withheld]@example.com/a' to be 'postgres://[withheld]@db:5432/b'",
  ],
  ["a URL's password beside a token", `a\nhttps://user:pass@example.com ${TOKEN}\nb`, "a\nNOTE\nb"],
])("output with %s keeps its other lines", async (_name, output, kept) => {
  expect((await withhold(output, "the log")).replace(/\[Withheld: .*See the log.*\]/g, "NOTE")).toBe(kept);
});

test.each([
  { kind: "verify", commands: [{ output: TOKEN }] },
  { kind: "agent", trial: [{ output: TOKEN }] },
  { kind: "error", reason: TOKEN },
  { kind: "malformed", reason: TOKEN },
])("a result of kind $kind says what was withheld, and where to look", async (result) => {
  const shown = JSON.stringify(await withoutSecrets(result as any, "https://github.test/run"));
  expect(shown).toMatch(/Withheld.*GitHub token.*https:\/\/github.test\/run/);
  expect(shown).not.toContain(TOKEN);
});
