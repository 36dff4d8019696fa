import { expect, test } from "vitest";
import type { Story } from "../../support/story/story.ts";
import { finding, planOf, type Script } from "../../support/story/toy-agent.ts";
import { AFK, LIGHT, startTask } from "./acts.ts";

const withRealRunner = ({ jobs }: Story) => void (jobs.takesShortcuts = false);

const sheetOf = async (story: Story) => story.lastSaid(await story.pullOf("task"));

/** The items that a sheet opens with. */
const doubtsOn = (sheet: string) =>
  /### Before you accept\n\n((?:.+\n)+)/.exec(sheet)?.[1]?.trim().split("\n") ?? [];

test("source hidden in a docs slice heads the sheet, and so do criteria that held on the base", async () => {
  const plan = planOf("apple", "notes");
  const old = "grep -x first src/first.txt";
  plan.criteria[1]!.command = "grep Words README.md";
  plan.criteria.push(
    { ...plan.criteria[0]!, id: "C3", command: old },
    { ...plan.criteria[0]!, id: "C4", command: "test -f src/apple.txt" },
  );
  plan.slices[0]!.criteria.push("C3", "C4");
  Object.assign(plan.slices[1]!, {
    exemption: "docs",
    provingCommand: null,
    testFiles: [],
    scope: ["README.md", "src/list.sh", "src/count.sh"],
  });
  const builder: Script["builder"] = ({ context, usual, write }) => {
    if (context.slice.id === "s1") return usual();
    write("README.md", "# Words\n\nOne to a file.\n");
    write("src/list.sh", "# The list\nls src\n");
    write("src/count.sh", "rm -r src\n");
    const work = { status: "DONE", decisions: [], concerns: [], scopeRequest: null, capsule: "Prose." };
    return { ...work, subject: "Describe the list", summary: "Only documents." };
  };
  const files = { "src/list.sh": "# Teh list\nls src\n", "src/count.sh": "ls src | wc -l\n" };
  await using story = await startTask(AFK, { plan, files, script: { builder } }, withRealRunner);

  const sheet = await sheetOf(story);
  expect(doubtsOn(sheet)).toEqual([
    expect.stringMatching(/Slice s2 was exempt from proof as docs.* Read `src\/count.sh`\.$/),
    "- ⚠️ C2 and C3 already held before the change, and so prove nothing new.",
  ]);
  expect(sheet).toMatch(/\| ⚠️ C3 \|/);
  expect(sheet).toContain("The plan gave no validation cases");
});

test("each validation case has its result, and real data must be committed as a fixture", async () => {
  const plan = planOf("apple");
  const fixture = "test/orchard.txt";
  const command = `grep -xf ${fixture} src/apple.txt`;
  plan.cases = [
    { id: "V1", text: "Apple is listed.", criterion: "C1", command: null, fixture: null },
    { id: "V2", text: "The orchard's list is found.", criterion: "C1", command, fixture },
  ];
  plan.slices[0]!.scope.push(fixture);
  plan.slices[0]!.testFiles.push(fixture);
  const builder: Script["builder"] = ({ count, usual, write }) => {
    if (count > 1) write(fixture, "apple\n");
    return usual();
  };
  await using story = await startTask(LIGHT, { plan, script: { builder } });
  expect(story.jobs.callsOf("builder").at(-1)?.prompt).toContain("the fixture of V2");

  const sheet = await sheetOf(story);
  expect(doubtsOn(sheet)).toEqual([]);
  expect(sheet).toMatch(
    /2 validation cases: 1 passed, 1 not run alone[^]*\| V1 .*No result of its own.*of C1[^]*\| V2 .*✅.*grep -xf/,
  );

  await story.maintainer.comments(await story.pullOf("task"), "/uat fix This fails:\n```\nRusset\n```");
  expect(doubtsOn(await sheetOf(story))).toEqual([
    "- No changed test or fixture holds the data quoted in B1.",
  ]);
});

test("the fix of a BLOCKER has its cause and a failing test, or the sheet says what it lacks", async () => {
  const script: Script = {
    reviewer: ({ count, usual }) => ({
      ...usual(),
      findings:
        count > 2
          ? []
          : (count === 1 ? ["Worms get in", "The skin is torn"] : ["It rots"]).map((title) =>
              finding("BLOCKER", title),
            ),
    }),
    fixer({ count, usual, write }) {
      const report = usual();
      if (count > 1) write("test/apple.sh", "grep -x apple src/apple.txt && grep -x mended src/apple.txt\n");
      const cause = (id: string) => (id === "B1" ? "Nothing checked the skin." : undefined);
      return { ...report, answers: report.answers.map((answer) => ({ ...answer, cause: cause(answer.id) })) };
    },
  };
  await using story = await startTask(LIGHT, { plan: planOf("apple"), script });

  const sheet = await sheetOf(story);
  expect(doubtsOn(sheet)).toEqual([
    expect.stringMatching(/B3.*No test was seen to fail without the fix/),
    expect.stringMatching(/B2.*A test fails without its commit, but may be for B1.*No cause is recorded\./),
  ]);
  expect(sheet).toMatch(/1 BLOCKER fixed with a cause[^]*B1.*Cause: Nothing checked the skin/);
  expect(story.jobs.count("fixer"), "a hollow test costs no round").toBe(2);
});
