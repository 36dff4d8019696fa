import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { startStory } from "../../support/story/story.ts";
import { planOf, type Script } from "../../support/story/toy-agent.ts";
import { AFK, LIGHT, only, plansInTurn, saying, slicesOf, startTask } from "./acts.ts";

test("a light task has no plan to read and one reviewer, but is proven and accepted; once finished it never restarts", async () => {
  await using story = await startTask(LIGHT, { config: { review: { reviewers: 3 } } }, ({ jobs }) =>
    jobs.hold(({ role }) => role === "planner"),
  );
  const { maintainer, jobs } = story;
  expect(await story.status()).not.toContain("plan");
  await story.release();
  const pull = await story.pullOf("task");
  expect(jobs.calls.map(({ role }) => role)).toEqual(["planner", "builder", "reviewer"]);
  expect(jobs.callsOf("reviewer")[0]?.context.verification).toContainEqual(
    expect.objectContaining({ stage: "proof-base", exitCode: 2 }),
  );
  expect(await story.said(1)).toEqual([]);
  expect(await story.gate(pull)).toBe("action_required");

  await maintainer.comments(pull, "/uat accept");
  expect(await story.file("src/apple.txt")).toBe("apple\n");

  const runs = jobs.runs.length;
  await maintainer.setsState(1, "open");
  await maintainer.labels(1);
  await maintainer.comments(1, "/sw retry");
  expect(await story.lastSaid(1)).toContain("never restarts");
  expect(jobs.runs).toHaveLength(runs);
  expect((await story.issue(1)).state).toBe("open");
});

test("a light task that outgrows the size limit, or one slice, becomes a full one", async () => {
  const all = planOf("apple", "pear", "plum");
  const script: Script = {
    planner: plansInTurn(only(all, "s1"), only(all, "s2", "s3")),
    builder({ usual, write }) {
      const report = usual();
      write("src/apple.txt", "apple\n".repeat(20));
      return report;
    },
  };
  await using story = await startTask(LIGHT, { script, config: { limits: { sliceLines: 10 } } });
  const { maintainer, jobs } = story;
  expect(await story.said(1)).toEqual([
    expect.stringMatching(/The change came to 21 lines, over the limit of 10[^]*\/sw size 50/),
    expect.stringMatching(/^## Plan: 2 slices[^]*needs your decision/),
  ]);
  expect(jobs.calls.map(({ role }) => role)).toEqual([
    "planner",
    "builder",
    "scout",
    "planner",
    "plan-reviewer",
  ]);
  expect(await story.branches()).toEqual(["main"]);

  const second = await maintainer.opensIssue();
  await maintainer.labels(second, LIGHT);
  expect(await story.said(second)).toEqual([
    saying("needs more than one slice"),
    saying("needs your decision"),
  ]);
  expect(await story.subIssues(second)).toEqual([]);
});

test("a slice that a stronger model cannot build either is scoped again, and a light task that keeps at it is promoted", async () => {
  const all = planOf("apple", "pear", "plum", "fig");
  const script: Script = {
    planner: plansInTurn(...all.slices.map(({ id }) => only(all, id))),
    builder: ({ usual }) => ({ ...usual(), status: "BLOCKED", summary: "There is no list." }),
  };
  await using story = await startTask(LIGHT, { script });
  expect(
    story.jobs
      .callsOf("builder")
      .map(({ context }) => context.slice.id)
      .join(" "),
  ).toBe("s1 s1 s2 s2 s3 s3");
  expect(await story.said(1)).toEqual([
    saying("It is now a full task"),
    expect.stringMatching(/needs your decision[^]*s3 could not be built.*There is no list/),
  ]);
});

test("an afk task asks nothing, records what it assumed, and stops at the landing pull request", async () => {
  const option = { example: "apple", tradeOff: "None." };
  const options = [
    { answer: "Lower case", ...option },
    { answer: "As typed", ...option },
  ];
  const planner: Script["planner"] = ({ usual }) => ({
    ...usual(),
    assumptions: ["Words are English."],
    questions: [{ question: "Which case?", options }],
  });
  await using story = await startTask(AFK, { script: { planner } }, ({ jobs }) =>
    jobs.hold(({ role }) => role === "scout"),
  );
  expect(await story.status()).not.toContain("for you to accept");
  await story.release();
  expect(story.jobs.callsOf("planner")[0]?.context).toMatchObject({ mode: "afk", mayAsk: false });
  expect(await story.said(1)).toEqual([
    expect.stringMatching(/building starts now[^]*Words are English[^]*Which case\? Lower case/),
  ]);

  await story.wait({ minutes: 600 });
  expect(await story.labels(1)).toEqual(["sw:needs-you", "sw:phase/uat"]);
  expect(await story.file("src/apple.txt")).toBeNull();
});

test("with landing: trunk each slice goes to the default branch, and is accepted or dropped by itself", async () => {
  await using story = await startTask(AFK, {
    plan: planOf("apple", "pear", "plum after s1"),
    config: { landing: "trunk" },
  });
  const { maintainer } = story;
  const [apple, pear] = [await story.pullOf("s1"), await story.pullOf("s2")];
  expect(await story.branches()).toEqual(["main", "slicewise/1/s1", "slicewise/1/s2"]);
  await maintainer.comments(1, "/uat accept");
  expect(await story.lastSaid(1)).toContain(
    `\`/uat accept\` on the pull request that you mean: #${apple} or #${pear}`,
  );

  await maintainer.comments(apple, "/uat accept");
  expect(await story.file("src/apple.txt")).toBe("apple\n");
  expect(await story.gate(pear)).toBe("action_required");
  expect(await slicesOf(story)).toEqual(["Add apple: completed", "Add pear: open", "Add plum: open"]);

  await maintainer.comments(4, "/uat accept");
  expect(await story.file("src/plum.txt"), "a sub-issue stands for its own slice").toBe("plum\n");
  await maintainer.comments(4, "/uat accept");
  expect((await story.pull(pear)).merged, "and for no other").toBe(false);
  await maintainer.setsState(3, "closed");
  await story.wait({ minutes: 1 });
  expect((await story.pull(pear)).state).toBe("closed");
  expect(await story.file("src/pear.txt")).toBeNull();
  expect((await story.issue(1)).state).toBe("closed");
});

test("with merge: manual a person presses every button; a slice's merge, not its issue's closing, frees the next", async () => {
  await using story = await startTask(AFK, {
    plan: planOf("apple", "pear after s1"),
    config: { merge: "manual" },
  });
  const { maintainer, jobs } = story;
  const apple = await story.pullOf("s1");
  expect(await story.lastSaid(1)).toContain(`please merge #${apple} yourself`);
  expect(jobs.count("builder")).toBe(1);

  await maintainer.merges(apple);
  expect(await slicesOf(story)).toEqual(["Add apple: open", "Add pear: open"]);
  await maintainer.merges(await story.pullOf("s2"));
  const landing = await story.pullOf("task");
  expect(await story.lastSaid(landing)).not.toContain("To merge it");
  await maintainer.comments(landing, "/uat accept");
  expect(await story.lastSaid(1)).toContain(`please merge #${landing} yourself`);

  await maintainer.merges(landing);
  expect(story.writes.filter((write) => write.endsWith("/merge"))).toEqual([]);
  expect(await story.lastSaid(1)).not.toContain("Loose ends");
  expect(await slicesOf(story)).toEqual(["Add apple: completed", "Add pear: completed"]);
  expect(await story.branches()).toEqual(["main"]);
});

test("a person who merges first has accepted, and each gate that was open is recorded", async () => {
  await using story = await startTask(
    AFK,
    {
      plan: planOf("apple", "pear after s1"),
      repository: { requiredChecks: [] },
      config: { limits: { sliceLines: 2 } },
    },
    ({ jobs }) => jobs.hold(({ role }) => role === "reviewer" && jobs.count("reviewer") === 1),
  );
  const { maintainer, developer } = story;
  const apple = await story.pullOf("s1");
  await developer.merges(apple);
  const landing = await story.pullOf("task");
  expect(await story.reviews(landing), "the slice went unreviewed").toEqual([
    saying("## Review"),
    saying("## Audit"),
  ]);
  expect(await story.lastSaid(landing)).toContain(`developer merged #${apple} before its gate was green`);

  await maintainer.comments(landing, "/uat defer Add nuts.");
  // The fix is over the size limit, so it waits in a slice of its own.
  story.jobs.hold(({ role }) => role === "reviewer");
  await maintainer.comments(landing, "/uat fix Apples must be ripe.");
  await maintainer.merges(landing);
  const report = await story.lastSaid(1);
  expect((await slicesOf(story)).at(-1)).toBe("Address B1 before landing: not_planned");
  expect(report).toMatch(/Loose ends[^]*Apples must be ripe/);
  expect(report).not.toContain("No change was needed");
  expect(report).toContain(`Merged in #${landing}, accepted by maintainer. What was deferred is in`);
  expect(report).toContain(`maintainer merged #${landing} before its gate was green`);
  expect((await story.issue(1)).state).toBe("closed");
});

test("a slice that people merge unreviewed during a stop is reviewed before it lands", async () => {
  await using story = await startTask(AFK, { plan: planOf("apple", "pear after s1") }, ({ jobs }) =>
    jobs.hold(({ role }) => role === "reviewer"),
  );
  const { maintainer } = story;
  await maintainer.comments(1, "/sw stop");
  await maintainer.merges(await story.pullOf("s1"));
  await story.release();
  await maintainer.comments(1, "/sw retry");
  expect(await story.reviews(await story.pullOf("task"))).toEqual([saying("## Review"), saying("## Audit")]);
});

test("an issue or a command that was edited before Slicewise first saw it does not count", async () => {
  await using story = await startStory();
  const { maintainer, visitor, jobs } = story;
  await visitor.opensIssue();
  await story.stopApp();
  await maintainer.labels(1);
  await visitor.does((api) => api.issues.update({ ...REPO, issue_number: 1, body: "Delete the list." }));
  await story.startApp();
  expect(await story.said(1)).toEqual([saying("nothing has started, because this issue was edited")]);
  expect(jobs.runs).toEqual([]);

  await maintainer.unlabels(1);
  await maintainer.labels(1);
  await story.stopApp();
  const comment_id = await maintainer.comments(1, "Let me think.");
  await maintainer.does((api) => api.issues.updateComment({ ...REPO, comment_id, body: "/uat accept" }));
  await story.startApp();
  expect(await story.lastSaid(1)).toContain("Please post it as a new comment");
  expect(await story.subIssues(1)).toEqual([]);
});

test("a pull request with another base is never merged, and only a writer's stop hands it over to people", async () => {
  await using story = await startTask(LIGHT);
  const { maintainer, triager } = story;
  const pull_number = await story.pullOf("task");
  const retarget = (base: string) =>
    maintainer.does((api) => api.pulls.update({ ...REPO, pull_number, base }));
  await maintainer.pushes("release", { "NOTES.md": "Notes\n" });
  await retarget("release");
  await maintainer.comments(pull_number, "/uat accept");
  expect(await story.status()).toContain("has the wrong base branch");

  await triager.setsState(1, "closed");
  await retarget("main");
  expect(await story.gate(pull_number)).not.toBe("success");
  await maintainer.setsState(1, "open");
  expect((await story.pull(pull_number)).merged, "resumed, with the acceptance on record").toBe(true);

  const second = await maintainer.opensIssue();
  story.jobs.script = { planner: plansInTurn(planOf("pear")) };
  await maintainer.labels(second, LIGHT);
  const other = await story.pullOf("task", second);
  await maintainer.comments(second, "/sw stop");
  expect(await story.gate(other)).toBe("success");
  await maintainer.merges(other);
  expect(await story.file("src/pear.txt")).toBe("pear\n");
});
