import { assertEnumType } from "graphql";
import { describe, expect, test } from "vitest";
import { at, checkRun, commit, failing, many, paged, pull, runSuite, schema, serveGraph } from "./graph.ts";
import { api, APP_ID, connect, REPO, sha, useNock } from "./harness.ts";

useNock();

function serve(checks: (object | null)[], suites: object[] = []) {
  const head = commit(sha("a"), checks as object[], suites);
  serveGraph({ items: [pull(7, { commits: paged([{ commit: head }]) })], objects: { [sha("a")]: head } });
}

async function readPull({ client } = connect()) {
  return (await client.snapshot(7, { issues: [], pulls: [], branchPrefix: null })).pulls[0]!;
}

async function inWords() {
  const { checks } = await readPull();
  return checks.map(({ name, state, cutShort }) => `${name}: ${cutShort ?? state}`).sort();
}

/** A run's outcome, its jobs' conclusions by name, and its event. Runs are given oldest first. `#2` marks a namesake. */
type Run = [outcome: string, jobs?: Record<string, string | null>, event?: string];

function serveRuns(runs: Run[]) {
  const suites = runs.map(([outcome, , event], index) => runSuite(index + 1, outcome, event));
  const jobs = runs.flatMap(([, ofRun = {}], index) =>
    Object.entries(ofRun).map(([name, conclusion], job) =>
      checkRun(100 * (index + 1) + job, name.replace("#2", ""), conclusion, suites[index]),
    ),
  );
  serve(jobs, suites);
}

describe("an outcome", () => {
  const CONCLUSIONS = {
    SUCCESS: "success",
    NEUTRAL: "neutral",
    SKIPPED: "neutral",
    FAILURE: "failure",
    CANCELLED: "cancelled",
    TIMED_OUT: "timed-out",
    STALE: "stale",
    STARTUP_FAILURE: "unstarted",
    ACTION_REQUIRED: "action_required",
  };
  const STATUSES = {
    QUEUED: "pending",
    REQUESTED: "pending",
    PENDING: "pending",
    IN_PROGRESS: "pending",
    WAITING: "action_required",
  };
  const STATES = {
    SUCCESS: "success",
    FAILURE: "failure",
    ERROR: "errored",
    PENDING: "pending",
    EXPECTED: "pending",
  };
  const listed = (meanings: object) =>
    Object.entries(meanings)
      .map(([word, meaning]) => `${word}: ${meaning}`)
      .sort();

  test.each([
    ["CheckConclusionState", Object.keys(CONCLUSIONS)],
    ["CheckStatusState", [...Object.keys(STATUSES), "COMPLETED"]],
    ["StatusState", Object.keys(STATES)],
  ])("has a row here for each %s in GitHub's schema", (type, rows) => {
    const words = assertEnumType(schema.getType(type))
      .getValues()
      .map(({ name }) => name);
    expect(rows.toSorted()).toEqual(words.toSorted());
  });

  test("of a check run is told from every other", async () => {
    serve([
      ...Object.keys(CONCLUSIONS).map((word, id) => checkRun(id, word, word)),
      ...Object.keys(STATUSES).map((status, id) => ({ ...checkRun(20 + id, status, null), status })),
      { ...checkRun(30, "NONE", null), status: "COMPLETED" },
    ]);
    expect(await inWords()).toEqual(listed({ ...CONCLUSIONS, ...STATUSES, NONE: "unknown" }));
  });

  test("of a commit status is too", async () => {
    const status = { __typename: "StatusContext", createdAt: at(0), isRequired: false };
    serve(Object.keys(STATES).map((state) => ({ ...status, context: state, state })));
    expect(await inWords()).toEqual(listed(STATES));
  });

  test.each(Object.entries({ ...CONCLUSIONS, ...STATUSES, FAILURE: "no-failed-job" }))(
    "of a run with no job is read from its suite: %s",
    async (outcome, meaning) => {
      serveRuns([[outcome]]);
      expect(await inWords()).toEqual(["success", "neutral"].includes(meaning) ? [] : [`CI: ${meaning}`]);
    },
  );
});

describe("a workflow's runs", () => {
  test.each<[string, Run[], string[]]>([
    [
      "one between its stages is pending",
      [["IN_PROGRESS", { build: "SUCCESS" }]],
      ["CI: pending", "build: success"],
    ],
    ["one with a job going is told by that job", [["IN_PROGRESS", { build: null }]], ["build: pending"]],
    ["one that was scheduled, and shows no job, is not CI", [["FAILURE", {}, "schedule"]], []],
    ["a failure in a cancelled one is no verdict", [["CANCELLED", { all: "FAILURE" }]], ["all: cancelled"]],
    [
      "a cancelled one is replaced, with the jobs that never expanded",
      [
        ["CANCELLED", { "test (matrix.os)": "CANCELLED", deploy: "SKIPPED" }],
        ["SUCCESS", { "test (linux)": "SUCCESS", deploy: "SKIPPED" }],
      ],
      ["deploy: neutral", "test (linux): success"],
    ],
    [
      "a cancelled one is replaced from another event",
      [["CANCELLED", { test: "CANCELLED" }, "push"], ["QUEUED"]],
      ["CI: pending"],
    ],
    [
      "a failed one is replaced before its successor has a job",
      [["FAILURE", { test: "FAILURE" }], ["QUEUED"]],
      ["CI: pending"],
    ],
    [
      "a failed one is not replaced from another event",
      [
        ["FAILURE", { test: "FAILURE" }, "push"],
        ["SUCCESS", { test: "SUCCESS" }],
      ],
      ["test: failure", "test: success"],
    ],
    [
      "one that awaited approval is replaced",
      [["ACTION_REQUIRED"], ["SUCCESS", { test: "SUCCESS" }]],
      ["test: success"],
    ],
    [
      "one that awaits approval is not replaced by one that skipped a job",
      [["ACTION_REQUIRED"], ["SUCCESS", { test: "SKIPPED" }]],
      ["CI: action_required", "test: neutral"],
    ],
    [
      "a cancelled one is not replaced by one that skipped its tests",
      [
        ["CANCELLED", { title: "SUCCESS", test: "CANCELLED" }],
        ["SUCCESS", { title: "SUCCESS", test: "SKIPPED" }],
      ],
      ["test: cancelled", "title: success"],
    ],
    [
      "nor by one that skipped them under the name of their matrix",
      [
        ["CANCELLED", { "test (linux)": "CANCELLED" }],
        ["SUCCESS", { title: "SUCCESS", test: "SKIPPED" }],
      ],
      ["test (linux): cancelled", "test: neutral", "title: success"],
    ],
    [
      "nor if it was cancelled before their turn",
      [
        ["CANCELLED", { title: "CANCELLED" }],
        ["SUCCESS", { title: "SUCCESS", test: "SKIPPED" }],
      ],
      ["CI: cancelled", "test: neutral", "title: success"],
    ],
    [
      "nor if it had skipped only their namesake",
      [
        ["CANCELLED", { test: "CANCELLED", "test#2": "SKIPPED" }],
        ["SUCCESS", { title: "SUCCESS", test: "SKIPPED", "test#2": "SKIPPED" }],
      ],
      ["test: cancelled", "test: neutral", "title: success"],
    ],
    [
      "a job hides no namesake that failed in its run",
      [["FAILURE", { test: "FAILURE", "test#2": "SUCCESS" }]],
      ["test: failure", "test: success"],
    ],
    [
      "a job hides no namesake that is going in its run",
      [["IN_PROGRESS", { test: null, "test#2": "SUCCESS" }]],
      ["test: pending", "test: success"],
    ],
    [
      "one that passed is not failed by an earlier attempt's job",
      [["SUCCESS", { test: "FAILURE", "test#2": "SUCCESS" }]],
      ["test: success"],
    ],
    [
      "one that was skipped replaces none",
      [
        ["CANCELLED", { test: "CANCELLED" }],
        ["SKIPPED", { test: "SKIPPED" }],
      ],
      ["test: cancelled"],
    ],
    [
      "a skipped job hides no earlier failure",
      [
        ["FAILURE", { title: "FAILURE", test: "FAILURE" }],
        ["SUCCESS", { title: "SUCCESS", test: "SKIPPED" }],
      ],
      ["test: failure", "title: success"],
    ],
    [
      "a cancelled one hides no older one that is going",
      [
        ["IN_PROGRESS", { test: null }],
        ["CANCELLED", { test: "CANCELLED" }],
      ],
      ["CI: pending", "test: cancelled"],
    ],
  ])("%s", async (_name, runs, expected) => {
    serveRuns(runs);
    expect(await inWords()).toEqual(expected);
  });

  test.each([
    ["IN_PROGRESS", "IN_PROGRESS", true],
    ["IN_PROGRESS", "QUEUED", false],
    ["SUCCESS", "IN_PROGRESS", false],
  ])("one that is %s, with a job that is %s, is running: %s", async (outcome, status, isRunning) => {
    const suite = runSuite(1, outcome);
    const ended = { ...checkRun(1, "build", "SUCCESS", suite), startedAt: at(1), completedAt: at(50) };
    serve([ended, { ...checkRun(2, "test", null, suite), status }], [suite]);
    expect((await readPull()).checks[1]?.run).toMatchObject({ isRunning, movedAt: Date.parse(at(50)) });
  });

  test("a check that a step posted outlives the run under which GitHub filed it", async () => {
    const suites = [runSuite(1, "CANCELLED"), runSuite(2, "SUCCESS")];
    serve(
      [{ ...checkRun(5, "report", "FAILURE", suites[0]), detailsUrl: "https://github.test/o/r/runs/5" }],
      suites,
    );
    expect(await inWords()).toEqual(["report: failure"]);
  });

  test("a check that a step posted hides no job of its name", async () => {
    const suite = runSuite(1, "FAILURE");
    const posted = { ...checkRun(6, "test", "SUCCESS", suite), detailsUrl: "https://github.test/o/r/runs/6" };
    serve([checkRun(5, "test", "FAILURE", suite), posted], [suite]);
    expect(await inWords()).toEqual(["test: failure", "test: success"]);
  });

  test("where GitHub does not name them, no job hides a failed namesake in its run or another", async () => {
    const suites = [runSuite(1, "FAILURE"), runSuite(2, "SUCCESS")].map((suite) => ({
      ...suite,
      workflowRun: { ...suite.workflowRun, workflow: failing("FORBIDDEN") },
    }));
    const [failed, passed] = suites;
    const jobs = [checkRun(5, "test", "FAILURE", failed), checkRun(6, "test", "SUCCESS", failed)];
    serve([...jobs, checkRun(7, "test", "SUCCESS", passed)], suites);
    expect(await inWords()).toEqual(["test: failure", "test: success", "test: success"]);
  });

  test("they are found behind any number of other Apps' empty suites, which hold nothing", async () => {
    const empty = many(150, (id) => ({ ...runSuite(id, "QUEUED"), workflowRun: null }));
    serve([], [...empty, runSuite(200, "QUEUED")]);
    expect(await inWords()).toEqual(["CI: pending"]);
  });
});

describe.each([
  ["refused", failing("FORBIDDEN")],
  ["null", null],
])("where the App's name is %s, its own checks", (_how, app) => {
  const gate = (id: number) => checkRun(id, "slicewise / gate", "SUCCESS", { databaseId: 10 + id, app });

  test("are told from a namesake by their suite", async () => {
    serve([gate(1), gate(2)]);
    api()
      .get(`${REPO}/commits/${sha("a")}/check-suites`)
      .query({ app_id: APP_ID, per_page: 100 })
      .reply(200, { check_suites: [{ id: 11 }] });
    expect((await readPull()).checks).toMatchObject([
      { id: 1, isOwn: true },
      { id: 2, isOwn: false },
    ]);
  });

  test("cost no request once it has posted one", async () => {
    serve([gate(1)]);
    api()
      .post(`${REPO}/check-runs`)
      .reply(201, { check_suite: { id: 11 } });
    const connection = connect();
    const check = { name: "slicewise / gate", state: "success", title: "Clear", summary: "" } as const;
    await connection.client.project({
      kind: "check",
      sha: sha("a"),
      check,
      detailsUrl: "url",
      pendingId: null,
    });
    expect((await readPull(connection)).checks).toMatchObject([{ isOwn: true }]);
  });
});
