import { expect, test } from "vitest";
import { FULL_NAME, REPO } from "../../support/story/person.ts";
import { SELF, startStory } from "../../support/story/story.ts";
import {
  edits,
  GATES_ONLY,
  onLine,
  openIds,
  opensPullFromFork,
  QUOTA_NOTICE,
  reactionsTo,
  retargets,
} from "./acts.ts";

const CONFIG = ".github/slicewise.yml";

test("a rate-limited or outdated review never reads as a review, after a push or a change of base", async () => {
  await using story = await startStory(GATES_ONLY);
  const { developer, colleague } = story;
  const rabbit = story.as("coderabbitai[bot]");
  const pull = await developer.opensPull({ draft: true });

  await rabbit.reviews(pull, "COMMENT", QUOTA_NOTICE);
  expect(await story.check(pull)).toMatchObject({
    title: "No finding holds the merge, but this pull request is not reviewed",
    summary: expect.stringMatching(/coderabbitai.* says that it is out of quota/),
  });

  await colleague.reviews(pull, "COMMENT");
  expect((await story.check(pull)).title).toBe("No finding holds the merge; reviewed by colleague");
  await developer.pushes("developer-work", { "src/more.txt": "more\n" });
  expect((await story.check(pull)).title).toContain("the latest changes are not reviewed");

  await colleague.reviews(pull, "COMMENT", "IMPORTANT: More is too much");
  expect(await story.gate(pull), "a draft is gated too").toBe("failure");
  await colleague.reviews(pull, "APPROVE");
  expect((await story.check(pull)).title).toContain("reviewed by colleague");

  await developer.pushes("release", { "src/old.txt": "old\n" });
  await retargets(developer, pull, "release");
  expect(await story.check(pull)).toMatchObject({
    title: expect.stringContaining("the latest changes are not reviewed"),
    summary: expect.stringContaining("colleague reviewed an earlier version"),
  });
  expect(await story.said(pull)).toEqual([]);
});

test("pull requests on one commit get the worse verdict, for only as long as they share it", async () => {
  await using story = await startStory(GATES_ONLY);
  const { developer, colleague } = story;
  await developer.pushes("release", { "src/old.txt": "old\n" });
  const clean = await developer.opensPull();
  const held = await developer.opensPull({ files: {}, base: "release" });

  await colleague.comments(held, "BLOCKER: This must not be released");
  expect(await story.check(clean)).toMatchObject({
    state: "failure",
    title: `#${held}: Held by 1 BLOCKER (B1)`,
  });
  await colleague.reviews(clean, "APPROVE");
  expect(await story.gate(clean), "the cleaner one never overwrites it").toBe("failure");
  expect(await story.labels(clean)).toEqual([]);

  await developer.setsState(held, "closed");
  expect(await story.check(clean)).toMatchObject({
    state: "success",
    title: expect.not.stringContaining("#"),
  });
  await developer.setsState(held, "open");
  expect(await story.gate(clean)).toBe("failure");

  await story.stopApp();
  await developer.setsState(held, "closed");
  await story.startApp();
  expect(await story.gate(clean), "a stored verdict does not outlive its pull request").toBe("success");

  const writes = story.writes.length;
  await story.sweep();
  expect(story.writes).toHaveLength(writes);
});

test("a fork's pull request is gated, its author clears nothing, and Re-run writes the checks again", async () => {
  await using story = await startStory(GATES_ONLY);
  const { maintainer, visitor } = story;
  const pull = await opensPullFromFork(story, visitor, {
    "src/mine.txt": "one\n",
    [CONFIG]: "gate: { others: BLOCKER }",
  });
  await maintainer.commentsOnLine(pull, onLine(1, "IMPORTANT: One is not enough"));
  await visitor.resolves(pull, "not enough");
  const before = await story.check(pull);
  expect(before).toMatchObject({ state: "failure", title: "Held by 1 IMPORTANT (I1)" });

  await maintainer.does((api) => api.checks.rerequestRun({ ...REPO, check_run_id: before.id }));
  const after = await story.check(pull);
  expect(after).toEqual({ ...before, id: expect.any(Number) });
  expect(after.id).toBeGreaterThan(before.id);

  const { data: run } = await maintainer.api.checks.get({ ...REPO, check_run_id: after.id });
  const writes = story.writes.length;
  await maintainer.does((api) =>
    api.checks.rerequestSuite({ ...REPO, check_suite_id: run.check_suite?.id ?? 0 }),
  );
  await story.sweep();
  expect(story.writes.slice(writes)).toEqual(Array(4).fill("POST /repos/{owner}/{repo}/check-runs"));

  const last = await story.check(pull);
  story.github.intercept(({ who, route }) =>
    who === SELF && route?.endsWith("/check-runs") ? { when: "before", status: 502 } : undefined,
  );
  await maintainer.does((api) => api.checks.rerequestRun({ ...REPO, check_run_id: last.id }));
  story.github.intercept(undefined);
  await story.wait({ seconds: 2 });
  expect((await story.check(pull)).id, "a press outlasts a failed write").toBeGreaterThan(last.id);
  expect(story.errors.splice(0)).toHaveLength(1);
});

test("pull requests from before the installation are gated, and their old commands do not fire", async () => {
  await using story = await startStory({ repository: { installed: false } });
  const { developer, colleague } = story;
  const pull = await developer.opensPull();
  await colleague.comments(pull, "BLOCKER: It loses data");
  const comment_id = await colleague.commentsOnLine(pull, onLine(1, "Is this right?"));
  await colleague.does((api) =>
    api.pulls.createReplyForReviewComment({
      ...REPO,
      pull_number: pull,
      comment_id,
      body: "BLOCKER: It is not",
    }),
  );
  await colleague.resolves(pull, "Is this right?");
  await developer.comments(pull, "/review\n/sw waive B1 Meant for another tool");
  await story.wait({ minutes: 6 });
  expect(await story.gate(pull)).toBe("absent");

  story.github.install(FULL_NAME);
  await story.settle();
  expect(await story.check(pull)).toMatchObject({ state: "failure", title: "Held by 1 BLOCKER (B1)" });
  expect(await story.said(pull)).toEqual([]);
  expect(story.jobs.runs).toEqual([]);
});

test("the gate reports in the merge queue, and judges its pull requests afresh there", async () => {
  await using story = await startStory({ ...GATES_ONLY, repository: { mergeQueue: true } });
  const { maintainer, developer, colleague } = story;
  const [first, second] = [
    await developer.opensPull(),
    await colleague.opensPull({ files: { "b.txt": "b\n" } }),
  ];
  const enqueue = async (pull: number) => {
    const { node_id: id } = await story.pull(pull);
    const mutation =
      "mutation($id: ID!) { enqueuePullRequest(input: { pullRequestId: $id }) { clientMutationId } }";
    await maintainer.does((api) => api.graphql(mutation, { id }));
  };

  await story.stopApp();
  await enqueue(first);
  await enqueue(second);
  await maintainer.comments(first, "BLOCKER: Wait, this drops a table");
  await story.startApp();
  expect((await story.pull(first)).merged, "its head's gate was still green").toBe(false);
  expect(await story.file("src/mine.txt"), "nor did it ride in with the one behind it").toBeNull();

  await maintainer.comments(first, "/sw waive B1 The table is unused");
  await enqueue(first);
  expect((await story.pull(first)).merged).toBe(true);
});

test("a new threshold reaches quiet pull requests, and an invalid config leaves the last valid one in force", async () => {
  await using story = await startStory(GATES_ONLY);
  const { maintainer, developer, colleague } = story;
  const pulls = [await developer.opensPull(), await colleague.opensPull()];
  const gates = () => Promise.all(pulls.map((pull) => story.gate(pull)));
  for (const pull of pulls) await maintainer.comments(pull, "nit: A stray space");
  expect(await gates()).toEqual(["success", "success"]);

  await maintainer.pushes("main", { [CONFIG]: "gate: { others: MINOR }" });
  expect(await gates()).toEqual(["failure", "failure"]);

  await maintainer.pushes("main", { [CONFIG]: "gate: { others: SOMETIMES }" });
  await story.stopApp();
  await story.startApp();
  expect(await gates()).toEqual(["failure", "failure"]);
  expect((await story.check(pulls[0] ?? 0)).summary).toMatch(/The config is invalid.*gate\.others/s);

  await maintainer.pushes("main", { [CONFIG]: "gate: { others: BLOCKER }" });
  await maintainer.comments(pulls[0] ?? 0, "IMPORTANT: No test");
  expect(await gates()).toEqual(["success", "success"]);
  expect((await story.check(pulls[0] ?? 0, "IMPORTANT")).state).toBe("neutral");
});

test("commands fire as people type them, and never from quotes, code, edits, strangers or bots", async () => {
  await using story = await startStory(GATES_ONLY);
  const { maintainer, developer, visitor } = story;
  const pull = await developer.opensPull();
  await maintainer.comments(
    pull,
    ["one", "two", "three", "four", "five"].map((n) => `BLOCKER: Fault ${n}`).join("\n\n"),
  );
  const waive = "/sw waive B1 It is fine";

  const hidden = [
    `> ${waive}`,
    `\`\`\`\n${waive}\n\`\`\``,
    `    ${waive}`,
    `<!--\n${waive}\n-->`,
    `Try ${waive}`,
  ];
  await developer.comments(pull, hidden.join("\n\nOr:\n\n"));
  await developer.comments(pull, "/gemini review\n/lgtm\n/usr/bin/env is missing\n@coderabbitai review");
  await story.as("coderabbitai[bot]").comments(pull, waive);
  await story.as(SELF).comments(pull, `${waive}\n\nBLOCKER: Our own words`);
  expect(await story.said(pull), "silence, but for that last one").toHaveLength(1);

  await edits(developer, await developer.comments(pull, "Thanks"), waive);
  expect(await story.lastSaid(pull)).toContain("@developer A command in an edited comment does not count");
  await visitor.comments(pull, waive);
  await visitor.comments(pull, "/review");
  expect(
    (await story.said(pull)).filter((body) => body.includes("@visitor Only people with write")),
  ).toHaveLength(1);
  await developer.comments(pull, "/uat acept");
  expect(await story.lastSaid(pull)).toContain("Did you mean `/uat accept`?");
  await developer.comments(pull, "/review");
  expect(await story.lastSaid(pull)).toContain("The gates work without it");
  expect(await openIds(story, pull)).toEqual(["B1", "B2", "B3", "B4", "B5"]);

  const typed = await developer.comments(
    pull,
    "Fair points.\r\n\r\n  /SW   Waive  b1 Old code\r\n/Slicewise waive B2 Planned\r\n",
  );
  expect(await reactionsTo(story, typed)).toBe(1);
  await developer.comments(
    pull,
    "/sw waive B3 Agreed by phone\r\n\r\nOn Mon, 5 Jan 2026 at 10:00, maintainer <notifications@github.com> wrote:\r\n\r\n> /sw waive B4 Quoted\r\n",
  );
  await maintainer.reviews(pull, "COMMENT", "/sw waive B5 From a review");
  expect(await openIds(story, pull)).toEqual(["B4"]);
  expect((await story.check(pull)).summary).toContain("**Waived** by developer: Agreed by phone\n");

  await developer.comments(pull, "/sw help");
  const writes = story.writes.length;
  story.github.redeliver();
  await story.sweep();
  expect(await story.lastSaid(pull), "help quotes every command, and fires none").toContain("| `/sw stop` |");
  expect(story.writes).toHaveLength(writes);
});
