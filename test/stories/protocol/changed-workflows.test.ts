import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import type { Story } from "../../support/story/story.ts";
import { planOf } from "../../support/story/toy-agent.ts";
import { AFK, holdWorkOn, LIGHT, startTask } from "./acts.ts";

const bumpWorkflow = ({ developer }: Story, more = {}) =>
  developer.pushes("main", { ".github/workflows/release.yml": "on: workflow_call\njobs: {}\n", ...more });

const holdsBuild = (story: Story) => holdWorkOn(story, "s1");

/** Runs the `gh api` command that Slicewise last asked for. */
async function doAsAsked(story: Story) {
  const [, method, path, fields] = /^gh api -X (\w+) (\S+) (.*)$/m.exec(await story.lastSaid(1)) ?? [];
  expect(path, await story.lastSaid(1)).toBeDefined();
  const body = Object.fromEntries(
    [...fields!.matchAll(/-f (\w+)=(\S+)/g)].map(([, key, value]) => [key, value]),
  );
  await story.maintainer.does((api) => api.request(`${method} /${path}`, body));
}

function inARow() {
  const plan = planOf("apple", "pear");
  plan.slices[1]!.blockedBy = ["s1"];
  return plan;
}

test("a build that a new workflow has overtaken is committed on the new base, and not paid for again", async () => {
  await using story = await startTask(LIGHT, {}, holdsBuild);
  const moved = await bumpWorkflow(story);
  await story.release();
  const { head } = await story.pull(await story.pullOf("task"));
  const { parents } = (await story.maintainer.api.git.getCommit({ ...REPO, commit_sha: head.sha })).data;
  expect(parents).toMatchObject([{ sha: moved }]);
  expect(story.jobs.count("builder")).toBe(1);
  expect((await story.said(1)).join()).not.toContain("refused");
});

test("the task's branch takes in a new workflow where GitHub lets it, so that its slices go on", async () => {
  const answers = { workflowMergeIsRefused: false };
  await using story = await startTask(AFK, { plan: inARow(), answers }, holdsBuild);
  await bumpWorkflow(story);
  await story.release();
  const landing = await story.pullOf("task");
  expect(await story.lastSaid(landing)).toContain("Ready for acceptance");
  expect([story.jobs.count("builder"), story.jobs.count("reviewer")]).toEqual([2, 2]);
  expect((await story.said(1)).join()).not.toContain("refused");
});

test("where GitHub spares a workflow that another branch has, the slices go on with no person and no merge", async () => {
  const answers = { staleBranchIsRefused: "unless-another-has-them" } as const;
  await using story = await startTask(AFK, { plan: inARow(), answers }, holdsBuild);
  await bumpWorkflow(story);
  await story.release();
  expect(await story.lastSaid(await story.pullOf("task"))).toContain("Ready for acceptance");
  expect(story.jobs.count("builder")).toBe(2);
  expect(story.writes).not.toContain("POST /repos/{owner}/{repo}/merges");
});

test("a slice whose branch only a person can make possible is not built until they have", async () => {
  await using story = await startTask(AFK, { plan: inARow() }, ({ jobs }) =>
    jobs.hold(({ role }) => role === "reviewer"),
  );
  await bumpWorkflow(story);
  await story.release();
  expect(story.jobs.count("builder")).toBe(1);

  holdWorkOn(story, "s2");
  await doAsAsked(story);
  expect(story.jobs.count("builder")).toBe(2);
});

test("a fix that GitHub keeps off an outdated branch is kept for a person to put there, and a conflict there is theirs", async () => {
  await using story = await startTask(LIGHT, { answers: { staleFastForwardIsRefused: true } });
  const { developer, jobs } = story;
  await bumpWorkflow(story);
  await developer.comments(await story.pullOf("task"), "IMPORTANT: it needs mending");
  await doAsAsked(story);
  expect(await story.file("src/apple.txt", "slicewise/1/task")).toBe("apple\nmended\n");

  await developer.pushes("main", { "src/apple.txt": "crab apple\n" });
  expect(await story.lastSaid(1)).toMatch(
    /conflicts with its base[^]*release\.yml[^]*resolve the conflict and push/,
  );
  expect(jobs.count("fixer")).toBe(1);
});
