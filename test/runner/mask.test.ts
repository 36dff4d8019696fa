import { expect, test } from "vitest";
import { publishable } from "../../src/runner/collect/publishable.ts";
import { mask, secretsIn } from "../../src/runner/support/mask.ts";
import { excerpt } from "../../src/runner/support/text.ts";
import { Transcript } from "../../src/runner/support/transcript.ts";
import type { Result } from "../../src/ticket/result.ts";

const ODD = 'du/mmy "välue" & (more)?>';
const URL = "postgres://shop:dummy%2Fword@db.test/orders";
const LINES = "-----BEGIN DUMMY-----\r\nfirst-dummy-line\r\nsecond-dummy-line\r\n-----END DUMMY-----";
const LONG = Array.from({ length: 40 }, (_, index) => `k${index * 37}`).join("Z");
const base64 = (text: string) => Buffer.from(text).toString("base64");
const wrapped = (text: string) => base64(text).replace(/.{76}/g, "$&\n");

test.each([
  ["as it is", ODD, ODD, /^\*+$/],
  ["in a URL", ODD, encodeURIComponent(ODD), /^\*+$/],
  ["in a form", ODD, new URLSearchParams({ q: ODD }).toString(), /^q=\*+$/],
  ["as Python quotes it", ODD, "du/mmy%20%22v%C3%A4lue%22%20%26%20%28more%29%3F%3E", /^\*+$/],
  ["in JSON", ODD, JSON.stringify(ODD), /^"\*+"$/],
  ["in JSON twice", ODD, JSON.stringify(JSON.stringify(ODD)), /^"\\"\*+\\""$/],
  ["in PHP's JSON", ODD, String.raw`du\/mmy \"v\u00e4lue\" & (more)?>`, /^\*+$/],
  ["in base64", ODD, `is ${base64(ODD)}`, /^is \*+.{0,3}$/],
  ["in base64, after a name", ODD, `Basic ${base64(`name:${ODD}`)}`, /^Basic bmFtZT.?\*+.{0,3}$/],
  ["in base64url", "dummy???>>>???", Buffer.from("dummy???>>>???").toString("base64url"), /^\*+.?$/],
  ["in wrapped base64", LONG, wrapped(`name:${LONG}\n`), /^[*\n]+.{0,8}$/],
  ["over several lines", LINES, "a first-dummy-line\nb second-dummy-line", /^a \*+\nb \*+$/],
  ["with its lines in JSON", LINES, JSON.stringify(LINES), /^"\*+"$/],
  ["as a URL's password", URL, "not dummy%2Fword nor dummy/word", /^not \*+ nor \*+$/],
  [
    "as a short password",
    "redis://:pw1@cache.test",
    "redis://:pw1@other.test pw1",
    /^redis:\/\/\*+other.test pw1$/,
  ],
  ["in a host's name, which loses its case", "Dummy-Key7", "dummy-key7.shop.test", /^\*+\.shop\.test$/],
  ["as a parameter", "Host=db;Password=dummy-word;", "wrong: dummy-word", /^wrong: \*+$/],
  [
    "as a field of JSON",
    '{"user":"shop-user","api_key":"dummy-field"}',
    "shop-user dummy-field",
    /^shop-user \*+$/,
  ],
])(
  "a secret %s is masked, whole or a character at a time, and found in a file",
  (_name, secret, printed, shown) => {
    const transcript = new Transcript({ secrets: [secret] });
    for (const character of printed) transcript.append("stdout", character);

    expect(mask(printed, [secret])).toMatch(shown);
    expect(transcript.end()).toMatch(shown);
    expect(secretsIn(Buffer.from(printed), [secret])).not.toEqual([]);
  },
);

test.each([
  ["postgres://postgres:postgres@localhost/test", "Starting postgres on localhost... [...tests]"],
  ["mysql://shop:password@db.test/shop", "Enter a password"],
  [LINES, "-----BEGIN DUMMY-----"],
])("%j leaves %j alone", (secret, text) => {
  expect([mask(text, [secret]), secretsIn(text, [secret])]).toEqual([text, []]);
});

const BODY = "dummyKeyMaterial0123456789/dummyKeyMaterial+9876543210";
const ACCOUNT = JSON.stringify(
  {
    type: "service_account",
    private_key_id: "0123456789abcdef0123",
    private_key: `-----BEGIN DUMMY KEY-----\n${BODY}\n-----END DUMMY KEY-----\n`,
    token_uri: "https://oauth2.example.test/token",
  },
  null,
  2,
);
const SETTINGS =
  "[default]\n# For tests\nNODE_ENV=production\nDB_PASSWORD=dummy-word\n<user>shop</user>\nfour dummy words here";

test.each([
  [ACCOUNT, '"type": "service_account",', false],
  [ACCOUNT, '"token_uri": "https://oauth2.example.test/token"', false],
  [ACCOUNT, '"private_key": "-----BEGIN DUMMY KEY-----\\nfake\\n-----END DUMMY KEY-----\\n",', false],
  [ACCOUNT, '"private_key_id": "0123456789abcdef0123",', true],
  [ACCOUNT, BODY, true],
  [ACCOUNT, base64(ACCOUNT), true],
  [SETTINGS, "[default]\n# For tests\nNODE_ENV=production\n<user>shop</user>", false],
  [SETTINGS, "DB_PASSWORD=dummy-word", true],
  [SETTINGS, "four dummy words here", true],
  ["type: whole value", "type: whole value", true],
  ["postgres://shop:postgres@db.test/postgres", "postgres://user:postgres@localhost/app", false],
  ["mysql://shop:root@db.test/shop", "mysql://root:root@localhost", false],
])("a file may share the ordinary part of a secret, and no more (%#)", (secret, text, isRefused) => {
  expect(secretsIn(text, [secret]).length > 0).toBe(isRefused);
  expect(mask(text, [secret])).toContain("***");
});

test("secrets that overlap leave nothing of each other", () => {
  expect(mask("<dummy-one-two-three>", ["dummy-one", "dummy-one-two", "one-two-three"])).toBe("<***>");
});

test("what a cut leaves of a secret is masked", () => {
  const cut = excerpt(`${"-".repeat(200)}${LONG}${"-".repeat(900)}${LONG}${"-".repeat(650)}`);

  expect(mask(cut, [LONG])).toMatch(/^-+\*{3}\n\[… \d+ characters cut …\]\n\*{3}-+$/);
  expect(mask(`expected '${LONG.slice(0, 30)}…' to be`, [LONG])).toBe("expected '***…' to be");
});

test("a result is masked in its texts and all of a report, and never in what the server goes by", () => {
  const changes = [{ action: "write", path: "a", mode: "100644", base64: "reported" }];
  const resultWith = (text: string) => ({
    kind: "agent",
    changes,
    calls: [{ outcome: "reported", report: { command: text, [text]: [text] } }],
    leftOut: [{ path: text }],
  });

  expect(publishable(resultWith("reported") as unknown as Result, ["reported"])).toEqual(resultWith("***"));
});
