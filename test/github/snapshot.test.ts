import { validate } from "@octokit/graphql-schema";
import { describe, expect, test } from "vitest";
import { RepositoryGone } from "../../src/github/errors.ts";
import { HOUSE_STYLE_QUERY } from "../../src/github/facts/house-style.ts";
import { PAGES, snapshotDocument } from "../../src/github/snapshot/documents.ts";
import { QUEUE_DOCUMENTS } from "../../src/github/writes/queue.ts";
import { MUTATIONS } from "../../src/github/writes/send.ts";
import {
  at,
  checkRun,
  comment,
  commit,
  failing,
  issue,
  many,
  paged,
  pull,
  runSuite,
  serveGraph,
  thread,
  user,
} from "./graph.ts";
import { api, connect, sha, useNock } from "./harness.ts";

useNock();

const ALONE = { issues: [], pulls: [], branchPrefix: null };
const read = (scope = {}) => connect().client.snapshot(7, { ...ALONE, ...scope });
const readPull = async () => (await read()).pulls[0]!;
const withChecks = (checks: object[]) => ({ commits: paged([{ commit: commit(sha("a"), checks) }]) });

test("every document is valid in GitHub's schema", () => {
  const items = (["key", "issue", "pull"] as const).map((kind, number) => ({ kind, number }));
  const documents = [
    snapshotDocument(items, true),
    snapshotDocument(items.slice(0, 1), false),
    ...Object.values(PAGES).map(({ document }) => document),
    ...Object.values(MUTATIONS),
    ...Object.values(QUEUE_DOCUMENTS),
    HOUSE_STYLE_QUERY,
  ];
  expect(documents.flatMap((document) => validate(document))).toEqual([]);
});

describe("an ordinary read", () => {
  test("a pull request and its repository take one request", async () => {
    const requests = serveGraph({
      objects: { "HEAD:.github/slicewise.yaml": { __typename: "Blob", oid: sha("f"), byteSize: 9 } },
      items: [
        pull(7, {
          labels: paged([{ name: "bug" }]),
          reviewThreads: paged(many(99, (id) => thread(id))),
          ...withChecks([checkRun(1, "slicewise / gate", "SUCCESS")]),
        }),
      ],
    });
    const { repository, pulls } = await read();
    expect(requests).toHaveLength(1);
    expect(repository).toEqual({
      url: "https://github.test/owner/sample",
      defaultBranch: "main",
      defaultHead: sha("b"),
      configFiles: [{ path: ".github/slicewise.yaml", blob: sha("f"), size: 9 }],
      configBlob: sha("f"),
      mergeMethods: ["squash", "rebase"],
    });
    expect(pulls).toMatchObject([
      { state: "open", head: sha("a"), baseHead: sha("b"), labels: ["bug"], merge: null, overflow: null },
    ]);
    expect(pulls[0]?.checks).toMatchObject([{ id: 1, isOwn: true, state: "success" }]);
  });

  test("an issue has its timeline, its edit and an id past 32 bits", async () => {
    const event = { id: "E", createdAt: at(1), actor: user("maintainer") };
    const timelineItems = paged([
      { ...event, __typename: "LabeledEvent", label: { name: "slicewise" } },
      { ...event, __typename: "RenamedTitleEvent" },
    ]);
    serveGraph({ items: [issue(7, { timelineItems, lastEditedAt: at(2), editor: user("visitor") })] });
    expect((await read()).issues).toMatchObject([
      {
        databaseId: 5_000_000_007,
        isOpen: true,
        edit: { at: Date.parse(at(2)), by: { login: "visitor" } },
        timeline: [
          { kind: "labeled", label: "slicewise", actor: { login: "maintainer" } },
          { kind: "renamed", label: null },
        ],
      },
    ]);
  });

  test("a bot, a person of the same name and a deleted account are told apart", async () => {
    const authors = [{ __typename: "Bot", login: "slicewise" }, user("slicewise"), null];
    serveGraph({
      items: [pull(7, { comments: paged(authors.map((author, id) => comment(id, { author }))) })],
    });
    expect((await readPull()).comments.map(({ author }) => author)).toEqual([
      { login: "slicewise[bot]", isBot: true },
      { login: "slicewise", isBot: false },
      { login: "ghost", isBot: false },
    ]);
  });

  test("pending reviews are left out, and an edit made while pending is no edit", async () => {
    const review = { id: "R", submittedAt: at(5) };
    const edited = (minute: number) => ({ lastEditedAt: at(minute), editor: user("maintainer") });
    const reviews = paged([
      comment(1, { state: "COMMENTED", submittedAt: at(5), ...edited(4) }),
      comment(2, { state: "PENDING" }),
    ]);
    const inline = [4, 5, 6].map((minute) =>
      comment(minute, { pullRequestReview: review, ...edited(minute) }),
    );
    const reviewThreads = paged([
      thread(1, inline, { line: null, originalLine: 9 }),
      thread(2, [comment(9, { state: "PENDING" })]),
    ]);
    serveGraph({ items: [pull(7, { reviews, reviewThreads })] });
    const found = await readPull();
    expect(found.reviews).toMatchObject([{ id: "C1", createdAt: Date.parse(at(5)), edit: null }]);
    expect(found.threads).toMatchObject([{ id: "T1", line: 9 }]);
    expect(found.threads[0]?.comments.map(({ edit }) => edit?.by.login)).toEqual([
      undefined,
      "maintainer",
      "maintainer",
    ]);
  });

  test("a large task takes few requests, and its branches have their full names", async () => {
    const [issues, pulls] = [many(15, (index) => 10 + index), many(15, (index) => 30 + index)];
    const requests = serveGraph({
      items: [issue(7), ...issues.map((number) => issue(number)), ...pulls.map((number) => pull(number))],
      branches: ["main", "slicewise/7/task", "slicewise/70/task"],
    });
    const snapshot = await read({ issues: [7, ...issues, 10], pulls, branchPrefix: "slicewise/7/" });
    expect(requests).toHaveLength(2);
    expect(snapshot.issues.map(({ number }) => number)).toEqual([7, ...issues]);
    expect(snapshot.pulls.map(({ number }) => number)).toEqual(pulls);
    expect([...snapshot.branches]).toEqual([["slicewise/7/task", sha("c")]]);
  });
});

describe("checks", () => {
  test("the newest of each name and source counts", async () => {
    const workflow = (id: number) => runSuite(8 + id, "SUCCESS", "pull_request", id);
    const checks = [
      checkRun(5, "test", null),
      checkRun(4, "test", "SUCCESS"),
      checkRun(6, "test", "TIMED_OUT", workflow(1)),
      checkRun(7, "test", "SKIPPED", workflow(2)),
      { __typename: "StatusContext", context: "test", state: "ERROR", createdAt: at(0), isRequired: true },
    ];
    serveGraph({ items: [pull(7, withChecks(checks))] });
    expect((await readPull()).checks).toMatchObject([
      { id: 5, isOwn: true, isJob: false, state: "pending" },
      { id: 6, isOwn: false, isJob: true, run: { id: 9, isOver: true }, state: "failure" },
      { id: 7, isOwn: false, state: "neutral" },
      { id: null, isOwn: false, state: "failure", isRequired: true },
    ]);
  });

  test("those of private Apps, whose names GitHub withholds, are read and hide none of each other's", async () => {
    const hidden = (databaseId: number) => ({ databaseId, app: failing("FORBIDDEN") });
    const checks = [
      checkRun(1, "scan", "FAILURE", hidden(1)),
      ...many(100, (index) => checkRun(2 + index, "scan", "SUCCESS", hidden(2))),
    ];
    serveGraph({ items: [pull(7, withChecks(checks))], objects: { [sha("a")]: commit(sha("a"), checks) } });
    for (const scope of [{}, { issues: [8] }]) {
      expect((await read(scope)).pulls[0]?.checks).toMatchObject([
        { id: 1, isOwn: false, state: "failure" },
        { id: 101, isOwn: false, state: "success" },
      ]);
    }
  });

  test("they are the head's, even when the list of commits lags", async () => {
    serveGraph({
      items: [pull(7, { ...withChecks([checkRun(1, "test", "SUCCESS")]), headRefOid: sha("d") })],
      objects: { [sha("d")]: commit(sha("d"), [checkRun(2, "test", "FAILURE")]) },
    });
    expect((await readPull()).checks).toMatchObject([{ id: 2, state: "failure" }]);
  });

  test("a queued pull request has its group's checks, and those ahead of it", async () => {
    const entries = paged(
      [8, 7, 3].map((number, index) => ({ position: 3 - index, pullRequest: { number } })),
    );
    serveGraph({
      items: [pull(7, { mergeQueueEntry: { headCommit: { oid: sha("e") } } })],
      repository: { mergeQueue: { entries } },
      objects: { [sha("e")]: commit(sha("e"), [checkRun(2, "test", null)]) },
    });
    expect((await readPull()).queue).toMatchObject({ head: sha("e"), ahead: [3], checks: [{ id: 2 }] });
  });
});

describe("long lists", () => {
  test("every one is read to its end, in order", async () => {
    const long = thread(0, many(250, comment));
    const checks = many(150, (id) => checkRun(id, `job ${id}`, "SUCCESS"));
    const shared = {
      labels: paged(many(101, (id) => ({ name: `l${id}` }))),
      comments: paged(many(230, comment)),
    };
    const events = many(120, (id) => ({ __typename: "ClosedEvent", id: `E${id}`, createdAt: at(0) }));
    serveGraph({
      items: [
        issue(7, { ...shared, timelineItems: paged(events) }),
        pull(8, {
          ...shared,
          ...withChecks(checks),
          reviews: paged(many(101, (id) => comment(id, { state: "COMMENTED" }))),
          reviewThreads: paged([long, ...many(999, (id) => thread(id + 1))]),
        }),
      ],
      nodes: [long],
      objects: { [sha("a")]: commit(sha("a"), checks) },
      branches: many(101, (id) => `slicewise/7/s${id}`),
    });
    const { issues, pulls, branches } = await read({ pulls: [8], branchPrefix: "slicewise/7/" });
    const [task, found] = [issues[0]!, pulls[0]!];
    const ids = (items: readonly { id: unknown }[]) => items.map(({ id }) => id);
    expect(ids(found.threads)).toEqual(many(1000, (id) => `T${id}`));
    expect(ids(found.threads[0]!.comments)).toEqual(many(250, (id) => `C${id}`));
    expect(ids(found.comments)).toEqual(many(230, (id) => `C${id}`));
    expect(ids(task.comments)).toEqual(ids(found.comments));
    expect(ids(task.timeline)).toEqual(ids(events));
    expect([found.labels, task.labels, found.reviews, [...branches]].map(({ length }) => length)).toEqual([
      101, 101, 101, 101,
    ]);
    expect(found.checks).toHaveLength(150);
    expect(found.overflow).toBeNull();
  });

  test.each([
    [5000, null],
    [5001, "more than 5,000 review threads"],
  ])("%i threads give the overflow %s", async (count, overflow) => {
    serveGraph({ items: [pull(7, { reviewThreads: paged(many(count, (id) => thread(id))) })] });
    const found = await readPull();
    expect([found.threads.length, found.overflow]).toEqual([5000, overflow]);
  });

  test("an issue with too many comments keeps the newest", async () => {
    serveGraph({ items: [issue(7, { comments: paged(many(5050, comment)) })] });
    const { comments } = (await read()).issues[0]!;
    expect([comments[0]?.id, comments.at(-1)?.id]).toEqual(["C50", "C5049"]);
  });

  test("a failure on a later page fails the read", async () => {
    serveGraph({ items: [pull(7, { reviewThreads: paged(many(250, (id) => thread(id))) })], outage: 3 });
    await expect(read()).rejects.toMatchObject({ status: 502 });
  });

  test("a cursor that never moves fails the read", async () => {
    serveGraph({
      items: [pull(7, { reviews: { nodes: [], pageInfo: { hasNextPage: true, endCursor: "1" } } })],
    });
    await expect(read()).rejects.toThrow("more reviews, but not where they go on");
  });
});

describe("errors", () => {
  test("an issue or pull request that is gone is absent", async () => {
    serveGraph({ items: [pull(9)] });
    expect(await read({ issues: [8], pulls: [9, 10] })).toMatchObject({ issues: [], pulls: [{ number: 9 }] });
  });

  test.each([
    ["a forbidden field", { items: [pull(7, { mergeQueueEntry: failing("FORBIDDEN") })] }],
    ["a missing field", { items: [pull(7, { baseRef: failing("NOT_FOUND") })] }],
    ["a forbidden issue", { items: [], repository: { issueOrPullRequest: failing("FORBIDDEN") } }],
    ["an unread config", { items: [pull(7)], repository: { object: failing("NOT_FOUND") } }],
  ])("%s fails the read, even beside an issue that is gone", async (_name, graph) => {
    serveGraph(graph);
    await expect(read({ issues: [8] })).rejects.toMatchObject({ name: "GraphqlResponseError" });
  });

  test.each([
    ["list", { items: [pull(7, { reviews: null })] }],
    ["issue", { items: [], repository: { issueOrPullRequest: null } }],
  ])("a null %s with no error is not taken for nothing", async (_name, graph) => {
    serveGraph(graph);
    await expect(read()).rejects.toThrow("not in the documented form");
  });

  test.each([
    ["empty", { defaultBranchRef: null }],
    ["replaced by another of its name", { databaseId: 501 }],
  ])("a repository that is %s is gone", async (_name, repository) => {
    serveGraph({ items: [issue(7)], repository });
    await expect(read()).rejects.toBeInstanceOf(RepositoryGone);
  });

  test("a deleted repository is gone", async () => {
    const errors = [
      { type: "NOT_FOUND", path: ["repository"], message: "Could not resolve to a Repository" },
    ];
    api()
      .post("/graphql")
      .reply(200, { data: { repository: null }, errors });
    await expect(read()).rejects.toBeInstanceOf(RepositoryGone);
  });
});
