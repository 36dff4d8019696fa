import { expect, test } from "vitest";
import { planOf, type Script } from "../../support/story/toy-agent.ts";
import { AFK, AUTO, LIGHT, only, plansInTurn, rolesCalled, saying, startTask } from "./acts.ts";

const config = { limits: { sliceLines: 30 } };
const lines = (count: number) => Array.from({ length: count }, (_, index) => `word ${index}\n`).join("");

test("moved lines count once towards the size limit", async () => {
  const plan = planOf("apple");
  plan.slices[0]!.scope.push("src/old.txt");
  const builder: Script["builder"] = ({ usual, write }) => {
    const report = usual();
    write("src/old.txt", "kept\n");
    write("src/apple.txt", `apple\n${lines(25)}`);
    return report;
  };
  const files = { "src/old.txt": `kept\n${lines(25)}` };
  await using story = await startTask(LIGHT, { plan, script: { builder }, config, files });
  expect(await story.lastSaid(await story.pullOf("task"))).toContain("Ready for acceptance");
});

const FRUIT = planOf("apple", "pear", "plum");
const SPLIT = plansInTurn(only(FRUIT, "s1"), only(FRUIT, "s2", "s3"));
const tooLong: Script["builder"] = ({ usual, write }) => {
  const report = usual();
  write("src/apple.txt", `apple\n${lines(40)}`);
  return report;
};

test("a slice that is too large offers /sw size, and what it offers has its build used", async () => {
  await using story = await startTask(
    AFK,
    { script: { planner: SPLIT, builder: tooLong }, config },
    ({ jobs }) => jobs.hold(({ role }) => role === "plan-reviewer" && jobs.count(role) === 2),
  );
  const offer = /s1 came to 42 changed lines, over the limit of 30[^]*```\n([^`]+)```/.exec(
    await story.lastSaid(1),
  )?.[1];
  expect(offer).toBe("/sw size 50\n");

  await story.maintainer.comments(1, offer!);
  expect(rolesCalled(story)).toBe("scout planner plan-reviewer builder planner reviewer auditor");
  expect(await story.lastSaid(await story.pullOf("task"))).toContain("Ready for acceptance");
  expect(await story.file("src/apple.txt", "slicewise/1/task")).toBe(`apple\n${lines(40)}`);
});

test("a fix that takes a light change over the limit is pushed only once a plan is accepted", async () => {
  const fixer: Script["fixer"] = ({ usual, write }) => {
    const report = usual();
    write("src/apple.txt", `apple\nmended\n${lines(27)}`);
    return report;
  };
  await using story = await startTask("slicewise", { script: { fixer }, config: { ...AUTO, ...config } });
  const pull = await story.pullOf("task");
  await story.maintainer.comments(pull, "/uat fix Add more words.");
  expect(await story.said(1)).toEqual([
    saying("31 lines, over the limit of 30"),
    saying("needs your decision"),
  ]);
  expect(await story.file("src/apple.txt", "slicewise/1/task")).toBe("apple\n");

  await story.maintainer.comments(1, "/uat accept");
  expect(await story.lastSaid(pull)).toContain("verified, reviewed and audited");
  expect(await story.file("src/apple.txt", "slicewise/1/task")).toContain("word 26");
  expect(story.jobs.count("fixer")).toBe(1);
});

test("/sw size works before the label, restarts a plan that is being written, and leaves one on offer", async () => {
  const plan = planOf("apple", "pear");
  await using story = await startTask("slicewise", { plan, config }, async ({ maintainer, jobs }) => {
    await maintainer.comments(1, "/sw size 100");
    jobs.hold(({ role }) => role === "planner" && jobs.count(role) === 1);
  });
  const { maintainer, visitor, jobs } = story;
  expect(jobs.runs.findLast(({ role }) => role === "planner")?.ticket).toMatchObject({
    calls: [{ context: { sliceLines: 100 } }],
  });

  await visitor.comments(1, "/sw size 900");
  await maintainer.comments(1, "/sw size 20");
  expect(await story.lastSaid(1)).toContain("The config allows 30 lines");
  await maintainer.comments(1, "/sw size 200");
  expect(jobs.callsOf("planner").map(({ context }) => context.sliceLines)).toEqual([200]);
  expect(await story.said(1)).toContainEqual(saying("may change 200 lines. For fewer, larger slices"));

  jobs.hold(({ role }) => role === "builder");
  await maintainer.comments(1, "/sw size 300\n/uat accept");
  expect(await story.lastSaid(1)).toContain("The plan keeps its slices");
  expect(jobs.runs.at(-1)?.ticket).toMatchObject({ calls: [{ context: { sliceLines: 300 } }] });
});
