import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { startStory } from "../../support/story/story.ts";
import { deletes, dismisses, edits, GATES_ONLY, onLine, openIds, replies } from "./acts.ts";

test("with no config, workflow or key, a writer's thread holds the merge until the right person clears it", async () => {
  await using story = await startStory(GATES_ONLY);
  const { maintainer, developer, colleague } = story;
  const pull = await developer.opensPull();
  expect(await story.check(pull)).toMatchObject({
    state: "success",
    title: "No finding holds the merge, but this pull request is not reviewed",
  });

  await colleague.reviews(pull, "COMMENT", "Some notes.", [
    onLine(1, "BLOCKER: The list is unsorted"),
    onLine(2, "IMPORTANT: Two is misspelt"),
    onLine(3, "nit: Add a full stop"),
    onLine(3, "I like this line."),
  ]);
  expect(await story.check(pull)).toMatchObject({
    state: "failure",
    title: "Held by 1 BLOCKER (B1) and 1 IMPORTANT (I1)",
  });
  expect((await story.check(pull, "BLOCKER")).summary).toMatch(
    /\| \*\*B1\*\* \| \[The list is unsorted\]\(http\S+#discussion_r\d+\) \| colleague \| `src\/mine.txt:1` \| Either a writer other than developer resolves its thread, or colleague approves, or a writer comments `\/sw waive B1 REASON` \|/,
  );
  expect(await story.check(pull, "MINOR")).toMatchObject({
    state: "neutral",
    title: "1 open: M1 · not holding the merge",
    summary: expect.stringContaining("Add a full stop"),
  });
  expect(await story.labels(pull)).toEqual(["sw:severity/blocker"]);
  await expect(maintainer.merges(pull)).rejects.toThrow(/slicewise \/ gate/);

  await developer.pushes("developer-work", { "src/mine.txt": "uno\ndos\ntres\n" });
  expect((await story.threads(pull))[0]?.isOutdated).toBe(true);
  expect(await openIds(story, pull), "an outdated thread is still open").toEqual(["B1", "I1", "M1"]);

  await developer.resolves(pull, "unsorted");
  await developer.resolves(pull, "misspelt");
  expect(await openIds(story, pull), "the author clears all but a BLOCKER").toEqual(["B1", "M1"]);
  expect((await story.check(pull)).summary).toContain("other than developer reopens its thread and resolves");

  await maintainer.resolves(pull, "unsorted", false);
  await maintainer.resolves(pull, "unsorted");
  expect(await story.gate(pull)).toBe("success");
  expect(await story.labels(pull)).toEqual(["sw:severity/minor"]);

  // Nothing that a sweep can list shows these.
  await story.wait({ minutes: 10 });
  await story.sweep();
  story.github.setWebhookUrl(undefined);
  await developer.resolves(pull, "unsorted", false);
  await developer.resolves(pull, "unsorted");
  await colleague.resolves(pull, "misspelt", false);
  await story.stopApp();
  await story.startApp();
  expect(await openIds(story, pull), "reopened, under the same ids").toEqual(["B1", "I1", "M1"]);

  await maintainer.reviews(pull, "APPROVE");
  expect(await openIds(story, pull), "another's approval clears nothing").toEqual(["B1", "I1", "M1"]);
  await colleague.reviews(pull, "APPROVE", "nit: One more thing");
  expect(await openIds(story, pull), "an approval clears all but its own remarks").toEqual(["M2"]);
  expect((await story.check(pull)).title).toBe(
    "No finding holds the merge; reviewed by colleague and maintainer",
  );
  await maintainer.merges(pull);

  expect(await story.said(pull), "gates never comment").toEqual([]);
  expect(story.jobs.runs).toEqual([]);
});

test("only its author withdraws a finding, a waiver stays visible, and no id is used twice", async () => {
  await using story = await startStory(GATES_ONLY);
  const { maintainer, developer, colleague } = story;
  const pull = await developer.opensPull();

  const comment = await colleague.comments(pull, "BLOCKER: It leaks a handle");
  await edits(developer, comment, "Looks good to me");
  expect(await openIds(story, pull), "someone else's edit").toEqual(["B1"]);
  await edits(colleague, comment, "BLOCKER: It leaks two handles");
  expect(await openIds(story, pull), "rewording").toEqual(["B1"]);
  expect((await story.check(pull)).summary).toContain("It leaks two handles");
  await edits(colleague, comment, "nit: It leaks two handles");
  expect(await openIds(story, pull)).toEqual(["M1"]);
  await edits(colleague, comment, "BLOCKER: It leaks two handles");
  expect(await openIds(story, pull)).toEqual(["B2"]);
  await colleague.reviews(pull, "COMMENT", "Nothing new this time.");
  expect(await openIds(story, pull), "a later review that omits it").toEqual(["B2"]);
  await deletes(colleague, comment);
  expect(await openIds(story, pull)).toEqual([]);
  expect((await story.check(pull, "BLOCKER")).summary).toContain("Withdrawn by colleague");

  await deletes(developer, await colleague.comments(pull, "BLOCKER: It drops rows"));
  const comment_id = await colleague.commentsOnLine(pull, onLine(1, "IMPORTANT: It is slow"));
  await developer.does((api) => api.pulls.deleteReviewComment({ ...REPO, comment_id }));
  expect(await openIds(story, pull), "someone else's deletion").toEqual(["B3", "I1"]);
  expect((await story.check(pull, "IMPORTANT")).summary).toContain(
    "Either colleague approves, or a writer comments `/sw waive I1 REASON`. Its comment is gone",
  );

  await story.triager.comments(pull, "/sw waive B3 I1 Trust me");
  await developer.comments(pull, "/sw waive B3 B9 A slip of the finger");
  expect(await story.lastSaid(pull)).toContain("there is no finding B9 here. The open ones are B3 and I1.");
  await developer.comments(pull, "/sw waive B3 I1");
  expect(await openIds(story, pull), "a waiver needs a writer, known ids and a reason").toEqual(["B3", "I1"]);

  const waiver = await developer.comments(pull, "/sw waive b3 i1 Agreed in the design review");
  await deletes(maintainer, waiver);
  await developer.pushes("developer-work", { "src/more.txt": "more\n" });
  expect(await story.check(pull)).toMatchObject({
    state: "success",
    title: expect.stringContaining("(2 waived)"),
  });
  for (const name of ["gate", "BLOCKER", "IMPORTANT"]) {
    expect((await story.check(pull, name)).summary).toContain(
      "**Waived** by developer: Agreed in the design review",
    );
  }
});

test("a writer's request for changes is one BLOCKER until they approve or it is dismissed", async () => {
  await using story = await startStory(GATES_ONLY);
  const { maintainer, developer, colleague, visitor } = story;
  const pull = await developer.opensPull();

  await colleague.reviews(pull, "REQUEST_CHANGES");
  await colleague.reviews(pull, "REQUEST_CHANGES", "Still not right.");
  await colleague.reviews(pull, "COMMENT", "Getting closer.");
  await developer.pushes("developer-work", { "src/more.txt": "more\n" });
  expect(await openIds(story, pull)).toEqual(["B1"]);
  await colleague.reviews(pull, "APPROVE");
  expect(await openIds(story, pull)).toEqual([]);

  await colleague.reviews(pull, "REQUEST_CHANGES");
  const review = await colleague.reviews(pull, "REQUEST_CHANGES", "IMPORTANT: There is no test", [
    onLine(1, "IMPORTANT: One is wrong"),
  ]);
  expect(await openIds(story, pull)).toEqual(["B2", "I1", "I2"]);
  await dismisses(maintainer, pull, review);
  expect(await openIds(story, pull), "a dismissal leaves the review's threads open").toHaveLength(1);
  expect((await story.check(pull)).summary).toContain("One is wrong");
  await colleague.resolves(pull, "One is wrong");

  await colleague.reviews(pull, "REQUEST_CHANGES");
  await colleague.reviews(pull, "REQUEST_CHANGES");
  await maintainer.comments(pull, "/sw waive B3 They are away");
  expect(await openIds(story, pull), "a waiver covers the repeat").toEqual([]);

  await visitor.reviews(pull, "REQUEST_CHANGES");
  expect(await story.gate(pull)).toBe("success");
  expect((await story.check(pull, "BLOCKER")).summary).toContain("(visitor, no write access)");
  await visitor.reviews(pull, "APPROVE");
  expect((await story.check(pull, "BLOCKER")).summary).not.toContain("visitor");
  expect((await story.check(pull)).title, "a stranger's approval is no review").not.toContain("visitor");
});

test("a summary that repeats a thread counts once, and what is said after a resolution still counts", async () => {
  await using story = await startStory(GATES_ONLY);
  const { maintainer, developer, colleague } = story;
  const pull = await developer.opensPull();

  const first = await colleague.commentsOnLine(pull, onLine(1, "IMPORTANT: The count is off by one"));
  await colleague.comments(
    pull,
    "IMPORTANT: the count is off by one.\n\nIMPORTANT: The cache is never emptied",
  );
  expect(await openIds(story, pull), "the thread came first").toEqual(["I1", "I2"]);
  await colleague.commentsOnLine(pull, onLine(2, "IMPORTANT: The cache is never emptied"));
  expect(await openIds(story, pull), "the summary came first").toEqual(["I1", "I3"]);
  await developer.resolves(pull, "off by one");
  await developer.resolves(pull, "never emptied");
  expect(await openIds(story, pull)).toEqual([]);

  await replies(colleague, pull, first, "IMPORTANT: Now it is off by two");
  expect(await openIds(story, pull), "a reply in a resolved thread").toEqual(["I4"]);
  await developer.resolves(pull, "off by one", false);
  await developer.resolves(pull, "off by one");
  expect(await openIds(story, pull)).toEqual([]);

  const link = `[the old thread](https://github.com/owner/words/pull/${pull}#discussion_r${first})`;
  await colleague.comments(pull, `BLOCKER: It is back, as in ${link}`);
  await maintainer.comments(pull, `IMPORTANT: The sum has the fault of ${link}`);
  await colleague.comments(pull, "IMPORTANT: The cache is never emptied");
  expect(await openIds(story, pull), "pointing at a resolved thread, or saying it again").toEqual([
    "B1",
    "I5",
    "I6",
  ]);
  await developer.resolves(pull, "off by one", false);
  await developer.resolves(pull, "off by one");
  expect(await openIds(story, pull), "a link to another's thread is only a reference").toContain("I5");

  const third = await colleague.commentsOnLine(pull, onLine(3, "Why three?"));
  await story.stopApp();
  await developer.resolves(pull, "Why three?");
  await replies(colleague, pull, third, "BLOCKER: Three breaks the build");
  await story.startApp();
  expect(await openIds(story, pull), "when the order is unknown, it fails closed").toContain("B2");
});

test("listed bots raise findings and nothing else; strangers and other bots are shown but never counted", async () => {
  await using story = await startStory(GATES_ONLY);
  const { maintainer, developer, visitor } = story;
  const [rabbit, copilot] = [story.as("coderabbitai[bot]"), story.as("copilot-pull-request-reviewer[bot]")];
  const pull = await developer.opensPull();

  await visitor.comments(pull, "BLOCKER: I dislike it");
  await story.triager.commentsOnLine(pull, onLine(1, "BLOCKER: So do I"));
  await story.as("linter[bot]").comments(pull, "BLOCKER: Line too long");
  const { state, summary } = await story.check(pull, "BLOCKER");
  expect(state).toBe("success");
  for (const who of ["visitor, no write access", "triager, no write access", "not in `review.bots`"])
    expect(summary).toContain(who);
  expect(await story.labels(pull)).toEqual([]);

  const critical = (title: string) => `_⚠️ Potential issue_ | _🔴 Critical_\n\n**${title}**\n\nDetails.`;
  const comment_id = await rabbit.commentsOnLine(pull, onLine(1, critical("Close the file")));
  await rabbit.commentsOnLine(pull, onLine(2, critical("Check the bounds")));
  await rabbit.reviews(pull, "APPROVE");
  await rabbit.comments(pull, "/sw waive B1 B2 I changed my mind");
  expect(await openIds(story, pull)).toEqual(["B1", "B2"]);
  await rabbit.does((api) => api.pulls.deleteReviewComment({ ...REPO, comment_id }));
  await developer.resolves(pull, "Check the bounds");
  expect(await openIds(story, pull), "the bot withdrew one, and the author may resolve a bot's").toEqual([]);

  const thread = await copilot.commentsOnLine(pull, onLine(3, "This drops rows that fail to parse."));
  expect(await openIds(story, pull), "Copilot's threads carry no severity").toEqual([]);
  const overview = `**Open (1)**\n\n- <picture><img alt="High severity"></picture> [Report bad rows](#discussion_r${thread})`;
  await copilot.reviews(pull, "COMMENT", overview);
  await copilot.reviews(pull, "COMMENT", `${overview} · Still open`);
  expect(await openIds(story, pull), "its overviews rate the thread, once").toEqual(["I1"]);
  await developer.resolves(pull, "drops rows");
  expect(await openIds(story, pull)).toEqual([]);

  await maintainer.pushes("main", { ".github/slicewise.yml": "review: { bots: ['linter[bot]'] }" });
  expect(await openIds(story, pull), "once it is listed").toEqual(["B3"]);
  expect(await story.said(pull)).toEqual([]);
});
