import { expect, test } from "vitest";
import { REPO } from "../support/story/person.ts";
import { startAcceptedTask, startStory } from "../support/story/story.ts";
import { finding, planOf } from "../support/story/toy-agent.ts";
import { viewOf } from "../support/story/view.ts";

test("a labelled issue becomes gated, merged slices, and its labels are right at every step", async () => {
  await using story = await startStory({
    plan: planOf("apple", "pear", "plum after s2"),
    script: {
      reviewer({ name, context, usual }) {
        const isFirstLook = name === "correctness" && context.slice?.id === "s1" && context.round === 1;
        const bug = finding("BLOCKER", "The apple is rotten", { path: "src/apple.txt", line: 1 });
        return isFirstLook ? { ...usual(), vote: "REVISE", findings: [bug] } : usual();
      },
    },
  });
  const { maintainer, jobs } = story;
  jobs.takesShortcuts = false;
  const task = await maintainer.opensIssue();

  jobs.hold(({ role }) => role === "scout");
  await maintainer.labels(task);
  expect(await story.labels(task)).toEqual(["sw:phase/understand"]);
  expect(await story.status()).toContain("Reading the code");

  await story.release();
  expect(await story.labels(task)).toEqual(["sw:needs-you", "sw:phase/plan"]);
  expect(await story.lastSaid(task)).toContain("@maintainer this plan needs your decision");
  expect(await story.subIssues(task)).toEqual([]);
  expect(await viewOf(story)).toMatchObject({
    url: (await story.issue(task)).html_url,
    phase: "plan",
    waits: [{ on: ["maintainer"], url: expect.stringContaining("/issues/1#issuecomment-") }],
    lanes: "proposed proposed proposed",
  });

  jobs.hold(({ role }) => role === "builder");
  await maintainer.comments(task, "/uat accept");
  const [apple = 0, pear = 0, plum = 0] = (await story.subIssues(task)).map(({ number }) => number);
  const blockers = await maintainer.api.issues.listDependenciesBlockedBy({ ...REPO, issue_number: plum });
  expect(blockers.data.map(({ number }) => number)).toEqual([pear]);
  expect(jobs.held.size, "the two slices with disjoint scopes are built at once").toBe(2);
  expect(await story.labels(task)).toEqual(["sw:phase/build"]);
  expect(await story.labels(apple)).toEqual(["sw:phase/build"]);
  expect(await story.labels(plum)).toEqual(["sw:phase/plan"]);
  expect(await viewOf(story)).toMatchObject({ state: "working", lanes: "building building blocked blocked" });

  jobs.release();
  jobs.hold(({ role }) => role === "fixer");
  await story.settle();
  const applePull = await story.pullOf("s1");
  expect(await story.check(applePull)).toMatchObject({ state: "failure", title: "Held by 1 BLOCKER (B1)" });
  expect(await story.labels(task)).toEqual(["sw:phase/review", "sw:severity/blocker"]);
  expect(await story.labels(apple)).toEqual(["sw:phase/review", "sw:severity/blocker"]);
  expect(await story.labels(applePull)).toEqual(["sw:severity/blocker"]);
  expect(await story.labels(plum), "a slice starts when its own blockers merge").toEqual(["sw:phase/land"]);
  expect(await story.status()).toContain("Fixing the findings on s1");
  expect(await viewOf(story)).toMatchObject({
    lanes: "review merged merged blocked",
    openFindings: { BLOCKER: 1 },
    proof: { proven: 0, total: 3 },
  });

  await story.release();
  const [thread] = await story.threads(applePull);
  expect(thread).toMatchObject({ path: "src/apple.txt", isResolved: true });
  expect(thread?.comments.map(({ body }) => body.split("\n")[0])).toEqual([
    "**BLOCKER B1:** The apple is rotten",
    expect.stringMatching(/^\*\*B1: changed in \w{7}/),
  ]);
  const landing = await story.pullOf("task");
  expect(await story.labels(task)).toEqual(["sw:needs-you", "sw:phase/uat"]);
  expect(await story.gate(landing)).toBe("action_required");
  expect(await story.lastSaid(landing)).toMatch(/\| ✅ C3 \|.*\| `sh test\/plum.sh` \|/);
  expect(await story.file("src/apple.txt")).toBeNull();
  expect(await viewOf(story)).toMatchObject({ lanes: "merged merged merged waiting", proof: { proven: 3 } });

  await maintainer.comments(landing, "/uat accept");
  expect(await story.file("src/apple.txt")).toBe("apple\nmended\n");
  expect(await story.file("src/plum.txt")).toBe("plum\n");
  for (const number of [task, apple, pear, plum]) {
    expect((await story.issue(number)).state).toBe("closed");
    expect(await story.labels(number)).toEqual(["sw:phase/done"]);
  }
  expect(await story.said(task)).toEqual([
    expect.stringContaining("## Plan"),
    expect.stringContaining("## Landed on"),
  ]);
  expect(await story.status()).toContain("Slicewise: Done");
  expect(await story.branches()).toEqual(["main"]);
  expect(await viewOf(story)).toMatchObject({ state: "done", waits: [], proof: { proven: 3 } });

  const writes = story.writes.length;
  story.github.redeliver();
  await story.sweep();
  expect(story.writes, "looking again changes nothing").toHaveLength(writes);
});

test("a lone slice's pull request is the one that lands", async () => {
  await using story = await startAcceptedTask();
  const pull = await story.pullOf("task");
  expect((await story.pull(pull)).base.ref).toBe("main");
  expect(await story.gate(pull)).toBe("action_required");

  await story.maintainer.comments(1, "/uat accept");
  expect(await story.pulls()).toHaveLength(1);
  expect(await story.file("src/apple.txt")).toBe("apple\n");
  expect((await story.issue(1)).state).toBe("closed");
});

test("the sheet links to the pictures that a criterion's command saved, and to nothing else that it left", async () => {
  const plan = planOf("apple");
  const command = [
    'cd "$SLICEWISE_SCREENSHOTS"',
    "printf '\\211PNG' | tee apple.png > ../elsewhere.png",
    "echo text > fake.png",
    "ln -s ../elsewhere.png link.png",
  ].join(" && ");
  Object.assign(plan.criteria[0] ?? {}, { command });
  await using story = await startAcceptedTask({ plan, config: { review: { reviewers: 1 } } });
  expect(await story.lastSaid(await story.pullOf("task"))).toMatch(
    /runs\/\d+#artifacts\)[^]*- \*\*C1\*\* `2-apple\.png`\n[^]*Files not kept from \S+: 2\./,
  );
});
