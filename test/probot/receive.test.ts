/** The package's export in a plain Probot. nock takes every request, and has the stand-in answer those not mocked. */

import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import nock from "nock";
import type { Options, Probot } from "probot";
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { Service } from "../../src/app/service.ts";
import slicewise, { createSlicewise } from "../../src/index.ts";
import { inProject } from "../runner/programs.ts";
import { AT, newSlicewise, plainProbot, startGitHub, variables } from "./host.ts";

const ENTERPRISE = "https://github.test";
const API = `${ENTERPRISE}/api/v3`;
const REPO = "/repos/owner/words";
const DISPATCH = `POST ${REPO}/actions/workflows/slicewise.yml/dispatches`;

beforeAll(() => {
  nock.disableNetConnect();
  nock.enableNetConnect("127.0.0.1");
});
afterAll(() => nock.enableNetConnect());
afterEach(() => {
  nock.cleanAll();
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

async function setUp(options: Options = { baseUrl: API }) {
  const events: { name: string; payload: object }[] = [];
  const site = await startGitHub({ onEvent: (event) => events.push(event) });
  const sent: { line: string; body: any }[] = [];
  /** The next request that matches one of these takes effect, and is answered with a 502. */
  const failing = new Set<string>();

  for (const method of ["GET", "POST", "PATCH", "PUT", "DELETE"]) {
    nock(ENTERPRISE)
      .persist()
      .intercept(/^\/api\//, method)
      .reply(async function (uri, body) {
        const path = uri.replace(/^\/api(\/v3)?/, "");
        sent.push({ line: `${method} ${path}`, body });
        const { authorization = "", accept = "" } = this.req.headers;
        const reply = await fetch(`${site.github.apiUrl}${path}`, {
          method,
          headers: { authorization, accept, "content-type": "application/json" },
          body: body ? JSON.stringify(body) : null,
        });
        const answer = [
          reply.status,
          await reply.text(),
          { "content-type": reply.headers.get("content-type") ?? "" },
        ];
        return failing.delete(`${method} ${path}`) ? [502, { message: "Bad Gateway" }] : answer;
      });
  }

  const probot = plainProbot(site.github.app, options);
  return {
    ...site,
    probot,
    failing,
    bodiesOf: (line: string) => sent.filter((request) => request.line === line).map(({ body }) => body),
    receiveLast: (name: string) =>
      probot.receive({ id: randomUUID(), ...events.findLast((event) => event.name === name) } as any),
    labelIssue: () =>
      site.maintainer.issues.create({ ...AT, title: "More words", body: "Too few.", labels: ["slicewise"] }),
  };
}

test("the default export turns the gate red for a BLOCKER comment", async () => {
  const { probot, head, raiseBlocker, receiveLast, bodiesOf } = await setUp();
  for (const [name, value] of Object.entries(variables())) vi.stubEnv(name, value);
  // The default export has no `idle` or `close`, so the test reaches for the service that it starts.
  const start = vi.spyOn(Service.prototype, "start");
  await probot.load(slicewise);
  const service = start.mock.contexts[0] as Service;
  onTestFinished(() => service.close());

  await raiseBlocker();
  await receiveLast("issue_comment");
  await service.idle();

  expect(bodiesOf(`POST ${REPO}/check-runs`)).toContainEqual(
    expect.objectContaining({ name: "slicewise / gate", head_sha: head, conclusion: "failure" }),
  );
});

test("a labelled issue starts a run, with a token from the host's Enterprise Server", async () => {
  const { probot, github, labelIssue, receiveLast, bodiesOf } = await setUp();
  const app = newSlicewise({ env: { GITHUB_API_URL: "https://other.test" } });
  await probot.load(app);

  await labelIssue();
  await receiveLast("issues");
  await app.idle();

  expect(bodiesOf(`POST /app/installations/${github.app.installationId}/access_tokens`)).toHaveLength(1);
  expect(bodiesOf(DISPATCH)).toMatchObject([
    { ref: "main", inputs: { kind: "agent" } },
    { ref: "main", inputs: { kind: "verify" } },
  ]);
});

test("GITHUB_API_URL applies where the host names no server of its own", async () => {
  const { probot, bodiesOf } = await setUp({ baseUrl: "https://api.github.com" });
  await probot.load(newSlicewise({ env: { GITHUB_API_URL: API } }));
  expect(bodiesOf("GET /app")).toHaveLength(1);
});

test("requests go through the host's own fetch", async () => {
  const ownFetch = vi.fn(fetch);
  const { probot } = await setUp({ baseUrl: API, request: { fetch: ownFetch } });
  await probot.load(newSlicewise());
  expect(ownFetch).toHaveBeenCalledExactlyOnceWith(`${API}/app`, expect.anything());
});

test("a create that gets a 502 is sent once, while another app's Octokit still retries", async () => {
  const { probot, failing, labelIssue, receiveLast, bodiesOf } = await setUp();
  const app = newSlicewise();
  const other = (host: Probot) =>
    host.on("issues", ({ octokit }) =>
      octokit.rest.issues.createComment({ ...AT, issue_number: 1, body: "Hi" }),
    );
  await probot.load([app, other]);
  const greeting = `POST ${REPO}/issues/1/comments`;
  failing.add(DISPATCH).add(greeting);

  await labelIssue();
  await receiveLast("issues");
  await app.idle();

  expect([...failing]).toEqual([]);
  expect(bodiesOf(DISPATCH).filter(({ inputs }: any) => inputs.kind === "agent")).toHaveLength(1);
  expect(bodiesOf(greeting)).toHaveLength(2);
});

test("it handles the events in app.yml, and the two that every App gets", async () => {
  const { probot } = await setUp();
  const on = vi.spyOn(probot, "on");
  await probot.load(newSlicewise());

  const { default_events }: { default_events: string[] } = parse(readFileSync(inProject("app.yml"), "utf8"));
  expect(on.mock.calls.flatMap(([names]) => names).sort()).toEqual(
    [...default_events, "installation", "installation_repositories"].sort(),
  );
});

test.for<[string, Options, Record<string, string>, RegExp]>([
  ["Probot's default secret", { secret: "" }, {}, /is its default, "development"/],
  ["a weak secret", { secret: "abc123" }, { WEBHOOK_SECRET: "abc123" }, /WEBHOOK_SECRET is shorter than 16/],
  ["a token in place of an App", { githubToken: "token" }, {}, /Give Probot an appId and a privateKey/],
  [
    "two wrong variables",
    {},
    { SLICEWISE_SWEEP_SECONDS: "often", SLICEWISE_METRICS_TOKEN: "short" },
    /cannot start:\n- SLICEWISE_SWEEP_SECONDS must .*\n- SLICEWISE_METRICS_TOKEN is shorter/,
  ],
])("loading with %s fails, and says why", async ([, options, env, reason]) => {
  const { probot } = await setUp({ baseUrl: API, ...options });
  await expect(probot.load(newSlicewise({ env }))).rejects.toThrow(reason);
});

test("a failure to sign in is explained, without the request that failed", async () => {
  nock(API).get("/app").reply(401, { message: "Bad credentials" });
  const { probot } = await setUp();
  const error = await probot.load(newSlicewise()).catch((thrown) => thrown);
  expect(error.message).toMatch(/^Cannot sign in .*Bad credentials/);
  expect(error.cause).toBeUndefined();
});

test("variables that are the host's business are left to it", async () => {
  const { probot, bodiesOf } = await setUp();
  await probot.load(newSlicewise({ env: { PORT: "a-pipe", LOG_FORMAT: "own", WEBHOOK_SECRET: "unused" } }));
  expect(bodiesOf("GET /app")).toHaveLength(1);
});

test("a wrong prefix and a second load are refused", async () => {
  expect(() => createSlicewise({ monitoringPrefix: "/*" })).toThrow(/must be a path/);
  const { probot } = await setUp();
  const app = newSlicewise();
  await expect(probot.load([app, app])).rejects.toThrow(/loaded before/);
});
