import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openDatabase } from "../../src/store/drivers/database.ts";
import { latch, payload } from "../app/harness.ts";
import { temporaryFolder, temporaryStore } from "../store/fixtures.ts";
import { startPostgres } from "../support/postgres.ts";
import { PATIENTLY, slicewise, startServer } from "../support/serve.ts";

const PRIVATE_KEY = generateKeyPairSync("rsa", { modulusLength: 2048 })
  .privateKey.export({ type: "pkcs1", format: "pem" })
  .toString();
const WEBHOOK_SECRET = "3f9a1c7e5b2d8f604a1e";
const TOKEN = `ghs_${"A1b2".repeat(9)}`;

const opened = (number: number) =>
  payload({ action: "opened", pull_request: { number, head: { ref: "topic" } } });

/** A GitHub that signs the App in, and then fails every request with an error that quotes its token. */
async function startGitHub(beforeFailing = async () => {}) {
  const github = createServer(({ url = "", headers }, response) => {
    const reply = (status: number, body: object) =>
      void response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (url === "/app") return reply(200, { id: 42, slug: "slicewise" });
    if (url.endsWith("/access_tokens"))
      return reply(201, { token: TOKEN, expires_at: "2099-01-01T00:00:00Z" });
    void beforeFailing().then(() => reply(400, { message: `Cannot parse ${headers.authorization}` }));
  });
  await once(github.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void github.close());
  const GITHUB_API_URL = `http://127.0.0.1:${(github.address() as AddressInfo).port}`;
  return { APP_ID: "42", PRIVATE_KEY, WEBHOOK_SECRET, GITHUB_API_URL, SLICEWISE_SWEEP_SECONDS: "0" };
}

async function deliveriesIn(url: string) {
  const db = await openDatabase(url);
  const rows = await db.selectFrom("deliveries").select("id").execute();
  await db.destroy();
  return rows.map(({ id }) => id).sort();
}

test("a backup is made through a private socket while the server runs, and without one after it dies", async () => {
  const folder = temporaryFolder();
  const server = await startServer(await startGitHub(), folder, "umask 0");
  const backup = (...args: string[]) => slicewise(["backup", ...args], {}, folder);
  const modeOf = (path: string) => (statSync(join(folder, path)).mode & 0o777).toString(8);

  expect(await server.deliver("first", "pull_request", opened(1))).toBe(200);
  expect(JSON.parse((await backup("running.gz", "--json")).stdout)).toEqual({
    file: "running.gz",
    rows: expect.any(Number),
  });
  expect(["slicewise.db.control", "slicewise.db.control/socket", "running.gz"].map(modeOf)).toEqual([
    "700",
    "600",
    "600",
  ]);
  expect(readdirSync(join(folder, "slicewise.db.control"))).toEqual(["socket"]);
  expect((await server.get("/backup")).status).toBe(404);
  expect((await server.get("/dashboard")).status, "the dashboard is off without a token").toBe(404);
  expect(await server.deliver("second", "pull_request", opened(2))).toBe(200);

  await server.stop("SIGKILL");
  expect((await backup("stopped.gz")).stdout).toMatch(/^Wrote \d+ rows to stopped.gz/);
  for (const [name, ids] of [
    ["running", ["first"]],
    ["stopped", ["first", "second"]],
  ] as const) {
    const restore = await slicewise(
      ["backup", "--restore", `${name}.gz`],
      { DATABASE_URL: `${name}.db` },
      folder,
    );
    expect(restore.stdout).toMatch(/^Restored \d+ rows/);
    expect(await deliveriesIn(join(folder, `${name}.db`))).toEqual(ids);
  }
});

test("a data file that was deleted under its server can still be backed up", async () => {
  const folder = temporaryFolder();
  await startServer(await startGitHub(), folder);
  rmSync(join(folder, "slicewise.db"));
  expect((await slicewise(["backup", "saved.gz"], {}, folder)).stdout).toMatch(/^Wrote \d+ rows/);
});

test("a backup of a damaged ledger is written and restored, but neither passes for sound", async () => {
  const folder = temporaryFolder();
  const db = await openDatabase(join(folder, "slicewise.db"));
  await db.insertInto("ledger").values({ repository: 1, number: 7, seq: 1, at: 1, event: "{" }).execute();
  await db.destroy();
  const told = {
    exitCode: 1,
    stdout: expect.stringContaining(" 1 rows"),
    stderr: expect.stringMatching(/already damaged.*ledger of 1#7 is not JSON.*earlier backup/),
  };
  expect(await slicewise(["backup", "b.gz"], {}, folder)).toMatchObject(told);
  expect(await slicewise(["backup", "--restore", "b.gz"], { DATABASE_URL: "new" }, folder)).toMatchObject(
    told,
  );
});

test("a backup never overwrites a file, and never makes up a store", async () => {
  const folder = temporaryFolder();
  const missing = await slicewise(["backup", "copy.gz"], {}, folder);
  expect([missing.exitCode, missing.stderr]).toEqual([
    1,
    expect.stringMatching(/no data file .*DATABASE_URL/),
  ]);
  expect(readdirSync(folder)).toEqual([]);

  await (await openDatabase(join(folder, "slicewise.db"))).destroy();
  const before = readFileSync(join(folder, "slicewise.db"));
  expect((await slicewise(["backup", "slicewise.db"], {}, folder)).stderr).toContain("it exists already");
  expect(readFileSync(join(folder, "slicewise.db")).equals(before)).toBe(true);
});

test("the metrics name nothing private, and the log is JSON with no secret even at trace", async () => {
  const SLICEWISE_METRICS_TOKEN = "7d1e0b9c4a6f2e8d5c3b";
  const env = { ...(await startGitHub()), SLICEWISE_METRICS_TOKEN, LOG_LEVEL: "trace", LOG_FORMAT: "json" };
  const server = await startServer({ ...env, SLICEWISE_SWEEP_SECONDS: "600" }, temporaryFolder());
  await server.deliver("guid", "pull_request", opened(4711));
  await vi.waitFor(
    () => expect(server.log()).toMatch(/Failed reconciling 1#4711.*token \[hidden\]/),
    PATIENTLY,
  );

  for (const path of ["/healthz", "/readyz"]) expect((await server.get(path)).status).toBe(200);
  expect((await server.get("/metrics")).status).toBe(401);
  expect((await server.get("/metrics", { authorization: "Bearer wrong" })).status).toBe(401);
  const metrics = await (
    await server.get("/metrics", { authorization: `Bearer ${SLICEWISE_METRICS_TOKEN}` })
  ).text();
  expect(metrics).toContain('slicewise_webhook_seconds_count{status="200"} 1');
  expect(metrics).toMatch(/^slicewise_failures_total\{kind="error"\} [1-9]/m);
  expect(new Set(metrics.match(/\w+(?==")/g))).toEqual(new Set(["le", "status", "kind"]));
  expect(metrics).not.toMatch(/owner|sample|maintainer/);

  expect(await server.stop("SIGTERM")).toBe(0);
  const log = server.log();
  for (const line of log.trim().split("\n")) expect(JSON.parse(line)).toHaveProperty("level");
  for (const secret of [TOKEN, "eyJ", WEBHOOK_SECRET, SLICEWISE_METRICS_TOKEN, PRIVATE_KEY.slice(40, 80)])
    expect(log).not.toContain(secret);
});

test("a delivery that the handlers refuse is logged once, and no payload is logged even at trace", async () => {
  const env = { ...(await startGitHub()), LOG_LEVEL: "trace", LOG_FORMAT: "json" };
  const server = await startServer(env, temporaryFolder());
  expect(await server.deliver("guid", "pull_request", payload({ note: "private words" }))).toBe(400);
  expect(await server.stop("SIGTERM")).toBe(0);

  const lines = server.log().trim().split("\n");
  expect(lines.map((line) => JSON.parse(line)).filter(({ level }) => level >= 40)).toEqual([
    expect.objectContaining({
      msg: expect.stringContaining("Failed storing the pull_request delivery guid"),
    }),
  ]);
  expect(server.log()).not.toContain("private words");
});

test("SIGTERM closes the port at once, and waits for the work under way", async () => {
  const [asked, answer, folder] = [latch(), latch(), temporaryFolder()];
  const env = await startGitHub(() => {
    asked.open();
    return answer.opened;
  });
  const server = await startServer(env, folder);
  await server.deliver("guid", "pull_request", opened(1));
  await asked.opened;
  const stopped = server.stop("SIGTERM");
  await vi.waitFor(() => expect(server.get("/readyz")).rejects.toThrow("fetch failed"), PATIENTLY);
  answer.open();
  expect(await stopped).toBe(0);
  const { keys } = await temporaryStore(join(folder, "slicewise.db"));
  expect(await keys.get({ repository: 1, number: 1 })).toMatchObject({ doneSeq: 1, attempts: 1 });
});

test("when the disk fills up, only what was stored is acknowledged, and the server says it is not ready", async () => {
  const folder = temporaryFolder();
  // No file may grow past this many blocks.
  const server = await startServer(await startGitHub(), folder, "ulimit -f 800");
  const acknowledged: string[] = [];
  let status = 200;
  for (let count = 100; status === 200; count++) {
    status = await server.deliver(`guid-${count}`, "pull_request", opened(1));
    if (status === 200) acknowledged.push(`guid-${count}`);
  }
  expect(status).toBe(500);
  expect(acknowledged).not.toEqual([]);
  await vi.waitFor(async () => expect((await server.get("/readyz")).status).toBe(503), PATIENTLY);
  expect((await server.get("/healthz")).status).toBe(200);
  await server.stop("SIGKILL");
  expect(await deliveriesIn(join(folder, "slicewise.db"))).toEqual(acknowledged);
});

test("while PostgreSQL is down nothing is acknowledged, and the server carries on when it is back", async (context) => {
  await using postgres = await startPostgres(context);
  const DATABASE_URL = postgres.url.replace("@", ":p%40ssw0rd-9c4a@");
  const env = { ...(await startGitHub()), DATABASE_URL, SLICEWISE_TAKEOVER_SECONDS: "3" };
  const server = await startServer(env, temporaryFolder());
  const isReady = (status: number) =>
    vi.waitFor(async () => expect((await server.get("/readyz")).status).toBe(status), PATIENTLY);
  expect(await server.deliver("before", "pull_request", opened(1))).toBe(200);

  await postgres.whileDown(async () => {
    expect(await server.deliver("during", "pull_request", opened(2))).toBe(500);
    await isReady(503);
    expect((await server.get("/healthz")).status).toBe(200);
  });

  await isReady(200);
  expect(await server.deliver("after", "pull_request", opened(3))).toBe(200);
  await vi.waitFor(() => expect(server.log()).toContain("reconciling 1#3"), PATIENTLY);
  expect(await server.stop("SIGTERM")).toBe(0);
  expect(await deliveriesIn(postgres.url)).toEqual(["after", "before"]);
  expect(server.log()).not.toContain("ssw0rd");
});
