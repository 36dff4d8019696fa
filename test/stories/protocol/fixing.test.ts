import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { finding, planOf, type Script } from "../../support/story/toy-agent.ts";
import { AFK, LIGHT, plansInTurn, saying, slicesOf, startTask } from "./acts.ts";

const CI = "on: pull_request\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: make\n";

test("a landing's findings and failing CI become one fix slice, whose own failure goes to the fixer", async () => {
  const auditor: Script["auditor"] = ({ count, usual }) => ({
    ...usual(),
    findings: count > 1 ? [] : [finding("MINOR", "Dull word")],
  });
  await using story = await startTask(
    AFK,
    { plan: planOf("apple", "pear"), script: { auditor }, files: { ".github/workflows/ci.yml": CI } },
    ({ jobs }) => {
      jobs.hold(({ role }) => role === "auditor");
      let isLanding = false;
      jobs.ci = ({ event }) => {
        isLanding ||= (event as any).payload.pull_request?.base.ref === "main";
        return isLanding && jobs.count("fixer") < 2 ? "The words clash." : null;
      };
    },
  );
  const { jobs } = story;
  const landing = await story.pullOf("task");
  const slow = { ...REPO, name: "slow", head_sha: (await story.pull(landing)).head.sha };
  await story.as("ci[bot]").does((api) => api.checks.create({ ...slow, status: "in_progress" }));
  await story.release();
  expect(await story.status()).toContain('Waiting for "slow"');
  expect(jobs.count("fixer")).toBe(0);

  await story.as("ci[bot]").does((api) => api.checks.create({ ...slow, conclusion: "success" }));
  expect((await slicesOf(story)).slice(2)).toEqual(["Address B1 and M1 before landing: open"]);
  expect(jobs.callsOf("fixer").map(({ prompt }) => prompt)).toEqual([
    saying("The words clash."),
    saying("The words clash."),
  ]);
  expect(await story.lastSaid(landing)).toContain("Ready for acceptance");
});

test("the tests of a /uat fix must fail on the code that was shown, and the sheet says when none does", async () => {
  let isHollow = (count: number) => count === 1;
  const fixer: Script["fixer"] = ({ count, usual, write }) => {
    const report = usual();
    if (isHollow(count)) write("test/apple.sh", `grep -x apple src/apple.txt\n`.repeat(count + 1));
    return { ...report, summary: `Fix ${count}.` };
  };
  const plan = { ...planOf("apple"), risks: ["Old lists break."], assumptions: ["Words are English."] };
  await using story = await startTask(LIGHT, { plan, script: { fixer } });
  const { maintainer, jobs } = story;
  const pull = await story.pullOf("task");
  expect(await story.lastSaid(pull), "a light task's plan is shown nowhere else").toMatch(
    /Risk: Old lists break[^]*Words are English[^]*`gh pr checkout 3`, and start from: src\/apple.txt/,
  );

  await maintainer.comments(pull, "/uat fix Apples must be ripe.");
  expect(jobs.callsOf("fixer")[1]?.context.failedVerification).toContainEqual(
    expect.objectContaining({ stage: "proof-base", exitCode: 0 }),
  );
  expect(jobs.callsOf("reviewer").at(-1)?.context.request.comments).toEqual([
    { author: "maintainer", body: "/uat fix Apples must be ripe." },
  ]);
  expect(await story.lastSaid(pull)).toContain("replaces the earlier sheet");
  expect(await story.lastSaid(pull)).not.toContain("No test fails");

  isHollow = () => true;
  await maintainer.comments(pull, "/uat fix Tidy it.");
  expect(await story.lastSaid(pull)).toContain("No test fails without the change for B2.");

  await story.wait({ minutes: 1 });
  await maintainer.comments(pull, "/uat accept");
  expect(jobs.callsOf("scribe").at(-1)?.context.built[0]?.summary, "the fixes too").toMatch(
    /\S\n\nFix \d\.[^]*Fix \d\.$/,
  );
});

test("a fix slice that a person closes is not built again unasked, and its answers clear nothing", async () => {
  const plan = planOf("apple", "pear");
  Object.assign(plan.slices[1] ?? {}, { exemption: "docs" });
  const criteria = plan.criteria.map((criterion) => ({ ...criterion, command: "true" }));
  await using story = await startTask(AFK, {
    script: { planner: plansInTurn(plan, { ...plan, criteria }) },
    // The builds have two lines each, and the fix is too large for the landing pull request.
    config: { roles: { scribe: { effort: "low" } }, limits: { sliceLines: 2 } },
  });
  const { maintainer, jobs } = story;
  const docs = jobs.callsOf("builder").find(({ context }) => context.slice.id === "s2");
  expect(docs, "the scribe writes a docs-only slice").toMatchObject({
    tier: "small",
    effort: "low",
    prompt: saying("# You are the scribe"),
  });

  jobs.hold(({ role }) => role === "reviewer" || (role === "fixer" && jobs.count("fixer") > 1));
  await maintainer.comments(1, "/uat fix Apples must be ripe.");
  await maintainer.setsState(await story.pullOf("s3"), "closed");
  await story.wait({ minutes: 1 });
  expect(await story.lastSaid(1)).toMatch(/still held, and s3 was closed[^]*must be ripe[^]*\/sw retry/);
  expect(jobs.count("fixer")).toBe(1);

  await maintainer.comments(1, "/sw retry");
  expect(await story.status()).toContain("Fixing the findings on the task's branch");

  await maintainer.comments(1, "/sw replan");
  expect(await story.lastSaid(1), "even an afk task asks before merged work is held to less").toMatch(
    /needs your decision[^]*Changed: the command of criterion C1/,
  );
});
