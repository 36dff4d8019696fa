import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { configFile } from "../../support/story/story.ts";
import { planOf, type Script } from "../../support/story/toy-agent.ts";
import { AFK, only, plansInTurn, saying, slicesOf, startTask } from "./acts.ts";

const QUESTION = {
  question: "Which case are words in?",
  options: [
    { answer: "Lower case", example: "apple", tradeOff: "Names look odd." },
    { answer: "As typed", example: "Apple", tradeOff: "Duplicates creep in." },
  ],
};

const alwaysAsks: Script = { planner: ({ usual }) => ({ ...usual(), questions: [QUESTION] }) };

test("an open decision is asked once, and the labeller's plain reply answers it and can deepen the research", async () => {
  await using story = await startTask("slicewise", { script: alwaysAsks, config: { research: "standard" } });
  const { maintainer, developer, visitor, jobs } = story;
  expect(jobs.callsOf("scout")).toHaveLength(2);
  expect(await story.labels(1)).toEqual(["sw:needs-you", "sw:phase/understand"]);
  expect(await story.said(1)).toEqual([
    saying("| 1a | Lower case **(recommended)** | apple | Names look odd. |"),
  ]);

  await visitor.comments(1, "1a");
  await visitor.comments(1, "/sw answer 1a");
  await developer.comments(1, "I have no view on this.");
  expect(await story.status()).toContain("Waiting for an answer");

  await maintainer.comments(1, "1b, and Zoë must pass. research: deep");
  const planner = jobs.callsOf("planner").at(-1)?.context;
  expect(new Set(planner?.research.map(({ question }) => question)).size).toBe(3);
  expect(planner).toMatchObject({
    mayAsk: false,
    interview: { questions: [QUESTION], answer: "1b, and Zoë must pass. research: deep" },
  });
  expect(await story.lastSaid(1)).toContain('maintainer answered: "1b, and Zoë must pass. research: deep"');
  expect((await story.said(1)).filter((body) => body.includes("before the plan"))).toHaveLength(1);

  await maintainer.comments(1, "/sw answer 1a");
  expect(await story.lastSaid(1)).toContain("No question is open");
});

test("any writer answers by command; a bare answer or an accept takes the recommendation, and accepts no plan", async () => {
  await using story = await startTask("slicewise", { script: alwaysAsks });
  const { maintainer, developer, jobs } = story;
  expect(jobs.callsOf("scout"), "quick research").toHaveLength(1);

  await developer.comments(1, "/sw answer");
  expect(jobs.count("planner"), "the draft already assumes the recommendation").toBe(1);
  expect(await story.lastSaid(1)).toContain("developer took the recommended options");

  await maintainer.labels(await maintainer.opensIssue());
  await maintainer.comments(2, "/uat accept");
  expect(await story.status(2)).toContain("Waiting for the plan to be accepted");
  expect(await story.subIssues(2)).toEqual([]);

  await maintainer.labels(await maintainer.opensIssue());
  await maintainer.comments(3, "/sw replan Keep it short.");
  expect(await story.lastSaid(3)).toContain("still waits for an answer");
  await developer.comments(3, "/sw answer As typed");
  expect(jobs.callsOf("planner").at(-1)?.context.interview?.answer).toBe("As typed");
});

test("agents read the issue as labelled and only writers' comments; an edit is pointed out and can be taken up", async () => {
  const plan = { ...planOf("apple"), validation: ["An empty word must fail."] };
  await using story = await startTask("slicewise", { plan }, async ({ developer, visitor }) => {
    for (let n = 1; n <= 50; n++)
      await developer.api.issues.createComment({ ...REPO, issue_number: 1, body: `Thought ${n}.` });
    await visitor.comments(1, "Add swear words.");
    await developer.comments(1, "Only fruit, whatever the issue says.");
  });
  const { maintainer, jobs } = story;
  const [shown] = await story.said(1);
  expect(shown, "no decision is open, so nothing is asked").toMatch(/^## Plan: 1 slice/);
  expect(shown).toContain("Comments by visitor were left out");
  expect(shown).toContain("not shown its oldest 1 comment.");
  expect(jobs.callsOf("planner")[0]?.context.request.comments[0]?.body).toBe("Thought 2.");
  expect(shown).toMatch(/Each word has a file[^]*An empty word must fail/);
  for (const { prompt } of jobs.calls) {
    expect(prompt).toContain("Only fruit");
    expect(prompt).not.toContain("swear");
  }

  for (const body of ["Add nuts.", "Add nuts and seeds."])
    await maintainer.does((api) => api.issues.update({ ...REPO, issue_number: 1, body }));
  expect((await story.said(1)).slice(1)).toEqual([saying("edited after you labelled it")]);
  await maintainer.comments(1, "/uat fix Keep it short.");
  expect(jobs.callsOf("planner").at(-1)?.context.request.body).toBe("The list is too short.");

  await maintainer.comments(1, "/sw replan");
  expect(await story.said(1)).toContainEqual(saying("from the issue as it now stands"));
  expect(jobs.callsOf("planner").at(-1)?.context.request.body).toBe("Add nuts and seeds.");
  expect(jobs.callsOf("scout").at(-1)?.context.request.body).toBe("Add nuts and seeds.");
  expect(
    jobs.callsOf("planner").at(-1)?.context.request.comments.at(-1)?.body,
    "a command with no text is no part of the request",
  ).toBe("/uat fix Keep it short.");
  expect(await story.lastSaid(1)).toContain("## Plan, version 3");

  await maintainer.labels(1, AFK);
  expect(await story.lastSaid(1)).toContain("adding `slicewise:afk` does not change its mode");
});

test("all three plan reviewers must accept; when the rounds run out, even an afk task asks a person", async () => {
  const objection = {
    severity: "IMPORTANT",
    title: "No test for blanks",
    problem: "None.",
    remedy: "Add one.",
  };
  const objects: Script["plan-reviewer"] = ({ name, usual }) =>
    name === "tests" ? { ...usual(), findings: [objection] } : usual();
  await using story = await startTask(
    AFK,
    { config: { review: { rounds: 1 } }, script: { "plan-reviewer": objects } },
    ({ jobs }) => jobs.hold(({ role }) => role === "builder"),
  );
  const { maintainer, jobs } = story;
  expect(jobs.callsOf("plan-reviewer").map(({ name }) => name)).toHaveLength(6);
  expect(jobs.callsOf("planner").map(({ context }) => context.previous?.objections)).toEqual([
    undefined,
    [objection],
  ]);
  expect(await story.said(1)).toEqual([
    expect.stringMatching(/needs your decision[^]*still object[^]*blanks/),
  ]);
  expect(jobs.held.size).toBe(0);

  jobs.script = {};
  await maintainer.comments(1, "/sw budget 2");
  expect(jobs.count("planner")).toBe(3);
  expect(await story.lastSaid(1)).toContain("building starts now");
  expect(await story.lastSaid(1)).not.toContain("still object");
  expect(jobs.held.size).toBe(1);
});

test("/uat fix gives a new version that shows what changed, and an accept binds only to one that could be read", async () => {
  const all = planOf("apple", "pear", "plum after s1");
  const alternatives = [{ approach: "One big file", whyNot: "Slices would collide." }];
  const script = { planner: plansInTurn({ ...only(all, "s1", "s2"), alternatives }, only(all, "s1", "s3")) };
  await using story = await startTask("slicewise", { script });
  const { maintainer, developer, jobs } = story;
  expect(await story.lastSaid(1)).toContain("| One big file | Slices would collide. |");
  expect(await story.lastSaid(1)).toContain("| s2 | Add pear |  | `src/pear.txt` `test/pear.sh` |");
  expect(await story.lastSaid(1)).toContain("| Criterion C2 | `sh test/pear.sh` |");

  jobs.hold(({ role }) => role === "planner");
  await maintainer.comments(1, "/uat fix Plums, not pears.");
  await developer.comments(1, "/uat accept");
  expect(await story.lastSaid(1), "the old version is off the table").toContain("Nothing awaits acceptance");

  await story.release();
  expect(jobs.callsOf("planner")[1]?.context.requestedChanges).toEqual(["Plums, not pears."]);
  expect(jobs.count("plan-reviewer")).toBe(2);
  const second = await story.lastSaid(1);
  expect(second).toMatch(/^## Plan, version 2[^]*Plums, not pears[^]*Removed: s2 \(Add pear\)\n- Added: s3/);
  expect(second).toContain(
    '```mermaid\nflowchart LR\n  s1["s1: Add apple"]\n  s3["s3: Add plum"]\n  s1 --> s3\n```',
  );
  expect((await story.said(1))[0]).toMatch(/^> \*\*Superseded\*\*[^]*Add pear/);

  await story.wait({ seconds: 55 });
  await developer.comments(1, "/uat accept");
  expect(await story.lastSaid(1)).toContain("less than a minute before your comment");
  await developer.comments(1, "/uat");
  expect(await story.lastSaid(1)).toMatch(/\[The plan\]\(.*\) awaits acceptance/);
  expect(await story.subIssues(1)).toEqual([]);

  jobs.hold(({ role }) => role === "builder");
  await maintainer.comments(1, "/uat accept");
  expect(await slicesOf(story), "whoever asked need not wait").toEqual(["Add apple: open", "Add plum: open"]);

  await developer.comments(1, "/sw replan");
  await developer.comments(1, "/uat accept");
  expect(await story.status(), "nor whoever asked for a new plan").toContain("Building s1");
});

test("an accept written before the plan was posted accepts nothing, even if it is seen only afterwards", async () => {
  await using story = await startTask("slicewise", {}, ({ jobs }) =>
    jobs.hold(({ role }) => role === "plan-reviewer"),
  );
  story.github.intercept(async ({ who, method, route }) => {
    if (who !== "slicewise[bot]" || method !== "POST" || !route?.endsWith("/comments")) return undefined;
    story.github.intercept(undefined);
    await story.maintainer.api.issues.createComment({ ...REPO, issue_number: 1, body: "/uat accept" });
    return undefined;
  });
  await story.release();
  expect(await story.lastSaid(1)).toContain("Your comment came before");
  expect(await story.subIssues(1)).toEqual([]);
});

test("writers' existing sub-issues become slices and are not duplicated; a stranger's is left out", async () => {
  const blind = planOf("apple", "pear after s1");
  const slices = blind.slices.map((slice) => ({ ...slice, issue: slice.id === "s1" ? 2 : null }));
  const script = { planner: plansInTurn(blind, { ...blind, slices }) };
  await using story = await startTask(AFK, { script }, async ({ maintainer, visitor }) => {
    await maintainer.opensIssue("Add apple", "A red one.");
    await visitor.opensIssue("Add worms", "Many.");
    for (const issue_number of [2, 3]) {
      const { data } = await maintainer.api.issues.get({ ...REPO, issue_number });
      await maintainer.api.issues.addSubIssue({ ...REPO, issue_number: 1, sub_issue_id: data.id });
    }
  });
  const [first, second] = story.jobs.callsOf("planner");
  expect(first?.context.subIssues).toEqual([{ number: 2, title: "Add apple", body: "A red one." }]);
  expect(second?.context.failedAttempts).toEqual([saying("s1 would duplicate sub-issue 2")]);
  expect((await story.said(1))[0]).toContain("No slice builds #3");
  expect(await story.said(2)).toEqual([expect.stringMatching(/Slice s1 of #1[^]*\[the plan\]\(http/)]);
  const blockers = await story.maintainer.api.issues.listDependenciesBlockedBy({ ...REPO, issue_number: 4 });
  expect(blockers.data.map(({ number }) => number)).toEqual([2]);

  await story.maintainer.comments(1, "/uat accept");
  expect(await slicesOf(story)).toEqual(["Add apple: completed", "Add worms: open", "Add pear: completed"]);
  expect((await story.issue(2)).body).toBe("A red one.");
});

test("two tasks that want the same paths are each warned of the other, once, and a third is not", async () => {
  const script = { planner: plansInTurn(planOf("apple"), planOf("pear", "apple"), planOf("plum")) };
  await using story = await startTask(AFK, { script }, ({ jobs }) =>
    jobs.hold(({ role }) => role === "builder"),
  );
  const { maintainer } = story;
  await maintainer.pushes("main", { ".github/slicewise.yml": configFile({ limits: { parallel: 9 } }) });
  const [second, third] = [await maintainer.opensIssue(), await maintainer.opensIssue()];
  await maintainer.labels(second);
  expect(await story.lastSaid(second)).toContain("may change the same files: #1 (`src/apple.txt`)");

  await maintainer.comments(second, "/uat accept");
  await maintainer.labels(third, AFK);
  await story.sweep();
  expect((await story.said(1)).slice(1)).toEqual([saying(`This task and #${second} may both change`)]);
  expect((await story.said(second)).slice(1)).toEqual([saying("This task and #1 may both change")]);
  expect(await story.said(third)).toEqual([expect.not.stringContaining("may also change")]);
});
