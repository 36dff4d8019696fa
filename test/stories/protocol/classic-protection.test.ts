import { expect, test } from "vitest";
import { FULL_NAME, REPO } from "../../support/story/person.ts";
import type { Story } from "../../support/story/story.ts";
import { planOf } from "../../support/story/toy-agent.ts";
import { AFK, LIGHT, startTask } from "./acts.ts";

function landingMethods({ exchanges }: Story, pull: number): unknown[] {
  return exchanges
    .filter(({ path }) => path.endsWith(`/pulls/${pull}/merge`))
    .map(({ requestBody }) => (requestBody as { merge_method: string }).merge_method);
}

test("a landing is squashed under classic linear history that GitHub does not show", async () => {
  await using story = await startTask(AFK, {
    plan: planOf("apple", "pear"),
    repository: { protection: { linearHistory: true } },
  });
  await story.maintainer.comments(1, "/uat accept");
  await story.wait({ seconds: 5 });
  expect(landingMethods(story, await story.pullOf("task"))).toEqual(["merge", "squash"]);
  expect((await story.issue(1)).state).toBe("closed");
  expect((await story.said(1)).join()).not.toContain("refused");
});

test("classic required checks are waited for, and a merge that an unseen rule refused follows as soon as it is met", async () => {
  await using story = await startTask(LIGHT, {
    answers: { classicProtection: "null" },
    repository: { protection: { resolveThreads: true, requiredChecks: [{ context: "ci" }] } },
  });
  const { maintainer, visitor } = story;
  const pull = await story.pullOf("task");
  expect(await story.status()).toContain('Waiting for "ci"');
  const run = { ...REPO, name: "ci", head_sha: (await story.pull(pull)).head.sha };
  await story.as("ci[bot]").does((api) => api.checks.create({ ...run, conclusion: "success" }));

  await visitor.commentsOnLine(pull, { path: "src/apple.txt", line: 1, body: "Why apples?" });
  await maintainer.comments(pull, "/uat accept");
  for (const minutes of [1, 1, 5]) await story.wait({ minutes });
  expect(await story.lastSaid(1)).toMatch(/All comments must be resolved[^]*Meet the rule/);
  await story.wait({ seconds: 10 });
  await maintainer.comments(pull, "This changes nothing.");
  expect(landingMethods(story, pull)).toHaveLength(4);

  await maintainer.resolves(pull, "Why apples?");
  expect((await story.pull(pull)).merged).toBe(true);
});

test("a classic merge queue is joined though GitHub does not show it, and is gated once its commit can be read", async () => {
  await using story = await startTask(LIGHT, {
    answers: { queueHeadLagMs: 3000 },
    repository: { protection: { mergeQueue: true } },
  });
  await story.maintainer.comments(1, "/uat accept");
  expect(await story.status()).toContain("is in the merge queue");
  await story.wait({ seconds: 5 });
  expect((await story.issue(1)).state).toBe("closed");
});

test("where the App may neither join nor leave the queue, a person is asked to do each", async () => {
  await using story = await startTask(LIGHT, {
    answers: { classicProtection: "shown", queueNeedsWrite: true, queueHeadLagMs: 600_000 },
  });
  const { maintainer } = story;
  const { number, node_id: id } = await story.pull(await story.pullOf("task"));
  story.github.setProtection(FULL_NAME, "main", { mergeQueue: true });
  await story.wait({ minutes: 1 });
  await maintainer.comments(1, "/uat accept");
  expect(landingMethods(story, number)).toEqual([]);
  expect(await story.lastSaid(1)).toMatch(/Merge when ready[^]*Merge queues/);

  const mutation =
    "mutation($id: ID!) { enqueuePullRequest(input: { pullRequestId: $id }) { clientMutationId } }";
  await maintainer.does((api) => api.graphql(mutation, { id }));
  expect(await story.labels(1)).not.toContain("sw:needs-you");
  await maintainer.comments(1, "/sw stop");
  expect(await story.lastSaid(1)).toMatch(new RegExp(`#${number} may still merge[^]*Remove from queue`));
});
