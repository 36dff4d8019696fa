import { describe, expect, test } from "vitest";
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
} from "./graph.ts";
import { APP_ID, api, connect, REPO, sha, useNock } from "./harness.ts";

useNock();

const FORBIDDEN = failing("FORBIDDEN");
const read = (scope = {}) =>
  connect().client.snapshot(7, { issues: [], pulls: [], branchPrefix: null, ...scope });
const label = (id: number) => ({ name: `l${id}` });
const review = (id: number, fields = {}) => comment(id, { state: "COMMENTED", ...fields });
const event = (__typename: string, fields = {}) => ({
  __typename,
  id: __typename,
  createdAt: at(0),
  ...fields,
});

/** Serves pull request 7, whose head, threads and queue also answer for their later pages. */
function servePull({ checks = [], suites = [], threads = [], entries, ...fields }: any) {
  const head = commit(sha("a"), checks, suites);
  const mergeQueueEntry = entries && { headCommit: { oid: sha("d") } };
  serveGraph({
    items: [
      pull(7, {
        commits: paged([{ commit: head }]),
        reviewThreads: paged(threads),
        mergeQueueEntry,
        ...fields,
      }),
    ],
    nodes: threads.filter(Boolean),
    objects: { [sha("a")]: head, [sha("d")]: commit(sha("d")) },
    repository: { mergeQueue: { entries: paged(entries ?? []) } },
  });
}

function serveOwnChecks(check_runs: object[]) {
  api()
    .get(`${REPO}/commits/${sha("a")}/check-runs`)
    .query({ app_id: APP_ID, per_page: 100 })
    .reply(200, { check_runs });
}

const readPull = async () => (await read()).pulls[0]!;
const readIssue = async (fields: object) => {
  serveGraph({ items: [issue(7, fields)] });
  return (await read()).issues[0]!;
};

describe("a null on the first page and another on a later one", () => {
  const holed = (make: (id: number) => object): any[] => [null, ...many(101, (id) => make(id + 1)), null];

  test.each<[string, object, (found: any) => unknown[]]>([
    ["comments", { comments: paged(holed(comment)) }, (found) => found.comments],
    ["reviews", { reviews: paged(holed(review)) }, (found) => found.reviews],
    ["review threads", { threads: holed(thread) }, (found) => found.threads],
    [
      "comments in one review thread",
      { threads: [thread(1, holed(comment))] },
      (found) => found.threads[0].comments,
    ],
  ])("of a pull request's %s are counted, and the rest are read", async (noun, fields, listOf) => {
    servePull(fields);
    const found = await readPull();
    expect(listOf(found)).toHaveLength(101);
    expect(found.withheld).toEqual([{ noun, count: 2 }]);
  });

  test.each([
    ["checks", { checks: holed((id) => checkRun(id, `job ${id}`, "SUCCESS")) }],
    ["check suites", { suites: holed((id) => runSuite(id, "QUEUED", "push", id)) }],
  ])("of its %s read as one outside check that has not passed", async (noun, fields) => {
    servePull(fields);
    if (noun === "checks") serveOwnChecks([]);
    const { checks, withheld } = await readPull();
    expect([checks.length, withheld]).toEqual([102, []]);
    expect(checks.at(-1)).toMatchObject({ name: `2 of the ${noun}`, isOwn: false, state: "failure" });
  });

  test("of its labels, queue entries, events and commits are skipped", async () => {
    const entries = holed((id) => ({ position: id, pullRequest: id === 2 ? null : { number: id } }));
    servePull({
      labels: paged(holed(label)),
      entries,
      timelineItems: paged([null]),
      commits: paged([null]),
      checks: [checkRun(1, "test", "FAILURE")],
    });
    expect(await readPull()).toMatchObject({
      labels: { length: 101 },
      queue: { ahead: [1, 3, 4, 5, 6] },
      checks: [{ state: "failure" }],
      closedBy: null,
      renamed: null,
      readyAt: null,
      withheld: [],
    });
  });

  test("of an issue's labels and events are skipped, and of its comments counted", async () => {
    const timelineItems = paged(holed((id) => event("LabeledEvent", { label: label(id) })));
    expect(
      await readIssue({ labels: paged(holed(label)), comments: paged(holed(comment)), timelineItems }),
    ).toMatchObject({
      labels: { length: 101 },
      comments: { length: 101 },
      timeline: { length: 101 },
      withheld: [{ noun: "comments", count: 2 }],
    });
  });
});

test("beside a null check, our own newer one is found, and the null still counts", async () => {
  servePull({ checks: [checkRun(1, "slicewise / gate", "FAILURE"), null] });
  const blank = { details_url: null, started_at: null, output: { title: null, summary: "Its record" } };
  serveOwnChecks([{ ...blank, id: 2, name: "slicewise / gate", status: "completed", conclusion: "success" }]);
  expect((await readPull()).checks).toMatchObject([
    { id: 2, isOwn: true, state: "success", summary: "Its record" },
    { name: "1 of the checks", cutShort: "withheld" },
  ]);
});

const listed = (...digits: string[]) => paged(digits.map((digit) => ({ commit: commit(sha(digit)) })));
const forcePush =
  (node: object | null) =>
  ({ itemTypes, ...range }: any) =>
    paged(itemTypes.includes("HEAD_REF_FORCE_PUSHED_EVENT") ? [node] : [])(range);

test.each([
  ["one commit", true, {}],
  ["two commits", false, { commits: listed("1", "a") }],
  ["one commit that is not yet the head", false, { commits: listed("1") }],
  ["a force-push", false, { timelineItems: forcePush(event("HeadRefForcePushedEvent")) }],
  ["a force-push that is null", false, { timelineItems: forcePush(null) }],
])("a pull request that lists %s is on its first head: %s", async (_what, expected, fields) => {
  servePull(fields);
  expect((await readPull()).isFirstHead).toBe(expected);
});

test.each([
  ["closing", { closed: true, timelineItems: paged([null]) }],
  ["label's removal", { timelineItems: paged([event("LabeledEvent", { label: label(1) }), null]) }],
])("a null event is counted if it may be an issue's %s", async (_what, fields) => {
  expect((await readIssue(fields)).withheld).toEqual([{ noun: "timeline events", count: 1 }]);
});

test.each([[null], [{ prefix: "refs/heads/slicewise/7/", name: "s1", target: null }]])(
  "the branch %j never passes for a deleted one",
  async (ref) => {
    serveGraph({ items: [issue(7)], repository: { refs: paged([ref]) } });
    await expect(read({ branchPrefix: "slicewise/7/" })).rejects.toThrow("does not show every branch");
  },
);

test("the sweep's probe skips the nulls in its lists, and vouches for no branch beside one", async () => {
  const newest = (number: number) => paged([null, { number, updatedAt: at(0) }]);
  const nulls = paged([null]);
  const entries = paged([
    null,
    { position: 1, pullRequest: null },
    { position: 2, pullRequest: { number: 7 } },
  ]);
  serveGraph({
    items: [
      pull(7, { updatedAt: at(0), comments: nulls, reviews: nulls, reviewThreads: nulls, commits: nulls }),
    ],
    repository: {
      isArchived: false,
      issues: newest(6),
      pullRequests: newest(7),
      mergeQueue: { entries },
      refs: nulls,
    },
  });
  const probe = await connect().client.probe([7], []);
  expect(probe).toMatchObject({ newest: [{ number: 6 }, { number: 7 }], queued: [7], branches: null });
  expect(probe.watched.get(7)?.digest).toEqual(expect.any(String));
});

describe("a forbidden field", () => {
  test("that no gate rests on reads as unknown", async () => {
    servePull({
      author: FORBIDDEN,
      mergedBy: FORBIDDEN,
      mergeCommit: FORBIDDEN,
      reviews: paged([review(1, { commit: FORBIDDEN, editor: FORBIDDEN })]),
      threads: [thread(1, undefined, { isResolved: true, resolvedBy: FORBIDDEN })],
    });
    expect(await readPull()).toMatchObject({
      author: { login: "ghost" },
      reviews: [{ commit: null }],
      threads: [{ resolvedBy: null }],
      withheld: [],
    });
  });

  test.each([[[]], [[8]]])(
    "of a comment makes it unread, not a ghost's, beside the missing issues %j",
    async (issues) => {
      servePull({
        comments: paged([comment(1, { author: FORBIDDEN }), comment(2, { body: FORBIDDEN }), comment(3)]),
      });
      expect((await read({ issues })).pulls).toMatchObject([
        { comments: [{ id: "C3" }], withheld: [{ noun: "comments", count: 2 }] },
      ]);
    },
  );

  test.each([
    ["IN_PROGRESS", "SUCCESS", ["success", "pending"]],
    ["SUCCESS", "SUCCESS", ["success"]],
    ["FAILURE", "FAILURE", ["failure"]],
    ["CANCELLED", "SUCCESS", ["success", "failure"]],
  ])(
    "of a workflow that is %s, with a job's %s, leaves its outcome in view",
    async (outcome, job, states) => {
      const shown = runSuite(1, outcome);
      const suite = { ...shown, workflowRun: { ...shown.workflowRun, workflow: FORBIDDEN } };
      servePull({ checks: [checkRun(1, "licences", job, suite)], suites: [suite] });
      const { checks, withheld } = await readPull();
      expect([checks.map(({ state }) => state), withheld]).toEqual([states, []]);
    },
  );
});
