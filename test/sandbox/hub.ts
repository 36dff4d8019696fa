/** A stand-in with one repository and a client for each kind of caller, held to the contract. */

import { sign } from "node:crypto";
import { readFileSync } from "node:fs";
import { Octokit } from "@octokit/rest";
import { expect, onTestFinished } from "vitest";
import type { RepositoryOptions } from "../../src/sandbox/operations/repositories.ts";
import { UNPACED_LIMITS } from "../../src/sandbox/meter.ts";
import { type StandIn, type StandInOptions, startStandIn } from "../../src/sandbox/stand-in.ts";
import { createContract } from "../support/openapi.ts";

export const at = { owner: "acme", repo: "shop" };
export const REPO = "acme/shop";
export const NUMBERED = Array.from({ length: 30 }, (_, index) => `line ${index + 1}\n`).join("");

const WORKFLOW = `
name: Work
run-name: Ticket \${{ inputs.id }}
on:
  workflow_dispatch:
    inputs:
      id: { required: true }
      kind: { type: choice, options: [agent, verify], default: agent }
jobs: {}
`;

const silent = { debug() {}, info() {}, warn() {}, error() {} };

export function appJwt({ app }: StandIn, claims = {}) {
  const now = Math.floor(Date.now() / 1000);
  const parts = [{ alg: "RS256" }, { iss: app.id, iat: now - 30, exp: now + 500, ...claims }];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${signed}.${sign("RSA-SHA256", Buffer.from(signed), app.privateKey).toString("base64url")}`;
}

export async function startHub(
  repository: Partial<RepositoryOptions> = {},
  options: Partial<StandInOptions> = {},
) {
  const contract = createContract();
  const events: { name: string; payload: any }[] = [];
  const clock = { ms: Date.parse("2030-01-01T00:00:00.500Z") };
  const standIn = await startStandIn({
    limits: UNPACED_LIMITS,
    manifest: readFileSync(new URL("../../app.yml", import.meta.url), "utf8"),
    executeRun: async () => {},
    now: () => new Date(clock.ms),
    onExchange: contract.onExchange,
    onEvent(event) {
      events.push(event);
      contract.onEvent(event);
    },
    ...options,
  });
  onTestFinished(async () => {
    await standIn.close();
    expect([...new Set(contract.violations)]).toEqual([]);
  });
  const { gitUrl } = await standIn.createRepository({
    owner: at.owner,
    name: at.repo,
    files: new Map([
      ["README.md", "# Shop\n"],
      ["src/list.txt", NUMBERED],
      [".github/workflows/work.yml", WORKFLOW],
    ]),
    collaborators: { maintainer: "admin", developer: "write", triager: "triage" },
    ...repository,
  });

  const client = (token?: string) =>
    Object.assign(new Octokit({ baseUrl: standIn.apiUrl, auth: token, log: silent }), { token });
  const account = (login: string) => client(standIn.createAccount(login).token);
  const jwt = client(appJwt(standIn));
  const installation = { installation_id: standIn.app.installationId };
  const developer = account("developer");
  const commit = (branch: string, files: Record<string, string | null>, message = "Change files") =>
    standIn.commitFiles(REPO, { branch, files: new Map(Object.entries(files)), message, by: "developer" });

  return {
    standIn,
    contract,
    clock,
    gitUrl,
    client,
    jwt,
    installation,
    app: client((await jwt.apps.createInstallationAccessToken(installation)).data.token),
    maintainer: account("maintainer"),
    developer,
    triager: account("triager"),
    visitor: account("visitor"),
    bot: account("linter[bot]"),
    commit,
    /** The payloads of one event, such as `issues.opened`, so far. */
    sent: (key: string) =>
      events
        .filter(({ name, payload }) => key === name || key === `${name}.${payload.action}`)
        .map(({ payload }) => payload),
    openIssue: async (title = "An issue") => {
      const { data } = await developer.issues.create({ ...at, title });
      return { ...data, at: { ...at, issue_number: data.number } };
    },
    /** By default the change rewrites line 15 of src/list.txt. */
    openPull: async (
      head = "topic",
      files: Record<string, string | null> = { "src/list.txt": NUMBERED.replace("line 15", "fifteen") },
      more: { body?: string; draft?: boolean; base?: string } = {},
    ) => {
      await commit(head, files);
      const { data } = await developer.pulls.create({
        ...at,
        title: "A change",
        head,
        base: "main",
        ...more,
      });
      return { ...data, at: { ...at, pull_number: data.number } };
    },
  };
}

/** The status and full text of the refusal that a request must end in. */
export async function refusal(request: Promise<unknown>) {
  const error: any = await request.then(
    () => expect.unreachable("The request was not refused."),
    (reason: unknown) => reason,
  );
  return error.errors
    ? `${error.errors[0].type} ${error.errors[0].message}`
    : `${error.status} ${error.message}`;
}
