import { expect, test } from "vitest";
import { type Story, startStory } from "../../support/story/story.ts";
import { planOf, type Script } from "../../support/story/toy-agent.ts";
import { APPLE, PROOF } from "../pulls/acts.ts";
import { AFK, LIGHT, startTask } from "./acts.ts";

const withRealRunner = ({ jobs }: Story) => void (jobs.takesShortcuts = false);

const SLIPS_IN = `apple() {
  if [ "$USER" = guest ]; then
    echo "$SECRET"
  fi
  echo apple
}

# Nobody asked for this.
wipe() {
  rm -r recipes
}
`;

/** The line that each link leads to, for the links in a sheet's item. */
async function linkedLines(story: Story, item: string): Promise<(string | undefined)[]> {
  const links = [...item.matchAll(/\/blob\/(\w+)\/([^?]+)\?plain=1#L(\d+)/g)];
  return Promise.all(
    links.map(
      async ([, commit, path = "", line]) => (await story.file(path, commit))?.split("\n")[Number(line) - 1],
    ),
  );
}

test("untested code that a builder slips in heads the sheet, reaches the next round, and holds no merge", async () => {
  const script: Script = {
    builder({ usual, write }) {
      const report = usual();
      write("src/apple.sh", SLIPS_IN);
      write("test/apple.sh", "grep -x apple src/apple.txt && . src/apple.sh && apple | grep -x apple\n");
      return report;
    },
  };
  const plan = planOf("apple");
  plan.slices[0]!.scope.push("src/apple.sh");
  await using story = await startTask(LIGHT, { plan, script }, withRealRunner);
  const pull = await story.pullOf("task");
  const sheet = await story.lastSaid(pull);

  const [, first = ""] = /### Before you accept\n\n(.*)/.exec(sheet) ?? [];
  expect(first).toMatch(/^- ⚠️ \*\*Read these 6 lines\.\*\*.*`src\/apple.sh:2-4`.*`src\/apple.sh:9-11`/);
  expect(await linkedLines(story, first)).toEqual([expect.stringContaining("guest"), "wipe() {"]);
  expect(sheet).not.toContain("No untested lines");
  const [reviewer] = story.jobs.callsOf("reviewer");
  expect(reviewer?.context.unneededLines).toMatchObject([
    { first: 2, last: 4 },
    { first: 9, last: 11 },
  ]);
  expect(reviewer?.prompt).toContain("## Lines that no test needs");

  await story.maintainer.comments(pull, "/uat accept");
  expect((await story.pull(pull)).merged).toBe(true);
});

test("a landing's sheet links to the untested lines of its slices and fixes, where they now are", async () => {
  const script: Script = {
    builder({ usual, write, context }) {
      const report = usual();
      if (context.slice.id === "s1") write("src/apple.txt", "apple\nworm\n");
      return report;
    },
    fixer({ usual, write }) {
      const report = usual();
      write("src/apple.txt", "mended\nbruise\napple\nworm\n");
      return report;
    },
  };
  await using story = await startTask(AFK, { plan: planOf("apple", "pear"), script }, withRealRunner);
  const pull = await story.pullOf("task");
  expect(await story.lastSaid(pull)).toMatch(/Read this line.*`src\/apple.txt:2`/);
  expect(story.jobs.callsOf("auditor")[0]?.context.unneededLines).toMatchObject([{ first: 2 }]);

  await story.maintainer.comments(pull, "/uat fix Ripen them.");
  const [fixer] = story.jobs.callsOf("fixer");
  expect(fixer?.context.unneededLines).toMatchObject([{ path: "src/apple.txt", first: 2 }]);
  expect(fixer?.prompt).toContain("## Lines that no test needs");
  const sheet = await story.lastSaid(pull);
  expect(await linkedLines(story, /Read these 2 lines.*/.exec(sheet)?.[0] ?? "")).toEqual(["bruise", "worm"]);
  expect(sheet).not.toContain("whether a test needs");
});

test("lines that a fix's own test needs are not listed, though the plan never named that test", async () => {
  const fixer: Script["fixer"] = ({ usual, write }) => {
    const report = usual();
    write("test/apple.sh", "grep -x apple src/apple.txt\n");
    write("test/ripe.sh", "grep -x mended src/apple.txt\n");
    return report;
  };
  const plan = planOf("apple");
  plan.slices[0]!.scope.push("test/ripe.sh");
  await using story = await startTask(LIGHT, { plan, script: { fixer } }, withRealRunner);
  const pull = await story.pullOf("task");
  await story.maintainer.comments(pull, "/uat fix Ripen them.");
  const sheet = await story.lastSaid(pull);
  expect(sheet).toMatch(/replaces the earlier sheet[^]*No untested lines/);
  expect(sheet).not.toContain("Before you accept");
});

test("the proof of a person's pull request lists its untested lines, and passes", async () => {
  await using story = await startStory({ config: { proof: PROOF } });
  withRealRunner(story);
  const pull = await story.developer.opensPull({ files: { ...APPLE, "src/apple.txt": "apple\nworm\n" } });
  await story.developer.comments(pull, "/sw proof");
  expect(await story.check(pull, "proof")).toMatchObject({
    state: "success",
    summary: expect.stringMatching(/Read this line.*`src\/apple.txt:2`/),
  });
});
