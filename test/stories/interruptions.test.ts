import { expect, test } from "vitest";
import { REPO } from "../support/story/person.ts";
import { startAcceptedTask, startStory } from "../support/story/story.ts";
import { planOf } from "../support/story/toy-agent.ts";

const ONE_REVIEWER = { review: { reviewers: 1 } };

test("a pull request that a triager closes drops no slice, and a person is asked", async () => {
  await using story = await startAcceptedTask({
    plan: planOf("apple", "pear after s1"),
    config: { ...ONE_REVIEWER, merge: "manual" },
  });
  const pull = await story.pullOf("s1");
  const runs = story.jobs.runs.length;

  await story.triager.setsState(pull, "closed");
  await story.wait({ minutes: 1 });
  expect(story.jobs.runs, "nothing is planned anew").toHaveLength(runs);
  expect((await story.subIssues(1)).map(({ state }) => state)).toEqual(["open", "open"]);
  expect(await story.lastSaid(1)).toContain("closed without merging");

  await story.maintainer.setsState(pull, "open");
  expect(await story.gate(pull)).toBe("success");
});

test("a task that waits for another's run spends no requests on polling, and starts when it ends", async () => {
  await using story = await startStory({ config: { ...ONE_REVIEWER, limits: { parallel: 1 } } });
  const { maintainer, jobs } = story;
  jobs.hold(() => true);
  await maintainer.labels(await maintainer.opensIssue());
  await maintainer.labels(await maintainer.opensIssue());

  const requests = story.exchanges.length;
  await story.wait({ minutes: 1 });
  expect(story.exchanges.length).toBe(requests);

  await story.release();
  expect(await story.lastSaid(2)).toContain("## Plan");
});

test("a finding takes a pull request out of the merge queue, whoever queued it, even where the gate is not required", async () => {
  await using story = await startAcceptedTask({
    config: ONE_REVIEWER,
    repository: { mergeQueue: true, requiredChecks: [], rules: { requiredChecks: [{ context: "ci" }] } },
  });
  const { maintainer, jobs } = story;
  const pull = await story.pullOf("task");
  const isQueued = async () => (await story.branches()).some((name) => name.startsWith("gh-readonly-queue/"));
  const { head, node_id: id } = await story.pull(pull);
  await maintainer.does((api) =>
    api.repos.createCommitStatus({ ...REPO, sha: head.sha, context: "ci", state: "success" }),
  );
  await maintainer.comments(pull, "/uat accept");
  expect(await isQueued()).toBe(true);

  jobs.hold(({ role }) => role === "fixer");
  await maintainer.comments(pull, "BLOCKER: The apple is rotten");
  expect(await isQueued()).toBe(false);

  const mutation =
    "mutation($id: ID!) { enqueuePullRequest(input: { pullRequestId: $id }) { clientMutationId } }";
  await maintainer.does((api) => api.graphql(mutation, { id }));
  expect(await isQueued(), "a person may override what they can see").toBe(true);
  await maintainer.comments(pull, "BLOCKER: It has a worm too");
  expect(await isQueued()).toBe(false);
  expect(await story.lastSaid(pull)).toContain("because B2 came up after it was queued");
});
