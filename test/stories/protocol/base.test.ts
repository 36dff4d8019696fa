import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { configFile, startStory, type Story } from "../../support/story/story.ts";
import { planOf } from "../../support/story/toy-agent.ts";
import { sweepLater } from "../recovery/acts.ts";
import { LIGHT, startTask } from "./acts.ts";

const RED = { "src/first.txt": "broken\n" };
const branchOff = ({ developer }: Story, files: Record<string, string> = { "src/next.txt": "next\n" }) =>
  developer.pushes("release/2.x", files);
const headsOf = ({ jobs }: Story, role: string) =>
  jobs.runs.filter((run) => run.role === role).map(({ ticket }) => ticket.head);

test("a task is planned, built and accepted on the configured base, by the default branch's config", async () => {
  let base = "";
  await using story = await startTask(
    "slicewise",
    { config: { base: "release/2.x" }, plan: planOf("apple", "pear") },
    async (started) => {
      base = await branchOff(started, {
        "AGENTS.md": "Mind the old readers.\n",
        ".github/slicewise.yml": configFile({ verify: ["false"] }),
      });
    },
  );
  expect(await story.lastSaid(1)).toContain("It lands on `release/2.x`.");
  expect([...headsOf(story, "scout"), ...headsOf(story, "planner")]).toEqual([base, base]);
  expect(story.jobs.callsOf("planner")[0]?.prompt).toContain("Mind the old readers.");

  await story.maintainer.comments(1, "/uat accept");
  const landing = await story.pullOf("task");
  expect(headsOf(story, "verify")[0]).toBe(base);
  expect((await story.pull(landing)).base.ref).toBe("release/2.x");
  expect(await story.gate(landing), "nothing lands there unaccepted").toBe("action_required");
  const dispatches = story.exchanges.filter(({ route }) => route.endsWith("/dispatches"));
  expect(new Set(dispatches.map(({ requestBody }: any) => requestBody.ref))).toEqual(new Set(["main"]));

  const verified = story.jobs.count("verify");
  await branchOff(story, { "src/later.txt": "later\n" });
  await story.maintainer.comments(landing, "/uat accept");
  expect(story.jobs.count("verify"), "the base that moved is merged in and verified").toBe(verified + 1);
  expect(await story.lastSaid(1)).toContain("## Landed on `release/2.x`");
  expect(await story.file("src/pear.txt", "release/2.x")).toBe("pear\n");
  expect(await story.file("src/pear.txt")).toBeNull();
  expect((await story.issue(1)).state).toBe("closed");
});

test("/sw base before the label spends no run on the wrong branch, and is too late once building begins", async () => {
  let base = "";
  await using story = await startTask(LIGHT, { config: { base: "main" } }, async (started) => {
    base = await branchOff(started);
    await started.maintainer.comments(1, "/sw base `release/2.x`.");
  });
  expect((await story.said(1))[0]).toContain("its task will land on `release/2.x`");
  expect(headsOf(story, "planner")).toEqual([base]);
  expect(await story.status()).toContain("The base is `release/2.x`.");

  await story.maintainer.comments(1, "/sw base main");
  expect(await story.lastSaid(1)).toContain("Building has begun on `release/2.x`");
  expect((await story.pull(await story.pullOf("task"))).base.ref).toBe("release/2.x");
});

test("/sw base takes only a writer's word, and only a branch that exists and is not Slicewise's", async () => {
  await using story = await startTask("slicewise", {}, branchOff);
  await story.developer.pushes("slicewise/7/task", { "src/other.txt": "other\n" });
  for (const [person, branch, reply] of [
    [story.triager, "release/2.x", "Only people with write access"],
    [story.maintainer, "Release/2.x", "has no branch `Release/2.x`"],
    [story.maintainer, "slicewise/7/task", "one of Slicewise's own branches"],
  ] as const) {
    await person.comments(1, `/sw base ${branch}`);
    expect(await story.lastSaid(1)).toContain(reply);
  }
  expect(story.jobs.count("planner")).toBe(1);
  expect(await story.status()).not.toContain("The base is");
});

test.for([
  ["a command", ({ maintainer }: Story) => maintainer.comments(1, "/sw base release/2.x")],
  [
    "the config",
    ({ maintainer }: Story) =>
      maintainer.pushes("main", { ".github/slicewise.yml": configFile({ base: "release/2.x" }) }),
  ],
] as const)("a plan for one base cannot be accepted for another that %s names", async ([, move]) => {
  await using story = await startTask("slicewise");
  const base = await branchOff(story);
  story.jobs.hold(({ role }) => role === "scout");
  await move(story);
  await story.maintainer.comments(1, "/uat accept");
  expect([await story.subIssues(1), story.jobs.count("builder")]).toEqual([[], 0]);

  await story.release();
  expect([headsOf(story, "scout").at(-1), headsOf(story, "planner").at(-1)]).toEqual([base, base]);
  expect(await story.lastSaid(1)).toMatch(/^## Plan, version 2[^]*It lands on `release\/2\.x`/);
});

test("a change of config does not move a plan that is accepted, though a writer can before the build", async () => {
  await using story = await startTask(LIGHT, { files: RED });
  await branchOff(story, { "src/first.txt": "first\n" });
  await story.maintainer.pushes("main", { ".github/slicewise.yml": configFile({ base: "release/2.x" }) });
  expect(await story.status()).toContain("already fails verification");
  expect(story.jobs.count("builder")).toBe(0);

  await story.maintainer.comments(1, "/sw base release/2.x");
  expect(story.jobs.count("planner")).toBe(2);
  expect((await story.pull(await story.pullOf("task"))).base.ref).toBe("release/2.x");
});

test("a task's branch that was cut from the old base is cut again", async () => {
  const config = { limits: { taskRuns: 4 } };
  await using story = await startTask("slicewise:afk", { config, plan: planOf("apple", "pear") }, branchOff);
  expect(await story.status()).toContain("The limit of 4 runs is reached");
  expect(await story.file("src/next.txt", "slicewise/1/task")).toBeNull();

  await story.maintainer.comments(1, "/sw base release/2.x");
  story.jobs.hold(({ role }) => role === "builder");
  await story.maintainer.pushes("main", { ".github/slicewise.yml": configFile() });
  expect(await story.file("src/next.txt", "slicewise/1/task")).toBe("next\n");
});

test.for([
  ["its webhook", false],
  ["the next sweep", true],
] as const)(
  "a base that is missing or red holds the task, and a push to it is heard by %s",
  async ([, polls]) => {
    await using story = await startStory({ polls, config: { base: "release/2.x" } });
    const catchUp = async () => {
      for (let sweeps = 0; polls && sweeps < 6; sweeps++) await sweepLater(story);
    };
    story.jobs.hold(({ role }) => role === "builder");
    await story.maintainer.labels(await story.maintainer.opensIssue(), LIGHT);
    await catchUp();
    expect(await story.lastSaid(1)).toContain("Paused: there is no branch release/2.x");
    expect(story.jobs.runs).toEqual([]);

    await branchOff(story, RED);
    await catchUp();
    expect(await story.lastSaid(1)).toContain("The branch release/2.x already fails verification");

    await branchOff(story, { "src/first.txt": "first\n" });
    await catchUp();
    expect(story.jobs.count("builder")).toBe(1);
  },
);

test("a base that is deleted mid-task pauses it, and nothing goes to the default branch instead", async () => {
  await using story = await startTask("slicewise", { config: { base: "release/2.x" } }, branchOff);
  const runs = story.jobs.runs.length;
  await story.developer.does((api) => api.git.deleteRef({ ...REPO, ref: "heads/release/2.x" }));
  await story.maintainer.comments(1, "/uat accept");
  expect(await story.status()).toContain("Paused: there is no branch release/2.x");
  expect(story.jobs.runs).toHaveLength(runs);
});

const rename = ({ maintainer }: Story, branch: string, new_name: string) =>
  maintainer.does((api) => api.repos.renameBranch({ ...REPO, branch, new_name }));

test("a task follows its default branch through renames with its acceptance", async () => {
  await using story = await startTask(LIGHT, {}, ({ jobs }) => jobs.hold(({ role }) => role === "builder"));
  const { maintainer, jobs } = story;
  await rename(story, "main", "trunk");
  await story.release();
  const pull_number = await story.pullOf("task");

  jobs.hold(({ role }) => role === "verify");
  await maintainer.pushes("trunk", { "README.md": "# Moved\n" });
  await maintainer.comments(pull_number, "/uat accept");
  await rename(story, "trunk", "stable");
  await story.release();
  expect(await story.lastSaid(1)).toContain("## Landed on `stable`");
  expect(await story.file("src/apple.txt", "stable")).toBe("apple\n");
});

test("a task follows its configured base to a new name, but not a pull request that is sent elsewhere", async () => {
  await using story = await startTask(LIGHT, { config: { base: "release/2.x" } }, branchOff);
  const pull_number = await story.pullOf("task");
  await rename(story, "release/2.x", "release/two");
  await story.maintainer.does((api) => api.pulls.update({ ...REPO, pull_number, base: "main" }));
  expect(await story.lastSaid(1)).toMatch(/changed its base to `main`[^]*Change it back to `release\/two`/);
});
