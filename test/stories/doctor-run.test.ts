/** `doctor --run` on sound and broken installations, with the real runner, its proxy, and a model mock. */

import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { type DoctorOptions, examine } from "../../src/cli/doctor/examine.ts";
import { installedFiles } from "../../src/cli/support/installation.ts";
import { gateRuleset } from "../../src/cli/support/ruleset.ts";
import { runJob } from "../../src/runner/run.ts";
import type { RunRequest } from "../../src/sandbox/executor.ts";
import { RESULT_ARTIFACT, RESULT_FILE } from "../../src/ticket/result.ts";
import { inProject } from "../runner/programs.ts";
import { at, REPO, startHub } from "../sandbox/hub.ts";
import { temporaryFolder } from "../store/fixtures.ts";
import { freePort } from "../support/free-port.ts";
import { InstantClock } from "../support/instant-clock.ts";
import { type ModelReply, startModelMock } from "../support/model-mock.ts";
import { SUB } from "../support/vendors-mock.ts";

const TOKEN = `ghp_${"a1B2c3".repeat(6)}`;

type Hub = Awaited<ReturnType<typeof startHub>>;

interface Installation {
  config?: string;
  /** The agent job's variables, beside the model's address and key. `url` is a server that refuses every identity. */
  env?: (url: string) => Record<string, string>;
  /** Programs that come first on each job's PATH, as shell scripts. */
  programs?: { agent?: Record<string, string>; verify?: Record<string, string> };
  installsClaude?: boolean;
  isolation?: string;
  /** What the provider says to each model. */
  replies?: Record<string, ModelReply>;
  /** Takes a job's place, unless it gives false. */
  job?: (request: RunRequest) => unknown;
  webhookStatus?: number;
  prepare?: (hub: Hub) => unknown;
  options?: DoctorOptions;
}

/** Takes webhooks, and plays GitHub's OIDC issuer and a token service that trusts nobody. */
async function startServer(webhookStatus: number) {
  const jwt = `e30.${Buffer.from(JSON.stringify({ sub: SUB })).toString("base64url")}.signature`;
  const server = createServer(({ url = "" }, response) => {
    const status = url.startsWith("/oidc") ? 200 : url.startsWith("/v1/oauth") ? 401 : webhookStatus;
    response.writeHead(status, { connection: "close" }).end(JSON.stringify(status === 200 && { value: jwt }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

async function examineInstallation(installation: Installation) {
  const { config = "verify: 'true'", isolation = "off", programs, replies } = installation;
  const said: string[] = [];
  vi.spyOn(console, "error").mockImplementation((line) => void said.push(line));
  await using model = await startModelMock((request) => replies?.[request.model] ?? { text: "Hello." });
  const url = await startServer(installation.webhookStatus ?? 200);

  const pushes: string[] = [];
  async function executeRun(request: RunRequest) {
    if (request.event) return void pushes.push(request.ref);
    const { id: ticketId = "", blob = "", kind = "" } = request.inputs;
    request.skipJob(kind === "agent" ? "verify" : "agent");
    if (installation.job && installation.job(request) !== false) return;
    const job = request.startJob(kind, { contents: "read", actions: "read" });
    const bin = join(folder, `bin-${kind}`);
    const signIn = {
      ANTHROPIC_BASE_URL: model.url,
      ANTHROPIC_API_KEY: model.key,
      ...installation.env?.(url),
    };
    const { result, passed } = await runJob({
      ...request,
      ticketId,
      blob,
      kind,
      token: job.token,
      checkoutDir: folder,
      tempDir: join(folder, ticketId),
      env: { PATH: `${bin}${delimiter}${process.env.PATH}`, ...(kind === "agent" && signIn) },
      agentPaths: installation.installsClaude ? {} : { claude: inProject("test/cli/fake-cli-agent.mjs") },
      isolation,
      clock: new InstantClock(),
      log() {},
    });
    await job.uploadArtifact(RESULT_ARTIFACT, new Map([[RESULT_FILE, Buffer.from(JSON.stringify(result))]]));
    job.finish(passed ? "success" : "failure");
  }

  const folder = temporaryFolder();
  for (const [kind, scripts] of Object.entries(programs ?? {})) {
    mkdirSync(join(folder, `bin-${kind}`));
    for (const [name, script] of Object.entries(scripts))
      writeFileSync(join(folder, `bin-${kind}`, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  const files = await installedFiles(config);
  files.set(".github/workflows/ci.yml", "on: [push, pull_request]\njobs: { test: {} }");
  const hub = await startHub(
    { files },
    {
      webhookUrl: `${url}/api/github/webhooks`,
      executeRun,
    },
  );
  const { app, apiUrl } = hub.standIn;
  await hub.maintainer.request(`POST /repos/${REPO}/rulesets`, { ...gateRuleset(app.id) });
  await installation.prepare?.(hub);
  await hub.standIn.idle();

  const env = {
    APP_ID: `${app.id}`,
    PRIVATE_KEY: app.privateKey,
    WEBHOOK_SECRET: app.webhookSecret,
    GITHUB_API_URL: apiUrl,
  };
  const found: Record<string, string> = {};
  const failed = new Set<string>();
  const options = { repository: REPO, run: true, ...installation.options };
  for await (const { check, status, summary, fix } of examine(env, folder, options)) {
    found[check] = `${found[check] ?? ""}${status}: ${summary}${fix ? ` Fix: ${fix}` : ""}\n`;
    if (status === "fail") failed.add(check);
  }
  const branches = (await hub.maintainer.repos.listBranches(at)).data.map(({ name }) => name);
  return { ...hub, found, failed: [...failed], said, branches, pushes, requests: model.requests };
}

test("a sound installation passes, says its cost before and after, and is left as it was", async () => {
  const { found, failed, said, branches, pushes, requests, maintainer, sent } = await examineInstallation({
    config: `setup: touch built\nverify: test -f built -a ! -e slicewise-doctor\nprices: { opus: { input: 100, output: 500 } }`,
    prepare: ({ commit }) =>
      commit("slicewise/0/task", { left: "By a run that was interrupted." }, "[skip ci]"),
  });
  expect(failed, JSON.stringify(found, null, 1)).toEqual([]);
  expect(Object.entries(found).slice(-9)).toEqual(
    Object.entries({
      check: /^ok: A check was posted, and read back/,
      branch: /^ok: slicewise\/0\/task was made/,
      opening: /^ok: .* open issues\.\nok: .* open pull requests\.\n$/,
      models: /^ok: claude with sonnet as builder.*\nok: .*opus as planner.*\nok: .*haiku as scribe.*\n$/,
      cost: /^ok: The calls cost \$0\.02, and were capped at \$0\.75\./,
      builder: /^ok: The commands passed in a builder's job/,
      isolation: /^warn: The job `verify` ran without isolation.*\nwarn: The job `agent` ran without/,
      arrivals: /^ok: The last \d+ arrived/,
      run: /^ok: setup `touch built` passed\.\nok: verify/,
    }).map(([check, pattern]) => [check, expect.stringMatching(pattern)]),
  );
  expect(said[0]).toMatch(/^Making 3 model calls.*\$0\.25 or 5 turns.*\$0\.75\.$/);
  expect(requests.map(({ model }) => model).sort()).toEqual(["haiku", "opus", "sonnet"]);

  expect(branches).toEqual(["main"]);
  expect(pushes.filter((ref) => ref.includes("slicewise"))).toEqual([]);
  expect((await maintainer.issues.listForRepo({ ...at, state: "all" })).data).toEqual([]);
  const { commit } = (await maintainer.repos.getBranch({ ...at, branch: "main" })).data;
  const own = sent("check_run.created").filter(({ check_run }) => /slicewise/i.test(check_run.name));
  expect(own.map(({ check_run: { name, head_sha } }) => [name, head_sha === commit.sha])).toEqual([
    ["Slicewise doctor (not a gate)", false],
  ]);
});

const refusing =
  (routes: Record<string, string>) =>
  ({ standIn }: Hub) =>
    standIn.intercept(({ method, route }) => {
      const message = routes[`${method} ${route?.replace("/repos/{owner}/{repo}/", "")}`];
      return message ? { when: "before", status: 403, body: { message } } : undefined;
    });

function endWith(request: RunRequest, steps: Record<string, "success" | "failure" | "skipped">) {
  const job = request.startJob(request.inputs.kind ?? "", {});
  for (const [name, end] of Object.entries({ "Set up job": "success" as const, ...steps }))
    job.endStep(name, end);
  job.finish("failure");
}

/** Most rows break several things at once, and `fails` has every check that fails, so none may hide another. */
const BROKEN: [name: string, Installation, fails: Record<string, RegExp>, others?: Record<string, RegExp>][] =
  [
    [
      "no key, a red base, and a server that refuses webhooks",
      {
        config: `verify: echo red; printf %s%s ${TOKEN.slice(0, 9)} ${TOKEN.slice(9)}; false`,
        env: () => ({ ANTHROPIC_API_KEY: "" }),
        webhookStatus: 400,
      },
      {
        models:
          /^fail: .*sonnet.*opus.*haiku.*: There is no model key.* Fix: Add the secret ANTHROPIC_API_KEY.*\n$/,
        arrivals: /Fix: Make WEBHOOK_SECRET equal/,
        run: /exited with 1\.\n\| red\n\| \[Withheld: [^\n]*Fix: Make it pass on the default branch/,
      },
      { cost: /cost \$0\.00,/, builder: /^skip: What fails under `run`/ },
    ],
    [
      "a wrong key, and a tool for `setup` that works only in the verify job",
      {
        config: "setup: our-tool\nverify: 'true'",
        env: () => ({ ANTHROPIC_API_KEY: "dummy-key-that-was-revoked" }),
        programs: { verify: { "our-tool": "true" }, agent: { "our-tool": `echo ${TOKEN}; exit 127` } },
      },
      {
        models: /refused the key \(401\)\.\n\| .*invalid x-api-key.* Fix: .*ANTHROPIC_API_KEY/,
        builder:
          /setup `our-tool` exited with 127\.\n\| \[Withheld: [^\n]*Fix: Give the job `agent` .* the toolchain steps/s,
      },
    ],
    [
      "the retention rule, an unknown model, a gateway that rejects a field, and a tool for `verify` that one job has",
      {
        config: "verify: our-tool\nmodels: { small: hiaku }",
        programs: { verify: { "our-tool": "true" } },
        replies: {
          opus: { status: 400, message: "This model requires data retention." },
          hiaku: { status: 404, message: "model: hiaku" },
          sonnet: { status: 400, message: "context_management: Extra inputs are not permitted" },
        },
      },
      {
        models:
          /sonnet.*Extra inputs.*Fix: .*CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS.*opus.*Fix: .*large: claude-opus-5-5.*hiaku.*does not know the model.*Fix: .*`models`/s,
        builder: /verify `our-tool` exited with 127.*Fix: Give the job `agent`/s,
      },
    ],
    [
      "a refused schema, a model with no tools, a custom agent that breaks its contract, and a dead service",
      {
        config: `verify: 'true'\nservices: { web: { port: ${await freePort()}, run: exit 3, health: { command: 'false' } } }\nroles: { reviewer: { agent: { command: 'echo {\\"report\\":{}}' } } }`,
        replies: {
          opus: { status: 400, message: "tools.0.input_schema: maxItems is not supported by this model" },
          sonnet: { text: "No tools." },
        },
      },
      {
        models:
          /sonnet.*its shell did not make the file.*opus.*refused the report's schema.*Fix: Choose.*\nok: .*haiku.*as reviewer: .*does not fit its schema.*vote/s,
        run: /^fail: The service web is down.*Fix: Mend it/s,
      },
    ],
    [
      "a refused identity exchange, and branches, checks and pull requests that the App may not write",
      {
        env: (url) => ({
          ANTHROPIC_API_KEY: "",
          ANTHROPIC_BASE_URL: url,
          ANTHROPIC_FEDERATION_RULE_ID: "fdrl_1",
          ANTHROPIC_ORGANIZATION_ID: "org-1",
          ANTHROPIC_SERVICE_ACCOUNT_ID: "svac_1",
          ACTIONS_ID_TOKEN_REQUEST_URL: `${url}/oidc`,
          ACTIONS_ID_TOKEN_REQUEST_TOKEN: "dummy-token-that-mints-others",
        }),
        prepare(hub) {
          refusing({ "PATCH git/refs/{ref}": "Protected branch", "POST check-runs": "Not accessible" })(hub);
          hub.standIn.setPullsFrom(REPO, "nobody");
        },
      },
      {
        pulls: /Pull requests are off/,
        check: /refused to post a check.*Fix: Grant `checks: write`/,
        branch: /refused to move a branch \(403\): Protected branch Fix: Check that no rule/,
        opening:
          /^ok: .*\nfail: GitHub refused to open a pull request.*Fix: Check that the repository's settings/,
        models: new RegExp(`refused to sign the job in.*Fix: Check the federation rule.*sub "${SUB}"`, "s"),
      },
    ],
    [
      "a CLI that cannot be installed, and a ruleset that would keep the branch",
      {
        installsClaude: true,
        programs: { agent: { npm: "echo E403 from the mirror; exit 1" } },
        prepare: ({ maintainer }) =>
          maintainer.request(`POST /repos/${REPO}/rulesets`, {
            name: "Keep",
            enforcement: "active",
            conditions: { ref_name: { include: ["~ALL"], exclude: [] } },
            rules: [{ type: "deletion" }],
          }),
      },
      { models: /could not be installed\.\n\| E403 from the mirror Fix: .*SLICEWISE_CLAUDE_PATH/ },
      { branch: /^skip: A commit was made\. No branch was/ },
    ],
    [
      "no bubblewrap",
      { isolation: "on", programs: { agent: { bwrap: "exit 1" }, verify: { bwrap: "exit 1" } } },
      { models: /Nothing was run.*Fix: Use a Linux runner with bubblewrap/s, builder: /with bubblewrap/ },
      { isolation: /^warn: The job `verify` ran without isolation.*Fix: .*bubblewrap/ },
    ],
    [
      "a step that fails before the Action, and full artifact storage",
      {
        job: (request) =>
          request.inputs.kind === "verify"
            ? endWith(request, { "Set up Go": "failure", "Run the ticket": "skipped" })
            : endWith(request, { "Run the ticket": "success", "Upload the result": "failure" }),
      },
      {
        models: /Fix: .*artifact storage is not full/,
        builder: /artifact storage/,
        run: /Fix: .*at the step "Set up Go", before Slicewise's Action ran/,
      },
      { cost: /an unknown amount/ },
    ],
    [
      "a model with no price",
      { config: "verify: 'true'\nmodels: { large: team-large }" },
      {},
      { cost: /^warn: .*no price for `team-large`.* Fix: Set `prices:/ },
    ],
    [
      "a policy that bars dispatch, and no right to write contents or issues",
      {
        options: { poll: true },
        prepare: refusing({
          "POST actions/workflows/{workflow_id}/dispatches": "Barred",
          "POST git/trees": "No",
          "POST issues": "No",
        }),
      },
      {
        branch: /refused to make a commit.*Fix: Check the App's permissions/,
        opening: /^fail: GitHub refused to create a sub-issue.*\nok/,
        models: /refused to start the workflow: Barred Fix: .*settings\/actions lets this App/,
        builder: /Barred/,
        run: /Barred/,
      },
      { check: /^skip/, arrivals: /^skip/, cost: /cost \$0\.00,/ },
    ],
  ];

test.for(BROKEN)("%s", async ([, installation, fails, others]) => {
  const { found, failed, branches } = await examineInstallation(installation);
  for (const [check, pattern] of Object.entries({ ...fails, ...others }))
    expect(found[check]).toMatch(pattern);
  expect(failed.filter((check) => check !== "deliveries")).toEqual(Object.keys(fails));
  expect(branches).toEqual(["main"]);
});
