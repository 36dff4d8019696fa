import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { finding, planOf, type Script } from "../../support/story/toy-agent.ts";
import { acceptLater, AFK, holdWorkOn, LIGHT, plansInTurn, saying, startTask } from "./acts.ts";

test("a deferral changes the plan; votes, notes, work items and late findings are shown; the follow-up is planned from its items", async () => {
  const plan = planOf("apple");
  plan.slices[0]!.checklist = ["Test apple", "Write apple", "Look again"];
  const note = {
    severity: "MINOR",
    title: "Mind the newline",
    problem: "It is easily lost.",
    remedy: "Add it.",
  };
  const script: Script = {
    planner: plansInTurn(planOf("apple", "pear"), plan),
    "plan-reviewer": ({ usual }) => ({ ...usual(), findings: [note] }),
    builder: ({ count, usual }) => ({
      ...usual(),
      workItems: [
        { number: 1, isDone: true },
        { number: 2, isDone: count > 1 },
        ...(count > 1 ? [{ number: 3, isDone: true }] : []),
      ],
    }),
    fixer: ({ usual }) => ({ ...usual(), capsule: "Mended twice." }),
    reviewer: ({ count, usual }) => ({
      ...usual(),
      notes: count === 1 ? ["The list is unsorted."] : null,
      findings: [
        count === 1
          ? finding("MINOR", "Dull word", { axis: "elegance" })
          : finding("IMPORTANT", "The heading is vague", { path: "README.md" }),
      ],
    }),
  };
  await using story = await startTask("slicewise", { script });
  const { maintainer, jobs } = story;
  await maintainer.comments(1, "/uat defer Add pear.\n/uat accept");
  expect(jobs.callsOf("builder"), "the plan that held the item cannot be accepted").toEqual([]);
  expect(jobs.callsOf("planner")[1]?.context.requestedChanges).toEqual([saying("deferred: Add pear.")]);
  expect(await story.lastSaid(1)).toMatch(
    /version 2: 1 slice[^]*Plan review:\*\* ACCEPT[^]*`\/sw budget N`[^]*Mind the newline/,
  );

  await acceptLater(story, 1);
  const [first, second] = jobs.callsOf("builder");
  expect(first?.prompt).toContain("Mind the newline");
  expect(second?.context.failedAttempts).toEqual([
    saying("leaves work items open: 2. Write apple; 3. Look again"),
  ]);

  const pull = await story.pullOf("task");
  expect((await story.pull(pull)).body).toContain("3 of 3 reported as done");
  const [one, two] = await story.reviews(pull);
  expect(one).toMatch(/Axis:\*\* elegance[^]*The list is unsorted[^]*Words are files/);
  expect(two).toMatch(
    /1 found late[^]*The heading is vague[^]*Axis:\*\* not given[^]*1 capsule[^]*Mended twice/,
  );
  expect(jobs.callsOf("fixer")).toHaveLength(1);
  expect((await story.lastSaid(pull)).match(/Found late.*The heading is vague/g)).toHaveLength(1);

  await maintainer.comments(pull, "/uat defer Add plum.\n/uat accept");
  const [slice] = await story.subIssues(1);
  expect(slice?.body).toContain("- [x] Test apple\n- [x] Write apple\n- [x] Look again");
  expect(await story.said(slice!.number), "its own edit gets no answer").toEqual([]);
  const followUp = pull + 1;
  const items = await story.subIssues(followUp);
  expect(items.map(({ title }) => title)).toEqual(["Add pear.", "Add plum."]);
  await maintainer.labels(followUp);
  const { subIssues, request } = jobs.callsOf("planner").at(-1)!.context;
  expect(subIssues.map(({ number }) => number)).toEqual(items.map(({ number }) => number));
  expect(request.body).toContain("One file a word.");
});

test("edits to a sub-issue and its links are answered once, and reach the next plan", async () => {
  await using story = await startTask(AFK, { plan: planOf("apple", "pear after s1") }, (early) =>
    holdWorkOn(early, "s1"),
  );
  const { maintainer, jobs } = story;
  const [apple, pear] = await story.subIssues(1);
  const edits = (person: typeof maintainer, issue_number: number, change: object) =>
    person.does((api) => api.issues.update({ ...REPO, issue_number, ...change }));

  await edits(maintainer, pear!.number, { body: pear!.body!.replace("[ ]", "[x]") });
  expect(await story.said(pear!.number), "a tick is no edit").toEqual([]);
  await edits(maintainer, pear!.number, { body: "Pears are green.<!-- unseen -->" });
  await edits(maintainer, pear!.number, { title: "Add a green pear" });
  expect(await story.said(pear!.number)).toEqual([saying("your edit to this issue changes nothing yet")]);

  // The links are read once before they change, and no run starts after that.
  await story.wait({ minutes: 6 });
  await maintainer.comments(1, "Any news?");
  const other = await maintainer.opensIssue("Plant a tree");
  const links = "/repos/{owner}/{repo}/issues/{issue_number}/dependencies/blocked_by";
  const at = { ...REPO, issue_number: pear!.number };
  const issue_id = (await story.issue(other)).id;
  await maintainer.does((api) => api.request(`POST ${links}`, { ...at, issue_id }));
  await maintainer.does((api) => api.request(`DELETE ${links}/{issue_id}`, { ...at, issue_id: apple!.id }));
  await story.wait({ minutes: 7 });
  await maintainer.comments(1, "How is it going?");
  expect(await story.lastSaid(pear!.number)).toContain(
    `s2 does not wait for #${other}.\n- s2 still comes after s1.`,
  );
  expect(await story.said(apple!.number)).toEqual([]);

  await maintainer.comments(1, "/sw replan");
  const { requestedChanges, replan } = jobs.callsOf("planner").at(-1)!.context;
  expect(replan?.reasons).toEqual([saying("By its links, s2 should no longer wait for s1.")]);
  expect(requestedChanges).toEqual([
    expect.stringMatching(/Pears are green\.\s*$/),
    saying("Add a green pear"),
  ]);
});

test("a task that a writer gives up leaves a follow-up and lessons with no run, and takes the lessons back if it goes on", async () => {
  const script: Script = {
    reviewer: ({ usual }) => ({
      ...usual(),
      findings: [finding("BLOCKER", "Apples rot", { path: "src/apple.txt" })],
    }),
  };
  await using story = await startTask(LIGHT, { script }, ({ jobs }) =>
    jobs.hold(({ role }) => role === "fixer"),
  );
  const { maintainer, jobs } = story;
  const elsewhere = await maintainer.opensIssue("Housekeeping");
  const lessons = async () => {
    await maintainer.comments(elsewhere, "/sw lessons");
    return story.lastSaid(elsewhere);
  };
  await maintainer.comments(1, "/uat defer Add plum.");
  await maintainer.comments(1, "/sw stop");
  expect(await lessons(), "a stop may be a pause").toContain("no lessons");

  await story.as("triager").setsState(1, "closed");
  expect(await lessons(), "only a writer gives a task up").toContain("no lessons");
  expect(await story.status()).not.toContain("What was deferred");
  await story.as("triager").setsState(1, "open");

  const calls = jobs.calls.length;
  await maintainer.setsState(1, "closed");
  const lesson = "When task 1 was given up, this finding was still open: Apples rot (`src/apple.txt`)";
  expect(await story.status()).toContain(`**L1-1** ${lesson}`);
  expect(await lessons()).toContain(lesson);
  expect(jobs.calls).toHaveLength(calls);
  const followUp = elsewhere + 1;
  expect(await story.status()).toContain(`What was deferred is in #${followUp}.`);
  expect((await story.subIssues(followUp)).map(({ title }) => title)).toEqual(["Add plum."]);

  await maintainer.setsState(1, "open");
  await maintainer.comments(1, "/sw retry");
  expect(await lessons()).toContain("no lessons");
  await maintainer.setsState(1, "closed");
  expect(await lessons()).toContain(`**L1-2** ${lesson}`);
});
