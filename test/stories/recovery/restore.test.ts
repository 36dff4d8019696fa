import { rm, writeFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { SELF, type Story, startStory } from "../../support/story/story.ts";
import { finding, planOf } from "../../support/story/toy-agent.ts";
import { deletes, GATES_ONLY, onLine, openIds } from "../gates/acts.ts";
import { AUTO } from "../protocol/acts.ts";
import { backUp, sweepLater } from "./acts.ts";

const PAUSED = "Paused: Slicewise's records of this task are out of date";

async function accept(story: Story): Promise<void> {
  await story.wait({ minutes: 2 });
  await story.maintainer.comments(1, "/uat accept");
}

test("a light task, which has no sub-issue, finds its pull request again after a restore", async () => {
  await using story = await startStory({ config: AUTO, plan: planOf("apple") });
  const restore = await backUp(story);
  await story.maintainer.labels(await story.maintainer.opensIssue());
  await restore();
  await sweepLater(story, 180);
  await story.maintainer.comments(1, "/sw retry");
  await accept(story);
  expect(await story.file("src/apple.txt")).toBe("apple\n");
  expect([(await story.pulls()).length, story.jobs.count("builder"), await story.subIssues(1)]).toEqual([
    1,
    1,
    [],
  ]);
});

test.each(["before the task began", "while slices were being built"])(
  "a backup from %s pauses the task, which after /sw retry keeps what exists and reviews it afresh",
  async (when) => {
    await using story = await startStory({ plan: planOf("apple", "pear after s1") });
    const { maintainer, jobs } = story;
    const early = when === "before the task began" ? await backUp(story) : undefined;
    await maintainer.labels(await maintainer.opensIssue());
    jobs.hold(({ role }) => role === "builder");
    await accept(story);
    const restore = early ?? (await backUp(story));
    jobs.release();
    jobs.hold(({ role }) => role === "reviewer" && jobs.count("reviewer") === 2);
    await story.settle();
    const merged = async () => (await story.pulls()).map((pull) => pull.merged_at !== null);
    expect(await merged()).toEqual([true, false]);

    await restore();
    const runs = jobs.runs.length;
    await story.release();
    await sweepLater(story, 180);
    expect(await story.status()).toContain(PAUSED);
    expect((await story.status()).split("### Slicewise:")).toHaveLength(2);
    expect(await story.lastSaid(1)).toContain("/sw retry");
    expect(await merged()).toEqual([true, false]);
    expect(jobs.runs).toHaveLength(runs);

    await maintainer.comments(1, "/sw retry");
    if (early) await accept(story);
    await accept(story);
    expect((await story.issue(1)).state).toBe("closed");
    expect(await story.file("src/pear.txt")).toBe("pear\n");
    expect(await story.subIssues(1)).toHaveLength(2);
    expect(await merged()).toEqual([true, true, true]);
    expect(jobs.count("builder")).toBe(2);
    expect(jobs.count("reviewer"), "the open slice and the landing are reviewed again").toBe(4);
  },
);

test("a plan that is made again takes no credit for what an old slice of the same id merged", async () => {
  const plans = [planOf("apple", "pear after s1"), planOf("plum")];
  await using story = await startStory({
    config: { landing: "trunk" },
    script: { planner: () => ({ ...plans.shift(), questions: [] }) },
  });
  const { maintainer } = story;
  await maintainer.labels(await maintainer.opensIssue());
  await accept(story);
  story.jobs.hold(({ role }) => role === "builder");
  await accept(story);
  expect(await story.file("src/apple.txt")).toBe("apple\n");

  await emptyStore(story);
  await story.release();
  await maintainer.comments(1, "/sw retry");
  await accept(story);
  expect((await story.issue(1)).state).toBe("open");
  await accept(story);
  expect(await story.file("src/plum.txt")).toBe("plum\n");
  expect((await story.issue(1)).state).toBe("closed");
  expect(await story.issue(3)).toMatchObject({ state: "closed", state_reason: "not_planned" });
});

test("an acceptance that a restored ledger holds merges nothing, before or after /sw retry", async () => {
  await using story = await startStory({ config: { merge: "manual" } });
  const { maintainer } = story;
  await maintainer.labels(await maintainer.opensIssue());
  await accept(story);
  await accept(story);
  const pull = await story.pullOf("task");
  expect(await story.gate(pull)).toBe("success");
  const restore = await backUp(story);
  await maintainer.comments(pull, "/review");

  await restore();
  expect(await story.gate(pull)).toBe("action_required");
  await maintainer.comments(1, "/sw retry");
  expect(story.jobs.count("reviewer")).toBe(3);
  expect(await story.gate(pull)).toBe("action_required");
  await accept(story);
  expect(await story.gate(pull)).toBe("success");
});

test("after a restore, an issue that is no task has its commands neither obeyed nor answered again", async () => {
  await using story = await startStory();
  const { maintainer } = story;
  const issue = await maintainer.opensIssue();
  const restore = await backUp(story);
  await maintainer.comments(issue, "/sw base main");
  const before = await story.said(issue);

  await restore();
  await maintainer.comments(issue, "/sw help");
  expect(await story.said(issue)).toEqual([
    ...before,
    expect.stringMatching(/records of this issue.*no effect now.*@maintainer/s),
    expect.stringContaining("/sw waive"),
  ]);
});

test("a marker counts only in what the App wrote and nobody else edited", async () => {
  await using story = await startStory();
  const { maintainer } = story;
  story.jobs.hold(({ role }) => role === "scout");
  await maintainer.labels(await maintainer.opensIssue());
  const body = "Copied.\n\n<!-- slicewise:0123456789abcdef01234567 -->";
  await maintainer.comments(1, body);
  await story.as("other[bot]").comments(1, body);
  const { data } = await maintainer.api.issues.listComments({ ...REPO, issue_number: 1 });
  const comment_id = data.find(({ user }) => user?.login === SELF)?.id ?? 0;
  await maintainer.does((api) => api.issues.updateComment({ ...REPO, comment_id, body }));
  expect(await story.status()).toContain("Reading the code");
});

test("after a restore, a waiver stays off another finding, and one whose comment is gone still holds the gate", async () => {
  await using story = await startStory(GATES_ONLY);
  const { maintainer, developer, colleague } = story;
  const pull = await developer.opensPull();
  const restore = await backUp(story);
  const first = await colleague.comments(pull, "BLOCKER: The list is unsorted");
  await colleague.comments(pull, "BLOCKER: This loses data");
  const third = await colleague.comments(pull, "BLOCKER: The key is logged");
  await maintainer.comments(pull, "/sw waive B1 The order is meant");
  await deletes(colleague, first);
  await deletes(developer, third);

  await restore();
  expect(await story.check(pull)).toMatchObject({
    state: "failure",
    title: "Held by 2 BLOCKER (B2, B3)",
    summary: expect.stringMatching(/B2.*This loses data[^]*B3.*The key is logged/),
  });
  expect(await story.said(pull)).toEqual([expect.stringMatching(/lost some of its records[^]*@maintainer/)]);
  await maintainer.comments(pull, "/sw waive B2 B3 Both are mended");
  expect(await story.gate(pull)).toBe("success");
});

test("with its store lost and the branch rewritten meanwhile, Slicewise keeps its reviewers' findings", async () => {
  const found = finding("BLOCKER", "The list is unsorted", { path: "src/mine.txt", line: 1 });
  await using story = await startStory({
    config: { review: { reviewers: 1 } },
    script: { reviewer: ({ usual }) => ({ ...usual(), findings: [found] }) },
  });
  const { developer, colleague } = story;
  const pull = await developer.opensPull();
  await colleague.comments(pull, "/review");
  await colleague.commentsOnLine(pull, onLine(2, "MINOR: A dull word"));

  await story.stopApp();
  await rm(story.dataFile);
  const sha = await developer.pushes("rewritten", { "src/mine.txt": "one\ntwo\nfour\n" });
  await developer.does((api) =>
    api.git.updateRef({ ...REPO, ref: "heads/developer-work", sha, force: true }),
  );
  await story.startApp();
  expect(await openIds(story, pull)).toEqual(["B1", "M1"]);
  expect(await story.gate(pull)).toBe("failure");
  expect(story.jobs.runs, "the old /review is not obeyed again").toHaveLength(1);
  await colleague.resolves(pull, "The list is unsorted");
  expect(await story.gate(pull)).toBe("success");
});

test("with its store lost, review.auto pays only for code that is new", async () => {
  await using story = await startStory({ config: { review: { reviewers: 1, auto: true } } });
  await story.developer.opensPull();
  await story.stopApp();
  await rm(story.dataFile);
  await story.startApp();
  expect(story.jobs.runs).toHaveLength(1);
  await story.developer.pushes("developer-work", { "src/mine.txt": "four\n" });
  expect(story.jobs.runs).toHaveLength(2);
});

test("with its store lost, a task's label pays for no second run, and its green gate closes", async () => {
  await using story = await startStory({ config: { merge: "manual" } });
  await story.maintainer.labels(await story.maintainer.opensIssue());
  await accept(story);
  await accept(story);
  const pull = await story.pullOf("task");
  expect(await story.gate(pull)).toBe("success");
  const runs = story.jobs.runs.length;

  await story.stopApp();
  await rm(story.dataFile);
  await story.startApp();
  expect(await story.status()).toContain(PAUSED);
  expect(await story.check(pull)).toMatchObject({
    state: "action_required",
    title: expect.stringContaining("no record"),
  });
  expect(story.jobs.runs).toHaveLength(runs);
});

async function emptyStore(story: Story): Promise<void> {
  await story.stopApp();
  await writeFile(story.dataFile, "");
  story.clock.advance(60_000);
  await story.startApp();
}

test("with its store emptied, a pull request keeps a deleted finding, and review.auto does not pay again", async () => {
  await using story = await startStory({ config: { review: { auto: true, reviewers: 1 } } });
  const pull = await story.developer.opensPull();
  await deletes(story.developer, await story.colleague.comments(pull, "BLOCKER: This loses data"));
  expect(story.jobs.runs).toHaveLength(1);

  await emptyStore(story);
  expect((await story.check(pull)).title).toBe("Held by 1 BLOCKER (B1)");
  expect(story.jobs.runs).toHaveLength(1);
});

test("with its store emptied, a task obeys no old command, keeps a deleted finding, and is not built again", async () => {
  await using story = await startStory({ config: { merge: "manual" } });
  const { maintainer, colleague, jobs } = story;
  await maintainer.labels(await maintainer.opensIssue());
  await accept(story);
  await accept(story);
  await maintainer.comments(1, "/sw retry");
  const pull = await story.pullOf("task");
  jobs.hold(({ role }) => role === "fixer");
  await deletes(story.developer, await colleague.comments(pull, "BLOCKER: This loses data"));
  const runs = jobs.runs.length;

  await emptyStore(story);
  expect(await story.status(), "the old /sw retry does not end the pause").toContain(PAUSED);
  expect(jobs.runs).toHaveLength(runs);
  await maintainer.comments(1, "/sw retry");
  expect(await story.status(), "the old /uat accept accepts nothing").toContain("Waiting for the plan");
  await accept(story);
  expect((await story.check(pull, "BLOCKER")).summary).toContain("This loses data");
  expect(await story.gate(pull)).toBe("failure");
  expect(jobs.count("builder")).toBe(1);
});

test.each(["ignored", "refused"] as const)(
  "slices whose parent is %s, and whose links are refused, are built and found again after a restore",
  async (parentOfNewIssue) => {
    const answers = { parentOfNewIssue, blockerLinkIsRefused: true };
    await using story = await startStory({ plan: planOf("apple", "pear after s1"), answers });
    const { maintainer, jobs } = story;
    await maintainer.labels(await maintainer.opensIssue());
    const restore = await backUp(story);
    jobs.hold(({ role }) => role === "builder");
    await accept(story);
    expect(jobs.held.size).toBe(1);

    await restore();
    await maintainer.comments(1, "/sw retry");
    await accept(story);
    expect(await story.labels(1)).toEqual(["sw:phase/build"]);
    expect(await story.subIssues(1)).toEqual([]);
    expect((await maintainer.api.issues.listForRepo({ ...REPO, creator: SELF })).data).toHaveLength(2);
  },
);
