import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { configFile, startAcceptedTask, startStory } from "../../support/story/story.ts";
import { requestsDuring, sweepLater, sweepUntil } from "./acts.ts";

const BLOCKER = { path: "src/mine.txt", line: 1, body: "**BLOCKER:** This loses data." };
const LISTS = ["GET /app/installations", "GET /installation/repositories"];

test("a pull request never waits for someone to poke it: the sweep finds all that lost webhooks hid", async () => {
  await using story = await startStory({ polls: true });
  const { maintainer, developer } = story;
  const pull = await developer.opensPull();
  const gateAfterSweep = () => sweepLater(story).then(() => story.gate(pull));
  expect(await gateAfterSweep()).toBe("success");

  await maintainer.commentsOnLine(pull, BLOCKER);
  expect(await gateAfterSweep()).toBe("failure");
  await sweepLater(story);
  await sweepLater(story);
  await maintainer.resolves(pull, "loses data");
  expect(await gateAfterSweep()).toBe("success");
  await sweepLater(story);
  await sweepLater(story);
  await maintainer.resolves(pull, "loses data", false);
  expect(await gateAfterSweep()).toBe("failure");

  await maintainer.comments(pull, "/sw waive B1 It is a toy.");
  expect(await gateAfterSweep()).toBe("success");
  await developer.pushes("developer-work", { "src/mine.txt": "one\n" });
  expect(await gateAfterSweep(), "the new head has its gate").toBe("success");

  await maintainer.comments(pull, "**MINOR:** A typo.");
  expect(await gateAfterSweep()).toBe("success");
  await sweepLater(story);
  await maintainer.pushes("main", { ".github/slicewise.yml": configFile({ gate: { others: "MINOR" } }) });
  expect(await gateAfterSweep()).toBe("failure");
});

test("the sweep finds a command on an issue that is no task, and reads no other such issue", async () => {
  await using story = await startStory({ polls: true });
  const [asked, other] = [await story.maintainer.opensIssue(), await story.maintainer.opensIssue()];
  await story.maintainer.comments(other, "See src/first.txt.");
  expect(await requestsDuring(story, () => sweepLater(story))).toHaveLength(LISTS.length + 3);
  await story.maintainer.comments(asked, "/sw help");
  await sweepLater(story);
  expect(await story.said(asked)).toEqual([expect.stringContaining("/sw retry")]);
});

test("an idle sweep costs one request a repository, whatever is open and waiting", async () => {
  await using story = await startAcceptedTask();
  for (const branch of ["one", "two", "three"]) {
    const pull = await story.developer.opensPull({ branch, files: { "src/mine.txt": `${branch}\n` } });
    await story.maintainer.commentsOnLine(pull, BLOCKER);
  }
  const files = new Map([["README.md", "Quiet\n"]]);
  await story.github.createRepository({ owner: "owner", name: "quiet", files, collaborators: {} });
  await sweepLater(story);
  expect(await requestsDuring(story, () => sweepLater(story))).toEqual([
    ...LISTS,
    "POST /graphql",
    "POST /graphql",
  ]);
});

test("an event that cannot change a verdict costs no request", async () => {
  await using story = await startStory();
  const pull = await story.developer.opensPull();
  const issue = await story.visitor.opensIssue();
  const sha = (await story.pull(pull)).head.sha;
  const requests = await requestsDuring(story, async () => {
    await story.visitor.comments(issue, "See https://example.test/words.");
    await story.as("ci[bot]").does((api) => api.checks.create({ ...REPO, name: "test", head_sha: sha }));
    await story.as("ci[bot]").does((api) => api.repos.createCommitStatus({ ...REPO, sha, state: "success" }));
  });
  expect(requests).toEqual([]);

  await story.maintainer.comments(issue, "/sw help");
  const echo = () => {
    story.github.redeliver();
    return story.settle();
  };
  expect(await requestsDuring(story, echo)).toEqual([]);
});

test("after a laptop's sleep, a run that finished meanwhile counts, and is no outage", async () => {
  await using story = await startStory({ polls: true });
  story.jobs.hold(({ role }) => role === "scout");
  await story.maintainer.labels(await story.maintainer.opensIssue());
  for (let sweeps = 0; sweeps < 3; sweeps++) await sweepLater(story);
  expect(
    await requestsDuring(story, () => sweepLater(story)),
    "a run under way is one request more",
  ).toHaveLength(LISTS.length + 2);

  await story.release();
  await story.wait({ minutes: 3 * 24 * 60 });
  await sweepUntil(story, async () => (await story.labels(1)).includes("sw:needs-you"));
  expect(await story.lastSaid(1)).toContain("this plan needs your decision");
  expect(story.jobs.count("scout")).toBe(1);
});
