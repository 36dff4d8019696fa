import { expect, test } from "vitest";
import type { Plan } from "../../../src/core/model/plan.ts";
import { configFile } from "../../support/story/story.ts";
import { planOf, type Script } from "../../support/story/toy-agent.ts";
import { AFK, asksForScope, AUTO, LIGHT, only, plansInTurn, rolesCalled, saying, startTask } from "./acts.ts";

const TASK = "slicewise";

function appleWith(...paths: string[]): Plan {
  const plan = planOf("apple");
  plan.slices[0]?.scope.push(...paths);
  return plan;
}

test("a small change takes three model calls and one acceptance", async () => {
  await using story = await startTask(
    TASK,
    { config: AUTO, plan: appleWith("ro:package.json") },
    ({ jobs }) => jobs.hold(({ role }) => role === "planner"),
  );
  expect(await story.status()).toContain("**Way:** not chosen yet");
  await story.release();
  expect(rolesCalled(story)).toBe("planner builder reviewer");
  expect(await story.said(1)).toEqual([]);
  expect(await story.subIssues(1)).toEqual([]);
  expect(await story.status()).toContain("light, with no plan to accept. This is one slice of 2 named files");
  expect(await story.file("src/apple.txt")).toBeNull();

  await story.maintainer.comments(await story.pullOf("task"), "/uat accept");
  expect(await story.file("src/apple.txt")).toBe("apple\n");
  expect(story.jobs.calls).toHaveLength(3);
});

test.each([
  ["more than one slice", planOf("apple", "pear"), 1],
  ["more than one slice", planOf("apple", "pear", "plum", "fig"), 3],
  ["any file in `docs/`", appleWith("docs/"), 1],
  ["lists 1 risk", { ...planOf("apple"), risks: ["The format changes."] }, 3],
  ["`package.json`, which is a sensitive path", appleWith("package.json"), 1],
  ["`src/auth/key.txt`, which is a sensitive path", appleWith("src/auth/key.txt"), 1],
])("a plan must be accepted if the status can say %j", async (reason, plan, reviewers) => {
  await using story = await startTask(TASK, { config: { ...AUTO, sensitive: ["src/auth/"] }, plan });
  expect(rolesCalled(story)).toBe(`planner${" plan-reviewer".repeat(reviewers)}`);
  expect(await story.said(1)).toEqual([saying("needs your decision")]);
  expect(/\*\*Way:\*\* a plan for you to accept.*/.exec(await story.status())?.[0]).toContain(reason);
});

test("an open question is asked, and its plan must be accepted; the answer can send scouts", async () => {
  const options = ["Lower case", "As typed"].map((answer) => ({
    answer,
    example: "apple",
    tradeOff: "None.",
  }));
  const planner: Script["planner"] = ({ usual, context }) => ({
    ...usual(),
    questions: context.mayAsk ? [{ question: "Which case?", options }] : [],
  });
  await using story = await startTask(TASK, { config: AUTO, script: { planner } });
  await story.maintainer.comments(1, "1b, research: standard");
  expect(rolesCalled(story)).toBe("planner scout scout planner plan-reviewer");
  expect(await story.said(1)).toEqual([saying("Which case?"), saying("needs your decision")]);
});

test("three slices reach their sheet in ten model calls", async () => {
  await using story = await startTask(TASK, { config: AUTO, plan: planOf("apple", "pear", "plum after s2") });
  await story.maintainer.comments(1, "/uat accept");
  expect(await story.lastSaid(await story.pullOf("task"))).toContain("verified, reviewed and audited");
  expect(story.jobs.calls).toHaveLength(10);
});

test("the planner may send scouts, once", async () => {
  const scoutQuestions = ["Where are words read?", "Who sorts them?"];
  const noPlan = { goal: "", approach: "", requirements: [], criteria: [], slices: [], scoutQuestions };
  const planner: Script["planner"] = ({ usual, count }) => ({ ...usual(), ...(count < 3 && noPlan) });
  await using story = await startTask(TASK, { config: AUTO, script: { planner } });
  expect(rolesCalled(story)).toBe("planner scout scout planner planner builder reviewer");
  expect(story.jobs.callsOf("planner")[2]?.context).toMatchObject({
    mayScout: false,
    research: scoutQuestions.map((question) => ({ question })),
    failedAttempts: [saying("No scouts can be sent now")],
  });
});

test("research and reviewers that the config sets are obeyed on the light way", async () => {
  const config = { ...AUTO, research: "standard", review: { reviewers: 3 } };
  await using story = await startTask(TASK, { config });
  expect(rolesCalled(story)).toBe("scout scout planner builder reviewer reviewer reviewer");
});

const TWO = planOf("apple", "pear");
const planner = plansInTurn(only(TWO, "s1"), only(TWO, "s2"));

test.each<[string, NonNullable<Script["builder"]>]>([
  ["came to 21 lines", ({ usual, write }) => [usual(), write("src/apple.txt", "apple\n".repeat(20))][0]],
  ["`package.json`", (input) => asksForScope(input, "package.json")],
  ["any file in `src/`", (input) => asksForScope(input, "src/")],
])("light work is promoted before anything is pushed, for %j", async (reason, builder) => {
  const config = { ...AUTO, limits: { sliceLines: 10 } };
  await using story = await startTask(TASK, { config, script: { planner, builder } });
  expect(await story.said(1)).toEqual([saying("leaves the light way"), saying("needs your decision")]);
  expect(await story.status()).toContain(reason);
  expect(await story.branches()).toEqual(["main"]);
});

test("a light builder is granted an ordinary file", async () => {
  const builder: Script["builder"] = (input) =>
    input.count === 1 ? asksForScope(input, "README.md") : input.usual();
  await using story = await startTask(TASK, { config: AUTO, script: { builder } });
  expect(rolesCalled(story)).toBe("planner builder builder reviewer");
});

test.each([
  [{ ...AUTO, sensitive: ["src/apple.txt"] }, "`src/apple.txt`, which is a sensitive path"],
  [{ ...AUTO, process: "full" }, "`process: full`"],
])("a light build is judged by the config as it stands when the build ends: %j", async (config, reason) => {
  await using story = await startTask(TASK, { config: AUTO }, ({ jobs }) =>
    jobs.hold(({ role }) => role === "builder"),
  );
  await story.maintainer.pushes("main", { ".github/slicewise.yml": configFile(config) });
  await story.release();
  expect(await story.said(1)).toEqual([saying(reason), saying("needs your decision")]);
  expect(await story.branches()).toEqual(["main"]);
});

test("a light task whose new plan has a risk is promoted", async () => {
  const risky = { ...only(TWO, "s2"), risks: ["The format changes."] };
  const script = { planner: plansInTurn(only(TWO, "s1"), risky) };
  await using story = await startTask(TASK, { config: AUTO, script }, ({ jobs }) =>
    jobs.hold(({ role }) => role === "builder"),
  );
  await story.maintainer.comments(1, "/sw replan Pears instead.");
  expect((await story.said(1)).slice(-2)).toEqual([saying("lists 1 risk"), saying("needs your decision")]);
  expect(story.jobs.count("builder")).toBe(1);
});

test("a plan that is on offer when the config turns to auto still awaits acceptance", async () => {
  await using story = await startTask(TASK);
  await story.maintainer.pushes("main", { ".github/slicewise.yml": configFile(AUTO) });
  await story.maintainer.comments(1, "/uat fix Say it more briefly.");
  expect(await story.lastSaid(1)).toContain("needs your decision");
  expect(story.jobs.count("builder")).toBe(0);
});

test.each([
  [LIGHT, appleWith("package.json"), "planner builder reviewer", "The label `slicewise:light` asks for it"],
  [AFK, planOf("apple"), "planner builder reviewer", "light, with no plan to accept"],
  [
    AFK,
    appleWith("docs/"),
    "planner plan-reviewer plan-reviewer plan-reviewer builder reviewer auditor",
    "**Way:** a reviewed plan.",
  ],
])("%s asks for no plan to be accepted (%#)", async (label, plan, roles, way) => {
  await using story = await startTask(label, { config: AUTO, plan });
  expect(rolesCalled(story)).toBe(roles);
  expect(await story.status()).toContain(way);
});

test("/review on a person's pull request has reviewers by its size and risk", async () => {
  await using story = await startTask("question", { config: AUTO });
  const { developer, colleague, jobs } = story;
  await developer.comments(await developer.opensPull(), "/review");
  expect(jobs.calls).toHaveLength(1);
  await colleague.comments(await colleague.opensPull({ files: { Makefile: "all:\n" } }), "/review");
  expect(jobs.calls).toHaveLength(4);
});
