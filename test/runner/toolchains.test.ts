import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { beforeEach, expect, test } from "vitest";
import { startOrigin, verifyTicket } from "./origin.ts";
import { inProject, need, needBubblewrap } from "./programs.ts";

const DEBIAN_POSTGRES = "/usr/lib/postgresql";
const [version] = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
const postgres = (program: string) => (version ? join(DEBIAN_POSTGRES, version, "bin", program) : program);
const NOBODY = 65534;

/** The job's service, on loopback. */
async function startPostgres() {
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
  await run("initdb", "--no-sync", "--no-locale", "--auth=trust", "--username=tests");
  await run("pg_ctl", "start", "--log=log", "-o", `-h 127.0.0.1 -p ${port} -k ${dir}`);
  return {
    url: `postgres://tests@127.0.0.1:${port}/postgres`,
    async [Symbol.asyncDispose]() {
      await run("pg_ctl", "stop", "--mode=immediate");
      rmSync(dir, { recursive: true });
    },
  };
}

beforeEach(needBubblewrap);

test("a pnpm workspace whose tests need PostgreSQL passes verification under isolation", async (context) => {
  need(context, postgres("initdb"), "--version");
  await using database = await startPostgres();
  await using origin = await startOrigin({
    "package.json": JSON.stringify({ private: true }),
    "pnpm-workspace.yaml": "packages: [packages/*]\nupdateNotifier: false\n",
    "packages/db/package.json": JSON.stringify({ name: "db", version: "1.0.0" }),
    "packages/db/index.js": `exports.query = (sql) =>
      require("node:child_process").execFileSync("psql", ["-Atc", sql, process.env.DATABASE_URL]).toString().trim();`,
    "packages/shop/package.json": JSON.stringify({
      name: "shop",
      dependencies: { db: "workspace:*" },
      scripts: { test: "node total.test.js" },
    }),
    "packages/shop/total.test.js": 'console.log("total:", require("db").query("select 40 + 2"));',
  });
  const ticket = verifyTicket(origin.head, {
    setup: ["pnpm install --offline --no-frozen-lockfile"],
    commands: ["pnpm --recursive test"],
    env: ["DATABASE_URL"],
  });
  const env = {
    PATH: `${inProject("test/tools/node_modules/.bin")}:${process.env.PATH}`,
    DATABASE_URL: database.url,
  };
  const { result, passed, log } = await origin.run(ticket, { env, isolation: "on" });

  expect(log).toContain("run isolated");
  expect(result.commands.at(-1).output).toContain("total: 42");
  expect(passed).toBe(true);
});

test("a Python repository passes verification, red then green, under isolation", async (context) => {
  need(context, "python3", "--version");
  await using origin = await startOrigin({ "cart.py": "def total(prices):\n    return 0\n" });
  const head = origin.commit({
    "cart.py": "def total(prices):\n    return sum(prices)\n",
    "test_cart.py": [
      "import unittest, cart",
      "class Total(unittest.TestCase):",
      "    def test_sum(self):",
      "        self.assertEqual(cart.total([40, 2]), 42)",
    ].join("\n"),
  });
  const ticket = verifyTicket(head, {
    commands: ["python3 -m unittest"],
    proof: { base: origin.head, testFiles: ["test_cart.py"], command: "python3 -m unittest test_cart" },
  });
  const { result, passed, log } = await origin.run(ticket, { isolation: "on" });

  expect(log).toContain("run isolated");
  expect(result.commands[1]).toMatchObject({
    stage: "proof-base",
    output: expect.stringContaining("0 != 42"),
  });
  expect(passed).toBe(true);
});
