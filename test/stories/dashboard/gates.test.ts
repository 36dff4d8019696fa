import { expect, test } from "vitest";
import { overviewText } from "../../../src/cli/status/text.ts";
import { openDatabase } from "../../../src/store/drivers/database.ts";
import { takeBackFrom } from "../../support/older-store.ts";
import { FULL_NAME, REPO } from "../../support/story/person.ts";
import { type Story, startAcceptedTask, startStory } from "../../support/story/story.ts";
import { overviewOf } from "../../support/story/view.ts";
import { BOT, PULL, startPull } from "../fix/acts.ts";
import { GATES_ONLY, onLine, opensPullFromFork } from "../gates/acts.ts";
import { APPLE, PROOF } from "../pulls/acts.ts";
import { sweepLater } from "../recovery/acts.ts";

async function held(story: Story, number = PULL) {
  return (await overviewOf(story)).gates?.pulls.find((pull) => pull.number === number);
}

const holdsOf = async (story: Story, number = PULL) => (await held(story, number))?.holds;

test("with only the gates in use, a red pull request is shown until it is cleared, closed or out of reach", async () => {
  await using story = await startStory(GATES_ONLY);
  const { developer, colleague } = story;
  await developer.opensPull();
  expect((await overviewOf(story)).gates).toMatchObject({ open: 1, held: 0, pulls: [] });

  await colleague.commentsOnLine(PULL, onLine(1, "BLOCKER: it loses data"));
  const overview = await overviewOf(story);
  expect(overview.gates).toMatchObject({ open: 1, held: 1, needPerson: 1 });
  expect(await held(story)).toMatchObject({
    title: "My change",
    author: "developer",
    state: "failure",
    holds: [
      {
        what: "it loses data",
        finding: { id: "B1", author: "colleague" },
        how: expect.stringMatching(
          /^Either a writer other than developer resolves.*colleague approves.*`\/sw waive B1 REASON`$/,
        ),
      },
    ],
  });
  expect(overviewText(overview, 0)).toMatch(
    /The one open pull request is held\n.*My change\n.*Held by.*\n.*B1: for a writer/,
  );

  const since = (await held(story))?.since;
  await story.wait({ minutes: 5 });
  await developer.does((api) => api.pulls.update({ ...REPO, pull_number: PULL, title: "Renamed" }));
  expect(await held(story)).toMatchObject({ title: "Renamed", since });

  story.github.setArchived(FULL_NAME, true);
  await sweepLater(story);
  expect((await overviewOf(story)).gates).toMatchObject({ open: 0, held: 0, pulls: [] });
  story.github.setArchived(FULL_NAME, false);
  await sweepLater(story);
  expect(await held(story)).toBeDefined();
  await developer.setsState(PULL, "closed");
  expect((await overviewOf(story)).gates).toMatchObject({ open: 0, held: 0 });
});

test("only what reaches its bot's or its path's threshold is said to hold the merge", async () => {
  const gate = { bots: { [BOT]: "never" }, paths: { "src/**": "MINOR" } };
  await using story = await startPull({ config: { gate } });
  await story.as(BOT).commentsOnLine(PULL, onLine(1, "BLOCKER: the bot's"));
  await story.colleague.comments(PULL, "MINOR: on no file");
  expect(await held(story)).toBeUndefined();
  await story.colleague.commentsOnLine(PULL, onLine(3, "MINOR: under a strict path"));
  expect(await holdsOf(story)).toMatchObject([{ what: "under a strict path", who: "a writer" }]);
});

test("a bot that is awaited needs nobody until it is late, and then a second person can waive it", async () => {
  const config = { review: { moreBots: [BOT], waitFor: [BOT] }, gate: { secondPerson: true } };
  await using story = await startPull({ config });
  expect(await held(story)).toMatchObject({
    state: "pending",
    needsPerson: false,
    holds: [{ what: `Waiting for ${BOT} to review the change`, who: null }],
  });
  await story.wait({ minutes: 24 * 60 });
  expect(await held(story)).toMatchObject({
    needsPerson: true,
    holds: [{ who: "a second person", how: expect.stringContaining("`/sw waive B1 REASON`") }],
  });
  await story.developer.comments(PULL, "/sw waive B1 It is down.");
  expect(await held(story), "its author is no second person").toBeDefined();
  await story.colleague.comments(PULL, "/sw waive B1 It is down.");
  expect(await held(story)).toBeUndefined();
});

test("a fix awaits someone other than who asked for it, and its runs count in the cost", async () => {
  await using story = await startPull({ config: { gate: { secondPerson: true } } });
  await story.colleague.comments(PULL, "/sw fix Add a line.");
  expect(await holdsOf(story)).toMatchObject([
    { who: "a second person", how: expect.stringMatching(/other than .*colleague.*`\/uat accept`$/) },
  ]);
  await story.maintainer.reviews(PULL, "APPROVE");
  expect(await held(story)).toBeUndefined();

  await story.maintainer.comments(PULL, "/review");
  await story.maintainer.comments(await story.maintainer.opensIssue(), "/sw ask Where is the list?");
  const { cost, costOutsideTasks, tasks } = await overviewOf(story);
  expect(story.jobs.runs.map(({ role }) => role)).toEqual(
    expect.arrayContaining(["fixer", "reviewer", "scout"]),
  );
  expect([tasks, cost.runs, costOutsideTasks]).toEqual([[], story.jobs.runs.length, cost]);
});

test("the proof and the acceptance each say what they wait for", async () => {
  await using story = await startStory({
    config: { proof: { ...PROOF, others: true }, gate: { uat: true } },
  });
  const untested = await story.developer.opensPull({ files: { "src/list.js": "export {};\n" } });
  const accept = {
    what: "Waiting for /uat accept",
    who: "a writer",
    how: expect.stringMatching(/`\/uat accept`$/),
  };
  expect(await holdsOf(story, untested)).toMatchObject([
    { finding: { id: "B1" }, how: expect.stringContaining("/sw waive B1") },
    accept,
  ]);

  const fork = await opensPullFromFork(story, story.visitor, { ...APPLE, "src/apple.js": "export {};\n" });
  expect(await holdsOf(story, fork)).toMatchObject([
    { who: "a writer", how: expect.stringMatching(/`\/sw proof`$/) },
    accept,
  ]);

  await story.wait({ seconds: 5 });
  await story.colleague.comments(untested, "/sw waive B1 It only moves code.\n/uat accept");
  expect(await held(story, untested)).toBeUndefined();
});

test("a pull request that is held only by another on its commit says so", async () => {
  await using story = await startStory(GATES_ONLY);
  await story.developer.opensPull();
  const { object } = (await story.maintainer.api.git.getRef({ ...REPO, ref: "heads/main" })).data;
  await story.maintainer.does((api) =>
    api.git.createRef({ ...REPO, ref: "refs/heads/release", sha: object.sha }),
  );
  const twin = await story.developer.opensPull({ files: {}, base: "release" });
  await story.colleague.comments(PULL, "BLOCKER: it loses data");
  expect(await held(story, twin)).toMatchObject({
    state: "failure",
    headline: "#1: Held by 1 BLOCKER (B1)",
    needsPerson: false,
    holds: [{ what: expect.stringContaining("same commit") }],
  });
  await story.colleague.comments(PULL, "/sw waive B1 It does not.");
  expect((await overviewOf(story)).gates?.held).toBe(0);
});

test("a task's pull request is listed with its task, and its wait is not counted twice", async () => {
  await using story = await startAcceptedTask();
  const { gates, tasks } = await overviewOf(story);
  expect(tasks).toMatchObject([{ state: "waiting" }]);
  expect(gates).toMatchObject({
    needPerson: 0,
    pulls: [{ task: 1, needsPerson: true, holds: [{ who: "a writer", url: tasks[0]?.waits[0]?.url }] }],
  });
});

test("a gate that was red before the upgrade is listed, with its reasons from its next change", async () => {
  await using story = await startStory(GATES_ONLY);
  await story.developer.opensPull();
  await story.colleague.opensPull();
  await story.colleague.comments(PULL, "BLOCKER: it loses data");
  await story.stopApp();
  await takeBackFrom("0009", story.dataFile);
  expect((await overviewOf(story)).gates, "until a server has migrated the store").toBeNull();

  await (await openDatabase(story.dataFile)).destroy();
  expect((await overviewOf(story)).gates).toMatchObject({
    needPerson: 1,
    pulls: [{ number: PULL, headline: "Held by 1 BLOCKER (B1)", since: null, holds: [] }],
  });
  await story.startApp();
  await story.developer.comments(PULL, "Any news?");
  expect(await holdsOf(story)).toHaveLength(1);
});
