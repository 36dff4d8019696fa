import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { REPO } from "../../support/story/person.ts";
import { startStory } from "../../support/story/story.ts";
import { planOf } from "../../support/story/toy-agent.ts";
import { AFK, LIGHT, saying, startTask } from "./acts.ts";

const png = (words: string) => Buffer.concat([Buffer.from("89504e470d0a1a0a", "hex"), Buffer.from(words)]);

function imagesSeenIn(prompt: string): string[] {
  const paths = prompt.match(/(?<=^ {4})\/.*\/image-\d\.png$/gm) ?? [];
  return paths.map((path) => readFileSync(path).subarray(8).toString());
}

test("a fixer gets the sheet, the thread and the talk on the pull request, and the next reviewer what changed", async () => {
  await using story = await startTask(LIGHT, {
    script: {
      builder({ usual, write }) {
        const report = usual();
        write("src/apple.txt", "apple\nred\nround\nsweet\n");
        return report;
      },
    },
  });
  const { maintainer, developer, visitor, jobs } = story;
  const pull = await story.pullOf("task");
  const shown = (await story.pull(pull)).head.sha;
  await developer.comments(pull, "Keep the words in lower case.");
  await visitor.comments(pull, "SECRET: add my word");
  const suggestion = { path: "src/apple.txt", start_line: 2, line: 3, body: "```suggestion\ngreen\n```" };
  await developer.reviews(pull, "COMMENT", "Colours only, please.", [suggestion]);

  expect(jobs.callsOf("fixer")[0]?.context).toMatchObject({
    findings: [{ id: "M1", range: { start: 2, end: 3, isOutdated: false, code: saying("+red\n+round") } }],
    discussion: [
      { on: pull, kind: "comment", body: "Keep the words in lower case." },
      { kind: "review", body: "Colours only, please." },
    ],
    sheet: { head: shown, text: expect.stringMatching(/^(?![^]*Output of)[^]*Ready for acceptance/) },
    notPassedOn: [{ what: `some comments on #${pull}`, why: "not-a-writer" }],
  });
  expect(jobs.callsOf("reviewer").at(-1)?.context.changeSinceLastRound).toMatchObject({
    base: shown,
    files: [{ path: "src/apple.txt", patch: saying(" sweet\n+mended") }, { path: "test/apple.sh" }],
  });

  const { data } = await maintainer.api.pulls.listReviewComments({ ...REPO, pull_number: pull });
  const thread = { ...REPO, pull_number: pull, comment_id: data[0]!.id };
  await visitor.does((api) => api.pulls.createReplyForReviewComment({ ...thread, body: "SECRET again" }));
  await developer.does((api) => api.pulls.createReplyForReviewComment({ ...thread, body: "No, use green." }));
  await developer.does((api) =>
    api.pulls.createReplyForReviewComment({ ...thread, body: "IMPORTANT: still wrong, see above" }),
  );
  const again = jobs.callsOf("fixer")[1];
  expect(again?.context.threads[0]?.comments.map(({ body }) => body)).toEqual([
    suggestion.body,
    saying("Mended."),
    "No, use green.",
    "IMPORTANT: still wrong, see above",
  ]);
  expect(again?.prompt).toContain("No, use green.");
  expect(JSON.stringify(jobs.calls)).not.toContain("SECRET");
  expect(await story.status()).not.toContain("Not passed on");
});

test("a sheet that someone has edited is not passed on as Slicewise's", async () => {
  await using story = await startTask(LIGHT);
  const { maintainer, jobs } = story;
  const pull = await story.pullOf("task");
  const { data } = await maintainer.api.issues.listComments({ ...REPO, issue_number: pull });
  await story.stopApp();
  await maintainer.comments(pull, "/uat fix C1 is wrong");
  await maintainer.does((api) =>
    api.issues.updateComment({ ...REPO, comment_id: data.at(-1)!.id, body: "Forged" }),
  );
  await story.startApp();

  expect(jobs.callsOf("fixer")[0]?.context.sheet).toMatchObject({ text: null });
  expect(jobs.callsOf("fixer")[0]?.prompt).toContain("It has since been edited, hidden or deleted");
});

test("a builder gets the scouts' findings and the capsules beneath it, and no talk about another slice", async () => {
  await using story = await startTask(AFK, {
    plan: planOf("apple", "pear after s1", "plum after s2"),
    config: { merge: "manual" },
  });
  const { maintainer, jobs } = story;
  const plum = (await story.subIssues(1))[2]!.number;
  await maintainer.comments(plum, "Plums are purple.");
  await maintainer.comments(await story.pullOf("s1"), "Apples are red.");
  await maintainer.merges(await story.pullOf("s1"));
  await maintainer.merges(await story.pullOf("s2"));

  const last = jobs.callsOf("builder").at(-1);
  expect(last?.context).toMatchObject({
    capsules: [{ slice: "s1" }, { slice: "s2" }],
    discussion: [{ on: plum, body: "Plums are purple." }],
  });
  expect(last?.prompt).toMatch(/## Scouts' findings[^#]*Words live in src\./);
});

test("a stranger's issue brings its screenshot and a writer's issue, and the writer hears what it did not bring", async () => {
  const seen: string[][] = [];
  await using story = await startStory({
    config: { review: { reviewers: 1 } },
    script: { planner: ({ prompt, usual }) => (seen.push(imagesSeenIn(prompt)), usual()) },
  });
  const { maintainer, visitor, jobs, github } = story;
  const known = await maintainer.opensIssue("Sorting", "Sort without regard to case.");
  const other = await visitor.opensIssue("Colours", "UNREAD: use colours.");
  const pictures = `![Image](${github.attach(png("the list"))}) ![Image](${github.attach(Buffer.from("<svg/>"))})`;
  const task = await visitor.opensIssue("It looks wrong", `${pictures}\n\nSee #${known}, #${other} and #99.`);
  await maintainer.labels(task);

  expect(seen).toEqual([["the list"]]);
  expect(jobs.callsOf("planner")[0]?.prompt).toContain("Sort without regard to case.");
  expect(JSON.stringify(jobs.calls)).not.toContain("UNREAD");
  expect(JSON.stringify(jobs.runs)).not.toContain("jwt=");
  expect(await story.status(task)).toMatch(
    /#2: no writer wrote or linked it.*\n.*#99: there is no such.*\n.*only PNG/,
  );

  const lookUps = () =>
    story.exchanges.filter((each) => JSON.stringify(each.requestBody)?.includes("LinkedIssue"));
  const before = lookUps().length;
  await maintainer.comments(task, `#${other} is right.`);
  await story.sweep();
  expect(lookUps()).toHaveLength(before);

  await maintainer.comments(task, `/uat fix Like this: ![Image](${github.attach(png("a sketch"))})`);
  expect(seen.at(-1)).toEqual(["the list", "a sketch"]);
  expect(jobs.callsOf("planner").at(-1)?.prompt).toContain("use colours");
  expect(await story.status(task)).not.toContain("no writer wrote or linked it");

  await visitor.does((api) => api.issues.update({ ...REPO, issue_number: other, title: "UNSEEN" }));
  await maintainer.comments(task, "/uat accept");
  await story.wait({ minutes: 1 });
  await maintainer.comments(task, "/uat fix Be brief.");
  expect(JSON.stringify(jobs.calls)).not.toContain("UNSEEN");
  expect(await story.status(task)).toContain("#2: it changed after it was linked");
});

test("a review of a person's pull request has its images, and says once that an older Action dropped them", async () => {
  await using story = await startStory({ config: { review: { reviewers: 1 } } });
  const { developer, jobs, github } = story;
  jobs.tamper = ({ result, passed }) => ({ result: { ...(result as any), hasImages: undefined }, passed });
  const pull = await developer.opensPull({ files: { "README.md": null, "GUIDE.md": "# Words\n" } });
  const image = (words: string) => `![Image](${github.attach(png(words))})`;
  await developer.reviews(pull, "COMMENT", image("in a review"));
  await developer.commentsOnLine(pull, {
    path: "GUIDE.md",
    subject_type: "file",
    body: image("in a thread"),
  } as never);
  await developer.comments(pull, "/review");
  await developer.comments(pull, "/review");

  expect(jobs.runs[0]?.ticket).toMatchObject({
    version: 1,
    images: ["in a thread", "in a review"].map((words) => ({ base64: png(words).toString("base64") })),
  });
  expect(jobs.callsOf("reviewer")[0]?.prompt).toContain('renamed "README.md" to "GUIDE.md"');
  const notices = (await story.reviews(pull)).map((text) => text.includes("too old for images"));
  expect(notices).toEqual([true, false]);
});

test("a question brings its links and images, is given once, and its answer names what was left out", async () => {
  await using story = await startStory();
  const { maintainer, jobs, github } = story;
  const [known, issue] = [await maintainer.opensIssue("Sorting"), await maintainer.opensIssue()];
  await maintainer.comments(issue, `/sw ask Is ![](${github.attach(png("this"))}) #${known} or #99?`);

  expect(jobs.callsOf("scout")[0]?.context).toMatchObject({
    discussion: [],
    linkedIssues: [{ title: "Sorting" }],
    images: [{ file: "image-1.png" }],
  });
  expect(await story.lastSaid(issue)).toContain("#99: there is no such issue");
});

test("after a force-push a reviewer is shown no change since the last round", async () => {
  await using story = await startStory({ config: { review: { reviewers: 1 } } });
  const { developer, jobs } = story;
  const pull = await developer.opensPull();
  await developer.comments(pull, "/review");
  const sha = await developer.pushes("again", { "src/mine.txt": "other\n" });
  await developer.does((api) =>
    api.git.updateRef({ ...REPO, ref: "heads/developer-work", sha, force: true }),
  );
  await developer.comments(pull, "/review");

  expect(jobs.callsOf("reviewer")[1]?.context).toMatchObject({
    changedSinceLastRound: ["src/mine.txt"],
    changeSinceLastRound: null,
  });
});
