import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, expect, test } from "vitest";
import { anchorPaths } from "../../src/cli/support/agent-command.ts";

const folder = mkdtempSync(join(tmpdir(), "slicewise it's $here-"));
mkdirSync(join(folder, "run"));
for (const file of ["agent.mjs", "my agent.py", "run/agent.sh"]) writeFileSync(join(folder, file), "");
afterAll(() => rmSync(folder, { recursive: true }));

test.each([
  ["node agent.mjs --fast", ["node", join(folder, "agent.mjs"), "--fast"]],
  ["./run/agent.sh", [join(folder, "run/agent.sh")]],
  ['python3 "my agent.py"', ["python3", join(folder, "my agent.py")]],
  ["uv run missing.py /bin/sh", ["uv", "run", "missing.py", "/bin/sh"]],
  ["agent.mjs 'see agent.mjs'", ["agent.mjs", "see agent.mjs"]],
])("the shell reads %s with its files anchored", async (command, words) => {
  const { stdout } = await execa("sh", ["-c", `printf '%s\\n' ${anchorPaths(command, folder)}`]);
  expect(stdout.split("\n")).toEqual(words);
});
