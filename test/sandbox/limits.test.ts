import { describe, expect, test, vi } from "vitest";
import { GITHUB_LIMITS, Meter } from "../../src/sandbox/meter.ts";
import { DEFAULT_ANSWERS } from "../../src/sandbox/state/answers.ts";
import { PATIENTLY } from "../support/serve.ts";
import { at, refusal, startHub } from "./hub.ts";

describe("the documented figures", () => {
  function startMeter({ repositories = 1, answers = {} } = {}) {
    const clock = { ms: 0 };
    const [bot, jobs] = [{ login: "app[bot]" }, { login: "github-actions[bot]" }];
    const world: any = {
      now: () => new Date(clock.ms),
      answers: { ...DEFAULT_ANSWERS, ...answers },
      app: { bot },
      actionsApp: { bot: jobs },
      repositories: new Map(Array.from({ length: repositories }, (_, id) => [id, { id, installed: true }])),
    };
    const meter = new Meter(world, GITHUB_LIMITS);
    const as = (account: object, repository = 0) =>
      meter.of({ kind: "integration", account, covers: ({ id }: any) => id === repository } as any);
    /** How many such requests pass, `gapMs` apart, before the first refusal. */
    function passed(request: () => void, gapMs = 0) {
      for (let count = 0; count < 20_000; count++, clock.ms += gapMs) {
        try {
          request();
        } catch {
          return count;
        }
      }
      return Number.POSITIVE_INFINITY;
    }
    return { meter, app: as(bot), jobsOf: (repository: number) => as(jobs, repository), passed };
  }

  test.each([
    ["reads in an hour", "GET /a", 100, 5000],
    ["reads of one endpoint in a minute", "GET /a", 0, 900],
    ["changes through one endpoint in a minute", "PATCH /a", 0, 180],
    ["git objects, which are no content", "POST /repos/{owner}/{repo}/git/blobs", 0, 180],
    ["creations in a minute", "POST /a", 0, 80],
    ["creations in an hour", "POST /a", 1000, 500],
  ])("%s", (_name, line, gapMs, expected) => {
    const { app, passed } = startMeter();
    const [method = "", route = ""] = line.split(" ");
    expect(passed(() => app.chargeRest(method, route), gapMs)).toBe(expected);
  });

  test.each([
    ["points in an hour", 5, false, 1000],
    ["queries in a minute", 1, false, 2000],
    ["mutations, which are content", 1, true, 80],
  ])("GraphQL's %s", (_name, cost, isMutation, expected) => {
    const { app, passed } = startMeter();
    expect(passed(() => app.chargeGraphql(cost, isMutation))).toBe(expected);
    expect(app.quota("core").used).toBe(0);
  });

  test.each([
    [true, 80],
    [false, 180],
  ])("check runs, if their being content is %s", (checkRunsAreContent, expected) => {
    const { app, passed } = startMeter({ answers: { checkRunsAreContent } });
    expect(passed(() => app.chargeRest("POST", "/repos/{owner}/{repo}/check-runs"))).toBe(expected);
  });

  test("each kind of caller has its own quota", () => {
    const limitWith = (repositories: number) => startMeter({ repositories }).app.quota("core").limit;
    expect([20, 21, 500].map(limitWith)).toEqual([5000, 5050, 12_500]);
    const { meter, jobsOf } = startMeter({ repositories: 2 });
    jobsOf(0).chargeRest("GET", "/a");
    const callers = [jobsOf(0), jobsOf(1), meter.of({ kind: "anonymous" })];
    expect(callers.map((each) => each.quota("core").remaining)).toEqual([999, 1000, 60]);
  });
});

const limitedTo = (limits: object) => startHub({}, { limits: { ...GITHUB_LIMITS, ...limits } });

test("a REST request costs one of the hour's, and a 304 or a look at the limit costs none", async () => {
  const { app, developer, clock } = await limitedTo({ hourly: 2 });
  const { headers } = await app.repos.get(at);
  const reset = `${Math.floor(clock.ms / 1000) + 3600}`;
  expect(headers).toMatchObject({
    "x-ratelimit-limit": "2",
    "x-ratelimit-used": "1",
    "x-ratelimit-remaining": "1",
    "x-ratelimit-reset": reset,
    "x-ratelimit-resource": "core",
  });
  const unchanged = app.repos.get({ ...at, headers: { "if-none-match": headers.etag } });
  await expect(unchanged).rejects.toMatchObject({ status: 304 });
  expect((await app.rateLimit.get()).data.rate.remaining).toBe(1);

  await app.repos.get(at);
  await expect(app.repos.get(at)).rejects.toMatchObject({
    status: 403,
    message: expect.stringContaining("API rate limit exceeded"),
    response: { headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset } },
  });
  expect((await developer.repos.get(at)).status).toBe(200);
  clock.ms += 3_600_000;
  expect((await app.repos.get(at)).status).toBe(200);
});

const NESTED = `{ rateLimit { cost used remaining } repository(owner: "acme", name: "shop") {
  pullRequests(first: 100) { nodes { reviewThreads(first: 50) { nodes { comments(first: 60) { nodes { id } } } } } } } }`;

test("a query costs a point for each hundred connections, and a spent quota is an error under 200", async () => {
  const { app } = await limitedTo({ hourly: 102 });
  expect(await app.graphql(NESTED)).toMatchObject({ rateLimit: { cost: 51, used: 51, remaining: 51 } });
  await app.graphql(NESTED);
  await expect(app.graphql(NESTED)).rejects.toMatchObject({
    errors: [{ type: "RATE_LIMITED" }],
    headers: { "x-ratelimit-remaining": "0", "x-ratelimit-resource": "graphql" },
  });
});

test("too many points, or too many requests at once, say how long to wait", async () => {
  const { app, clock, standIn } = await limitedTo({ graphqlPointsAMinute: 1, concurrent: 1 });
  const secondary = (seconds: string) => ({
    status: 403,
    message: expect.stringContaining("secondary rate limit"),
    response: { headers: { "retry-after": seconds } },
  });
  await app.graphql(NESTED);
  clock.ms += 20_000;
  await expect(app.graphql(NESTED)).rejects.toMatchObject(secondary("40"));

  let release: (() => void) | undefined;
  standIn.intercept(() =>
    release ? undefined : new Promise((resolve) => (release = () => resolve(undefined))),
  );
  const first = app.repos.get(at);
  await vi.waitUntil(() => release, PATIENTLY);
  await expect(app.repos.get(at)).rejects.toMatchObject(secondary("60"));
  release?.();
  expect((await first).status).toBe(200);
});

test.each([
  [true, /^422 .*was submitted too quickly/],
  [false, /^403 .*secondary rate limit/],
])(
  "too much content is refused (as invalid: %s) until the minute is over",
  async (throttlesAsInvalid, words) => {
    const limits = { ...GITHUB_LIMITS, contentAMinute: 1 };
    const { openIssue, clock } = await startHub({}, { limits, answers: { throttlesAsInvalid } });
    await openIssue();
    expect(await refusal(openIssue())).toMatch(words);
    clock.ms += 60_000;
    expect((await openIssue()).number).toBe(2);
  },
);

test("a heavy query times out, or comes back in part", async () => {
  const { app, standIn } = await startHub();
  standIn.setHeavyQueries({ maxNodes: 1000, answer: 504 });
  expect(await refusal(app.graphql(NESTED))).toMatch(/^504 /);
  standIn.setHeavyQueries({ maxNodes: 1000, answer: "partial" });
  await expect(app.graphql(NESTED)).rejects.toMatchObject({
    errors: [{ type: "RESOURCE_LIMITS_EXCEEDED" }],
    data: { repository: { pullRequests: { nodes: null } } },
  });
});
