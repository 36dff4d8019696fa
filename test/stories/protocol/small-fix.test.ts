import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import type { Story } from "../../support/story/story.ts";
import { planOf, type Script } from "../../support/story/toy-agent.ts";
import { AFK, asksForScope, AUTO, plansInTurn, saying, slicesOf, startTask } from "./acts.ts";

const TWO = planOf("apple", "pear");

/** The roles of the runs that a comment leads to. */
async function runsAfter({ maintainer, jobs }: Story, number: number, body: string): Promise<string[]> {
  const before = jobs.runs.length;
  await maintainer.comments(number, body);
  return jobs.runs.slice(before).map(({ role }) => role);
}

test.for([
  ["a lone slice", planOf("apple")],
  ["a landing", TWO],
] as const)("a /uat fix on %s is one commit, two model calls and a quick accept", async ([, plan]) => {
  const fixer: Script["fixer"] = ({ usual, write }) => {
    write("HISTORY.rst", "Apples are ripe.\n");
    return usual();
  };
  const files = { "HISTORY.rst": "", "NEWS.md": "" };
  await using story = await startTask(AFK, { plan, script: { fixer }, files, config: { review: {} } });
  const { maintainer, jobs } = story;
  const pull = await story.pullOf("task");
  const everything = async () =>
    (await maintainer.api.issues.listForRepo({ ...REPO, state: "all" })).data.length;
  const [topics, calls, { commits }] = [await everything(), jobs.calls.length, await story.pull(pull)];

  expect(await runsAfter(story, pull, "/uat fix Ripen them, and say so in HISTORY.rst or NEWS.md.")).toEqual([
    "fixer",
    "verify",
    "verify",
    "auditor",
  ]);
  expect(jobs.calls.length - calls).toBe(2);
  expect(jobs.callsOf("auditor").at(-1)?.context.changedSinceLastRound).toEqual([
    "HISTORY.rst",
    "src/apple.txt",
    "test/apple.sh",
  ]);
  expect([await everything(), (await story.pull(pull)).commits]).toEqual([topics, commits + 1]);
  const sheet = await story.lastSaid(pull);
  expect(sheet).toMatch(
    /verified, reviewed and audited[^]*a maintainer named it: `HISTORY.rst`\n[^]*Mends it\./,
  );
  expect(sheet).not.toContain("No test fails");

  await maintainer.comments(pull, "/uat accept");
  expect(await story.file("HISTORY.rst")).toBe("Apples are ripe.\n");
});

test("a fix that outgrows the size limit becomes a slice, with the commit that the fixer made", async () => {
  const long = `apple\n${"ripe\n".repeat(20)}`;
  const fixer: Script["fixer"] = ({ usual, write }) => {
    const report = usual();
    write("src/apple.txt", `${long}mended\n`);
    write("NEWS.md", "Ripe.\n");
    return report;
  };
  const config = { limits: { sliceLines: 10 } };
  await using story = await startTask(AFK, { plan: TWO, script: { fixer }, config });
  const landing = await story.pullOf("task");

  const runs = await runsAfter(story, landing, "/uat fix Ripen them, and say so in NEWS.md.");
  expect(runs).toEqual(["fixer", "verify", "verify", "reviewer", "verify", "auditor"]);
  expect(await story.said(landing)).toContainEqual(
    expect.stringMatching(/25 changed lines, over the limit of 10[^]*as s3[^]*`\/sw size 50`/),
  );
  expect(await story.pull(await story.pullOf("s3"))).toMatchObject({ merged: true, commits: 1 });

  await story.maintainer.comments(landing, "/uat accept");
  expect(await story.file("src/apple.txt")).toBe(`${long}mended\n`);
  expect(await slicesOf(story)).toContain("Address B1 before landing: completed");
});

test("a fixer on a landing can ask for a fact and for a path, with no slice added", async () => {
  const fixer: Script["fixer"] = (input) => {
    if (input.count === 1) return { ...input.usual(), status: "NEEDS_CONTEXT", summary: "What is ripe?" };
    if (input.count === 2) return asksForScope(input as never, "index.txt");
    input.write("index.txt", "apple\n");
    return input.usual();
  };
  await using story = await startTask(AFK, { plan: TWO, script: { fixer } });
  const landing = await story.pullOf("task");

  await story.maintainer.comments(landing, "/uat fix Ripen them.");
  expect(story.jobs.callsOf("fixer")[1]?.context.research).toMatchObject([{ question: "What is ripe?" }]);
  expect(await story.said(1)).toContainEqual(saying("The fixer may now also write `index.txt`"));
  expect(await story.lastSaid(landing)).toContain("by a grant: `index.txt`");
  expect(await slicesOf(story)).toHaveLength(2);
});

test("under auto, a small change to a plan is one planner call, and a large one is reviewed", async () => {
  const plans = [TWO, { ...TWO, assumptions: ["Words are English."] }, planOf("apple", "pear", "plum")];
  await using story = await startTask("slicewise", {
    script: { planner: plansInTurn(...plans) },
    config: AUTO,
  });

  expect(await runsAfter(story, 1, "/uat fix Assume English.")).toEqual(["planner"]);
  expect(await story.lastSaid(1)).toMatch(/version 2[^]*Words are English[^]*have not read it again/);
  expect(await runsAfter(story, 1, "/uat fix Add plums.")).toEqual(["planner", "plan-reviewer"]);
  expect(await story.lastSaid(1)).not.toContain("have not read it again");
});
