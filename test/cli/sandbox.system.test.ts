import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { Octokit } from "@octokit/rest";
import { expect, test } from "vitest";
import { parseFile } from "../../src/core/config/parse.ts";
import { startSandbox } from "../end-to-end/processes.ts";

const sample = { owner: "owner", repo: "sample" };

test("serves the sample with its task, accounts and agent, and cleans up on a signal", async () => {
  const { child, access } = await startSandbox("--external", "--agent-command", "node examples/agent.mjs");
  const github = new Octokit({ baseUrl: access.api, auth: access.tokens.maintainer });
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
  expect(parseFile(Buffer.from((file.data as { content: string }).content, "base64"))).toMatchObject({
    settings: { verify: ["node --test"], agent: { command: expect.stringContaining(process.cwd()) } },
  });

  const folder = dirname(access.env.DATABASE_URL);
  expect(existsSync(folder)).toBe(true);
  child.kill("SIGINT");
  expect(await child).toMatchObject({ exitCode: 0, stdout: JSON.stringify(access), stderr: "" });
  expect(existsSync(folder)).toBe(false);
});

test("a label starts the task, with the sandbox's own App", async () => {
  const { access } = await startSandbox();
  expect(access.env).toBeUndefined();
  const github = new Octokit({ baseUrl: access.api, auth: access.tokens.maintainer });
  const task = { ...sample, issue_number: 1 };
  await github.issues.addLabels({ ...task, labels: ["slicewise"] });
  const firstAuthor = async () => (await github.issues.listComments(task)).data[0]?.user?.login;
  await expect.poll(firstAuthor, { timeout: 60_000, interval: 100 }).toBe("slicewise[bot]");

  const [cookie = ""] = (await fetch(access.dashboard, { redirect: "manual" })).headers.getSetCookie();
  const page = await fetch(access.dashboard.split("?")[0], { headers: { cookie } });
  expect(await page.text()).toContain("Read fractions");
});
