/** A client that knows only GitHub's API and git. Nothing here may import from src/. */

import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { Octokit } from "@octokit/rest";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { startSandbox, startSlicewise } from "./processes.ts";

const APP = "slicewise[bot]";
const TASK = 1;

test("the sample goes from label to merge, though the server is killed on the way", {
  timeout: 600_000,
}, async () => {
  const folder = await mkdtemp(join(tmpdir(), "slicewise-client-"));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  const { access } = await startSandbox("--external");
  const serve = () => startSlicewise(["serve"], { env: access.env, cwd: folder });
  const github = new Client(access);
  const { api, repo } = github;

  const first = serve();
  await api.issues.addLabels({ ...repo, issue_number: TASK, labels: ["slicewise"] });
  await github.until("a request to act", async () => (await github.labels()).includes("sw:needs-you"));
  if ((await github.labels()).includes("sw:phase/understand")) {
    await github.until("the questions", () => github.isAskedTo("/sw answer", TASK));
    await github.comment(TASK, "/sw answer");
  }
  await github.until("the plan", async () => {
    return (await github.labels()).includes("sw:phase/plan") && github.isAskedTo("/uat accept", TASK);
  });
  expect(await github.subIssues()).toEqual([]);
  await github.comment(TASK, "/uat accept");

  // A run ends while there is no server to hear of it.
  await github.until("a slice's run", async () => (await github.pulls()).length > 0 && github.isRunning());
  first.child.kill("SIGKILL");
  expect((await first.child).signal).toBe("SIGKILL");
  await github.until("the runs to end", async () => !(await github.isRunning()));
  serve();

  const landing = await github.until("the acceptance sheet", async () => {
    const pull = (await github.pulls()).find(({ base }) => base.ref === "main");
    return pull && (await github.isAskedTo("/uat accept", pull.number)) && pull;
  });
  await expect(api.pulls.merge({ ...repo, pull_number: landing.number })).rejects.toMatchObject({
    status: 405,
  });
  await github.comment(landing.number, "/uat accept");
  await github.until("the end", async () => {
    const { data } = await api.issues.get({ ...repo, issue_number: TASK });
    return data.state === "closed" && (await github.labels()).includes("sw:phase/done");
  });

  const slices = await github.subIssues();
  expect(slices.map(({ state }) => state)).toEqual(["closed", "closed", "closed"]);
  const blockers = await Promise.all(slices.map(({ number }) => github.blockersOf(number)));
  expect(blockers).toEqual([[], [], [slices[1]?.number]]);

  const pulls = await github.pulls();
  expect(pulls.map(({ head, base }) => `${head.ref} -> ${base.ref}`).sort()).toEqual([
    "slicewise/1/s1 -> slicewise/1/task",
    "slicewise/1/s2 -> slicewise/1/task",
    "slicewise/1/s3 -> slicewise/1/task",
    "slicewise/1/task -> main",
  ]);
  for (const { head, merged_at: mergedAt } of pulls) {
    expect(mergedAt, `${head.ref} is merged`).toEqual(expect.any(String));
    const gate = await github.check(head.sha, "gate");
    expect(gate?.conclusion, `the gate of ${head.ref}`).toBe("success");
    const wasGreenAtMerge = Date.parse(gate?.completed_at ?? "") <= Date.parse(mergedAt ?? "");
    expect(wasGreenAtMerge, `the gate of ${head.ref} was green when it merged`).toBe(true);
  }

  const { data: remarks } = await api.pulls.listReviewCommentsForRepo({ ...repo, per_page: 100 });
  const bugs = remarks.filter(({ body }) => body.startsWith("**BLOCKER"));
  expect(bugs).toMatchObject([{ path: "src/quantity.js", body: expect.stringContaining("1 1/2") }]);
  const buggyCommit = bugs[0]?.original_commit_id ?? "";
  expect((await github.check(buggyCommit, "BLOCKER"))?.conclusion).toBe("failure");
  expect((await github.check(buggyCommit, "gate"))?.conclusion).toBe("failure");
  expect(pulls.map(({ head }) => head.sha)).not.toContain(buggyCommit);

  const { data: issues } = await api.issues.listForRepo({ ...repo, state: "all" });
  expect(issues, "the task, three slices and four pull requests").toHaveLength(8);
  for (const { number } of issues) {
    const said = await github.said(number);
    expect(said, `nothing is said twice on #${number}`).toEqual([...new Set(said)]);
  }
  const tickets = (await github.runs()).map((run) => run.display_title);
  expect(tickets, "no ticket runs twice").toEqual([...new Set(tickets)]);

  const remote = Object.assign(new URL(access.git), { username: "visitor", password: access.tokens.visitor });
  const env = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  await execa("git", ["clone", "--branch=main", remote.href, "clone"], { cwd: folder, env });
  const inClone = execa({ cwd: join(folder, "clone"), env });
  const node = process.execPath;
  const tests = await inClone`${node} --test --test-reporter=tap`;
  expect(tests.stdout).toContain("# fail 0");
  expect((await inClone`git ls-files test`).stdout.split("\n")).toHaveLength(4);
  await writeFile(join(folder, "cake.txt"), "Cake\nServes 4\n1 1/2 cup sugar\n250 g flour\n");
  const list = await inClone`${node} bin/pantry.js shop ../cake.txt recipes/bread.txt`;
  expect(list.stdout).toBe("2 eggs\n1.25 kg flour\n600 ml milk\n1.5 cup sugar\n2 tsp yeast");
});

class Client {
  readonly api: Octokit;
  readonly repo: { owner: string; repo: string };

  constructor(access: { api: string; repo: string; tokens: { maintainer: string } }) {
    const log = { debug() {}, info() {}, warn() {}, error() {} };
    this.api = new Octokit({ baseUrl: access.api, auth: access.tokens.maintainer, log });
    const [owner = "", repo = ""] = access.repo.split("/");
    this.repo = { owner, repo };
  }

  until<Value>(what: string, look: () => Promise<Value>) {
    return vi.waitUntil(look, { timeout: 400_000, interval: 250 }).catch(async (cause: unknown) => {
      const [status] = await this.said(TASK);
      throw new Error(`Gave up waiting for ${what}. The status is:\n${status}`, { cause });
    });
  }

  async comment(issue_number: number, body: string) {
    await this.api.issues.createComment({ ...this.repo, issue_number, body });
  }

  /** The App's comments, without their hidden markers. */
  async said(issue_number: number) {
    const { data } = await this.api.issues.listComments({ ...this.repo, issue_number, per_page: 100 });
    return data
      .filter(({ user }) => user?.login === APP)
      .map(({ body = "" }) => body.replaceAll(/<!--.*?-->/gs, ""));
  }

  async isAskedTo(command: string, number: number) {
    if (!(await this.labels()).includes("sw:needs-you")) return false;
    return (await this.said(number)).some((body) => body.includes("@maintainer") && body.includes(command));
  }

  async labels() {
    const { data } = await this.api.issues.listLabelsOnIssue({ ...this.repo, issue_number: TASK });
    return data.map(({ name }) => name);
  }

  async subIssues() {
    return (await this.api.issues.listSubIssues({ ...this.repo, issue_number: TASK })).data;
  }

  async blockersOf(issue_number: number) {
    const { data } = await this.api.issues.listDependenciesBlockedBy({ ...this.repo, issue_number });
    return data.map(({ number }) => number);
  }

  async pulls() {
    return (await this.api.pulls.list({ ...this.repo, state: "all" })).data;
  }

  async runs() {
    const { data } = await this.api.actions.listWorkflowRunsForRepo({ ...this.repo, per_page: 100 });
    return data.workflow_runs;
  }

  async isRunning() {
    return (await this.runs()).some(({ status }) => status !== "completed");
  }

  async check(ref: string, name: string) {
    const { data } = await this.api.checks.listForRef({
      ...this.repo,
      ref,
      check_name: `slicewise / ${name}`,
    });
    return data.check_runs[0];
  }
}
