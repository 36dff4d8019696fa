import { expect, test } from "vitest";
import type { StandIn } from "../../../src/sandbox/stand-in.ts";
import { FULL_NAME } from "../../support/story/person.ts";
import { type Story, startStory } from "../../support/story/story.ts";
import { requestsDuring, sweepLater } from "./acts.ts";

/** Issue 1 is a task whose first run is under way, and so has a timer set. */
async function startRunningTask(config = {}): Promise<Story> {
  const story = await startStory({ config });
  story.jobs.hold(({ role }) => role === "scout");
  await story.maintainer.labels(await story.maintainer.opensIssue());
  return story;
}

async function requestsOverDays(story: Story): Promise<string[]> {
  const requests = await requestsDuring(story, async () => {
    for (let days = 0; days < 3; days++) await sweepLater(story, 24 * 60);
  });
  return requests.filter((request) => !request.includes("installation"));
}

type Change = (github: StandIn) => void;

test.each<[string, Change, Change]>([
  [
    "archived",
    (github) => github.setArchived(FULL_NAME, true),
    (github) => github.setArchived(FULL_NAME, false),
  ],
  ["removed", (github) => github.uninstall(FULL_NAME), (github) => github.install(FULL_NAME)],
  ["suspended", (github) => github.setSuspended(true), (github) => github.setSuspended(false)],
])("a task rests while its repository is %s, and goes on when it is back", async (_how, leave, comeBack) => {
  await using story = await startRunningTask();
  leave(story.github);
  await sweepLater(story);
  await story.release();
  expect(await requestsOverDays(story)).toEqual([]);

  comeBack(story.github);
  await sweepLater(story);
  expect(await story.lastSaid(1)).toContain("this plan needs your decision");
  expect(story.jobs.count("scout")).toBe(1);
});

test("nothing more is asked about a deleted repository", async () => {
  await using story = await startRunningTask();
  story.github.deleteRepository(FULL_NAME);
  await sweepLater(story);
  expect(await requestsOverDays(story)).toEqual([]);
});

test.each(["owner/renamed", "other/words"])(
  "a finding keeps its gate shut after a move to %s",
  async (fullName) => {
    await using story = await startStory({ polls: true });
    const pull = await story.developer.opensPull();
    await sweepLater(story);
    const ref = (await story.pull(pull)).head.sha;
    story.github.move(FULL_NAME, fullName);
    const [owner = "", repo = ""] = fullName.split("/");
    const { api } = story.maintainer;
    await api.issues.createComment({
      owner,
      repo,
      issue_number: pull,
      body: "**BLOCKER:** This loses data.",
    });
    await sweepLater(story);
    const { data } = await api.checks.listForRef({ owner, repo, ref, check_name: "slicewise / gate" });
    expect(data.check_runs).toMatchObject([{ conclusion: "failure" }]);
  },
);

test("a deleted task's run is cancelled and its slot freed, with no webhook to tell of it", async () => {
  await using story = await startRunningTask({ limits: { parallel: 1 } });
  const second = await story.maintainer.opensIssue();
  await story.maintainer.labels(second);
  await sweepLater(story);
  expect(story.jobs.count("scout")).toBe(1);

  story.github.setWebhookUrl(undefined);
  story.github.deleteIssue(FULL_NAME, 1);
  await sweepLater(story);
  await sweepLater(story);
  expect(story.jobs.count("scout")).toBe(2);
  expect(story.jobs.held.size).toBe(1);

  story.github.deleteIssue(FULL_NAME, second);
  await sweepLater(story);
  await sweepLater(story);
  expect(await requestsOverDays(story), "only the sweep's own query").toEqual(Array(3).fill("POST /graphql"));
});
