/** The harsher answers to what is unconfirmed about GitHub. docs/develop/github.md lists the questions. */

import { rm } from "node:fs/promises";
import { expect, test } from "vitest";
import { FULL_NAME, REPO } from "../support/story/person.ts";
import { startAcceptedTask, startStory, type Story } from "../support/story/story.ts";
import { deletes, GATES_ONLY, onLine, openIds, opensPullFromFork } from "./gates/acts.ts";
import { LIGHT, startTask } from "./protocol/acts.ts";
import { requestsDuring, sweepLater } from "./recovery/acts.ts";

const BLOCKER = onLine(1, "**BLOCKER:** This loses data.");

test("a comment that GitHub lists as null holds a task's merge, and says why, until it is shown", async () => {
  await using story = await startAcceptedTask({ config: { review: { reviewers: 1 } } });
  const pull = await story.pullOf("task");
  await story.maintainer.does(async (api) => {
    const { data } = await api.issues.createComment({ ...REPO, issue_number: 1, body: "A remark." });
    story.github.setNullItems([data.node_id]);
  });
  await story.maintainer.comments(1, "/uat accept");
  expect((await story.pull(pull)).merged).toBe(false);
  expect((await story.check(pull)).summary).toContain("does not show Slicewise 1 of the comments on");
  expect(story.jobs.count("fixer")).toBe(0);

  story.github.setNullItems([]);
  await story.maintainer.comments(1, "/uat accept");
  expect((await story.pull(pull)).merged).toBe(true);
});

test("a label and its events that GitHub lists as null hold nothing", async () => {
  await using story = await startTask(LIGHT);
  const { maintainer } = story;
  const pull = await story.pullOf("task");
  const hidden: string[] = [];
  for (const issue_number of [1, pull]) {
    await maintainer.labels(issue_number, "stale");
    const { data: events } = await maintainer.api.issues.listEvents({ ...REPO, issue_number });
    hidden.push(events.at(-1)!.node_id);
  }
  const { data: label } = await maintainer.api.issues.getLabel({ ...REPO, name: "stale" });
  story.github.setNullItems([label.node_id, ...hidden]);
  await maintainer.comments(1, "/uat accept");
  expect((await story.pull(pull)).merged).toBe(true);
});

/** Another App adds a check. GraphQL then lists the named checks as null, or else every check and suite. */
async function withholdChecks(story: Story, pull: number, names?: readonly string[]): Promise<void> {
  const ref = (await story.pull(pull)).head.sha;
  await story.as("ci[bot]").does(async (api) => {
    await api.checks.create({ ...REPO, name: "test", head_sha: ref, conclusion: "success" });
    const { data } = await story.maintainer.api.checks.listForRef({ ...REPO, ref });
    const suites = (await story.maintainer.api.checks.listSuitesForRef({ ...REPO, ref })).data.check_suites;
    const hidden = names
      ? data.check_runs.filter(({ name }) => names.includes(name))
      : [...data.check_runs, ...suites];
    story.github.setNullItems(hidden.map(({ node_id }) => node_id));
  });
}

test("null checks and suites do not hold a person's pull request, nor hide its findings from a new store", async () => {
  await using story = await startStory(GATES_ONLY);
  const { maintainer } = story;
  const pull = await story.developer.opensPull();
  expect(JSON.stringify(story.exchanges), "a first head has no earlier ones").not.toContain("EarlierHeads");
  await withholdChecks(story, pull);
  const writes = story.writes.length;
  await maintainer.comments(pull, "A remark.");
  expect([await story.gate(pull), story.writes.slice(writes)]).toEqual(["success", []]);

  await deletes(story.developer, await maintainer.comments(pull, BLOCKER.body));
  await story.stopApp();
  await rm(story.dataFile);
  await withholdChecks(story, pull);
  await story.startApp();
  expect(await openIds(story, pull)).toEqual(["B1"]);
});

test("a null check holds a task's merge, and pays no fixer, until it is waived", async () => {
  await using story = await startTask(LIGHT);
  const { maintainer } = story;
  const pull = await story.pullOf("task");
  await withholdChecks(story, pull, ["test"]);
  await maintainer.comments(1, "/uat accept");
  expect((await story.pull(pull)).merged).toBe(false);
  expect((await story.check(pull)).summary).toContain("does not show Slicewise 1 of the checks");
  await maintainer.comments(pull, "/sw waive B1 I have read it.");
  expect(story.jobs.count("fixer")).toBe(0);
  await maintainer.comments(1, "/uat accept");
  expect((await story.pull(pull)).merged).toBe(true);
});

test("a request for changes that goes null for a while is not cleared by the approval before it", async () => {
  await using story = await startStory(GATES_ONLY);
  const { maintainer, developer } = story;
  const pull = await developer.opensPull();
  await maintainer.reviews(pull, "APPROVE");
  const review_id = await maintainer.reviews(pull, "REQUEST_CHANGES");
  const { data } = await maintainer.api.pulls.getReview({ ...REPO, pull_number: pull, review_id });
  story.github.setNullItems([data.node_id]);
  await sweepLater(story);
  expect(await openIds(story, pull)).toEqual(["B1", "B2"]);
  story.github.setNullItems([]);
  await sweepLater(story);
  expect(await openIds(story, pull)).toEqual(["B1"]);
});

test("a fork's pull request is gated though fields are forbidden, and a waiver covers only what was withheld then", async () => {
  const forbiddenFields = [
    "CheckSuite.workflowRun",
    "PullRequest.headRef",
    "PullRequest.author",
    "PullRequestReview.commit",
    "PullRequestReviewComment.author",
  ];
  await using story = await startStory({ ...GATES_ONLY, answers: { forbiddenFields } });
  const { maintainer } = story;
  const pull = await opensPullFromFork(story, story.visitor, { "src/mine.txt": "one\n" });
  await maintainer.reviews(pull, "COMMENT");
  expect(await story.gate(pull)).toBe("success");
  await maintainer.commentsOnLine(pull, BLOCKER);
  expect((await story.check(pull)).summary).toContain("does not show Slicewise 1 of the comments");
  await maintainer.comments(pull, "/sw waive B1 I have read it.");
  expect(await story.gate(pull)).toBe("success");
  await maintainer.commentsOnLine(pull, BLOCKER);
  expect(await story.gate(pull)).toBe("failure");
});

test("the sweep idles though the list of issues never shows an inline comment, and finds an inline finding", async () => {
  await using story = await startStory({
    ...GATES_ONLY,
    polls: true,
    answers: { reviewsLeaveIssueTime: true },
  });
  const { maintainer } = story;
  const pull = await story.developer.opensPull();
  const comment_id = await maintainer.commentsOnLine(pull, onLine(1, "Why one?"));
  for (const minutes of [1, 3]) await sweepLater(story, minutes);
  expect(await requestsDuring(story, () => sweepLater(story))).not.toContain(
    "GET /repos/{owner}/{repo}/issues",
  );
  await maintainer.does((api) => api.pulls.updateReviewComment({ ...REPO, comment_id, body: BLOCKER.body }));
  await sweepLater(story);
  expect(await story.gate(pull)).toBe("failure");
});

test.each([
  [true, "success", "Resolved by coderabbitai"],
  [false, "failure", "GitHub does not say who resolved it"],
])("a bot resolves its own finding, and is named: %s", async (resolvingAppIsNamed, state, words) => {
  await using story = await startStory({ ...GATES_ONLY, answers: { resolvingAppIsNamed } });
  const pull = await story.developer.opensPull();
  const bot = story.as("coderabbitai[bot]");
  await bot.commentsOnLine(pull, onLine(1, "_⚠️ Potential issue_ | _🔴 Critical_\n\n**Close the file**"));
  await story.developer.pushes("developer-work", { "src/mine.txt": "closed\n" });
  await bot.resolves(pull, "Close the file");
  expect(await story.check(pull, "BLOCKER")).toMatchObject({
    state,
    summary: expect.stringContaining(words),
  });
});

test("a command in a review's body is obeyed though the reaction to it is refused", async () => {
  await using story = await startStory({ ...GATES_ONLY, answers: { reviewReactionIsRefused: true } });
  const pull = await story.developer.opensPull();
  await story.maintainer.commentsOnLine(pull, BLOCKER);
  await story.maintainer.reviews(pull, "COMMENT", "/sw waive B1 It is a toy.");
  await sweepLater(story, 60);
  expect(await story.gate(pull)).toBe("success");
  expect(story.writes.filter((write) => write === "POST /graphql")).toHaveLength(1);
});

test.each(["understated", "refused"] as const)(
  "writers, and only they, count where their permission is %s",
  async (permission) => {
    await using story = await startStory({ ...GATES_ONLY, answers: { permission } });
    const pull = await story.developer.opensPull();
    await story.colleague.commentsOnLine(pull, BLOCKER);
    await story.triager.comments(pull, "/sw waive B1 It is a toy.");
    expect(await openIds(story, pull)).toEqual(["B1"]);
  },
);

test("a task is found by the sweep where pull requests are off, says what to change, and keeps its build", async () => {
  await using story = await startTask(LIGHT, { polls: true }, ({ github }) =>
    github.setPullsFrom(FULL_NAME, "nobody"),
  );
  for (let sweeps = 0; sweeps < 5; sweeps++) await sweepLater(story);
  expect(await story.lastSaid(1)).toContain("settings allow pull requests, and not from collaborators only");
  story.github.setPullsFrom(FULL_NAME, "collaborators");
  await sweepLater(story, 60);
  expect(await story.status()).toContain("must be a collaborator");
  story.github.setPullsFrom(FULL_NAME, "all");
  await sweepLater(story, 60);
  expect(await story.pulls()).toHaveLength(1);
  expect(story.jobs.count("builder")).toBe(1);
});

const WITH_CI = { files: { ".github/workflows/ci.yml": "name: CI\non: pull_request\njobs: { test: {} }\n" } };

test("a job that is listed before its turn is awaited by name, and holds nothing once it is skipped", async () => {
  await using story = await startTask(
    LIGHT,
    { ...WITH_CI, answers: { waitingJobIsListed: true } },
    ({ jobs }) => {
      jobs.ciRun = async (request, hold) => {
        for (const name of ["test", "deploy"]) request.expectJob(name);
        request.startJob("build", {}).finish("success");
        await hold();
        request.startJob("test", {}).finish("success");
        await hold();
      };
    },
  );
  expect(await story.status()).toContain('Waiting for "test" and "deploy"');
  await story.release();
  expect(await story.status()).toContain('Waiting for "deploy"');
  await story.release();
  expect(await story.lastSaid(await story.pullOf("task"))).toContain("Ready for acceptance");
});

test.each([
  ["no log goes to a person", false],
  ["a log goes to the fixer", true],
])("a job that never started and has %s", async (_what, unstartedJobHasLog) => {
  await using story = await startTask(LIGHT, { ...WITH_CI, answers: { unstartedJobHasLog } }, ({ jobs }) => {
    jobs.ciRun = (request) => request.refuseJob("test");
    jobs.hold(({ role }) => role === "fixer");
  });
  expect(story.jobs.count("fixer")).toBe(unstartedJobHasLog ? 1 : 0);
  expect((await story.lastSaid(1)).includes("left no log")).toBe(!unstartedJobHasLog);
});
