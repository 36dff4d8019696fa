import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { Octokit } from "@octokit/rest";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { parseConfig } from "../../src/core/config/parse.ts";

const BIN = "dist/cli/main.js";
const sample = { owner: "owner", repo: "sample" };
const patiently = { timeout: 60_000, interval: 100 };

function start(args: string[], env = {}) {
  const child = execa(process.execPath, [BIN, ...args], { env, reject: false });
  onTestFinished(async () => {
    child.kill();
    await child;
  });
  return { child };
}

async function startSandbox(...flags: string[]) {
  const { child } = start(["sandbox", "--json", ...flags]);
  const line = await child.iterable()[Symbol.asyncIterator]().next();
  if (line.done) throw new Error((await child).stderr);
  const access = JSON.parse(line.value);
  return { child, access, github: new Octokit({ baseUrl: access.api, auth: access.tokens.maintainer }) };
}

test("serves the sample with its task, accounts and agent, and cleans up on a signal", async () => {
  const { child, access, github } = await startSandbox(
    "--external",
    "--agent-command",
    "node examples/agent.mjs",
  );
  expect(Object.keys(access.tokens)).toEqual(["maintainer", "developer", "visitor", "coderabbitai[bot]"]);

  const issues = await github.issues.listForRepo(sample);
  expect(issues.data).toMatchObject([{ number: 1, state: "open", labels: [] }]);
  const labels = await github.issues.listLabelsForRepo(sample);
  expect(labels.data.map(({ name }) => name).sort()).toEqual([
    "slicewise",
    "slicewise:afk",
    "slicewise:light",
  ]);
  for (const [username, permission] of Object.entries({
    maintainer: "admin",
    developer: "write",
    visitor: "read",
  })) {
    const { data } = await github.repos.getCollaboratorPermissionLevel({ ...sample, username });
    expect(data.permission).toBe(permission);
  }
  const file = await github.repos.getContent({ ...sample, path: ".github/slicewise.yml" });
  expect(parseConfig(Buffer.from((file.data as { content: string }).content, "base64"))).toMatchObject({
    config: { verify: ["node --test"], agent: { command: expect.stringContaining(process.cwd()) } },
  });

  const folder = dirname(access.env.DATABASE_URL);
  expect(existsSync(folder)).toBe(true);
  child.kill("SIGINT");
  expect(await child).toMatchObject({ exitCode: 0, stdout: JSON.stringify(access), stderr: "" });
  expect(existsSync(folder)).toBe(false);
});

test.each([
  ["its own App", []],
  ["an external App, given only the printed variables", ["--external"]],
])("a label starts the task with %s", async (_name, flags) => {
  const { access, github } = await startSandbox(...flags);
  if (access.env) start(["serve"], access.env);
  const task = { ...sample, issue_number: 1 };
  await github.issues.addLabels({ ...task, labels: ["slicewise"] });
  await vi.waitFor(async () => {
    expect((await github.issues.listComments(task)).data[0]?.user?.login).toBe("slicewise[bot]");
  }, patiently);
});
