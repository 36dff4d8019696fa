/** Pull requests by Apps: their code gets from Slicewise no secret that GitHub keeps from it. */

import { expect, test } from "vitest";
import { type Story, type StoryOptions, startStory } from "../../support/story/story.ts";
import { APPLE, PROOF } from "../pulls/acts.ts";
import { MINE, mends, roles } from "./acts.ts";

const AGENT = "coder[bot]";
const CI = { ".github/workflows/ci.yml": "name: CI\non: push\njobs: { test: {} }\n" };
const FILES = { ...APPLE, [MINE]: "one\n" };

function start(options: StoryOptions = {}): Promise<Story> {
  return startStory({ config: { proof: PROOF, env: ["DEPLOY_KEY"] }, script: { fixer: mends }, ...options });
}

test("an App's branch gets a commit from a fixer that must be isolated, and a writer must then see it", async () => {
  await using story = await start();
  const { maintainer, jobs } = story;
  const pull = await story.as(AGENT).opensPull({ branch: "work" });
  await maintainer.comments(pull, "/sw fix Add four");
  expect([roles(story).join(), await story.gate(pull)]).toEqual(["fixer,verify,reviewer", "action_required"]);
  expect(jobs.runs[0]?.ticket).toMatchObject({ version: 3, needsIsolation: true });
  expect(await story.lastSaid(pull), "an App is not told to pull").toMatch(/comment `\/uat accept`\.\n/);

  await story.as(AGENT).reviews(pull, "COMMENT");
  await maintainer.comments(pull, "/sw fix Add five");
  expect([await story.file(MINE, "work"), await story.gate(pull)]).toEqual([
    "one\ntwo\nthree\nmended\nmended\n",
    "action_required",
  ]);
  await maintainer.reviews(pull, "APPROVE");
  expect(await story.gate(pull)).toBe("success");
});

test("with isolation off, no agent starts beside an App's code", async () => {
  await using story = await start();
  const { maintainer, jobs } = story;
  jobs.takesShortcuts = false;
  jobs.variables = { SLICEWISE_ISOLATION: "off" };
  const pull = await story.as(AGENT).opensPull({ branch: "work" });
  await maintainer.comments(pull, "/sw fix Add four");
  expect(await story.lastSaid(pull)).toMatch(/nothing was pushed.*SLICEWISE_ISOLATION is off/s);
  expect(jobs.calls).toEqual([]);
});

test.for<[string, string, boolean]>([
  ["Dependabot's", "dependabot[bot]", false],
  ["a workflow's own", "github-actions[bot]", false],
  ["one whose runs await approval", AGENT, true],
])("code from a push that is %s gets no commit and no secret", async ([, app, awaitsApproval]) => {
  await using story = await start({ files: CI });
  const { maintainer, developer, jobs } = story;
  if (awaitsApproval) jobs.ciRun = (request) => request.conclude("action_required");
  const pull = await story.as(app).opensPull({ branch: "work", files: FILES });
  await maintainer.comments(pull, "/sw fix Add four");
  expect((await story.said(pull))[0]).toContain("GitHub has not run its code with your CI's secrets");
  await maintainer.comments(pull, "/sw proof\n/uat");
  const sealed = { env: [], isFork: true };
  expect(jobs.runs.map(({ ticket }) => ticket)).toMatchObject([{ env: [] }, sealed, sealed, { env: [] }]);
  expect((await story.check(pull, "proof")).summary).toContain("runs isolated, with no token");

  jobs.ciRun = undefined;
  await developer.pushes("work", { [MINE]: "two\n" });
  await maintainer.comments(pull, "/sw fix Add four");
  expect(await story.file(MINE, "work"), "a writer's push has run it").toBe("two\nmended\n");
});
