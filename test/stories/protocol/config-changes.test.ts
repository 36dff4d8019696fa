import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { configFile } from "../../support/story/story.ts";
import { TOY_VERIFY } from "../../support/story/toy-agent.ts";
import { LIGHT, startTask } from "./acts.ts";

const YML = ".github/slicewise.yml";

test("a path that has become protected holds the merge until a writer waives it", async () => {
  await using story = await startTask(LIGHT);
  const { maintainer } = story;
  const pull = await story.pullOf("task");
  await maintainer.pushes("main", { [YML]: configFile({ protected: ["src/apple.txt"] }) });
  await maintainer.comments(pull, "/uat accept");
  expect(await story.pull(pull)).toMatchObject({ merged: false });
  expect(await story.lastSaid(1)).toMatch(/now protected[^]*`src\/apple.txt`[^]*\/sw waive B1/);

  await maintainer.comments(pull, "/sw waive B1 I have read it");
  expect(await story.pull(pull)).toMatchObject({ merged: true });
});

test("a new verify command takes a pull request out of the merge queue, and runs with the base that brought it", async () => {
  await using story = await startTask(LIGHT, {
    repository: { mergeQueue: true, rules: { requiredChecks: [{ context: "ci" }] } },
  });
  const { maintainer, jobs } = story;
  const pull = await story.pullOf("task");
  const passesCi = async () => {
    const { sha } = (await story.pull(pull)).head;
    await maintainer.does((api) =>
      api.repos.createCommitStatus({ ...REPO, sha, context: "ci", state: "success" }),
    );
  };
  const isQueued = async () => (await story.branches()).some((name) => name.startsWith("gh-readonly-queue/"));
  await passesCi();
  await maintainer.comments(pull, "/uat accept");
  expect(await isQueued()).toBe(true);

  jobs.hold(({ role }) => role === "verify");
  await maintainer.pushes("main", {
    [YML]: configFile({ verify: [TOY_VERIFY, "sh lint.sh"] }),
    "lint.sh": "true\n",
  });
  expect([await isQueued(), await story.gate(pull)]).toEqual([false, "pending"]);

  await story.release();
  await passesCi();
  expect((await story.check(pull, "verify")).summary).toContain("sh lint.sh");
  expect([await isQueued(), jobs.count("fixer")]).toEqual([true, 0]);
});

test("a task's pull request cannot merge an invalid config, and after a stop it is reviewed like any other", async () => {
  await using story = await startTask(LIGHT, { config: { review: { reviewers: 1, auto: true } } });
  const { maintainer, developer, jobs } = story;
  const pull = await story.pullOf("task");
  await developer.pushes("slicewise/1/task", { [YML]: "veryfy: make\n" });
  expect(await story.check(pull)).toMatchObject({
    title: "Held by 1 BLOCKER (B1)",
    summary: expect.stringContaining('"veryfy" is not a setting'),
  });

  await maintainer.comments(1, "/sw stop");
  expect([await story.gate(pull), jobs.count("reviewer")]).toEqual(["failure", 2]);
  jobs.hold(({ role }) => role === "reviewer");
  await developer.pushes("slicewise/1/task", { [YML]: "verify: make\n" });
  expect([await story.gate(pull), jobs.count("reviewer")]).toEqual(["pending", 3]);
  await maintainer.comments(pull, "/sw stop");
  expect(await story.gate(pull)).toBe("success");
});
