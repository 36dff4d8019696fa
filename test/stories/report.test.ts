import { expect, test } from "vitest";
import { runReport } from "../../src/cli/report/run.ts";
import { temporaryFolder } from "../store/fixtures.ts";
import { CLAUDE, freeForm, inline, NO_MORE, outsideDiff, RABBIT } from "../support/bot-comments.ts";
import { FULL_NAME } from "../support/story/person.ts";
import { type Story, startStory } from "../support/story/story.ts";
import { MINE, PULL, startPull } from "./fix/acts.ts";

function reportOn(story: Story) {
  return runReport(
    { GH_TOKEN: story.github.createAccount("maintainer").token, GITHUB_API_URL: story.github.apiUrl },
    temporaryFolder(),
    { repository: FULL_NAME, last: 100 },
    { signal: new AbortController().signal, now: Date.now, pause: async () => {}, onProgress() {} },
  );
}

test("a report holds exactly the merges at which the running gate was red", async () => {
  const story = await startStory({ config: null, hasWorkflow: false, repository: { requiredChecks: [] } });
  const [developer, maintainer] = [story.as("developer"), story.as("maintainer")];
  const [rabbit, claude] = [story.as(RABBIT), story.as(CLAUDE)];
  type Step = (pull: number, path: string) => Promise<unknown>;
  const mend: Step = (_, path) => developer.pushes(path, { [path]: `mended at ${story.clock.now()}\n` });
  const thread: Step = (pull, path) =>
    rabbit.commentsOnLine(pull, { path, line: 1, body: inline("It leaks") });
  const summary: Step = (pull, path) =>
    rabbit.reviews(pull, "COMMENT", outsideDiff({ title: "It leaks", path }));
  const round: Step = (pull) => claude.comments(pull, freeForm("The file handle leaks"));
  const cleanRound: Step = (pull) => claude.comments(pull, freeForm());
  const conversations: Step[][] = [
    [thread, mend],
    [thread, mend, (pull) => developer.resolves(pull, "It leaks")],
    [summary, mend, summary],
    [summary, mend, (pull) => rabbit.reviews(pull, "COMMENT", NO_MORE)],
    [round, mend, cleanRound, mend, round],
    [round, mend, round, mend, cleanRound],
    [(pull) => maintainer.reviews(pull, "REQUEST_CHANGES"), mend],
    [(pull) => story.as("visitor").comments(pull, "blocker: no")],
  ];

  const red: number[] = [];
  for (const [index, steps] of conversations.entries()) {
    const path = `work-${index}.txt`;
    const pull = await developer.opensPull({ branch: path, files: { [path]: "one\ntwo\n" } });
    for (const step of steps) await step(pull, path);
    if ((await story.gate(pull)).startsWith("failure")) red.unshift(pull);
    await maintainer.merges(pull);
  }

  const report = await reportOn(story);
  expect(red).toEqual([7, 5, 3, 1]);
  expect(report.thresholds.find(({ isConfigured }) => isConfigured)?.held).toEqual(red);
});

test.each([false, true])(
  "a finding that /sw fix mended is fixed, and its App is named: %s",
  async (resolvingAppIsNamed) => {
    await using story = await startPull({ answers: { resolvingAppIsNamed } });
    await story.as(RABBIT).commentsOnLine(PULL, { path: MINE, line: 1, body: inline("It leaks") });
    await story.developer.comments(PULL, "/sw fix");
    await story.maintainer.reviews(PULL, "APPROVE");
    expect(await story.gate(PULL)).toMatch(/^success/);
    await story.maintainer.merges(PULL);

    const { thresholds, reviewers } = await reportOn(story);
    expect(thresholds.flatMap(({ held }) => held)).toEqual([]);
    expect(reviewers[0]).toMatchObject({ login: RABBIT, endings: { fixed: 1, open: 0 }, actedOn: 1 });
  },
);
