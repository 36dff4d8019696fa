import { sql } from "kysely";
import { expect, test } from "vitest";
import { openDatabase } from "../../../src/store/drivers/database.ts";
import { takeBackFrom } from "../../support/older-store.ts";
import { FULL_NAME, REPO } from "../../support/story/person.ts";
import { type Story, startAcceptedTask, startStory } from "../../support/story/story.ts";
import { planOf } from "../../support/story/toy-agent.ts";
import { overviewOf, viewOf } from "../../support/story/view.ts";
import { sweepLater } from "../recovery/acts.ts";

async function startWaitingTask() {
  const story = await startStory();
  await story.maintainer.labels(await story.maintainer.opensIssue());
  expect((await overviewOf(story)).tasks).toMatchObject([{ state: "waiting" }]);
  return story;
}

test.each<[string, (story: Story) => void, RegExp]>([
  ["issue is deleted", ({ github }) => github.deleteIssue(FULL_NAME, 1), /issue was deleted/],
  ["repository is deleted", ({ github }) => github.deleteRepository(FULL_NAME), /^Its repository/],
  ["repository is archived", ({ github }) => github.setArchived(FULL_NAME, true), /^Its repository/],
  ["repository is removed", ({ github }) => github.uninstall(FULL_NAME), /^Its repository/],
])("a task needs nobody once its %s", async (_, lose, why) => {
  await using story = await startWaitingTask();
  lose(story);
  await sweepLater(story);
  await sweepLater(story);
  const ended = { state: "stopped", waits: [], headline: expect.stringMatching(why) };
  expect(await overviewOf(story)).toMatchObject({ ended: 1, tasks: [ended] });
  expect(await viewOf(story)).toMatchObject(ended);
});

test("a task waits again when its repository is back", async () => {
  await using story = await startWaitingTask();
  for (const isArchived of [true, false]) {
    story.github.setArchived(FULL_NAME, isArchived);
    await sweepLater(story);
    expect((await overviewOf(story)).ended).toBe(Number(isArchived));
  }
  expect((await viewOf(story)).state).toBe("waiting");
});

test("an issue that was deleted before the upgrade is noticed after it", async () => {
  await using story = await startWaitingTask();
  story.github.deleteIssue(FULL_NAME, 1);
  await sweepLater(story);
  await sweepLater(story);
  await story.stopApp();
  const db = await openDatabase(story.dataFile);
  await sql`delete from ledger where seq >= (select seq from ledger where event like '%task.issue-seen%')`.execute(
    db,
  );
  await db.destroy();
  await takeBackFrom("0009", story.dataFile);
  expect((await viewOf(story)).state).toBe("waiting");
  await story.startApp();
  expect((await viewOf(story)).state).toBe("stopped");
});

test("a task is shown under its present title and repository, and found by any of its numbers", async () => {
  await using story = await startAcceptedTask({ plan: planOf("apple", "pear") });
  const [subIssue] = await story.subIssues(1);
  for (const number of [subIssue?.number, await story.pullOf("s2")])
    expect((await viewOf(story, number)).number).toBe(1);

  await story.maintainer.does((api) => api.issues.update({ ...REPO, issue_number: 1, title: "Fruit" }));
  story.github.move(FULL_NAME, "owner/renamed");
  await sweepLater(story);
  const overview = await overviewOf(story);
  expect(overview.tasks).toMatchObject([{ title: "Fruit", repository: "owner/renamed" }]);
  expect(JSON.stringify(overview)).not.toContain(FULL_NAME);
});

test("no slice is ready to build while the default branch fails verification", async () => {
  await using story = await startAcceptedTask({
    plan: planOf("apple", "pear"),
    files: { "test/red.sh": "false\n" },
  });
  expect(await viewOf(story)).toMatchObject({
    waits: [{ what: expect.stringContaining("already fails verification") }],
    lanes: "paused paused blocked",
  });
});

test("whoever opens the address of a server with no dashboard is told how to get one", async () => {
  await using story = await startStory();
  expect(await (await fetch(new URL("/", story.webhookUrl))).text()).toContain(
    "set SLICEWISE_DASHBOARD_TOKEN",
  );
});
