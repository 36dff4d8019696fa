import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { finding, planOf, type Script } from "../../support/story/toy-agent.ts";
import { acceptLater, AFK, LIGHT, only, plansInTurn, saying, slicesOf, startTask } from "./acts.ts";

const TWO = planOf("apple", "pear");

test("slices that fail together are mended before the audit, and all that it rejects becomes one reviewed fix slice", async () => {
  const auditor: Script["auditor"] = ({ count, usual }) => {
    const report = usual();
    if (count > 1) return { ...report, deviations: ["The words are not sorted."] };
    const evidence = report.evidence.map((item) => ({ ...item, isProven: item.criterion !== "C1" }));
    return { ...report, vote: "REVISE", evidence, findings: [finding("BLOCKER", "The slices do not meet")] };
  };
  const command = "grep mended src/apple.txt";
  const criteria = TWO.criteria.map((each) => (each.id === "C1" ? { ...each, command } : each));
  // A planner may choose so high an id, and the fix slices' ids must still follow it.
  const slices = TWO.slices.map((each) => (each.id === "s2" ? { ...each, id: "s999" } : each));
  await using story = await startTask(AFK, { plan: { ...TWO, criteria, slices }, script: { auditor } });
  const { jobs } = story;
  const [landing, fix] = [await story.pullOf("task"), await story.pullOf("s1001")];
  const [mending, fixing] = jobs.callsOf("fixer").map(({ context }) => context);
  expect(mending?.slice.title).toBe("Mend the combined slices");
  expect(mending?.failedVerification).toContainEqual(expect.objectContaining({ command, exitCode: 1 }));

  const [first] = jobs.callsOf("auditor");
  expect(first?.context.request.body).toBe("The list is too short.");
  expect(first?.context.verification).toEqual(
    expect.arrayContaining(
      criteria.map((each) => expect.objectContaining({ command: each.command, exitCode: 0 })),
    ),
  );
  expect([jobs.count("auditor"), jobs.count("fixer")]).toEqual([2, 2]);
  expect(fixing?.findings).toHaveLength(2);
  expect(fixing?.capsules).toHaveLength(3);
  expect(await story.pull(fix)).toMatchObject({ merged: true, base: { ref: "slicewise/1/task" } });
  expect(await story.reviews(fix)).toEqual([saying("Review round 1")]);
  expect(jobs.count("reviewer"), "a landing of reviewed slices needs only its audit").toBe(4);

  const sheets = (await story.said(landing)).filter((body) => body.includes("Ready for acceptance"));
  expect(sheets).toEqual([saying("Departs from the request: The words are not sorted.")]);
  expect(sheets[0]).toMatch(/✅ C1 .*`grep mended src\/apple.txt` \|[^]*Output of C1[^]*mended/);
});

test("a fix slice that disputes everything needs no pull request, and a closed landing waits to be reopened", async () => {
  const script: Script = {
    auditor: ({ count, usual }) => ({
      ...usual(),
      findings: count > 1 ? [] : [finding("IMPORTANT", "No figs")],
    }),
    fixer: () => ({
      status: "DONE",
      subject: "None",
      summary: "Nothing to do.",
      capsule: "Nothing to do.",
      decisions: [],
      concerns: [],
      scopeRequest: null,
      answers: [{ id: "I1", outcome: "disputed", explanation: "Nobody asked for figs." }],
    }),
  };
  await using story = await startTask(AFK, { plan: TWO, script });
  const { maintainer } = story;
  const landing = await story.pullOf("task");
  expect(await story.pulls()).toHaveLength(3);
  expect(await story.lastSaid(landing)).toMatch(/Before you accept[^]*No figs/);

  await maintainer.setsState(landing, "closed");
  await story.wait({ minutes: 1 });
  expect(await story.lastSaid(1)).toMatch(/closed without merging[^]*Reopen it/);
  await maintainer.setsState(landing, "open");
  await maintainer.comments(landing, "/uat accept");
  expect(await story.lastSaid(1)).toContain("No change was needed");
});

test("/uat fix makes a reviewed commit and a new sheet; what is deferred becomes one issue after the merge", async () => {
  await using story = await startTask(AFK, { plan: TWO, config: { review: { reviewers: 1, rounds: 0 } } });
  const { maintainer, developer, jobs } = story;
  const landing = await story.pullOf("task");
  const followUps = async () => {
    const { data } = await maintainer.api.issues.listForRepo({ ...REPO, state: "all" });
    return data.filter(({ title }) => title.startsWith("Follow-up"));
  };

  await maintainer.comments(landing, "/uat defer Sort the words.");
  expect(await story.lastSaid(landing)).toMatch(/Deferred[^]*Sort the words\./);
  jobs.hold(({ role }) => role === "fixer");
  await developer.comments(1, "/uat fix Apples must be ripe.");
  expect(await story.lastSaid(1)).toMatch(/To be fixed now, as B1[^]*Apples must be ripe\./);
  await maintainer.comments(landing, "/uat accept");
  expect(await story.lastSaid(landing)).toContain("no longer stands");

  await story.release();
  expect((await story.reviews(landing)).at(-1)).toContain("Review round 1 and audit");
  expect(await story.lastSaid(landing)).toMatch(
    /replaces the earlier sheet[^]*must be ripe[^]*Sort the words/,
  );
  expect(jobs.callsOf("auditor").at(-1)?.context.verification).toContainEqual(
    expect.objectContaining({ stage: "proof-base", exitCode: 1 }),
  );
  expect(
    jobs.callsOf("auditor").at(-1)?.context.request.comments,
    "once each, wherever they were said",
  ).toEqual([
    { author: "developer", body: "/uat fix Apples must be ripe." },
    { author: "maintainer", body: "/uat defer Sort the words." },
  ]);
  expect((await story.said(landing))[0]).toMatch(/^> \*\*Superseded/);
  await maintainer.comments(landing, "/uat accept");
  expect(await story.lastSaid(landing)).toContain("less than a minute before");

  await story.wait({ minutes: 1 });
  await developer.comments(1, "/uat defer Sort the words.");
  await developer.comments(1, "/uat defer Add nuts.");
  expect(await followUps(), "nothing is filed before the merge").toEqual([]);
  await maintainer.comments(landing, "/uat accept");
  expect(await story.file("src/apple.txt"), "a deferral does not replace the sheet").toBe("apple\nmended\n");

  await story.sweep();
  const [followUp, ...others] = await followUps();
  expect(others).toEqual([]);
  expect(followUp).toMatchObject({ state: "open", labels: [], body: saying("deferred from #1") });
  expect(followUp?.body?.match(/Sort the words|Add nuts/g)).toEqual(["Sort the words", "Add nuts"]);
  expect(await story.lastSaid(1)).toContain(`What was deferred is in #${followUp?.number}`);
  expect(jobs.callsOf("scribe").at(-1)?.context.setbacks).toEqual([
    { what: saying("Apples must be ripe."), path: null },
  ]);
});

test("review findings never make a follow-up, and a push that changes no content keeps the acceptance", async () => {
  const reviewer: Script["reviewer"] = ({ usual }) => ({
    ...usual(),
    findings: [finding("MINOR", "Dull word")],
  });
  await using story = await startTask(AFK, {
    script: { reviewer },
    config: { gate: { slices: "IMPORTANT" }, merge: "manual" },
  });
  const { maintainer, developer } = story;
  const pull = await story.pullOf("task");
  expect(await story.lastSaid(pull)).toMatch(/Before you accept[^]*Dull word/);
  await maintainer.comments(pull, "/uat accept");

  await developer.pushes("slicewise/1/task", { "src/apple.txt": "apple\n" }, "Nothing new");
  expect(await story.check(pull, "UAT")).toMatchObject({ state: "success", title: "Accepted by maintainer" });
  await maintainer.merges(pull);
  expect(await story.lastSaid(1)).toMatch(/Loose ends[^]*Dull word/);
  expect((await maintainer.api.issues.listForRepo({ ...REPO, state: "open" })).data).toEqual([]);
});

test("a new plan after the sheet withdraws it, and the next sheet tells of all that was built", async () => {
  const all = planOf("apple", "pear", "plum");
  const script: Script = {
    planner: plansInTurn(only(all, "s1", "s2"), all),
    scribe: ({ context, usual }) => ({ ...usual(), summary: `${context.built.length} new words.` }),
  };
  await using story = await startTask(AFK, { script }, ({ jobs }) =>
    jobs.hold(({ role }) => role === "builder" && jobs.count("builder") > 2),
  );
  const { maintainer } = story;
  const landing = await story.pullOf("task");
  await maintainer.comments(1, "/sw replan Add plums too.");
  await maintainer.comments(landing, "/uat accept");
  expect(await story.lastSaid(landing)).toContain("no longer stands");
  expect((await story.check(landing, "UAT")).state).toBe("pending");

  await story.release();
  expect(await story.lastSaid(landing)).toContain("3 new words.");
  await acceptLater(story, landing);
  expect(await slicesOf(story)).toEqual([
    "Add apple: completed",
    "Add pear: completed",
    "Add plum: completed",
  ]);
});

test("a sync that someone undoes is asked about though another slice asks too, costs no more requests, and is made again after a retry", async () => {
  await using story = await startTask(AFK, { plan: TWO, config: { landing: "trunk" } });
  const { maintainer, developer, jobs } = story;
  const pull = await story.pullOf("s2");
  const { sha } = (await story.pull(pull)).head;
  await developer.pushes("main", { "other.txt": "theirs\n" });
  jobs.hold(({ ticket }) => ticket.kind === "verify");
  await maintainer.comments(pull, "/uat accept");
  await developer.does((api) =>
    api.git.updateRef({ ...REPO, ref: "heads/slicewise/1/s2", sha, force: true }),
  );
  await story.release();

  await story.wait({ minutes: 5 });
  expect(await story.lastSaid(1)).toMatch(/lost its update from the base[^]*\/sw retry/);
  expect(await story.status()).toMatch(/^### Slicewise: .*to be accepted.*lost its update/);
  const requests = story.exchanges.length;
  await story.wait({ minutes: 120 });
  expect(story.exchanges).toHaveLength(requests);

  await maintainer.comments(1, "/sw retry");
  expect(await story.pull(pull)).toMatchObject({ merged: true });
});

test("after /uat fix the sheet repeats only the concerns that stand, and it and the merge tell of the fix", async () => {
  const script: Script = {
    builder: ({ usual }) => ({ ...usual(), concerns: ["It may lose data.", "It may be slow."] }),
    reviewer: ({ count, usual }) => ({
      ...usual(),
      concernVerdicts: [
        { number: 1, stands: count === 1, reason: "It keeps a copy." },
        { number: 2, stands: true, reason: "Nobody has timed it." },
      ],
    }),
  };
  await using story = await startTask(LIGHT, { script });
  const pull = await story.pullOf("task");
  await story.maintainer.comments(pull, "/uat fix Keep the data.");

  const [warnings, rest] = (await story.lastSaid(pull)).split("**Asked for:**");
  expect(warnings).toContain("It may be slow.");
  expect(warnings).not.toContain("It may lose data.");
  expect(rest).toMatch(/Adds the word apple\.[^]*Mends it\./);

  await acceptLater(story, pull);
  const { data } = await story.maintainer.api.repos.getCommit({ ...REPO, ref: "main" });
  expect(data.commit.message).toMatch(/Adds the word apple\.[^]*Mends it\./);
});
