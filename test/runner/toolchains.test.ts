import { beforeEach, expect, test } from "vitest";
import { startPostgres } from "../support/postgres.ts";
import { startOrigin, verifyTicket } from "./origin.ts";
import { inProject, need, needBubblewrap } from "./programs.ts";

beforeEach(needBubblewrap);

test("a pnpm workspace whose tests need PostgreSQL passes verification under isolation", async (context) => {
  await using database = await startPostgres(context);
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
