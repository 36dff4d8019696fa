import { readFile, rm, writeFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { SELF, type Story, startStory } from "../../support/story/story.ts";
import { planOf } from "../../support/story/toy-agent.ts";
import { sweepLater } from "./acts.ts";

const PAUSED = "Paused: Slicewise's records of this task are out of date";

/** Copies the store, and gives the function that puts the copy back. */
async function backUp(story: Story): Promise<() => Promise<void>> {
  const files = [story.dataFile, `${story.dataFile}-wal`];
  await story.stopApp();
  const copies = await Promise.all(files.map((file) => readFile(file).catch(() => null)));
  await story.startApp();
  return async () => {
    await story.stopApp();
    for (const [index, file] of [...files, `${story.dataFile}-shm`].entries()) {
      await rm(file, { force: true });
      if (copies[index]) await writeFile(file, copies[index]);
    }
    story.clock.advance(60_000);
    await story.startApp();
  };
}

async function accept(story: Story): Promise<void> {
  await story.wait({ minutes: 2 });
  await story.maintainer.comments(1, "/uat accept");
}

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
