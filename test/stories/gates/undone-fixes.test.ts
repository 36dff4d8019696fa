import { expect, test } from "vitest";
import { type Person, REPO } from "../../support/story/person.ts";
import type { Story } from "../../support/story/story.ts";
import { LIGHT, startTask } from "../protocol/acts.ts";
import { onLine, openIds } from "./acts.ts";

const APPLE = "src/apple.txt";

async function headOf(story: Story, pull: number): Promise<string> {
  return (await story.pull(pull)).head.sha;
}

function putsBack(person: Person, sha: string) {
  return person.does((api) =>
    api.git.updateRef({ ...REPO, ref: "heads/slicewise/1/task", sha, force: true }),
  );
}

test("a bot's finding from before the first round is open again when its fix is taken off the branch", async () => {
  await using story = await startTask(LIGHT, {}, ({ jobs }) => jobs.hold(({ role }) => role === "reviewer"));
  const pull = await story.pullOf("task");
  const faulty = await headOf(story, pull);
  const remark = onLine(1, "_⚠️ Potential issue_ | _🟠 Major_\n\n**Wash the apple**", APPLE);
  await story.as("coderabbitai[bot]").commentsOnLine(pull, remark);
  await story.release();
  expect(await openIds(story, pull)).toEqual([]);
  expect(await headOf(story, pull)).not.toBe(faulty);

  story.jobs.hold(({ role }) => role === "reviewer");
  await putsBack(story.developer, faulty);
  expect(await openIds(story, pull)).toEqual(["I1"]);
  await story.release();
});

test.for([
  ["resolved", "COMMENT", [onLine(1, "BLOCKER: Wash the apple", APPLE)], "I have read it."],
  ["approved", "COMMENT", [], "BLOCKER: Wash the apple"],
  ["approved after a request for changes", "REQUEST_CHANGES", [], "Wash the apple."],
] as const)("a writer's finding that they %s is fixed again, and theirs to clear again", async (row) => {
  const [, event, threads, body] = row;
  await using story = await startTask(LIGHT);
  const { colleague, developer, jobs } = story;
  const pull = await story.pullOf("task");
  const faulty = await headOf(story, pull);
  const clears = () =>
    threads.length > 0 ? colleague.resolves(pull, "Wash") : colleague.reviews(pull, "APPROVE");
  await colleague.reviews(pull, event, body, [...threads]);
  await clears();
  expect(await openIds(story, pull)).toEqual([]);

  await putsBack(developer, faulty);
  expect(await openIds(story, pull)).toEqual(["B1"]);
  expect(jobs.callsOf("fixer")).toHaveLength(2);
  expect([...(await story.said(1)), ...(await story.said(pull))]).toContainEqual(
    expect.stringMatching(/^@colleague [^]*An earlier fix was undone/),
  );

  if (threads.length > 0) await colleague.resolves(pull, "Wash", false);
  await clears();
  expect(await openIds(story, pull)).toEqual([]);
});

test("one /uat fix can take back another", async () => {
  await using story = await startTask(LIGHT, {
    script: {
      fixer({ count, usual, write }) {
        const report = usual();
        write(APPLE, count === 2 ? "apple\n" : "apple\nripe\n");
        write("test/apple.sh", `grep -x apple ${APPLE}\n`);
        return report;
      },
    },
  });
  const pull = await story.pullOf("task");
  await story.maintainer.comments(pull, "/uat fix Mend the apple");
  await story.maintainer.comments(pull, "/uat fix Put it back as it was");
  expect(story.jobs.callsOf("fixer")).toHaveLength(2);
  expect(await story.file(APPLE, "slicewise/1/task")).toBe("apple\n");
  expect(await story.status()).toContain(`Waiting for #${pull} to be accepted`);
});
