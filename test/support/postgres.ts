import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import pg from "pg";
import { afterAll, type TestContext } from "vitest";
import { need, offPath } from "./need.ts";

const DEBIAN_POSTGRES = offPath("/usr/lib/postgresql");
const [version] = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
const postgres = (program: string) => (version ? join(DEBIAN_POSTGRES, version, "bin", program) : program);
const NOBODY = 65534;

/** A server on loopback that trusts everyone. Where there is none to start, it skips the test. */
export async function startPostgres(context: Pick<TestContext, "skip">) {
  need(context, postgres("initdb"), "--version");
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");

  const dir = mkdtempSync(join(tmpdir(), "slicewise-postgres-"));
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : null;
  if (user) chownSync(dir, user.uid, user.gid);
  const run = (program: string, ...args: string[]) =>
    execa(postgres(program), ["-D", "data", ...args], { cwd: dir, ...user });
  const start = () => run("pg_ctl", "start", "--log=log", "-o", `-F -h 127.0.0.1 -p ${port} -k ${dir}`);
  const crash = () => run("pg_ctl", "stop", "--mode=immediate");
  await run("initdb", "--no-sync", "--no-locale", "--encoding=UTF8", "--auth=trust", "--username=tests");
  await start();

  const urlOf = (database: string) => `postgres://tests@127.0.0.1:${port}/${database}`;
  let databases = 0;
  return {
    url: urlOf("postgres"),
    async createDatabase(options = "") {
      const name = `test_${++databases}`;
      await query(urlOf("postgres"), `create database ${name} ${options}`);
      return urlOf(name);
    },
    async whileDown(act: () => Promise<void>) {
      await crash();
      await act().finally(start);
    },
    async [Symbol.asyncDispose]() {
      await crash();
      rmSync(dir, { recursive: true });
    },
  };
}

/** One server for a test file, started when a test first asks for it. */
export function sharedPostgres() {
  let server: Awaited<ReturnType<typeof startPostgres>> | undefined;
  afterAll(() => server?.[Symbol.asyncDispose]());
  return async (context: Pick<TestContext, "skip">) => (server ??= await startPostgres(context));
}

export async function query(url: string, text: string): Promise<any[]> {
  const client = new pg.Client(url);
  await client.connect();
  return client
    .query(text)
    .then(({ rows }) => rows)
    .finally(() => client.end());
}
