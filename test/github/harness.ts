import { generateKeyPairSync } from "node:crypto";
import nock from "nock";
import { Probot } from "probot";
import { afterAll, afterEach, beforeAll } from "vitest";
import { SlicewiseOctokit } from "../../src/github/client/octokit.ts";
import { createGitHub } from "../../src/github/github.ts";

/** nock answers for these, and refuses every real connection. */
const API = "https://api.github.test";
export const STORE = "https://artifacts.github.test";

export const REPO = "/repos/owner/sample";
export const APP_ID = 77;
const APP = { login: "slicewise[bot]", type: "Bot" };
export const VISITOR = { login: "visitor", type: "User" };
export const NOW = Date.parse("2026-03-02T12:00:00Z");

const { privateKey } = generateKeyPairSync("rsa", {
  modulusLength: 2048,
  privateKeyEncoding: { type: "pkcs8", format: "pem" },
  publicKeyEncoding: { type: "spki", format: "pem" },
});

export function sha(digit: string) {
  return digit.repeat(40);
}

/** Fails any test that leaves an expected request unsent. */
export function useNock() {
  beforeAll(() => nock.disableNetConnect());
  afterAll(() => nock.enableNetConnect());
  afterEach(() => {
    const unsent = nock.pendingMocks();
    nock.cleanAll();
    if (unsent.length > 0) throw new Error(`Never sent: ${unsent.join(", ")}`);
  });
}

export function api() {
  return nock(API, { reqheaders: { "x-github-api-version": "2022-11-28" } });
}

export function token(value = "installation-token") {
  return { token: value, expires_at: "2099-01-01T00:00:00Z", permissions: {} };
}

/** Earlier mocks take precedence, so a test can answer for the App or a token before it calls this. */
export function connect(writeGapMs = 0, more: Partial<Parameters<typeof createGitHub>[0]> = {}) {
  api().persist().get("/app").optionally().reply(200, { id: APP_ID, slug: "slicewise" });
  api()
    .persist()
    .post(/\/access_tokens$/)
    .optionally()
    .reply(201, token());
  const clock = { now: NOW };
  const probot = new Probot({
    appId: APP_ID,
    privateKey,
    baseUrl: API,
    Octokit: SlicewiseOctokit,
    logLevel: "fatal",
  });
  const github = createGitHub({ probot, writeGapMs, now: () => clock.now, ...more });
  const client = github.repository({ id: 500, owner: "owner", name: "sample", installationId: 9 });
  return { github, client, clock };
}

export function nextPage(path: string) {
  return { link: `<${API}${path}>; rel="next"` };
}

export function invalid(...errors: unknown[]) {
  return { message: "Validation Failed", errors };
}

export function post(id: number, fields: object = {}) {
  return {
    id,
    html_url: `https://github.test/${id}`,
    user: APP,
    created_at: "2026-03-02T12:00:00Z",
    updated_at: "2026-03-02T12:05:00Z",
    ...fields,
  };
}

export function workflowRun(id: number, fields: object = {}) {
  return post(id, {
    display_title: "Slicewise 7-1-abc",
    head_sha: "a".repeat(40),
    event: "workflow_dispatch",
    path: ".github/workflows/slicewise.yml",
    actor: APP,
    status: "completed",
    conclusion: "success",
    run_attempt: 1,
    ...fields,
  });
}

export function failureOf(promise: Promise<unknown>): Promise<any> {
  return promise.then(
    () => Promise.reject(new Error("It did not fail.")),
    (error: unknown) => error,
  );
}
