import nock from "nock";
import { describe, expect, test } from "vitest";
import { checkRun, commit, failing, many, pull, serveGraph } from "./graph.ts";
import { api, connect, nextPage, REPO, sha, STORE, useNock, VISITOR } from "./harness.ts";

useNock();

test("a commit's checks are read to the last page, with no pull request", async () => {
  const checks = many(150, (id) => checkRun(id, `test ${id}`, "FAILURE"));
  serveGraph({ items: [], objects: { [sha("b")]: commit(sha("b"), checks), [sha("c")]: commit(sha("c")) } });
  const { client } = connect();
  const read = await client.checks(sha("b"));
  expect(read).toHaveLength(150);
  expect(read[149]).toMatchObject({ name: "test 149", state: "failure", isRequired: false });
  expect(await client.checks(sha("c"))).toEqual([]);
});

test("a pull request says what its reviews lack, and is queued before it has a group", async () => {
  serveGraph({
    items: [
      pull(7, { reviewDecision: "REVIEW_REQUIRED" }),
      pull(8, { reviewDecision: "APPROVED", mergeQueueEntry: { headCommit: null } }),
    ],
  });
  const { pulls } = await connect().client.snapshot(7, { issues: [], pulls: [8], branchPrefix: null });
  expect(pulls).toMatchObject([
    { reviewDecision: "REVIEW_REQUIRED", isQueued: false },
    { reviewDecision: null, isQueued: true, queue: null },
  ]);
});

describe("a job's log", () => {
  const LOGS = `${REPO}/actions/jobs/5/logs`;
  const stamped = (lines: string[]) =>
    lines.map((line) => `2026-03-02T12:00:00.1234567Z ${line}\r\n`).join("");

  function serveLog(text: string, status = 200) {
    api()
      .get(LOGS)
      .reply(302, "", { location: `${STORE}/5` });
    nock(STORE, { badheaders: ["authorization"] })
      .get("/5")
      .reply(status, text);
  }

  test("is plain text up to the clean-up, fetched once and with no token", async () => {
    serveLog(
      `\uFEFF${stamped(["npm test", "\u001B[31mé failed\u001B[0m", "Post job cleanup.", "git config"])}`,
    );
    const { client } = connect();
    expect([await client.log(5), await client.log(5)]).toEqual(Array(2).fill("npm test\né failed"));
  });

  test("has no line in which the scanner finds a secret", async () => {
    serveLog(stamped(["npm test", `as ghp_${"aB3".repeat(12)}`, "failed"]));
    expect(await connect().client.log(5)).toMatch(/^npm test\n\[Withheld.*GitHub token.*\]\nfailed$/);
  });

  test("keeps the last whole lines of a long one, and says so", async () => {
    const lines = ["x".repeat(3_000_000), ...many(50_000, (index) => `line ${index}`)];
    serveLog(stamped([...lines, "Cleaning up orphan processes"]));
    const log = await connect().client.log(5);
    expect(log).toMatch(/^\[Earlier lines are left out\.\]\n(line \d+\n){1000,1100}line 49999$/);
  });

  test("is null once it is gone, but an outage is no answer", async () => {
    api().get(LOGS).reply(404).get(LOGS).reply(410);
    serveLog("", 404);
    serveLog("", 503);
    const { client } = connect();
    expect([await client.log(5), await client.log(5), await client.log(5)]).toEqual([null, null, null]);
    await expect(client.log(5)).rejects.toThrow(/log store answered 503/);
  });
});

describe("a branch's rules", () => {
  const RULES = `${REPO}/rules/branches/release%2F1`;
  const serve = () => api().get(RULES).query({ per_page: 100 });
  const serveBranch = () => api().get(`${REPO}/branches/release%2F1`);
  const reviews = (count: number, methods: string[]) => ({
    type: "pull_request",
    parameters: {
      required_approving_review_count: count,
      required_review_thread_resolution: count === 1,
      allowed_merge_methods: methods,
    },
  });

  test("add up across rulesets and pages, the strictest winning", async () => {
    const parameters = {
      required_status_checks: [{ context: "ci" }],
      strict_required_status_checks_policy: true,
    };
    const checks = { type: "required_status_checks", parameters };
    serveBranch().reply(404);
    serve().reply(200, [reviews(2, ["merge", "squash"]), checks, { type: "novel" }], nextPage("/more"));
    const plain = ["required_signatures", "required_linear_history", "merge_queue"].map((type) => ({ type }));
    api()
      .get("/more")
      .reply(200, [reviews(1, ["squash", "rebase"]), checks, ...plain]);
    expect(await connect().client.rules("release/1")).toEqual({
      requiredChecks: ["ci"],
      mustBeUpToDate: true,
      approvals: 2,
      mustResolveThreads: true,
      mustBeSigned: true,
      mustBeLinear: true,
      mergeMethods: ["squash"],
      hasMergeQueue: true,
    });
  });

  const rule = {
    requiredApprovingReviewCount: 1,
    requiresConversationResolution: true,
    requiresLinearHistory: true,
    requiresSignatures: true,
  };
  const shown = { approvals: 1, mustResolveThreads: true, mustBeLinear: true, mustBeSigned: true };
  const hidden = { approvals: 0, mustBeLinear: false, isPartlyHidden: true };

  test.each([
    ["shows", rule, shown],
    ["leaves null", null, hidden],
    ["refuses", failing("FORBIDDEN"), hidden],
  ])(
    "include classic checks and queues, and the rest if GitHub %s it",
    async (_, refUpdateRule, expected) => {
      serve().reply(200, []);
      const protection = { enabled: true, required_status_checks: { contexts: ["ci"] } };
      serveBranch().reply(200, { name: "release/1", commit: { sha: sha("a") }, protected: true, protection });
      serveGraph({
        items: [],
        repository: { ref: { refUpdateRule }, mergeQueue: { entries: { totalCount: 0 } } },
      });
      const rules = await connect().client.rules("release/1");
      expect(rules).toMatchObject({ requiredChecks: ["ci"], hasMergeQueue: true, ...expected });
    },
  );

  test("are none on a plan without rulesets, and are kept for a minute", async () => {
    serveBranch().reply(404);
    serve().reply(403, {
      message: "Upgrade to GitHub Pro or make this repository public to enable this feature.",
    });
    serve().reply(403, { message: "Resource not accessible by integration" });
    const { client, clock } = connect();
    const none = await client.rules("release/1");
    expect(none).toMatchObject({
      requiredChecks: [],
      approvals: 0,
      mergeMethods: null,
      hasMergeQueue: false,
    });
    clock.now += 59_000;
    expect(await client.rules("release/1")).toBe(none);
    clock.now += 1000;
    await expect(client.rules("release/1")).rejects.toMatchObject({ status: 403 });
  });
});

test("sub-issues in other repositories are left out, and a server without them has none", async () => {
  const child = (number: number, repository: string) => ({
    id: 5000 + number,
    number,
    title: "Title",
    body: null,
    user: VISITOR,
    state: "closed",
    labels: [{ name: "bug" }],
    repository_url: `https://api.github.test/repos/${repository}`,
  });
  const serve = () => api().get(`${REPO}/issues/7/sub_issues`).query(true);
  serve().reply(200, [child(8, "Owner/Sample"), child(9, "owner/other")]);
  serve().reply(404);
  const { client } = connect();
  const author = { login: "visitor", isBot: false };
  expect(await client.subIssues(7)).toEqual([
    { number: 8, databaseId: 5008, title: "Title", body: "", author, isOpen: false, labels: ["bug"] },
  ]);
  expect(await client.subIssues(7)).toEqual([]);
});

test("a run that was dispatched on a commit is none of its checks", async () => {
  const workflowRun = {
    databaseId: 5,
    event: "workflow_dispatch",
    url: "https://github.test/run",
    workflow: { databaseId: 6, name: "Slicewise" },
  };
  const checks = [checkRun(1, "verify", "FAILURE", { workflowRun }), checkRun(2, "test", "SUCCESS")];
  serveGraph({ items: [], objects: { [sha("b")]: commit(sha("b"), checks) } });
  expect((await connect().client.checks(sha("b"))).map(({ name }) => name)).toEqual(["test"]);
});
