import { expect, test } from "vitest";
import { REPO } from "../support/story/person.ts";
import { SELF, startAcceptedTask } from "../support/story/story.ts";
import { planOf } from "../support/story/toy-agent.ts";

const PROVED = 'C1 ("The list has the word apple") of #1, which maintainer accepted';
const config = {
  review: { reviewers: 1 },
  verify: ['for t in test/*.sh; do sh $t || ! echo "FAIL $t" || exit 1; done'],
};

test("a person's pull request gets a note for an accepted test that it deletes or moves, and is read once", async () => {
  await using story = await startAcceptedTask({ config });
  const { maintainer, developer } = story;
  await maintainer.comments(1, "/uat accept");

  const other = await developer.opensPull({ branch: "other", files: { "test/first.sh": null } });
  expect((await story.check(other)).summary).not.toContain("Accepted tests");

  const pull = await developer.opensPull({ files: { "test/apple.sh": null } });
  const gate = await story.check(pull);
  expect(gate).toMatchObject({ state: "success", title: expect.stringContaining("a test that proved #1") });
  expect(gate.summary).toContain(`- \`test/apple.sh\`: deleted. It proved ${PROVED}.`);

  await story.stopApp();
  const stoppedAt = story.exchanges.length;
  await story.startApp();
  const before = story.exchanges.length;
  await developer.does((api) => api.pulls.update({ ...REPO, pull_number: pull, title: "Tidy up" }));
  const routes = story.exchanges.slice(before).flatMap(({ who, route }) => (who === SELF ? route : []));
  expect(routes).toEqual(["/graphql"]);
  const diffsRead = story.exchanges.slice(stoppedAt).filter(({ route }) => route.includes("/compare/"));
  expect(diffsRead.length, "even with cold caches").toBe(0);

  await developer.pushes("developer-work", { "test/fruit.sh": "grep -x apple src/apple.txt\n" });
  expect((await story.check(pull)).summary).toContain("moved to test/fruit.sh, so see that it still runs");

  await maintainer.does((api) => api.pulls.merge({ ...REPO, pull_number: pull }));
  const next = await developer.opensPull({ branch: "next", files: { "test/fruit.sh": null } });
  expect((await story.check(next)).summary, "the guard follows the file").toContain(
    `\`test/fruit.sh\`: deleted. It proved ${PROVED}.`,
  );
});

test("a later task is told whose proof its base fails, and may not empty that test unless a person agrees", async () => {
  const later = planOf("pear");
  later.slices[0]!.scope.push("test/apple.sh");
  await using story = await startAcceptedTask({
    config,
    script: {
      planner: ({ count, usual }) => (count === 1 ? usual() : { ...later, questions: [] }),
      builder({ count, write, usual }) {
        if (count > 1) write("test/apple.sh", "exit 0\n");
        return usual();
      },
      fixer: ({ context }) => ({
        status: "DONE",
        subject: "Keep it",
        summary: "No change.",
        capsule: "No change.",
        decisions: [],
        concerns: [],
        scopeRequest: null,
        answers: context.findings.map(({ id }) => ({
          id,
          outcome: "disputed",
          explanation: "Apples are gone.",
        })),
      }),
    },
  });
  const { maintainer } = story;
  await maintainer.comments(1, "/uat accept");
  await maintainer.pushes("main", { "src/apple.txt": "core\n" });

  const task = await maintainer.opensIssue("Pears");
  await maintainer.labels(task);
  await maintainer.comments(task, "/uat accept");
  expect(await story.lastSaid(task)).toContain(`- \`test/apple.sh\` proved ${PROVED}.`);

  await maintainer.comments(task, "/sw retry");
  const pull = await story.pullOf("task", task);
  expect(await story.check(pull)).toMatchObject({ state: "failure", title: "Held by 1 BLOCKER (B1)" });
  expect(await story.lastSaid(task)).toContain(PROVED);

  await maintainer.comments(task, "/sw waive B1 We no longer list apples.");
  expect(await story.lastSaid(pull)).toMatch(
    /### Before you accept\n\n- ⚠️ \*\*B1\*\* A test that proved .*\*\*Waived/,
  );
});

test("a rewrite that the accepted plan names needs no waiver, and stands on the sheet", async () => {
  const later = { ...planOf("pear"), changedTests: [{ path: "test/apple.sh", reason: "Any case will do." }] };
  later.slices[0]!.scope.push("test/apple.sh");
  await using story = await startAcceptedTask({
    config,
    script: {
      planner: ({ count, usual }) => (count === 1 ? usual() : { ...later, questions: [] }),
      builder({ count, write, usual }) {
        if (count > 1) write("test/apple.sh", "grep -ix apple src/apple.txt\n");
        return usual();
      },
    },
  });
  const { maintainer } = story;
  await maintainer.comments(1, "/uat accept");
  const task = await maintainer.opensIssue("Pears");
  await maintainer.labels(task);
  expect(await story.lastSaid(task)).toMatch(/will be rewritten[^]*`test\/apple.sh` \| Any case will do/);

  await maintainer.comments(task, "/uat accept");
  expect(await story.lastSaid(await story.pullOf("task", task))).toMatch(
    /Before you accept[^#]*Rewritten, as the plan said: `test\/apple.sh`.*of #1, which maintainer accepted/,
  );
});
