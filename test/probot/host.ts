/** What the tests of Slicewise in someone else's Probot share. */

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { Octokit } from "@octokit/rest";
import { type Options, Probot } from "probot";
import { onTestFinished } from "vitest";
import { createSlicewise, type SlicewiseOptions } from "../../src/index.ts";
import { UNPACED_LIMITS } from "../../src/sandbox/meter.ts";
import { type StandInOptions, startStandIn } from "../../src/sandbox/stand-in.ts";
import { inProject } from "../runner/programs.ts";
import { temporaryFolder } from "../store/fixtures.ts";

export const AT = { owner: "owner", repo: "words" };

/** The stand-in, with a repository that can run tasks and has pull request 1 open. */
export async function startGitHub(options: Partial<StandInOptions> = {}) {
  const manifest = readFileSync(inProject("app.yml"), "utf8");
  const github = await startStandIn({
    limits: UNPACED_LIMITS,
    manifest,
    executeRun: async () => {},
    ...options,
  });
  onTestFinished(() => github.close());
  await github.createRepository({
    owner: AT.owner,
    name: AT.repo,
    files: new Map([
      [".github/slicewise.yml", "verify: [sh test.sh]\nagent: { command: toy }\n"],
      [".github/workflows/slicewise.yml", readFileSync(inProject("templates/slicewise.yml"), "utf8")],
    ]),
    collaborators: { maintainer: "admin" },
    requiredChecks: [{ context: "slicewise / gate", appId: github.app.id }],
  });
  const maintainer = new Octokit({ baseUrl: github.apiUrl, auth: github.createAccount("maintainer").token });
  const commit = {
    branch: "topic",
    files: new Map([["word.txt", "word\n"]]),
    message: "Add",
    by: "maintainer",
  };
  const head = await github.commitFiles("owner/words", commit);
  await maintainer.pulls.create({ ...AT, title: "Add a word", head: "topic", base: "main" });
  return {
    github,
    maintainer,
    head,
    raiseBlocker: () =>
      maintainer.issues.createComment({ ...AT, issue_number: 1, body: "BLOCKER: it loses words" }),
    async gate(this: void) {
      const { data } = await maintainer.checks.listForRef({
        ...AT,
        ref: head,
        check_name: "slicewise / gate",
      });
      return data.check_runs[0]?.conclusion;
    },
  };
}

/** A Probot with its own Octokit, retries and throttle. */
export function plainProbot(
  app: { id: number; privateKey: string; webhookSecret: string },
  options: Options,
) {
  const { id: appId, privateKey, webhookSecret: secret } = app;
  return new Probot({ appId, privateKey, secret, logLevel: "fatal", ...options });
}

/** With no sweep, only a handler can set work off. */
export function variables() {
  return {
    DATABASE_URL: join(temporaryFolder(), "slicewise.db"),
    SLICEWISE_SWEEP_SECONDS: "0",
    SLICEWISE_WRITE_GAP_MS: "0",
  };
}

export function newSlicewise(options: SlicewiseOptions = {}) {
  const slicewise = createSlicewise({ ...options, env: { ...variables(), ...options.env } });
  onTestFinished(() => slicewise.close());
  return slicewise;
}

export async function listen(listener: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
