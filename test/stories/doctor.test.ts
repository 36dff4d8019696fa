import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { type DoctorOptions, examine } from "../../src/cli/doctor/examine.ts";
import {
  ACTION_PATH,
  FIRST_ACTION_PATH,
  installedFiles,
  WORKFLOW_PATH,
} from "../../src/cli/support/installation.ts";
import { gateRuleset } from "../../src/cli/support/ruleset.ts";
import { inProject } from "../runner/programs.ts";
import { at, REPO, startHub } from "../sandbox/hub.ts";
import { temporaryFolder } from "../store/fixtures.ts";
import { slicewise } from "../support/serve.ts";
import { Jobs } from "../support/story/jobs.ts";
import { planOf } from "../support/story/toy-agent.ts";

const GATE = "slicewise / gate";
const CONFIG = ".github/slicewise.yml";

async function startPatient(...settings: Parameters<typeof startHub>) {
  const hub = await startHub(...settings);
  const { app, apiUrl } = hub.standIn;
  const env = {
    APP_ID: `${app.id}`,
    PRIVATE_KEY: app.privateKey,
    WEBHOOK_SECRET: app.webhookSecret,
    GITHUB_API_URL: apiUrl,
  };
  const folder = temporaryFolder();

  /** By check, each as `status: summary fix`. */
  async function doctor(options: DoctorOptions = { poll: true }, variables = {}) {
    await hub.standIn.idle();
    const found: Record<string, string> = {};
    for await (const { check, status, summary, fix } of examine({ ...env, ...variables }, folder, options)) {
      found[check] = `${found[check] ?? ""}${status}: ${summary} ${fix ?? ""}\n`;
    }
    return found;
  }
  const addRuleset = (ruleset: object) =>
    hub.maintainer.request(`POST /repos/${REPO}/rulesets`, { ...ruleset });
  /** Answers for GitHub where the stand-in cannot be brought into the state. */
  const answer = (route: string, status: number, body: unknown) =>
    hub.standIn.intercept((request) =>
      request.route === route ? { when: "before", status, body } : undefined,
    );
  return { ...hub, doctor, addRuleset, answer };
}

function ruleset(name: string, include: string, rules: object[], more = {}) {
  return {
    name,
    enforcement: "active",
    conditions: { ref_name: { include: [include], exclude: [] } },
    rules,
    ...more,
  };
}

test("the App: its key, permissions, events and installation", async () => {
  const manifest = readFileSync(inProject("app.yml"), "utf8")
    .replace("checks: write", "checks: read\n  workflows: write")
    .replace("  - push\n", "");
  const { doctor, standIn, jwt, answer } = await startPatient({}, { manifest });
  expect(await doctor({})).toMatchObject({
    permissions: expect.stringMatching(
      /^fail: The App lacks checks: write\..*\/settings\/apps\/slicewise\/permissions.*\nwarn: The App has workflows: write/,
    ),
    events: expect.stringMatching(/^fail: The App does not subscribe to push\./),
    webhook: expect.stringMatching(/^fail: The App has no webhook\..*--poll/),
    store: expect.stringMatching(/^skip: There is no data file/),
    installation: expect.stringMatching(/^ok/),
    tasks: expect.stringMatching(/^skip: Only the gates are set up/),
  });
  expect(await doctor({}, { APP_ID: "1" })).toEqual({
    "sign-in": expect.stringMatching(/^fail: GitHub did not accept.*Check APP_ID/s),
  });
  expect((await doctor({}, { WEBHOOK_SECRET: "development" }))["sign-in"]).toContain("is a placeholder");
  expect((await doctor({}, { WEBHOOK_SECRET: "" })).webhook).toMatch(/^skip/);

  const unset = { APP_ID: "", PRIVATE_KEY: "", WEBHOOK_SECRET: "" };
  expect((await doctor({}, unset))["sign-in"]).toMatch(
    /^fail: There are no App credentials.*server's folder/,
  );
  for (const status of [0, 503]) {
    answer("/app", status, {});
    expect((await doctor())["sign-in"]).toMatch(
      /^fail: GitHub did not answer.*Check this machine's network/s,
    );
  }

  const { data } = await jwt.apps.getRepoInstallation(at);
  answer("/repos/{owner}/{repo}/installation", 200, {
    ...data,
    permissions: { ...data.permissions, issues: "read" },
  });
  expect((await doctor()).installation).toMatch(
    /^fail: The installation has not accepted issues: write\. Accept/,
  );
  standIn.intercept(undefined);
  standIn.setSuspended(true);
  expect((await doctor()).installations).toMatch(/^fail: An installation is suspended/);
  standIn.setSuspended(false);
  standIn.uninstall(REPO);
  expect((await doctor()).installations).toMatch(
    /^fail: .*no repository\. Install it at .*\/installations\/new/,
  );
  expect((await doctor({ repository: REPO })).installation).toMatch(/^fail: The App is not installed here/);
});

test("deliveries: none yet, refused, recovered, and unreachable", async () => {
  let status = 400;
  const server = createServer((_, response) => response.writeHead(status, { connection: "close" }).end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const { doctor, openIssue } = await startPatient({}, { webhookUrl: `${origin}/?key=hidden` });
  const first = await doctor({});
  expect(first.webhook).toContain(`warn: ${origin}/ does not end in /api/github/webhooks`);
  expect(first.deliveries).toMatch(/^warn: GitHub has sent no webhook/);

  const afterAnEvent = () => openIssue().then(async () => (await doctor({})).deliveries);
  expect(await afterAnEvent()).toMatch(/^fail: 1 of the last 1 failed.*400\. Make WEBHOOK_SECRET equal/);
  status = 200;
  expect(await afterAnEvent()).toMatch(/^warn: 1 of the last 2 failed.*arrived since/);
  await once(server.close(), "close");
  expect(await afterAnEvent()).toMatch(/^fail: .*failed to connect\. Start `slicewise serve`/);
});

test("the gate must be required, and from this App", async () => {
  const { doctor, standIn, addRuleset, answer, maintainer } = await startPatient();
  const gate = async () => (await doctor()).gate;
  expect(await gate()).toMatch(/^fail: main does not require.*gh api 'repos\/acme\/shop\/rulesets'/s);
  standIn.setRules(REPO, { requiredChecks: [{ context: GATE }, { context: "slicewise / UAT" }] });
  expect(await gate()).toMatch(/^fail: .*from any source.*\nfail: `slicewise \/ UAT` is required/);
  standIn.setRules(REPO, { requiredChecks: [{ context: GATE, appId: 7 }] });
  expect(await gate()).toMatch(/^fail: .*from App 7/);

  standIn.setRules(REPO, []);
  const { data } = await maintainer.repos.getBranch({ ...at, branch: "main" });
  for (const [app_id, expected] of [
    [-1, /from any source/],
    [standIn.app.id, /^ok/],
  ] as const) {
    const required_status_checks = {
      enforcement_level: "everyone",
      contexts: [GATE],
      checks: [{ context: GATE, app_id }],
    };
    answer("/repos/{owner}/{repo}/branches/{branch}", 200, {
      ...data,
      protection: { required_status_checks },
    });
    expect(await gate(), "under classic protection").toMatch(expected);
  }
  answer("/repos/{owner}/{repo}/rules/branches/{branch}", 403, {
    message: "Resource not accessible by integration",
  });
  expect(await gate(), "another 403 is not the Free plan").toMatch(/^fail: This could not be checked/);
  standIn.intercept(undefined);
  await addRuleset(gateRuleset(standIn.app.id));
  expect(await gate()).toMatch(/^ok/);
});

test("where pinning the gate needs `statuses: write`, doctor explains the refusal and accepts the grant", async () => {
  const answers = { pinningNeedsStatusWrite: true };
  const refused = await startPatient({}, { answers });
  await expect(refused.addRuleset(gateRuleset(refused.standIn.app.id))).rejects.toThrow(
    "Invalid integration ids",
  );
  expect((await refused.doctor()).gate).toMatch(/Invalid integration ids.*grant it `statuses: write`/);

  const manifest = readFileSync(inProject("app.yml"), "utf8").replace("statuses: read", "statuses: write");
  const { doctor, addRuleset, standIn } = await startPatient({}, { answers, manifest });
  await addRuleset(gateRuleset(standIn.app.id));
  const { gate, permissions } = await doctor();
  expect(`${gate}${permissions}`).toMatch(/^ok.*\nok.*\n$/);
});

test("doctor names limits on pull requests, and says that a failed run can hold up a deploy", async () => {
  const { doctor, standIn } = await startPatient({ files: await installedFiles("verify: [make]") });
  expect(await doctor()).toMatchObject({
    pulls: expect.stringMatching(/^ok/),
    deploys: expect.stringMatching(/^skip: .*head of main.*deploy/),
  });
  standIn.setPullsFrom(REPO, "collaborators");
  expect((await doctor()).pulls).toMatch(/^warn: Only collaborators/);
  standIn.setPullsFrom(REPO, "nobody");
  expect((await doctor()).pulls).toMatch(/^fail: Pull requests are off/);
});

test("on a plan without rulesets the gates are advisory, and nothing fails", async () => {
  const { doctor } = await startPatient({
    hasRulesets: false,
    files: await installedFiles("verify: [make]"),
  });
  const found = await doctor();
  expect(found.gate).toMatch(/^warn: .*the gates are advisory.*paid plan/);
  expect(Object.values(found).join("")).not.toMatch(/^fail/m);
});

test("what tasks need: the config, the workflow, the Action, the label and CI", async () => {
  const files = await installedFiles("_extends: base");
  const { doctor, standIn, commit, maintainer } = await startPatient({ files });
  const base = new Map([[CONFIG, "verify: [make]"]]);
  await standIn.createRepository({ owner: at.owner, name: "base", files: base, collaborators: {} });
  const examined = () => doctor({ repository: REPO, poll: true });
  expect(await examined()).toMatchObject({
    config: expect.stringContaining(`ok: ${CONFIG} over acme/base:${CONFIG}`),
    workflow: expect.stringMatching(/^ok/),
    action: expect.stringMatching(/^ok: .*is current/),
    secret: expect.stringContaining("gh secret set ANTHROPIC_API_KEY --repo acme/shop"),
    issues: expect.stringMatching(/^warn: .*gh label create slicewise/),
    rules: expect.stringMatching(/^ok/),
  });

  const workflow = ".github/workflows/slicewise.yml";
  await commit("main", {
    [workflow]: String(files.get(workflow)).replace(
      "\n        env:\n",
      "$&          CLAUDE_CODE_USE_VERTEX: 1\n",
    ),
  });
  expect(await examined()).toMatchObject({
    workflow: expect.stringMatching(/^fail: .*Vertex AI[^]*id-token: write/),
    secret: expect.stringContaining("gh variable set CLOUD_ML_REGION --repo acme/shop"),
  });
  await commit("main", { [workflow]: String(files.get(workflow)) });

  await maintainer.actions.disableWorkflow({ ...at, workflow_id: "slicewise.yml" });
  await commit("main", {
    [CONFIG]: "verfy: [make]",
    [ACTION_PATH]: "// An Action from before versions.",
    ".github/workflows/ci.yml": "on: { pull_request: { branches: [main] } }\njobs: { test: {} }",
  });
  expect(await doctor({ repository: REPO, poll: true, run: true })).toMatchObject({
    config: expect.stringMatching(/^fail: .*Line 1.*verify/),
    workflow: expect.stringMatching(/^fail: The workflow is disabled\. gh workflow enable/),
    action: expect.stringMatching(/^fail: .*too old.*slicewise init/),
    ci: expect.stringMatching(/^warn: \.github\/workflows\/ci\.yml skips the slices/),
    run: expect.stringMatching(/^skip/),
  });

  await commit("main", { [CONFIG]: "", [ACTION_PATH]: null });
  expect(await examined()).toMatchObject({
    config: expect.stringMatching(/^fail: `verify` is empty/),
    action: expect.stringMatching(/^fail: .*run-ticket is not on the default branch/),
  });
});

test("the first release's Action is usable until the config or the sign-in needs a newer one", async () => {
  const files = await installedFiles("verify: make");
  files.delete(ACTION_PATH);
  files.set(FIRST_ACTION_PATH, "// Slicewise Action 0.1.0 (ticket 1, result 1).");
  const { doctor, commit } = await startPatient({ files });
  expect((await doctor()).action).toMatch(/^warn: .*still works/);

  await commit("main", { [CONFIG]: "verify: make\ncheckout: { history: full }" });
  expect((await doctor()).action).toMatch(/^fail: .*too old for what the config sets.*slicewise init/);

  const workflow = ".github/workflows/slicewise.yml";
  const onVertex = String(files.get(workflow)).replace(
    /^( +)ANTHROPIC_API_KEY:/m,
    '$1CLAUDE_CODE_USE_VERTEX: "1"\n$&',
  );
  await commit("main", { [CONFIG]: "verify: make", [workflow]: onVertex });
  expect((await doctor()).action).toMatch(/^fail: .*too old for Vertex AI.*slicewise init/);
});

test("what proofs and forks need: a command, a check that every pull request gets, an Action and a runner", async () => {
  const files = await installedFiles("proof: { others: true }\ngate: { uat: true }");
  const workflow = ".github/workflows/slicewise.yml";
  files.set(workflow, String(files.get(workflow)).replaceAll("ubuntu-24.04", "[self-hosted, linux]"));
  files.set(ACTION_PATH, "// Slicewise Action 0.1.0 (ticket 2, result 1).");
  const { doctor, standIn } = await startPatient({ files });
  standIn.setRules(REPO, {
    requiredChecks: [{ context: "slicewise / UAT" }, { context: "slicewise / proof" }],
  });
  const found = await doctor();
  expect(found).toMatchObject({
    config: expect.stringMatching(/^fail: `proof.others` is on, but no command/),
    gate: expect.stringContaining("`slicewise / proof` is required, but only some"),
    action: expect.stringMatching(/^warn: .*would refuse to run a fork's code/),
    workflow: expect.stringMatching(/^warn: .*a fork's code can reach that machine's network/),
  });
  expect(found.gate).not.toContain("slicewise / UAT");
});

test("what the repository's files need is named until the config gives it", async () => {
  const { doctor, commit, standIn, answer } = await startPatient({
    files: await installedFiles("verify: make"),
  });
  const workspace = async () => (await doctor({ repository: REPO, poll: true })).workspace;
  expect(await workspace()).toMatch(/^ok/);

  const ci =
    "on: pull_request\njobs: { test: { runs-on: ubuntu-latest, steps: [run: docker build ., run: make test] } }";
  await commit("main", { ".github/workflows/ci.yml": ci });
  expect(await workspace()).toMatch(/^warn: .*need Docker.*docker build \./);

  await commit("main", {
    "pyproject.toml": 'requires = ["hatch-vcs"]\ntest = ["testcontainers"]',
    ".gitattributes": "*.png filter=lfs",
    ".gitmodules": '[submodule "core"]\npath = core\nurl = ../core.git',
    core: "",
  });
  expect((await workspace())?.trim().split("\n")).toEqual([
    expect.stringMatching(/^warn: .*pyproject\.toml has hatch-vcs.*`checkout\.history` to `full`/),
    expect.stringMatching(/^warn: .*`checkout\.submodules` to `true`/),
    expect.stringMatching(/^warn: .*`checkout\.lfs` to `true`/),
    expect.stringMatching(/^warn: .*need Docker.*`docker: true`.*forge its result.*Builders still have no/),
  ]);

  const checkout = "checkout: { history: full, submodules: true, lfs: true }";
  await commit("main", { [CONFIG]: `verify: make\ndocker: true\n${checkout}` });
  expect(await workspace()).toMatch(
    /^warn: The submodule acme\/core is not public.*\n\+ +SLICEWISE_SUBMODULE_TOKEN.*\nwarn: Verification may use Docker\. The code under test can then forge/s,
  );
  const workflow = String((await installedFiles("")).get(WORKFLOW_PATH));
  await commit("main", { [WORKFLOW_PATH]: `env: { SLICEWISE_SUBMODULE_TOKEN: token }\n${workflow}` });
  expect(await workspace()).toMatch(/^warn: Verification may use Docker[^\n]*\n$/);

  await standIn.idle();
  answer("/repos/{owner}/{repo}/git/trees/{tree_sha}", 200, { truncated: true, tree: [] });
  expect(await workspace()).toMatch(
    /^fail: main has more files than GitHub will list.*every task is refused/,
  );
});

test("a base must exist, and the gate and the rules are judged on it", async () => {
  const { doctor, commit, addRuleset, standIn } = await startPatient({
    files: await installedFiles("verify: make\nbase: develop"),
  });
  expect((await doctor()).base).toMatch(/^fail: The config's `base` is develop, but there is no such branch/);

  await commit("develop", { "a.txt": "a" });
  await addRuleset(gateRuleset(standIn.app.id));
  await addRuleset(ruleset("Frozen", "refs/heads/develop", [{ type: "update" }]));
  expect(await doctor()).toMatchObject({
    gate: expect.stringMatching(/^ok: main/),
    base: expect.stringMatching(
      /^fail: develop does not require.*"Slicewise gate on develop".*heads\/develop/s,
    ),
    rules: expect.stringMatching(/^fail: The ruleset "Frozen" restricts updates to develop/),
  });

  await addRuleset(gateRuleset(standIn.app.id, { only: "develop" }));
  expect((await doctor()).base).toMatch(/^ok: develop requires/);
});

test("the owner's config applies, and alone does not ask for tasks", async () => {
  const { doctor, standIn } = await startPatient();
  const files = new Map([[".github/slicewise.yaml", "verify: make"]]);
  await standIn.createRepository({ owner: at.owner, name: ".github", files, collaborators: {} });
  expect(await doctor({ repository: REPO, poll: true })).toMatchObject({
    config: expect.stringContaining("ok: acme/.github:.github/slicewise.yaml is valid"),
    tasks: expect.stringMatching(/^skip/),
  });
});

test("rules that would stop a task are named, and those that it can live with are not", async () => {
  const files = new Map([[CONFIG, "verify: [make]"]]);
  const { doctor, standIn, addRuleset, app, commit } = await startPatient({
    files,
    mergeMethods: ["merge", "rebase"],
  });
  const rules = async () => (await doctor()).rules;
  standIn.setRules(REPO, { signatures: true, approvals: 1 });
  expect(await rules()).toMatch(
    /^ok: Nothing blocks a task\. It will wait for people's approval.*GitHub signs Slicewise's/,
  );
  standIn.setRules(REPO, { signatures: true, linearHistory: true });
  expect(await rules()).toMatch(/^fail: .*no way to merge into main.*Allow squash/);
  standIn.setRules(REPO, { branches: "all", requiredChecks: [{ context: GATE }] });
  expect(await rules()).toMatch(
    /^fail: .*requires checks on Slicewise's branches.*Exclude `slicewise\/\*\*\/\*`[^\n]*\n$/,
  );

  standIn.setRules(REPO, []);
  const creation = [{ type: "creation" }];
  const excluding = (pattern: string) => ({
    conditions: { ref_name: { include: ["~ALL"], exclude: [`refs/heads/${pattern}`] } },
  });
  await addRuleset(ruleset("Excluded", "~ALL", creation, excluding("slicewise/**/*")));
  await addRuleset(ruleset("Keep", "~ALL", [{ type: "deletion" }]));
  expect(await rules()).toMatch(/^ok.*\nwarn: The ruleset "Keep" keeps Slicewise from deleting[^\n]*\n$/);
  const { data: main } = await app.git.getRef({ ...at, ref: "heads/main" });
  const branchOff = (name: string) =>
    app.git.createRef({ ...at, ref: `refs/heads/slicewise/${name}`, sha: main.object.sha });
  await branchOff("1/s1");
  await expect(app.git.deleteRef({ ...at, ref: "heads/slicewise/1/s1" })).rejects.toThrow("Cannot delete");

  await addRuleset(ruleset("Too shallow", "~ALL", creation, excluding("slicewise/**")));
  await addRuleset(ruleset("Frozen", "~DEFAULT_BRANCH", [{ type: "update" }]));
  expect(await rules()).toMatch(
    /^fail: The ruleset "Frozen" restricts updates.*\nfail: The ruleset "Too shallow" keeps Slicewise from creating/s,
  );
  await expect(branchOff("1/s2")).rejects.toThrow("creations being restricted");

  standIn.setRules(REPO, []);
  await addRuleset(
    ruleset("Exempt", "~ALL", creation, {
      bypass_actors: [{ actor_type: "Integration", actor_id: standIn.app.id }],
    }),
  );
  expect(await rules()).toMatch(/^ok[^\n]*\n$/);
  await app.git.deleteRef({ ...at, ref: "heads/slicewise/1/s1" });
  await commit("slicewise", { "a.txt": "a" });
  expect(await rules()).toMatch(/^fail: There is a branch named slicewise/);
});

test.for([
  ["shown", /^fail: The settings and the rules leave no way to merge into main/],
  ["refused", /^ok: Nothing blocks a task.*\nwarn: main has classic protection that GitHub does not show/],
] as const)("classic protection that is %s is judged as the server sees it", async ([answer, verdict]) => {
  const { doctor, commit, maintainer } = await startPatient(
    { mergeMethods: ["merge"], protection: { linearHistory: true } },
    { answers: { classicProtection: answer } },
  );
  await commit("main", { [CONFIG]: "verify: [npm test]" });
  await commit("slicewise", { a: "a" });
  await maintainer.repos.renameBranch({ ...at, branch: "slicewise", new_name: "out-of-the-way" });
  const { rules } = await doctor();
  expect(rules).toMatch(verdict);
  expect(rules, "a former name is no branch").not.toContain("named slicewise");
});

test.each([["--run"], ["not-a-repository"]])("doctor %s is wrong usage", async (argument) => {
  expect(await slicewise(["doctor", argument], {}, temporaryFolder())).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("OWNER/NAME"),
  });
});

test("under a restricted network, --run learns the hosts and then runs with them alone", async () => {
  const jobs = new Jobs({ plan: planOf(), script: {}, folder: temporaryFolder(), onHold() {} });
  jobs.traffic = ({ ticket }) => ({
    asksFor: ticket.network?.mode === "learning" ? ["registry.test"] : ["registry.test", "cdn.test"],
  });
  const files = await installedFiles("verify: 'true'\nnetwork: { mode: restricted }");
  const { doctor } = await startPatient({ files }, { executeRun: jobs.execute });
  expect((await doctor({ repository: REPO, poll: true, run: true, models: false })).run).toMatch(
    /^ok: .* learned these hosts: registry\.test\. \nok: .*\nwarn: .* refused cdn\.test\..*\nnetwork:\n/,
  );
  expect(jobs.runs.map(({ ticket }) => ticket.network)).toEqual([
    { mode: "learning", hosts: [] },
    { mode: "restricted", hosts: ["registry.test"] },
    { mode: "restricted", hosts: ["registry.test"] },
  ]);

  jobs.traffic = ({ ticket }) => ({
    asksFor: ticket.network?.mode === "learning" ? [] : ["cdn.test"],
    isNeeded: true,
  });
  expect((await doctor({ repository: REPO, poll: true, run: true })).run).toMatch(
    /\nfail: verify `true` exited with 1.*refused cdn\.test.*allow:.*cdn\.test/s,
  );
  expect(jobs.runs).toHaveLength(8);
  expect(
    jobs.runs.filter(({ ticket }) => !ticket.network),
    "the models' runs are restricted too",
  ).toEqual([]);
});
