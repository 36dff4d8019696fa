import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { planOf, type Script } from "../../support/story/toy-agent.ts";
import { AFK, AUTO, LIGHT, only, plansInTurn, rolesCalled, saying, slicesOf, startTask } from "./acts.ts";

const DONE_ALREADY = { kind: "already-done", reason: "src/first.txt:1 has the word." };
const OWNERS = { ".github/CODEOWNERS": "* docs-team\n" };
const EDIT = { path: ".github/CODEOWNERS", before: "docs-team", after: "web-team" };
const TWO = planOf("apple", "pear");

function noPlan(noChange: object) {
  return { ...planOf(), goal: "", approach: "", requirements: [], questions: [], noChange };
}

/** A planner that finds nothing to build so many times, and then plans. */
function declining(times: number): Script {
  return { planner: ({ usual, count }) => (count <= times ? noPlan(DONE_ALREADY) : usual()) };
}

test.each([
  ["slicewise", AUTO, "planner"],
  ["slicewise", {}, "scout planner"],
  [LIGHT, {}, "planner"],
  [AFK, {}, "scout planner"],
])("nothing to build is an answer under %s and %j, and waits for a person", async (label, config, roles) => {
  await using story = await startTask(label, { config, script: declining(1) });
  await story.wait({ minutes: 600 });
  const runs = story.jobs.runs.map(({ role }) => role);
  expect(runs.sort(), "the base is verified beside them").toEqual([...roles.split(" "), "verify"].sort());
  expect(rolesCalled(story)).toBe(roles);
  expect(await story.said(1)).toEqual([
    expect.stringMatching(/^## Nothing to build.*done already\n\n@maintainer[^]*first\.txt:1 has the word/),
  ]);
  expect(await story.labels(1)).toEqual(["sw:needs-you", "sw:phase/understand"]);
  expect((await story.issue(1)).state).toBe("open");
});

test("an account that answers every finding is stopped at the fifth, and a command still goes on", async () => {
  await using story = await startTask(LIGHT, { script: declining(5) });
  for (let reply = 1; reply <= 6; reply++) await story.maintainer.comments(1, `Look at line ${reply}0.`);
  expect(story.jobs.count("planner")).toBe(5);
  expect(await story.lastSaid(1)).toContain("comment `/sw retry` with more detail");
  await story.maintainer.comments(1, "/sw retry It is the apples.");
  expect(story.jobs.count("builder")).toBe(1);
});

test("a comment that is no writer's reply with something in it starts no run", async () => {
  await using story = await startTask(LIGHT, { script: declining(Infinity) }, ({ maintainer }) =>
    maintainer.comments(1, "This came before the label."),
  );
  const { maintainer, developer, visitor, jobs } = story;
  expect(jobs.count("planner")).toBe(1);
  const acts = {
    stranger: () => visitor.comments(1, "It is still broken for me."),
    mention: () => maintainer.comments(1, "@visitor which word is missing?"),
    thanks: () => maintainer.comments(1, "Great, thanks! 👍"),
    acceptance: () => maintainer.comments(1, "/uat accept"),
    async editByAnother() {
      const comment_id = await developer.comments(1, "Thanks.");
      await maintainer.does((api) =>
        api.issues.updateComment({ ...REPO, comment_id, body: "Not their words." }),
      );
      await story.sweep();
    },
  };
  for (const [name, act] of Object.entries(acts)) {
    const before = jobs.runs.length;
    await act();
    expect.soft(jobs.runs.length - before, name).toBe(0);
  }
});

test("each reply by a writer starts the task again, once", async () => {
  await using story = await startTask("slicewise", { config: AUTO, script: declining(2) });
  const { maintainer, developer, jobs } = story;
  await developer.comments(1, "I mean a fruit.");
  expect(jobs.runs.map(({ role }) => role).sort()).toEqual(["planner", "planner", "verify"]);
  const { earlierNoChange, request } = jobs.callsOf("planner")[1]!.context;
  expect(earlierNoChange).toEqual(DONE_ALREADY);
  expect(request.comments.at(-1)).toEqual({ author: "developer", body: "I mean a fruit." });
  expect(await story.lastSaid(1)).toContain("Nothing to build");

  await maintainer.comments(1, "An apple.");
  expect(rolesCalled(story)).toBe("planner planner planner builder reviewer");
});

test("a comment that the planner was too early to read starts it again", async () => {
  await using story = await startTask("slicewise", { script: declining(1) }, ({ jobs }) =>
    jobs.hold(({ role }) => role === "planner"),
  );
  await story.maintainer.comments(1, "I mean a fruit.");
  await story.release();
  expect(await story.said(1)).toEqual([saying("Nothing to build"), saying("needs your decision")]);
});

test("so does each command that asks for more", async () => {
  await using story = await startTask(LIGHT, { script: declining(5) });
  const commands = ["/sw retry", "/sw replan", "/uat fix Add a fruit.", "/sw answer A fruit."];
  for (const [index, command] of commands.entries()) {
    await story.maintainer.comments(1, command);
    expect(story.jobs.count("planner"), command).toBe(index + 2);
  }
  expect((await story.said(1)).join()).not.toMatch(/no plan to change|No question/);
});

test("work for a person comes with a patch, and a report that cannot be used goes back", async () => {
  const needsPerson = { kind: "needs-person", reason: "No agent may write there." };
  const reports = [
    { ...planOf(), questions: [] },
    { ...planOf("apple"), questions: [], noChange: needsPerson },
    noPlan({ ...needsPerson, edits: [{ ...EDIT, before: "other-team" }] }),
    noPlan({ ...needsPerson, edits: [EDIT] }),
  ];
  await using story = await startTask(LIGHT, {
    files: OWNERS,
    script: { planner: ({ count }) => reports[count - 1] },
  });
  expect(story.jobs.callsOf("planner").at(-1)?.context.failedAttempts).toEqual([
    saying("say in noChange why"),
    saying("Give one or the other"),
    saying("the file does not hold"),
  ]);
  expect(await story.said(1)).toEqual([
    expect.stringMatching(/^## Only a person can do this[^]*git apply[^]*\n-\* docs-team\n\+\* web-team\n/),
  ]);
  expect(await story.branches()).toEqual(["main"]);
});

test("a person's part of a plan is posted once, when the plan is adopted, and the rest is built", async () => {
  const planner: Script["planner"] = ({ usual }) => ({ ...usual(), editsForPerson: [EDIT] });
  await using story = await startTask(LIGHT, {
    config: { agent: "claude" },
    files: OWNERS,
    script: { planner },
  });
  await story.maintainer.comments(1, "/sw replan");
  expect(await story.said(1)).toEqual([saying("\n+* web-team\n"), saying("A new plan is on its way")]);
  // Claude Code refuses to write it, so the planner must leave it to a person too.
  expect(story.jobs.callsOf("planner")[0]?.prompt).toContain("**/.npmrc");
  await story.wait({ minutes: 1 });
  await story.maintainer.comments(await story.pullOf("task"), "/uat accept");
  expect(await story.file("src/apple.txt")).toBe("apple\n");
  expect(await story.file(EDIT.path)).toBe("* docs-team\n");
});

test("a builder that finds it out commits nothing, and a reply has the task planned again", async () => {
  const script: Script = {
    planner: plansInTurn(only(TWO, "s1"), only(TWO, "s2")),
    builder: ({ usual, count }) => ({ ...usual(), noChange: count === 1 ? DONE_ALREADY : null }),
  };
  await using story = await startTask("slicewise", { config: AUTO, script });
  expect(rolesCalled(story)).toBe("planner builder");
  expect(await story.said(1)).toEqual([expect.stringMatching(/The builder says:\n\nsrc\/first\.txt:1/)]);
  expect(await story.branches()).toEqual(["main"]);
  expect(await slicesOf(story)).toEqual([]);

  await story.maintainer.comments(1, "Then add a pear.");
  await story.maintainer.comments(await story.pullOf("task"), "/uat accept");
  expect(await story.file("src/pear.txt")).toBe("pear\n");
  expect(await story.file("src/apple.txt")).toBeNull();
});

test("a builder that knows no noChange is heard when it has changed nothing twice", async () => {
  const notes = { decisions: [], concerns: [], scopeRequest: null, capsule: "Nothing." };
  const builder = () => ({ status: "DONE", subject: "None", summary: "It is fixed already.", ...notes });
  await using story = await startTask(LIGHT, { script: { builder } });
  expect(rolesCalled(story)).toBe("planner builder builder");
  expect(await story.lastSaid(1)).toMatch(/^## The builder changed nothing[^]*It is fixed already/);
});

test("one slice of several goes back to the planner, who may not abandon what has merged", async () => {
  const plan = planOf("apple", "pear after s1");
  const noChange = { kind: "needs-person", reason: "Pears have another owner.", edits: [EDIT] };
  const script: Script = {
    planner: ({ usual, count }) =>
      [usual(), noPlan(noChange)][count - 1] ?? { ...only(plan, "s1"), questions: [] },
    builder: ({ usual, context }) => ({ ...usual(), ...(context.slice.id === "s2" && { noChange }) }),
  };
  await using story = await startTask(AFK, { plan, files: OWNERS, script });
  expect(story.jobs.callsOf("planner")[2]?.context.failedAttempts).toEqual([saying("Slices have merged")]);
  expect((await story.said(1)).slice(1)).toEqual([
    saying("\n+* web-team\n"),
    saying("The builder of s2 found nothing to build: Pears have another owner."),
  ]);
  expect(await story.lastSaid(await story.pullOf("task"))).toContain("Ready for acceptance");
});
