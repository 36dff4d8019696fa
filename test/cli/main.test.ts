import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { execaNode } from "execa";
import { expect, test } from "vitest";
import { variablesSchema } from "../../src/cli/support/serve-settings.ts";

const slicewise = (...args: string[]) => execaNode(resolve("dist/cli/main.js"), args, { reject: false });

test("--version prints the package's version", async () => {
  const { version } = JSON.parse(readFileSync("package.json", "utf8"));
  expect(await slicewise("--version")).toMatchObject({ exitCode: 0, stdout: version });
});

test("--help lists the commands", async () => {
  const { exitCode, stdout } = await slicewise("--help");
  expect(exitCode).toBe(0);
  for (const command of ["serve", "backup", "try", "sandbox", "config", "findings"])
    expect(stdout).toContain(`\n  ${command} `);
});

test("serve --help names every variable that the server reads or the manual mentions", async () => {
  const section = readFileSync("docs/run/server.md", "utf8").split("## Variables")[1] ?? "";
  const names = [...section.matchAll(/`(?!GHE_HOST)([A-Z_]+)`/g)].map(([, name = ""]) => name);
  const { stdout } = await slicewise("serve", "--help");
  expect(names).toContain("APP_ID");
  const all = [...names, ...Object.keys(variablesSchema.shape)];
  expect(all.filter((name) => !stdout.includes(name))).toEqual([]);
});

test.each([
  [[], "Usage: slicewise"],
  [["serv"], "Did you mean serve?"],
  [["serve", "--fast"], "unknown option '--fast'"],
  [["try", "--yes", "--mode", "fast"], "full, light, afk"],
  [["try", ".", "--yes", "--sample", "small"], "--sample has its own repository"],
  [["report", "--last", "0"], "from 1 to 1000"],
  [["report", "shop"], "OWNER/NAME"],
  [["config", "check"], "missing required argument"],
])("wrong usage (%j) exits with 2", async (args, message) => {
  expect(await slicewise(...args)).toMatchObject({
    exitCode: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});
