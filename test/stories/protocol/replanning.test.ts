import { expect, test } from "vitest";
import { planOf, type Script } from "../../support/story/toy-agent.ts";
import { AFK, asksForScope, holdWorkOn, only, plansInTurn, saying, slicesOf, startTask } from "./acts.ts";

test("a builder is granted paths that nobody owns, once; the grant is shown, and its capsule is passed on", async () => {
  const builder: Script["builder"] = (input) => {
    if (input.count === 1) return { ...asksForScope(input, "INDEX.md"), capsule: "There is an index." };
    input.write("INDEX.md", "apple\n");
    return input.usual();
  };
  await using story = await startTask(AFK, { script: { builder } });
  const [first, second] = story.jobs.callsOf("builder");
  expect(first?.context.mayRequestScope).toBe(true);
  expect(second?.context).toMatchObject({
    mayRequestScope: false,
    capsules: [{ slice: "s1", text: "There is an index." }],
  });
  expect(await story.said(2)).toEqual([
    expect.stringMatching(/may now also write `INDEX.md`[^]*lists every word/),
  ]);
  expect(await story.lastSaid(await story.pullOf("task"))).toContain("by a grant: `INDEX.md`");
  expect(await story.file("INDEX.md", "slicewise/1/task")).toBe("apple\n");
  expect(story.jobs.count("planner")).toBe(1);
});

test("a build that a wrong criterion blocks is kept for the attempt after the new plan", async () => {
  const wrong = planOf("apple");
  wrong.criteria[0]!.command = "false";
  const builder: Script["builder"] = ({ count, usual }) => {
    if (count === 1) return { ...usual(), status: "BLOCKED", summary: "C1 can never pass." };
    const words = { subject: "Add apple", summary: "I wrote nothing.", capsule: "None.", scopeRequest: null };
    return { ...words, status: count === 2 ? "BLOCKED" : "DONE", decisions: [], concerns: [] };
  };
  await using story = await startTask(AFK, {
    script: { planner: plansInTurn(wrong, planOf("apple")), builder },
  });
  expect([story.jobs.count("planner"), story.jobs.count("builder")]).toEqual([2, 3]);
  expect(await story.file("src/apple.txt", "slicewise/1/task")).toBe("apple\n");
});

test("a request for another slice's path, a protected one or a second helping is planned anew, but not for ever", async () => {
  const all = planOf("apple", "pear after s1", "fig", "plum", "date");
  const wanted = [["src/pear.txt"], [".github/ci.yml"], ["INDEX.md"], ["LIST.md"]];
  const script: Script = {
    planner: plansInTurn(only(all, "s1", "s2"), only(all, "s3"), only(all, "s4"), only(all, "s5")),
    builder: (input) => asksForScope(input, ...(wanted[input.count - 1] ?? [])),
  };
  await using story = await startTask(AFK, { script });
  expect(story.jobs.callsOf("planner").map(({ context }) => context.replan?.reasons)).toEqual([
    undefined,
    [saying("s1 needs to write src/pear.txt, but s2 owns that")],
    [saying("s3 needs to write .github/ci.yml, but no agent may write there")],
    [saying("s4 needs to write LIST.md, but it has been granted more scope once already")],
  ]);
  expect(await story.pulls()).toEqual([]);
  expect(await story.lastSaid(1), "the fourth plan of an afk task").toContain(
    "this plan needs your decision",
  );
});

test("no lockfile is granted while another slice owns one", async () => {
  const plan = planOf("apple", "pear after s1");
  plan.slices[1]?.scope.push("yarn.lock");
  const builder: Script["builder"] = (input) => asksForScope(input, "api/go.sum");
  await using story = await startTask(AFK, { plan, script: { builder } }, ({ jobs }) =>
    jobs.hold(({ role }) => role === "plan-reviewer" && jobs.count("planner") > 1),
  );
  expect(story.jobs.callsOf("planner")[1]?.context.replan?.reasons).toEqual([saying("but s2 owns")]);
});

test("/sw replan keeps merged slices and unchanged work, closes the rest, and never reuses an id", async () => {
  const all = planOf("apple", "pear", "plum after s1", "fig after s1");
  const reused = { ...only(all, "s1", "s2", "s4") };
  reused.slices = reused.slices.map((slice) => (slice.id === "s4" ? { ...slice, id: "s3" } : slice));
  const planner = plansInTurn(only(all, "s1", "s2", "s3"), reused, only(all, "s2", "s4"));
  await using story = await startTask("slicewise", { script: { planner } });
  const { maintainer, jobs } = story;
  holdWorkOn(story, "s3");
  jobs.script = { planner, reviewer: ({ context, usual }) => (context.slice?.id === "s2" ? "Hm." : usual()) };
  await maintainer.comments(1, "/uat accept");
  const pear = await story.pullOf("s2");

  jobs.script = { planner };
  await maintainer.comments(1, "/sw replan Figs, not plums.");
  expect(jobs.held.size, "what was being built is cancelled").toBe(0);
  const again = jobs.callsOf("planner").at(-1)?.context;
  expect(again?.replan).toMatchObject({
    reasons: [saying("Figs, not plums.")],
    merged: [{ id: "s1" }],
    unfinished: [{ id: "s2" }, { id: "s3" }],
  });
  expect(again?.failedAttempts).toEqual([saying("The id s3 has been used")]);
  expect(await story.lastSaid(1)).toMatch(/version 2: 3 slices[^]*\| s1 \| Add apple \| {2}\| ✅ Merged \|/);
  expect(await story.gate(pear), "nothing merges under a plan that is being replaced").not.toBe("success");

  await story.wait({ minutes: 1 });
  await maintainer.comments(1, "/uat accept\n/sw retry");
  await maintainer.comments(1, "/uat accept");
  expect(await slicesOf(story)).toEqual([
    "Add apple: completed",
    "Add pear: completed",
    "Add plum: not_planned",
    "Add fig: completed",
  ]);
  expect(
    jobs
      .callsOf("builder")
      .map(({ context }) => context.slice.id)
      .sort(),
  ).toEqual(["s1", "s2", "s4"]);
  expect(
    jobs.callsOf("auditor")[0]?.context.criteria.map(({ id }) => id),
    "the planner left out the merged slice's",
  ).toEqual(["C1", "C2", "C4"]);
  expect(await story.file("src/fig.txt")).toBe("fig\n");
  expect(await story.branches()).toEqual(["main"]);
});

test("a slice over the size limit is split and never committed; lockfiles and generated files do not count", async () => {
  const all = planOf("apple", "pear", "plum after s2");
  all.slices[1]?.scope.push("yarn.lock", "dist/");
  const long = "line\n".repeat(30);
  const builder: Script["builder"] = ({ context, usual, write }) => {
    const report = usual();
    if (context.slice.id === "s1") write("src/apple.txt", `apple\n${long}`);
    if (context.slice.id === "s2") for (const path of ["yarn.lock", "dist/words.js"]) write(path, long);
    return report;
  };
  await using story = await startTask(
    AFK,
    {
      config: { limits: { sliceLines: 10 }, generated: ["dist/"] },
      script: { builder, planner: plansInTurn(only(all, "s1"), only(all, "s2", "s3")) },
    },
    (started) => holdWorkOn(started, "s3"),
  );
  expect(await story.lastSaid(1)).toContain("s1 came to 32 changed lines, over the limit of 10");
  expect(story.jobs.count("planner")).toBe(2);
  expect(await story.file("src/apple.txt", "slicewise/1/task")).toBeNull();
  expect(await story.file("yarn.lock", "slicewise/1/task")).toBe(long);
  expect(await slicesOf(story)).toEqual(["Add apple: not_planned", "Add pear: open", "Add plum: open"]);
});

test("a closed pull request drops its slice unless it is reopened at once, and the rest lands without it", async () => {
  await using story = await startTask(AFK, { plan: planOf("apple", "pear"), config: { merge: "manual" } });
  const { maintainer, triager, jobs } = story;
  const [apple, pear] = [await story.pullOf("s1"), await story.pullOf("s2")];
  holdWorkOn(story, "s2");
  await maintainer.comments(pear, "BLOCKER: Nobody wants pears");

  await maintainer.setsState(apple, "closed");
  await story.wait({ seconds: 10 });
  await maintainer.setsState(apple, "open");
  await triager.setsState(2, "closed");
  await maintainer.setsState(pear, "closed");
  await story.wait({ minutes: 1 });
  expect((await story.said(1)).filter((body) => body.includes("is dropped"))).toEqual([
    expect.stringMatching(/s2 \(Add pear\) is dropped.*Nothing depended on it/),
  ]);
  expect((await story.issue(3)).state_reason).toBe("not_planned");
  expect(await story.labels(1), "its findings go with it").not.toContain("sw:severity/blocker");

  await maintainer.merges(apple);
  const landing = await story.pullOf("task");
  expect(jobs.count("planner")).toBe(1);
  expect(jobs.callsOf("auditor")[0]?.context).toMatchObject({
    criteria: [{ id: "C1" }],
    dropped: ["s2: Add pear"],
  });
  expect(await story.lastSaid(landing)).toContain("Dropped, and so not built: s2: Add pear");

  await maintainer.comments(landing, "/uat accept");
  await maintainer.merges(landing);
  expect(await story.lastSaid(1)).toContain("`slicewise/1/s2` was kept");
  expect(await story.lastSaid(1)).not.toContain("Nobody wants pears");
  expect(await story.branches()).toEqual(["main", "slicewise/1/s2"]);
});

test("closing a slice that others need cancels its run, and has them planned again", async () => {
  const all = planOf("apple", "pear after s1", "pear");
  const planner = plansInTurn(only(all, "s1", "s2"), only(all, "s2"), only(all, "s3"));
  await using story = await startTask(AFK, { script: { planner } }, (started) =>
    holdWorkOn(started, "s1", "s3"),
  );
  const { developer, jobs } = story;

  await developer.setsState(2, "closed");
  await story.wait({ minutes: 1 });
  expect(await story.said(1)).toContainEqual(saying("s2 depended on it, so the rest is being planned again"));
  expect(jobs.callsOf("planner").at(-1)?.context).toMatchObject({
    replan: { dropped: [{ id: "s1" }], unfinished: [{ id: "s2" }] },
    failedAttempts: [saying('s2 is blocked by "s1", which is not in the plan')],
  });
  expect(jobs.held.size).toBe(1);
  expect(await story.status()).toContain("Building s3");
  expect((await slicesOf(story)).slice(1)).toEqual(["Add pear: not_planned", "Add pear: open"]);
});

test("closing a slice that only the plan on offer builds on withdraws that plan", async () => {
  const all = planOf("apple", "pear", "plum after s1");
  const planner = plansInTurn(only(all, "s1", "s2"), all, only(all, "s2"));
  await using story = await startTask("slicewise", { script: { planner } }, (started) =>
    holdWorkOn(started, "s1", "s2"),
  );
  const { maintainer } = story;
  await maintainer.comments(1, "/uat accept");
  await maintainer.comments(1, "/sw replan Plums too.");
  await maintainer.setsState(2, "closed");
  await story.wait({ minutes: 1 });
  expect(await story.lastSaid(1)).toMatch(/version 3[^]*dropped s1, which s3 depended on/);
});

test("a lone slice is judged anew when only its criterion changes, and started afresh once its pull request is closed", async () => {
  const all = planOf("apple", "pear");
  const plan = only(all, "s1");
  const criteria = plan.criteria.map((criterion) => ({ ...criterion, command: "grep apple src/apple.txt" }));
  const planner = plansInTurn(plan, { ...plan, criteria }, only(all, "s2"));
  await using story = await startTask(AFK, { script: { planner } });
  const { maintainer, jobs } = story;
  const closed = await story.pullOf("task");
  await maintainer.comments(1, "/sw replan Look in the file itself.");
  expect(await story.lastSaid(closed)).toMatch(
    /replaces the earlier sheet[^]*\| ✅ C\d .*`grep apple src\/apple.txt` \|/,
  );
  expect(jobs.count("builder")).toBe(1);
  expect([jobs.callsOf("reviewer").length, jobs.callsOf("auditor").length]).toEqual([1, 2]);

  await maintainer.setsState(closed, "closed");
  await story.wait({ minutes: 1 });
  expect(await story.lastSaid(1)).toMatch(/Every slice was dropped[^]*\/sw replan/);

  await maintainer.comments(1, "/sw replan");
  expect(jobs.callsOf("planner")[2]?.context.replan?.dropped, "the request itself still stands").toEqual([]);
  const fresh = await story.pullOf("task");
  expect(fresh).not.toBe(closed);
  expect(await story.lastSaid(fresh)).not.toContain("Dropped");

  await maintainer.comments(1, "/uat accept");
  expect(await story.file("src/pear.txt")).toBe("pear\n");
  expect(await story.file("src/apple.txt")).toBeNull();
  expect(await story.branches()).toEqual(["main"]);
});

test("a lone slice that is planned anew after it was built leaves none of its work behind", async () => {
  const all = planOf("apple", "pear", "plum");
  const planner = plansInTurn(only(all, "s1"), only(all, "s2", "s3"));
  await using story = await startTask(AFK, { script: { planner } });
  const first = await story.pullOf("task");
  holdWorkOn(story, "s1");
  await story.maintainer.comments(first, "/uat fix No pips.");
  await story.maintainer.comments(1, "/sw replan Two other words.");
  expect(story.jobs.callsOf("planner")[1]?.context.requestedChanges, "but the request").toEqual(["No pips."]);

  const landing = await story.pullOf("task");
  expect((await story.pull(first)).state).toBe("closed");
  expect((await story.pull(landing)).title).toBe("More words");
  expect(await story.lastSaid(landing)).toContain("**Built:** The list has more words.");
  expect(await story.file("src/apple.txt", "slicewise/1/task")).toBeNull();
});
