import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { REPO } from "../support/story/person.ts";
import { startAcceptedTask, startStory } from "../support/story/story.ts";
import { type AgentInput, planOf } from "../support/story/toy-agent.ts";

const CI = {
  ".github/workflows/ci.yml":
    "on:\n  pull_request:\n  push:\n    branches: [main]\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: make\n",
};
const ONE_REVIEWER = { review: { reviewers: 1 } };

test("its pull requests start the repository's CI, and a failure that passes when rerun is only flaky", async () => {
  await using story = await startAcceptedTask({ files: CI, config: ONE_REVIEWER }, ({ jobs }) => {
    jobs.ci = ({ runAttempt }) => (runAttempt === 1 ? "The network was down." : null);
  });
  const pull = await story.pullOf("task");
  expect(await story.said(pull)).toContainEqual(expect.stringContaining("so it is flaky"));
  expect(story.jobs.count("fixer")).toBe(0);
  expect(await story.gate(pull)).toBe("action_required");
});

test("a check that fails twice goes to the fixer with its log", async () => {
  const attempts: number[] = [];
  await using story = await startAcceptedTask({ files: CI, config: ONE_REVIEWER }, ({ jobs }) => {
    jobs.ci = ({ runAttempt }) => {
      attempts.push(runAttempt);
      return jobs.count("fixer") === 0 ? "lint: src/apple.txt needs mending" : null;
    };
  });
  expect(attempts).toEqual([1, 2, 1]);
  expect(story.jobs.callsOf("fixer")[0]?.prompt).toContain("lint: src/apple.txt needs mending");
  expect(story.jobs.count("reviewer"), "the repair is reviewed").toBe(2);
  expect(await story.check(await story.pullOf("task"))).toMatchObject({ state: "action_required" });
});

test("a run's failed jobs are rerun together, and so are their namesakes in another run", async () => {
  const files = {
    ".github/workflows/ci.yml": CI[".github/workflows/ci.yml"].replace("[main]", '["slicewise/**"]'),
  };
  const ran: string[] = [];
  await using story = await startAcceptedTask({ files, config: ONE_REVIEWER }, ({ jobs }) => {
    jobs.ciJobs = ["lint", "test", "docs"];
    jobs.ci = ({ event, runAttempt }, job) => {
      if (runAttempt > 1) ran.push(`${event?.name} ${job} ${runAttempt}`);
      return runAttempt === 1 && job !== "docs" ? "The network was down." : null;
    };
  });
  expect(ran.sort()).toEqual(["pull_request lint 2", "pull_request test 2", "push lint 2", "push test 2"]);
  expect(story.jobs.count("fixer")).toBe(0);
  const pull = await story.pullOf("task");
  expect((await story.said(pull)).filter((body) => body.includes("flaky"))).toHaveLength(2);
  expect(await story.gate(pull)).toBe("action_required");
});

test("a check that fails on the base too is a person's to mend or waive", async () => {
  await using story = await startStory({ files: CI, config: ONE_REVIEWER });
  const { maintainer, jobs } = story;
  jobs.ci = () => "It has always been broken.";
  await maintainer.pushes("main", { "README.md": "# Broken\n" });
  await maintainer.labels(await maintainer.opensIssue());
  await maintainer.comments(1, "/uat accept");
  expect(jobs.count("fixer")).toBe(0);
  expect(await story.lastSaid(1)).toMatch(/fails, and on the base too[^]*\/sw waive B1/);

  await maintainer.comments(1, "/sw waive B1 Not this task's doing.");
  expect(await story.lastSaid(await story.pullOf("task"))).toContain("Ready for acceptance");
});

test("a required check that never appears is a visible stall", async () => {
  await using story = await startAcceptedTask({
    config: ONE_REVIEWER,
    repository: { rules: { requiredChecks: [{ context: "build" }] } },
  });
  expect(await story.status()).toContain('Waiting for "build"');
  await story.wait({ minutes: 10 });
  expect(await story.lastSaid(1)).toMatch(
    /required check on #\d+ never started[^]*- build[^]*slicewise\/\*\*/,
  );
  expect(await story.labels(1)).toContain("sw:needs-you");
});

test("a default branch that has moved is merged in and verified again, once, and the acceptance holds", async () => {
  await using story = await startAcceptedTask({ plan: planOf("apple", "pear"), config: ONE_REVIEWER });
  const { maintainer, developer, jobs } = story;
  await developer.pushes("main", { "README.md": "# Moved\n" });
  const before = jobs.runs.length;

  jobs.hold(() => true);
  await maintainer.comments(1, "/uat accept");
  expect(await story.file("README.md", "slicewise/1/task")).toBe("# Moved\n");
  expect(await story.labels(1)).toEqual(["sw:phase/land"]);
  expect(await story.file("src/apple.txt")).toBeNull();

  await developer.pushes("main", { "README.md": "# Moved again\n" });
  await story.release();
  expect(jobs.runs.slice(before).map(({ role }) => role)).toEqual(["verify"]);
  expect(await story.file("src/apple.txt")).toBe("apple\n");
});

test("a base that changed a workflow is for a person to merge in", async () => {
  await using story = await startAcceptedTask({ config: ONE_REVIEWER });
  const { maintainer } = story;
  const pull_number = await story.pullOf("task");
  await maintainer.pushes("main", { ".github/workflows/release.yml": "on: workflow_call\njobs: {}\n" });
  await maintainer.comments(1, "/uat accept");
  expect(await story.lastSaid(1)).toMatch(/refused to update a branch[^]*Update branch/);

  await maintainer.does((api) => api.pulls.updateBranch({ ...REPO, pull_number }));
  expect((await story.pull(pull_number)).merged).toBe(true);
});

test("a conflict is repaired in a commit with both parents, which is announced, checked and reviewed", async () => {
  const resolve = ({ count, context, workspace, write }: AgentInput<"fixer">) => {
    const marked = readFileSync(join(workspace, "src/apple.txt"), "utf8");
    expect(marked).toContain("<<<<<<<");
    expect(context.conflict).toEqual({ branch: "main", paths: ["src/apple.txt"] });
    if (count === 1) write("src/apple.txt", `${marked}more\n`);
    else write("src/apple.txt", "apple\ncrab apple\n");
    if (count === 2) write("src/first.txt", "first\nsmuggled\n");
    const notes = { decisions: [], concerns: [], scopeRequest: null, answers: [] };
    return {
      status: "DONE",
      subject: "Merge main",
      summary: "Kept both apples.",
      capsule: "Both.",
      ...notes,
    };
  };
  const plan = planOf("apple", "pear");
  plan.slices[0]?.scope.push("src/first.txt");
  await using story = await startAcceptedTask({ plan, config: ONE_REVIEWER, script: { fixer: resolve } });
  const { maintainer, developer, jobs } = story;
  const landing = await story.pullOf("task");
  const reviews = jobs.count("reviewer");

  const theirs = await developer.pushes("main", {
    "src/apple.txt": "crab apple\n",
    "src/first.txt": "first\ntheirs\n",
    "README.md": null,
  });
  await story.sweep();

  expect(jobs.callsOf("fixer").at(-1)?.context.failedAttempts).toEqual([
    expect.stringContaining("still holds conflict markers"),
    expect.stringContaining('"src/first.txt" was not changed on both sides'),
  ]);
  const { head } = await story.pull(landing);
  const { parents } = (await maintainer.api.git.getCommit({ ...REPO, commit_sha: head.sha })).data;
  expect(parents.map(({ sha }) => sha)).toEqual([expect.any(String), theirs]);
  expect(await story.file("src/first.txt", head.sha)).toBe("first\ntheirs\n");
  expect(
    await story.file("README.md", head.sha),
    "what the base alone changed is exempt from scope",
  ).toBeNull();
  expect(await story.said(landing)).toContainEqual(
    expect.stringMatching(/an agent resolved that[^]*Kept both apples/),
  );
  expect(jobs.count("reviewer")).toBe(reviews + 1);

  await story.wait({ minutes: 1 });
  await maintainer.comments(landing, "/uat accept");
  expect(await story.file("src/apple.txt")).toBe("apple\ncrab apple\n");
});

test("a result for a branch that a person has since moved is dropped, at no cost in attempts", async () => {
  await using story = await startAcceptedTask({ config: ONE_REVIEWER });
  const { developer, jobs } = story;
  jobs.hold(({ role }) => role === "fixer");
  await developer.comments(await story.pullOf("task"), "IMPORTANT: it needs mending");

  await story.stopApp();
  await story.release();
  await developer.pushes("slicewise/1/task", { "src/apple.txt": "apple\nby hand\n" });
  await story.startApp();

  expect(await story.file("src/apple.txt", "slicewise/1/task")).toBe("apple\nby hand\nmended\n");
  expect(jobs.callsOf("fixer").map(({ context }) => context.failedAttempts)).toEqual([[], []]);
});
