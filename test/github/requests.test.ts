import { describe, expect, onTestFinished, test, vi } from "vitest";
import { RateLimited, Refusal, RepositoryGone } from "../../src/github/errors.ts";
import { api, connect, failureOf, invalid, nextPage, NOW, post, REPO, token, useNock } from "./harness.ts";

useNock();

const COMMENT = { kind: "comment", issue: 7, body: "Hello" } as const;
const REACT = { kind: "react", commentId: "C1" } as const;
const COMMENTS = `${REPO}/issues/7/comments`;
const PERMISSION = `${REPO}/collaborators/developer/permission`;
const TOKENS = "/app/installations/9/access_tokens";

const listed = (number: number, fields = {}) => ({
  number,
  labels: [],
  updated_at: "2026-03-02T12:00:00Z",
  ...fields,
});

describe("a write that fails", () => {
  test.each([500, 502, 409, 429])("is sent exactly once when answered %i", async (status) => {
    let sent = 0;
    api()
      .persist()
      .post(COMMENTS)
      .reply(status, () => ({ message: `Attempt ${++sent}` }));
    await failureOf(connect().client.send(COMMENT, "m"));
    expect(sent).toBe(1);
  });

  test("is no refusal after a 502, a dropped connection or a reply that broke off", async () => {
    api().post(COMMENTS).reply(502).post(COMMENTS).replyWithError("socket hang up");
    api().post(COMMENTS).reply(201, '{"id": 1', { "content-type": "application/json" });
    const { client } = connect();
    for (const cause of [
      { status: 502 },
      { message: "socket hang up" },
      { message: expect.stringContaining("documented form") },
    ]) {
      const error = await failureOf(client.send(COMMENT, "m"));
      expect(error).toMatchObject(cause);
      expect(error).not.toBeInstanceOf(Refusal);
    }
  });

  test("is a refusal in GitHub's words after a 4xx", async () => {
    const errors = [
      "Plain",
      { message: "Body is too long" },
      { resource: "Issue", field: "title", code: "missing_field" },
    ];
    api()
      .post(COMMENTS)
      .reply(422, invalid(...errors));
    const error = await failureOf(connect().client.send(COMMENT, "m"));
    expect(error).toBeInstanceOf(Refusal);
    expect(error).toMatchObject({
      status: 422,
      message: "Validation Failed: Plain; Body is too long; Issue title missing field",
    });
  });

  test.each([
    [409, { message: "Secret detected in content: hunter2" }, []],
    [422, { message: "Repository rule violations found\n\nPush cannot contain secrets: hunter2" }, []],
    [422, { metadata: { secret_scanning: { bypass_placeholders: [{ token_type: "KEY" }, {}] } } }, ["KEY"]],
    [422, { message: "Repository rule violations found" }, undefined],
  ])("with %i and %j names the secrets %j, and quotes none", async (status, body, secrets) => {
    api().post(`${REPO}/merges`).reply(status, body);
    const sync = { kind: "sync", branch: "b", from: "a", message: "Why", signOff: false } as const;
    const error = await failureOf(connect().client.send(sync, "m"));
    expect([error.name, error.secrets, error.message.includes("hunter2")]).toEqual([
      "Refusal",
      secrets,
      false,
    ]);
  });

  test.each([
    ["FORBIDDEN", 403],
    ["NOT_FOUND", 404],
    ["UNPROCESSABLE", 422],
    ["INTERNAL", undefined],
  ])("with the GraphQL error %s has the refusal status %s", async (type, status) => {
    api()
      .post("/graphql")
      .reply(200, { data: { addReaction: null }, errors: [{ type, message: "No" }] });
    const error = await failureOf(connect().client.send(REACT, "m"));
    expect([error instanceof Refusal, error.status]).toEqual([status !== undefined, status]);
  });
});

describe("rate limits", () => {
  const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(NOW / 1000 + 900) };

  test.each([
    [403, { "retry-after": "30" }, "Forbidden", 30],
    [429, { "retry-after": "30", ...spent }, "Too many", 30],
    [403, spent, "API rate limit exceeded", 900],
    [403, { ...spent, "x-ratelimit-reset": "1" }, "API rate limit exceeded", 1],
    [403, { ...spent, "x-ratelimit-remaining": "12" }, "You have exceeded a secondary rate limit", 60],
    [429, {}, "Too many", 60],
  ])("%i with %o and %j waits %i s", async (status, headers, message, seconds) => {
    api().post(COMMENTS).reply(status, { message }, headers);
    const error = await failureOf(connect().client.send(COMMENT, "m"));
    expect(error).toBeInstanceOf(RateLimited);
    expect(error.retryAt).toBe(NOW + seconds * 1000);
  });

  test.each([
    { resource: "PullRequestReview", code: "abuse", field: "base" },
    { resource: "Issue", code: "custom", message: "was submitted too quickly" },
    "was submitted too quickly",
  ])("a 422 with %j is throttling, which holds the installation", async (problem) => {
    api().post(COMMENTS).reply(422, invalid(problem));
    const { client } = connect();
    expect(await failureOf(client.send(COMMENT, "m"))).toMatchObject({ retryAt: NOW + 60_000 });
    await expect(client.send(REACT, "m")).rejects.toBeInstanceOf(RateLimited);
  });

  test("GraphQL reports its limit with HTTP 200", async () => {
    api()
      .post("/graphql")
      .reply(200, { errors: [{ type: "RATE_LIMITED", message: "Exceeded" }] }, spent);
    const error = await failureOf(
      connect().client.snapshot(7, { issues: [], pulls: [], branchPrefix: null }),
    );
    expect(error).toMatchObject({ name: "RateLimited", retryAt: NOW + 900_000 });
  });

  test("a 403 with quota left is a refusal", async () => {
    api().post(COMMENTS).reply(403, { message: "Locked" }, { "x-ratelimit-remaining": "12" });
    await expect(connect().client.send(COMMENT, "m")).rejects.toBeInstanceOf(Refusal);
  });
});

describe("tokens", () => {
  test("an uninstalled App's 404 is never taken for an answer", async () => {
    api().persist().post(TOKENS).reply(404, { message: "Not Found" });
    const { client } = connect();
    await expect(client.isWriter("developer", { fresh: true })).rejects.toBeInstanceOf(RepositoryGone);
    await expect(client.send({ kind: "delete-branch", branch: "b" }, "m")).rejects.toBeInstanceOf(
      RepositoryGone,
    );
  });

  test("a 401 is no refusal, and the token is replaced", async () => {
    api().post(TOKENS).reply(201, token("old"));
    api().get(PERMISSION).reply(404);
    api().post(COMMENTS).matchHeader("authorization", "token old").reply(401, { message: "Bad credentials" });
    api().post(COMMENTS).matchHeader("authorization", "token installation-token").reply(201, post(1));
    const { client } = connect();
    await client.isWriter("developer", { fresh: true });
    // Octokit waits out a 401 by itself while a token is under five seconds old.
    vi.setSystemTime(Date.now() + 60_000);
    onTestFinished(() => void vi.useRealTimers());
    expect(await failureOf(client.send(COMMENT, "m"))).toMatchObject({ name: "HttpError", status: 401 });
    expect(await client.send(COMMENT, "m")).toMatchObject({ id: "1" });
  });

  test("every request, that for a token too, can time out", async () => {
    const sent = vi.spyOn(globalThis, "fetch");
    onTestFinished(() => sent.mockRestore());
    api().post(COMMENTS).reply(201, post(1));
    await connect().client.send(COMMENT, "m");
    expect(sent.mock.calls.map(([, init]) => init?.signal instanceof AbortSignal)).toEqual([true, true]);
  });
});

describe("lists", () => {
  const issues = () => api().get(`${REPO}/issues`);

  test("every page is read, and an item that moved between them comes once", async () => {
    issues()
      .query({
        state: "all",
        since: "2026-03-02T12:00:00Z",
        sort: "updated",
        direction: "desc",
        per_page: 100,
      })
      .reply(200, [listed(2, { pull_request: {}, labels: [{ name: "bug" }] })], nextPage("/second"));
    api()
      .get("/second")
      .reply(200, [listed(2), listed(1)]);
    expect(await connect().client.updatedSince(NOW + 999)).toEqual([
      { number: 2, isPull: true, labels: ["bug"], updatedAt: NOW },
      { number: 1, isPull: false, labels: [], updatedAt: NOW },
    ]);
  });

  test("a failure on a later page fails the read", async () => {
    issues()
      .query(true)
      .reply(200, [listed(2)], nextPage("/second"));
    api().get("/second").reply(500);
    await expect(connect().client.updatedSince(null)).rejects.toMatchObject({ status: 500 });
  });

  test("a 304 gives the kept page, and later pages are still read", async () => {
    const { client } = connect();
    issues()
      .query(({ state }) => state === "open")
      .reply(200, [listed(2)], { etag: '"a"', ...nextPage("/second") });
    api()
      .get("/second")
      .reply(200, [listed(1)]);
    await client.updatedSince(null);
    issues().query(true).matchHeader("if-none-match", '"a"').reply(304);
    api()
      .get("/second")
      .reply(200, [listed(3)]);
    expect(await client.updatedSince(null)).toMatchObject([{ number: 2 }, { number: 3 }]);
  });

  test("a full last page is asked for afresh, since another may follow it by now", async () => {
    const { client } = connect();
    const full = Array.from({ length: 100 }, (_, number) => listed(number));
    issues().query(true).reply(200, full, { etag: '"a"' });
    await client.updatedSince(null);
    issues()
      .query(true)
      .reply(function () {
        return this.req.headers["if-none-match"] ? [304] : [200, full, nextPage("/second")];
      });
    api()
      .get("/second")
      .reply(200, [listed(100)]);
    expect(await client.updatedSince(null)).toHaveLength(101);
  });
});

describe("writers", () => {
  test.each([
    [200, "admin", true],
    [200, "write", true],
    [200, "read", false],
    [200, "none", false],
    [404, "write", false],
  ])("%i with %s is %s", async (status, permission, expected) => {
    api().get(PERMISSION).reply(status, { permission });
    expect(await connect().client.isWriter("developer", { fresh: false })).toBe(expected);
  });

  test.each([
    [{ push: true }, true],
    [{ push: false }, false],
    [undefined, "GitHub does not say whether developer has write access."],
  ])("after a refusal, a listed collaborator with %j gives %j", async (permissions, expected) => {
    api().get(PERMISSION).reply(403, { message: "No" });
    api()
      .get(`${REPO}/collaborators`)
      .query(true)
      .reply(200, [{ login: "Developer", permissions }]);
    const answer = connect().client.isWriter("developer", { fresh: false });
    expect(await answer.catch(({ message }) => message)).toBe(expected);
  });

  test("an answer is kept for a minute, a fresh one replaces it, and a failure is not kept", async () => {
    const { client, clock } = connect();
    const ask = (fresh: boolean) => client.isWriter("developer", { fresh });
    api().get(PERMISSION).reply(500);
    for (const permission of ["write", "read", "admin"]) api().get(PERMISSION).reply(200, { permission });
    await expect(ask(false)).rejects.toMatchObject({ status: 500 });
    expect([await ask(false), await ask(false), await ask(true), await ask(false)]).toEqual([
      true,
      true,
      false,
      false,
    ]);
    clock.now += 60_000;
    expect(await ask(false)).toBe(true);
  });
});

describe("the App", () => {
  test("its identity is kept, once it is known", async () => {
    api().get("/app").reply(500).get("/app").reply(200, { id: 3, slug: "gates" });
    const { github } = connect();
    await expect(github.identity()).rejects.toMatchObject({ status: 500 });
    await github.identity();
    expect(await github.identity()).toEqual({ appId: 3, login: "gates[bot]" });
  });

  test("one failing installation is reported, and hides no other", async () => {
    const repository = (id: number, archived: boolean) => ({
      id,
      name: `r${id}`,
      owner: { login: "owner" },
      archived,
    });
    api()
      .get("/app/installations")
      .query(true)
      .reply(
        200,
        [{ id: 1 }, { id: 2, suspended_at: "2026-01-01T00:00:00Z" }],
        nextPage("/app/installations?page=2"),
      )
      .get("/app/installations?page=2")
      .matchHeader("authorization", /^bearer /)
      .reply(200, [{ id: 3, suspended_at: null }]);
    api().get("/installation/repositories").query(true).reply(500);
    api()
      .get("/installation/repositories")
      .query(true)
      .reply(200, { repositories: [repository(5, false), repository(6, true)] });
    const onError = vi.fn();
    expect(await connect().github.repositories(onError)).toEqual([
      { id: 5, owner: "owner", name: "r5", installationId: 3 },
    ]);
    expect(onError.mock.calls).toMatchObject([[{ status: 500 }, 1]]);
  });
});
