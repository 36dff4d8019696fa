/** The sample task on the stand-in, in real time, served by real `slicewise serve` processes. */

import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Octokit } from "@octokit/rest";
import { respond } from "../../../examples/agent/respond.mjs";
import { sampleDeferral, sampleProject } from "../../../src/cli/site/sample.ts";
import { CONFIG_PATH } from "../../../src/cli/support/installation.ts";
import { ROLES } from "../../../src/core/model/roles.ts";
import { NO_LIMITS } from "../../../src/sandbox/meter.ts";
import { type StandIn, startStandIn } from "../../../src/sandbox/stand-in.ts";
import { inProject } from "../../runner/programs.ts";
import { Jobs } from "../../support/story/jobs.ts";
import { type AgentInput, planOf } from "../../support/story/toy-agent.ts";
import { Maintainer, SAMPLE, SELF, TASK } from "./maintainer.ts";
import { Relay } from "./relay.ts";
import { Servers } from "./servers.ts";

/** It only catches a hang. */
const STUCK_AFTER_MS = 300_000;

const sampleAgent = async (input: AgentInput) => (await respond(input)).report;

export interface PlayOptions {
  readonly env?: Record<string, string>;
  /** In place of the built one. */
  readonly cli?: string;
  /** Answers a comment the moment it is there, without waiting for `sw:needs-you`. */
  readonly isHasty?: boolean;
  /** Jobs and the maintainer wait until the server rests, so that a restart skips no label or status. */
  readonly isUnhurried?: boolean;
}

export type Play = Awaited<ReturnType<typeof setUp>>;

/** Everything is ready, but no server runs and the task has no label. */
export async function setUp({ env, cli, isHasty = false, isUnhurried = false }: PlayOptions = {}) {
  const folder = await mkdtemp(join(tmpdir(), "slicewise-faults-"));
  const script = Object.fromEntries(ROLES.map((role) => [role, sampleAgent]));
  const jobs = new Jobs({ plan: planOf(), script, folder, onHold() {} });
  // The sample's agent reads the code.
  jobs.takesShortcuts = false;
  jobs.hold(() => isUnhurried);
  const maintainer = new Maintainer(await sampleDeferral(), isHasty);
  let lastEventAt = Date.now();
  const github = await startStandIn({
    limits: NO_LIMITS,
    manifest: await readFile(inProject("app.yml"), "utf8"),
    executeRun: jobs.execute,
    onEvent({ name, payload }) {
      lastEventAt = Date.now();
      maintainer.hear(name, payload);
    },
  });
  const api = await addSample(github);
  const servers = new Servers(folder, cli, {
    APP_ID: `${github.app.id}`,
    PRIVATE_KEY: github.app.privateKey,
    WEBHOOK_SECRET: github.app.webhookSecret,
    GITHUB_API_URL: github.apiUrl,
    SLICEWISE_SWEEP_SECONDS: "5",
    SLICEWISE_WRITE_GAP_MS: "0",
    ...env,
  });
  const relay = new Relay(() => servers.nextWebhookUrl());
  github.setWebhookUrl(await relay.listen());

  const say = (issue_number: number, body: string) =>
    api.issues.createComment({ ...SAMPLE, issue_number, body });

  async function ownComments() {
    const { data } = await api.issues.listComments({ ...SAMPLE, issue_number: TASK, per_page: 100 });
    return data.filter(({ user }) => user?.login === SELF).map(({ body = "" }) => body);
  }

  /** Meanwhile, the maintainer answers whatever is asked. */
  async function until(isReached: () => unknown): Promise<void> {
    while (!(await isReached())) {
      if (!isUnhurried || (await servers.areAtRest())) {
        if (isUnhurried) for (const resume of jobs.held.values()) resume();
        for (const { number, body } of maintainer.takeReplies()) await say(number, body);
      }
      const trouble = servers.crash ?? (Date.now() > lastEventAt + STUCK_AFTER_MS && "The task is stuck.");
      if (trouble) {
        const said = await ownComments();
        throw new Error([trouble, said[0], said.slice(1).at(-1), servers.log().slice(-3000)].join("\n\n"));
      }
      await sleep(100);
    }
  }

  return {
    github,
    api,
    jobs,
    servers,
    relay,
    say,
    ownComments,
    until,
    label: () => api.issues.addLabels({ ...SAMPLE, issue_number: TASK, labels: ["slicewise"] }),
    async finish() {
      await until(() => maintainer.isTaskClosed);
      await until(async () => github.isIdle() && (await servers.areAtRest()));
    },
    async [Symbol.asyncDispose]() {
      await servers.close();
      await github.close();
      relay.close();
      await rm(folder, { recursive: true, force: true });
    },
  };
}

/** Gives the maintainer's client. */
async function addSample(github: StandIn): Promise<Octokit> {
  const { files, task } = await sampleProject();
  // With time for every hunk, the sheet is the same however loaded the machine is.
  files.set(CONFIG_PATH, `${files.get(CONFIG_PATH) as string}limits: { hunkSeconds: 900 }\n`);
  const { token } = github.createAccount("maintainer");
  await github.createRepository({
    owner: SAMPLE.owner,
    name: SAMPLE.repo,
    files,
    collaborators: { maintainer: "admin" },
    requiredChecks: [{ context: "slicewise / gate", appId: github.app.id }],
  });
  const api = new Octokit({ baseUrl: github.apiUrl, auth: token });
  await api.issues.create({ ...SAMPLE, ...task });
  return api;
}
