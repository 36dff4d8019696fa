import { generateKeyPairSync } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readSettings } from "../../src/cli/support/serve-settings.ts";
import { temporaryFolder } from "../store/fixtures.ts";

const pem = generateKeyPairSync("rsa", { modulusLength: 2048 })
  .privateKey.export({ type: "pkcs1", format: "pem" })
  .toString();
const required = { APP_ID: "42", PRIVATE_KEY: pem, WEBHOOK_SECRET: "3f9a1c7e5b2d8f604a1e" };

function read(variables: Record<string, string | undefined>, folder = temporaryFolder()) {
  return readSettings({ ...required, ...variables }, folder);
}

test("three variables are enough, and a blank one counts as unset", () => {
  expect(read({ PORT: "", DATABASE_URL: " " })).toEqual({
    appId: 42,
    privateKey: pem.trim(),
    webhookSecret: required.WEBHOOK_SECRET,
    databaseUrl: "./slicewise.db",
    host: "localhost",
    port: 3000,
    sweepSeconds: 60,
    writeGapMs: 1000,
    logLevel: "info",
    logFormat: "pretty",
  });
});

test("a dashboard token that could be guessed is refused", () => {
  expect(() => read({ SLICEWISE_DASHBOARD_TOKEN: "hunter2" })).toThrow(/DASHBOARD_TOKEN is shorter.*openssl/);
});

test(".env fills in what the environment leaves out", () => {
  const folder = temporaryFolder();
  writeFileSync(
    join(folder, ".env"),
    `# The App\nAPP_ID=7\nPORT=8080\nPRIVATE_KEY="${pem}"\nGITHUB_API_URL=https://ghe.invalid/api/v3/\n`,
  );
  expect(read({ PRIVATE_KEY: undefined, SLICEWISE_WRITE_GAP_MS: "0" }, folder)).toMatchObject({
    appId: 42,
    port: 8080,
    privateKey: pem.trim(),
    apiUrl: "https://ghe.invalid/api/v3",
    writeGapMs: 0,
  });
});

test.each([
  ["in base64", { PRIVATE_KEY: Buffer.from(pem).toString("base64") }],
  ["with escaped newlines", { PRIVATE_KEY: pem.replaceAll("\n", "\\n") }],
  ["on one line", { PRIVATE_KEY: pem.replaceAll("\n", " ") }],
  ["as a path", { PRIVATE_KEY: undefined, PRIVATE_KEY_PATH: "app.pem" }],
])("the private key may be given %s", (_, variables) => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, "app.pem"), pem);
  expect(read(variables, folder).privateKey.trim()).toBe(pem.trim());
});

test.each([
  [undefined, "is not set"],
  ["   ", "is not set"],
  ["development", "is a placeholder"],
  ["<your-webhook-secret-here>", "is a placeholder"],
  ["CHANGE_ME_CHANGE_ME_123", "is a placeholder"],
  ["3f9a1c7e5b2d8f6", "is shorter than 16 characters"],
  ["x".repeat(40), "only repeats a few characters"],
])("the webhook secret %j is refused, with the fix", (WEBHOOK_SECRET, cause) => {
  expect(() => read({ WEBHOOK_SECRET })).toThrow(new RegExp(`WEBHOOK_SECRET ${cause}.*openssl rand -hex 32`));
});

test.each([
  ["APP_ID", "Iv1.8a61f9b3a7aba766"],
  ["PORT", "65536"],
  ["LOG_LEVEL", "loud"],
  ["GITHUB_API_URL", "ghe.invalid:8443"],
  ["GHE_HOST", "ghe.invalid"],
  ["SLICEWISE_SWEEP_SECONDS", "-1"],
  ["SLICEWISE_WRITE_GAP_MS", "1s"],
  ["PRIVATE_KEY", "-----BEGIN RSA PRIVATE KEY-----\ncut short\n-----END RSA PRIVATE KEY-----"],
])("a bad %s is refused by name", (name, value) => {
  expect(() => read({ [name]: value })).toThrow(new RegExp(`^Slicewise cannot start:\\n- ${name} [^\\n]+$`));
});

test("a key pasted into PRIVATE_KEY_PATH is refused without being repeated", () => {
  expect(() => read({ PRIVATE_KEY: undefined, PRIVATE_KEY_PATH: pem })).toThrow(
    /^[^\n]+\n- PRIVATE_KEY_PATH [^\n]+$/,
  );
});

test("every problem is listed at once", () => {
  expect(() => readSettings({ PORT: "x" }, temporaryFolder())).toThrow(
    /APP_ID.*\n- WEBHOOK_SECRET.*\n- PORT.*\n- Neither PRIVATE_KEY/,
  );
});

test("polling needs no webhook secret and ignores one, but needs the sweep", () => {
  const poll = (variables: object) =>
    readSettings({ ...required, ...variables }, temporaryFolder(), { poll: true });
  expect(poll({ WEBHOOK_SECRET: undefined }).webhookSecret).toBeUndefined();
  expect(poll({}).webhookSecret).toBeUndefined();
  expect(() => poll({ SLICEWISE_SWEEP_SECONDS: "0" })).toThrow("with --poll");
});
