import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join, resolve } from "node:path";
import { execaNode } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { temporaryFolder } from "../store/fixtures.ts";

const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });

/** The variables for an App that is installed nowhere, on a GitHub that answers with `status`. */
async function variables(status = 200) {
  const github = createServer((request, response) => {
    const app = request.url === "/app" ? { id: 42, slug: "slicewise" } : [];
    response.writeHead(status, { "content-type": "application/json" });
    response.end(JSON.stringify(status === 200 ? app : { message: "Bad credentials" }));
  });
  await once(github.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void github.close());
  return {
    APP_ID: "42",
    PRIVATE_KEY: privateKey.export({ type: "pkcs1", format: "pem" }).toString(),
    WEBHOOK_SECRET: "3f9a1c7e5b2d8f604a1e",
    GITHUB_API_URL: `http://127.0.0.1:${(github.address() as AddressInfo).port}`,
    HOST: "127.0.0.1",
    PORT: "0",
  };
}

function serve(env: Record<string, string>, cwd = temporaryFolder()) {
  const server = execaNode(resolve("dist/cli/main.js"), ["serve"], {
    cwd,
    env,
    extendEnv: false,
    reject: false,
  });
  let log = "";
  server.stdout.on("data", (chunk) => {
    log += chunk;
  });
  onTestFinished(async () => {
    server.kill("SIGKILL");
    await server;
  });
  const listening = () =>
    vi.waitFor(() => expect(log).toContain("Listening for webhooks at http://127.0.0.1:"), 60_000);
  return { server, listening };
}

test("it refuses Probot's default secret, with the message alone, before it makes any file", async () => {
  const folder = temporaryFolder();
  const { exitCode, stderr } = await serve({ ...(await variables()), WEBHOOK_SECRET: "development" }, folder)
    .server;
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/^Slicewise cannot start:\n- WEBHOOK_SECRET is a placeholder[^\n]+$/);
  expect(readdirSync(folder)).toEqual([]);
});

test.each(["utf8", "utf16le"] as const)("it reads a .env in %s with a byte-order mark", async (encoding) => {
  const folder = temporaryFolder();
  const settings = Object.entries({ DATABASE_URL: "mine.db", ...(await variables()) });
  const text = settings.map(([name, value]) => `${name}="${value}"\n`).join("");
  writeFileSync(join(folder, ".env"), `\uFEFF${text}`, encoding);
  const { server, listening } = serve({ HOST: "127.0.0.1", PORT: "0" }, folder);
  await listening();
  server.kill("SIGTERM");
  await server;
  expect(readdirSync(folder)).toEqual([".env", "mine.db"]);
});

test("it refuses a stray line in .env by its number, before it makes any file", async () => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, ".env"), "My settings\nDATABASE_URL=mine.db\n");
  const { exitCode, stderr } = await serve(await variables(401), folder).server;
  expect(stderr).toContain(".env: line 1 is not NAME=VALUE");
  expect([exitCode, readdirSync(folder)]).toEqual([1, [".env"]]);
});

test("it says so when GitHub does not accept the key", async () => {
  const { exitCode, stderr } = await serve(await variables(401)).server;
  expect(exitCode).toBe(1);
  expect(stderr).toMatch(/Cannot sign in to GitHub as the App .*Bad credentials.*Check APP_ID/);
});

test.each(["SIGTERM", "SIGINT"] as const)("%s ends it cleanly, with its data in one file", async (signal) => {
  const folder = temporaryFolder();
  const { server, listening } = serve(await variables(), folder);
  await listening();
  server.kill(signal);
  expect((await server).exitCode).toBe(0);
  expect(readdirSync(folder)).toEqual(["slicewise.db"]);
});

test("a second server on one data file is refused until the first has died", async () => {
  const [env, folder] = [await variables(), temporaryFolder()];
  const first = serve(env, folder);
  await first.listening();
  expect(await serve(env, folder).server).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("another Slicewise server has it open"),
  });
  first.server.kill("SIGKILL");
  await first.server;
  await serve(env, folder).listening();
});
