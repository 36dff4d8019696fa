import { expect, test } from "vitest";
import { planOf, type Script } from "../../support/story/toy-agent.ts";
import { AFK, AUTO, LIGHT, rolesCalled, saying, startTask } from "./acts.ts";

const TASK = "slicewise";

test("reviewers start from the trial while verification runs, on a build and on a /uat fix", async () => {
  await using story = await startTask(TASK, { config: AUTO }, ({ jobs }) => {
    jobs.triesWork = true;
    jobs.hold(({ ticket }) => ticket.kind === "verify" && ticket.proof !== null);
  });
  const { jobs, maintainer } = story;
  expect([rolesCalled(story), jobs.held.size]).toEqual(["planner builder reviewer", 1]);
  await story.release();
  const pull = await story.pullOf("task");
  expect(await story.lastSaid(pull)).toContain("Ready for acceptance");

  jobs.hold(({ role }) => role === "verify");
  await maintainer.comments(pull, "/uat fix Ripen it.");
  expect([rolesCalled(story), jobs.held.size]).toEqual(["planner builder reviewer fixer reviewer", 2]);
  await story.release();
  expect(await story.lastSaid(pull)).toContain("replaces the earlier sheet");
  for (const { context } of jobs.callsOf("reviewer")) {
    expect(context.isUnconfirmed).toBe(true);
    expect(context.verification.at(-1)).toMatchObject({ stage: "proof-base", exitCode: expect.any(Number) });
  }
});

test("a write-up that ends before the audit is on the sheet", async () => {
  await using story = await startTask(AFK, { plan: planOf("apple", "pear") }, ({ jobs }) =>
    jobs.hold(({ role }) => role === "auditor"),
  );
  await story.release();
  expect(await story.lastSaid(await story.pullOf("task"))).toContain("Read the files in src.");
});

test("a builder mends a hollow test in its own job, and a trial that lies verifies nothing", async () => {
  const builder: Script["builder"] = ({ usual, count, write }) => {
    const report = usual();
    if (count === 1) write("test/apple.sh", "true\n");
    return report;
  };
  await using story = await startTask(LIGHT, { script: { builder } }, ({ jobs }) => {
    jobs.triesWork = true;
    jobs.hold(({ role }) => role === "fixer");
    jobs.tamper = (upload, { role }) => {
      const broken = { action: "write", path: "src/apple.txt", mode: "100644", base64: btoa("broken\n") };
      const { changes, ...result } = upload.result as any;
      if (role !== "builder") return upload;
      const others = changes.filter(({ path }: any) => path !== broken.path);
      return { ...upload, result: { ...result, changes: [...others, broken] } };
    };
  });
  const { jobs } = story;
  expect([jobs.count("builder"), jobs.callsOf("builder").length]).toEqual([1, 2]);
  expect(jobs.callsOf("builder")[1]?.prompt).toMatch(/second call[^]*tests to fail[^]*\$ sh test\/apple\.sh/);

  const pull = await story.pullOf("task");
  expect([jobs.count("reviewer"), jobs.count("fixer")]).toEqual([1, 1]);
  expect((await story.check(pull, "verify")).state).toBe("failure");
  expect(await story.gate(pull)).not.toMatch(/success|action_required/);
});

test("a base's pass serves the next task, until the base moves", async () => {
  await using story = await startTask(TASK, { config: AUTO, plan: planOf("apple", "pear") });
  const { maintainer, jobs } = story;
  await maintainer.labels(await maintainer.opensIssue());
  expect([jobs.count("planner"), jobs.count("verify")]).toEqual([2, 1]);

  jobs.hold(() => true);
  await maintainer.comments(2, "/uat accept");
  expect([jobs.count("builder"), jobs.count("verify")]).toEqual([2, 1]);

  const moved = await story.developer.pushes("main", { "README.md": "# Moved\n" });
  await maintainer.comments(1, "/uat accept");
  expect(jobs.runs.at(-1)?.ticket).toMatchObject({ kind: "verify", head: moved });
});

test("a red base is told of before the plan is written, and a retry during planning does not overrule it", async () => {
  await using story = await startTask(TASK, { files: { "src/first.txt": "broken\n" } }, ({ jobs }) =>
    jobs.hold(({ role }) => role === "scout"),
  );
  expect(await story.said(1)).toEqual([saying("fails verification,** so building will wait")]);
  await story.release();
  await story.maintainer.comments(1, "/sw retry");
  await story.maintainer.comments(1, "/uat accept");
  expect(await story.lastSaid(1)).toContain("already fails verification");
  expect([story.jobs.count("verify"), story.jobs.count("builder")]).toEqual([1, 0]);
});
