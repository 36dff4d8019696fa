/** `npm run freeze`: records this version's fixtures. See test/fixtures/release/README.md. */

import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { inProject } from "../../runner/programs.ts";
import { REPO } from "../../support/story/person.ts";
import { configFile, type Story, type StoryOptions } from "../../support/story/story.ts";
import { finding, planOf, type Script, TOY_FILES } from "../../support/story/toy-agent.ts";
import { SAMPLE_CONFIG, unpackInstalled } from "../installed.ts";
import { packInstalled } from "./install.ts";
import { Recording } from "./recording.ts";
import { playTroubles, TROUBLED_AGENTS } from "./troubles.ts";

const { version } = JSON.parse(readFileSync(inProject("package.json"), "utf8"));
const RELEASE = inProject(`test/fixtures/release/${version}`);
const WORKFLOW = ".github/workflows/slicewise.yml";
const CI =
  "on:\n  pull_request:\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: make\n";

beforeAll(() => {
  if (existsSync(RELEASE))
    throw new Error(`${version} is frozen already. Raise the version in package.json.`);
  mkdirSync(RELEASE);
});

test("what it installs", async () => {
  await packInstalled(RELEASE);
  expect([...(await unpackInstalled(RELEASE)).files.keys()]).toContain(WORKFLOW);
});

async function recordToy(
  name: string,
  { limits, ...options }: Pick<StoryOptions, "plan" | "script"> & { limits?: object },
) {
  const installed = await unpackInstalled(RELEASE);
  const files = {
    ...TOY_FILES,
    ".github/slicewise.yml": configFile({ review: { reviewers: 1 }, limits }),
    ".github/workflows/ci.yml": CI,
    [WORKFLOW]: String(installed.files.get(WORKFLOW)),
  };
  const recording = new Recording(join(RELEASE, name));
  await recording.start({ installed, isSample: false, files, ...options });
  return recording;
}

/** A branch from main with one commit, made through the API so that the journal has it. */
async function pushBranch({ developer }: Story, branch: string, path: string, content: string) {
  await developer.does(async ({ git }) => {
    const parent = (await git.getRef({ ...REPO, ref: "heads/main" })).data.object.sha;
    const base_tree = (await git.getCommit({ ...REPO, commit_sha: parent })).data.tree.sha;
    const tree = await git.createTree({
      ...REPO,
      base_tree,
      tree: [{ path, content, mode: "100644", type: "blob" }],
    });
    const commit = await git.createCommit({
      ...REPO,
      message: `Add ${path}`,
      tree: tree.data.sha,
      parents: [parent],
    });
    await git.createRef({ ...REPO, ref: `refs/heads/${branch}`, sha: commit.data.sha });
  });
  return developer.opensPull({ branch, files: {} });
}

test("a task of three slices, from its plan to its end", async () => {
  const question = {
    question: "Which case are words in?",
    options: [
      { answer: "Lower case", example: "apple", tradeOff: "Names look odd." },
      { answer: "As typed", example: "Apple", tradeOff: "Duplicates creep in." },
    ],
  };
  let hasObjected = false;
  const script: Script = {
    scout: () => ({
      answer: "Words live in src.",
      places: [{ path: "src/first.txt", line: 1, note: "A word." }],
    }),
    planner: ({ usual }) => ({ ...usual(), questions: [question] }),
    reviewer({ context, usual }) {
      if (hasObjected || !context.change.files.some(({ path }) => path === "src/pear.txt")) return usual();
      hasObjected = true;
      const findings = [
        finding("BLOCKER", "The pear is unripe", { path: "src/pear.txt", line: 1 }),
        finding("MINOR", "A dull word"),
      ];
      return { ...usual(), vote: "REVISE", findings };
    },
    scribe: ({ usual }) => ({ ...usual(), lessons: [{ text: "Pears bruise.", paths: ["src/pear.txt"] }] }),
  };
  const recording = await recordToy("task", { plan: planOf("apple", "pear", "plum after s2"), script });
  await using story = recording.story;
  const { maintainer, developer, jobs } = story;

  await maintainer.labels(await maintainer.opensIssue());
  await maintainer.comments(1, "/sw answer As typed");
  await maintainer.comments(1, "/uat fix Keep each word on one line.");
  await maintainer.comments(1, "/sw budget $40");
  await maintainer.comments(1, "/sw help");
  await story.wait({ minutes: 1 });
  expect(await story.status()).toContain("Waiting for the plan to be accepted");
  await recording.keep("plan");

  let failures = 0;
  jobs.ci = () => (failures++ === 0 ? "The network was down." : null);
  jobs.hold(({ role }) => role === "fixer");
  await maintainer.comments(1, "/uat accept");
  expect((await story.pulls()).map(({ state }) => state).sort()).toEqual(["closed", "open"]);
  expect(jobs.held.size).toBe(1);
  await recording.keep("building");

  await story.release();
  const landing = await story.pullOf("task");
  await maintainer.comments(landing, "/uat defer Sort the words.");
  await developer.comments(1, "/uat fix Apples must be ripe.");
  await story.wait({ minutes: 1 });
  expect(await story.lastSaid(landing)).toContain("replaces the earlier sheet");
  await recording.keep("sheet");

  await maintainer.comments(landing, "/uat accept");
  expect(await story.labels(1)).toEqual(["sw:phase/done"]);
  await recording.keep("done");
});

test("many tasks at once, each stopped short in another way", async () => {
  const limits = { parallel: 20, dailyUsd: 1000 };
  const recording = await recordToy("troubles", { script: TROUBLED_AGENTS, limits });
  await using story = recording.story;
  await playTroubles(story);
  await recording.keep("unfinished");
  expect(story.errors.splice(0).filter((error) => !error.includes("rate limit"))).toEqual([]);
});

test("a person's pull request, with one finding waived and one open", async () => {
  const reviewer: Script["reviewer"] = ({ count, usual }) => ({
    ...usual(),
    findings: count === 1 ? [finding("MINOR", "A dull word", { path: "src/mine.txt", line: 3 })] : [],
  });
  const recording = await recordToy("pull", { script: { reviewer } });
  await using story = recording.story;
  const { maintainer, colleague } = story;
  const pull = await pushBranch(story, "more-words", "src/mine.txt", "one\ntwo\nthree\n");
  await colleague.commentsOnLine(pull, {
    path: "src/mine.txt",
    line: 1,
    body: "BLOCKER: The list is unsorted",
  });
  await colleague.commentsOnLine(pull, { path: "src/mine.txt", line: 2, body: "BLOCKER: Two is no fruit" });
  await maintainer.comments(pull, "/review");
  await maintainer.comments(pull, "/sw waive B1 The order is meant.");
  await story.wait({ minutes: 1 });
  expect(await story.gate(pull)).toBe("failure");
  await recording.keep("waived");
});

test("the sample, half built by the installed workflow, Action and agent", async () => {
  const installed = await unpackInstalled(RELEASE);
  const recording = new Recording(join(RELEASE, "sample"));
  let isHalfBuilt = false;
  await using story = await recording.start({
    installed,
    isSample: true,
    files: SAMPLE_CONFIG,
    async executeRun(request) {
      isHalfBuilt ||= (await recording.story.pulls()).some(({ merged_at }) => merged_at !== null);
      return isHalfBuilt ? recording.story.jobs.execute(request) : installed.executeRun(request);
    },
  });
  const { maintainer, jobs } = story;
  jobs.hold(() => true);
  await maintainer.labels(await maintainer.opensIssue(installed.task.title, installed.task.body));
  await maintainer.comments(1, "/sw answer");
  await maintainer.comments(1, "/uat accept");
  expect(jobs.held.size).toBeGreaterThan(0);
  await recording.keep("building");
});
