/** A new user's way from an empty folder to a gated pull request, in a real browser and with the real gh. */

import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import type { Diagnosis } from "../../src/cli/doctor/verdict.ts";
import type { NextStep } from "../../src/cli/init/next-steps.ts";
import { createWorkflowExecutor } from "../../src/sandbox/actions/engine/workflow-executor.ts";
import { UNPACED_LIMITS } from "../../src/sandbox/meter.ts";
import { startStandIn } from "../../src/sandbox/stand-in.ts";
import { axeFindings, sharedChromium } from "../dashboard/chromium.ts";
import { inProject } from "../runner/programs.ts";
import { need, needBubblewrap } from "../support/need.ts";
import { temporaryFolder } from "../store/fixtures.ts";
import { PATIENTLY, slicewise } from "../support/serve.ts";
import { openTerminal } from "../support/terminal.ts";

const REPO = "acme/greeter";
const GATE = "slicewise / gate";

const newPage = sharedChromium();

async function startGitHub() {
  const github = await startStandIn({
    limits: UNPACED_LIMITS,
    manifest: null,
    executeRun: createWorkflowExecutor(),
  });
  onTestFinished(() => github.close());
  const [maintainer, developer] = [github.createAccount("maintainer"), github.createAccount("developer")];
  const { gitUrl } = await github.createRepository({
    owner: "acme",
    name: "greeter",
    files: new Map([
      ["package.json", JSON.stringify({ scripts: { test: "sh test/all.sh" } })],
      ["test/all.sh", "test -f package.json\n"],
      ["old.txt", "old\n"],
    ]),
    collaborators: { maintainer: "admin", developer: "write" },
  });
  return { github, maintainer, developer, gitUrl };
}

test("from an empty folder, through registration, init and doctor, to a gated pull request", {
  timeout: 600_000,
}, async (context) => {
  need(context, "gh", "--version");
  needBubblewrap(context);
  const page = await newPage(context);
  const { github, maintainer, developer, gitUrl } = await startGitHub();

  const data = temporaryFolder();
  const settings = {
    GITHUB_API_URL: github.apiUrl,
    HOST: "127.0.0.1",
    PORT: "0",
    SLICEWISE_WRITE_GAP_MS: "0",
    SLICEWISE_DASHBOARD_TOKEN: "5c1e9a7b3d0f4e6a8b2c",
  };
  const server = slicewise(["serve"], settings, data);
  onTestFinished(async () => {
    server.kill("SIGKILL");
    await server;
  });
  let log = "";
  for (const stream of [server.stdout, server.stderr]) stream.on("data", (chunk) => void (log += chunk));
  const logged = (text: string) => vi.waitFor(() => expect(log).toContain(text), PATIENTLY);
  await logged("\n");
  const link = new URL(/open (http\S+)/.exec(log)?.[1] ?? log);

  async function press(name: string) {
    await page.getByRole("button", { name }).click();
    await page.waitForLoadState();
  }
  await page.setExtraHTTPHeaders({ authorization: `token ${maintainer.token}` });
  await page.goto(link.href);
  await page.getByLabel("Organization").fill("acne");
  await page.getByLabel("Public URL").fill(link.origin);
  expect(await axeFindings(page)).toEqual([]);
  await press("Continue");
  expect(await axeFindings(page)).toEqual([]);
  await press("Continue on GitHub");
  // GitHub knows no such organization. The way back must lead to the answers as they were typed.
  await page.goBack();
  expect(await page.innerText("dl")).toContain("acne");
  await page.getByRole("link", { name: "Change the answers" }).click();
  expect(await page.getByLabel("Public URL").inputValue()).toBe(link.origin);
  await page.getByLabel("Organization").fill("acme");
  await press("Continue");
  await press("Continue on GitHub");
  await press("Create GitHub App for acme");
  const initCommand: string = await page.getByText("slicewise init").textContent();
  await logged(`Listening for webhooks at ${link.origin}/api/github/webhooks`);
  await page.reload();
  expect(await page.getByRole("link", { name: "The dashboard" }).getAttribute("href")).toBe("dashboard");
  for (const path of ["/", "/registered?state=another", link.pathname])
    expect((await fetch(`${link.origin}${path}`)).url).toBe(`${link.origin}/dashboard`);
  await page.goto(await page.getByRole("link", { name: "Install it" }).getAttribute("href"));
  await page.getByLabel(REPO).check();
  await press("Install");
  await page.close();
  expect(readdirSync(data)).toEqual(expect.arrayContaining([".env", "slicewise.db"]));
  expect(log).not.toContain(github.app.webhookSecret);

  const { clone, env, type } = await openTerminal(gitUrl, maintainer.token);
  const init = await slicewise([...initCommand.split(" ").slice(1), "--json"], env, clone);
  const { steps } = JSON.parse(init.stdout) as { steps: NextStep[] };
  const follow = (step: string) => type(steps.find(({ id }) => id === step)?.commands.join("\n") ?? "false");
  // A scripted agent, so that the task calls no model.
  const agent = { command: `node '${inProject("test/cli/one-slice-agent.mjs")}'` };
  appendFileSync(join(clone, ".github/slicewise.yml"), `agent: ${JSON.stringify(agent)}\n`);
  await follow("commit");
  await github.idle();

  // With no variable at all: registration has left what it needs in the folder.
  const before = await slicewise(["doctor", "--json"], {}, data);
  const problems = (JSON.parse(before.stdout).checks as Diagnosis[]).filter(({ fix }) => fix !== null);
  expect(problems.map(({ status, check }) => `${status} ${check}`)).toEqual(["fail gate", "warn issues"]);
  expect(before.exitCode).toBe(1);
  await follow("ruleset");
  expect(problems[1]?.fix).toBe(`gh label create slicewise --repo ${REPO}`);
  await follow("label");
  const after = await slicewise(["doctor", gitUrl, "--run"], {}, data);
  expect(after.stdout).toMatch(/ok +run +verify `npm test` passed\.\n\n\d+ passed, 0 warned, 0 failed\.$/);
  expect(after.stdout).toMatch(/as builder: It gave a valid report.*as scout: It gave a valid report/s);
  expect(after.exitCode).toBe(0);

  const api = (path: string, init = {}, { token } = maintainer) =>
    fetch(`${github.apiUrl}/repos/${REPO}/${path}`, {
      ...init,
      headers: { authorization: `token ${token}` },
    });
  const untilBodyHas = (path: string, text: string) =>
    vi.waitFor(async () => expect(await (await api(path)).text(), log).toContain(text), PATIENTLY);
  await type('gh issue create --title "Greet" --body "It should say hello."');
  await type("gh issue edit 1 --add-label slicewise");
  await untilBodyHas("issues/1/labels", "sw:phase/");
  await type('gh issue comment 1 --body "/sw stop"');
  await untilBodyHas("issues/1/comments", "Stopped by");

  await type("git switch -c greet && echo hello > old.txt && git commit -am Greet && git push origin greet");
  await type("gh api 'repos/{owner}/{repo}/pulls' -f title=Greet -f head=greet -f base=main");
  const untilGateIs = (conclusion: string) =>
    untilBodyHas(`commits/greet/check-runs?check_name=${GATE}`, `"conclusion":"${conclusion}"`);
  await untilGateIs("success");
  await type('gh pr comment 2 --body "blocker: it greets nobody"');
  await untilGateIs("failure");
  await untilBodyHas("issues/2/labels", "sw:severity/blocker");
  const rows: Record<string, string>[] = JSON.parse(await type("gh pr checks 2 --json name,bucket"));
  expect(Object.fromEntries(rows.map(({ name, bucket }) => [name, bucket]))).toEqual({
    "slicewise / BLOCKER": "fail",
    "slicewise / IMPORTANT": "pass",
    "slicewise / MINOR": "pass",
    [GATE]: "fail",
  });
  const merge = () => api("pulls/2/merge", { method: "PUT" }, developer);
  const refused = await merge();
  expect([refused.status, await refused.text()]).toEqual([405, expect.stringContaining(GATE)]);

  await type('gh pr comment 2 --body "/sw waive B1 It greets everyone."');
  await untilGateIs("success");
  expect(await type("gh pr checks 2 --required")).toMatch(/^slicewise \/ gate\tpass[^\n]*$/);
  expect((await merge()).status).toBe(200);
});
