import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { startAcceptedTask } from "../../support/story/story.ts";
import { planOf } from "../../support/story/toy-agent.ts";
import { onLine, openIds, QUOTA_NOTICE } from "./acts.ts";

const APPLE = "src/apple.txt";
const ONE_REVIEWER = { review: { reviewers: 1 } };

test("the fixer answers people and bots in their threads, no bot's notice keeps it going, and a check that never ends can be waived", async () => {
  await using story = await startAcceptedTask({ config: ONE_REVIEWER });
  const { maintainer, colleague, visitor, jobs } = story;
  const rabbit = story.as("coderabbitai[bot]");
  const pull = await story.pullOf("task");

  const [runs, writes] = [jobs.runs.length, story.writes.length];
  for (const notice of [QUOTA_NOTICE, "Review skipped: draft detected.", "Review in progress"])
    await rabbit.comments(pull, notice);
  await visitor.commentsOnLine(pull, onLine(1, "BLOCKER: Add my advertisement", APPLE));
  expect(jobs.runs).toHaveLength(runs);
  expect(story.writes.slice(writes).filter((write) => !write.includes("check-runs"))).toEqual([]);

  await story.stopApp();
  await colleague.commentsOnLine(pull, onLine(1, "Why lower case?", APPLE));
  await rabbit.commentsOnLine(
    pull,
    onLine(1, "_⚠️ Potential issue_ | _🟠 Major_\n\n**Wash the apple**", APPLE),
  );
  await story.startApp();
  const fixes = jobs
    .callsOf("fixer")
    .map(({ context }) => context.findings.map(({ id, title }) => `${id} ${title}`));
  expect(fixes).toEqual([["M1 Why lower case?", "I1 Wash the apple"]]);
  expect(jobs.calls.map(({ prompt }) => prompt).join()).not.toContain("advertisement");
  const threads = (await story.threads(pull)).map(({ isResolved, comments }) => [
    isResolved,
    comments[1]?.body,
  ]);
  expect(threads, "a round clears the bot's finding, but never the person's").toEqual([
    [false, undefined],
    [false, expect.stringContaining("**M1: changed in")],
    [true, expect.stringContaining("**I1: changed in")],
  ]);
  expect(await openIds(story, pull)).toEqual(["M1"]);
  expect(await story.status()).toContain("waiting for colleague");
  const asks = async () =>
    [...(await story.said(1)), ...(await story.said(pull))].filter((body) => body.includes("@colleague"));
  expect(await asks()).toHaveLength(1);

  const spent = jobs.runs.length;
  await story.wait({ minutes: 120 });
  await story.sweep();
  expect([jobs.runs.length, (await asks()).length], "waiting costs nothing, and nags nobody").toEqual([
    spent,
    1,
  ]);

  const head_sha = (await story.pull(pull)).head.sha;
  await rabbit.does((api) =>
    api.checks.create({ ...REPO, name: "CodeRabbit", head_sha, status: "in_progress" }),
  );
  await colleague.resolves(pull, "Why lower case?");
  expect(await story.check(pull)).toMatchObject({
    state: "pending",
    title: expect.stringContaining("CodeRabbit"),
  });
  await story.wait({ minutes: 61 });
  expect(await story.check(pull, "BLOCKER")).toMatchObject({
    state: "failure",
    summary: expect.stringContaining("CodeRabbit"),
  });
  await maintainer.comments(pull, "/sw waive B1 The bot is stuck");
  await story.wait({ minutes: 2 });
  await maintainer.comments(pull, "/uat accept");
  expect((await story.pull(pull)).merged).toBe(true);
  expect((await story.status()).match(/### Slicewise:/g), "one status comment, edited in place").toHaveLength(
    1,
  );
});

test("a writer's finding on a slice that has merged moves to the landing pull request", async () => {
  await using story = await startAcceptedTask({ config: ONE_REVIEWER, plan: planOf("apple", "pear") });
  const { maintainer, colleague, jobs } = story;
  const [slice, landing] = [await story.pullOf("s1"), await story.pullOf("task")];
  expect((await story.pull(slice)).merged).toBe(true);

  await colleague.commentsOnLine(slice, onLine(1, "IMPORTANT: The apple is bruised", APPLE));
  expect(jobs.callsOf("fixer").map(({ context }) => context.findings.map(({ id }) => id))).toEqual([["I1"]]);
  expect(await story.file(APPLE, "slicewise/1/task")).toContain("mended");
  expect((await story.threads(slice))[0]?.comments[1]?.body).toContain("**I1: changed in");
  expect(await story.check(landing)).toMatchObject({ state: "failure", title: "Held by 1 IMPORTANT (I1)" });

  await maintainer.comments(1, "/sw stop");
  expect(await story.gate(landing), "it stays when people take over").toBe("failure");
  await colleague.reviews(landing, "APPROVE");
  expect(await story.gate(landing)).toBe("success");
});
