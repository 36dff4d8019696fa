import { expect, test } from "vitest";
import { CLAUDE, freeForm, inline, SKIPPED, WORKING } from "../../support/bot-comments.ts";
import { Conversation } from "./conversation.ts";

const WAITING = "Waiting for claude to review the change";
const REVIEWED = "No finding holds the merge; reviewed by claude[bot]";
const CHANGE = { "src/a.ts": "changed" };

const start = () => new Conversation({ review: { waitFor: ["claude"] } });

test.each<[string, (talk: Conversation) => unknown, string]>([
  ["nothing", () => {}, WAITING],
  ["a review", (talk) => talk.reviews(CLAUDE, "Looks fine."), REVIEWED],
  ["a review in a comment", (talk) => talk.comments(CLAUDE, freeForm()), REVIEWED],
  ["a thread alone", (talk) => talk.reviews(CLAUDE, "", ["Why one?"]), REVIEWED],
  ["a notice that it is at work", (talk) => talk.comments(CLAUDE, WORKING), WAITING],
  [
    "that notice, and a first thread",
    (talk) => [talk.comments(CLAUDE, WORKING), talk.reviews(CLAUDE, "", ["Why one?"])],
    WAITING,
  ],
  ["that notice, made a review", (talk) => talk.edits(talk.comments(CLAUDE, WORKING), freeForm()), REVIEWED],
  [
    "that notice, made a review by a person",
    (talk) => talk.edits(talk.comments(CLAUDE, WORKING), freeForm(), "developer"),
    WAITING,
  ],
  ["an answer to a question", (talk) => talk.comments(CLAUDE, "It sorts the list."), WAITING],
  ["a review by a person of its name", (talk) => talk.reviews("claude", "Looks fine."), WAITING],
  [
    "a review of an earlier commit",
    (talk) => [talk.reviews(CLAUDE, "Looks fine."), talk.push(CHANGE)],
    WAITING,
  ],
  [
    "a review that began on an earlier commit",
    (talk) => {
      const id = talk.comments(CLAUDE, WORKING);
      talk.push(CHANGE);
      talk.edits(id, freeForm());
    },
    WAITING,
  ],
  [
    "a comment that links to an earlier commit",
    (talk) => {
      const { head } = talk.scene.pull;
      talk.push(CHANGE);
      talk.comments(CLAUDE, `${freeForm()}\n\nhttps://github.test/acme/app/commit/${head}`);
    },
    WAITING,
  ],
  ...(
    [
      ["**Reviewed commit:** `1111111111`", WAITING],
      ["We reviewed changes in <code>0a1b2c3...1111111</code>", WAITING],
      ["Last reviewed commit: 0a1b2c3", WAITING],
      ["**Reviewed commit:** `2222222222`", REVIEWED],
      ["The cache came with 1111111.", REVIEWED],
    ] as const
  ).map(([line, title]): [string, (talk: Conversation) => unknown, string] => [
    `a second push, and a comment with "${line}"`,
    (talk) => [talk.push(CHANGE), talk.comments(CLAUDE, `${freeForm()}\n\n${line}`)],
    title,
  ]),
  [
    "a comment and then a push, seen at once",
    (talk) => {
      talk.isDown = true;
      talk.comments(CLAUDE, freeForm());
      talk.push(CHANGE);
      talk.isDown = false;
      talk.look();
    },
    WAITING,
  ],
  [
    "a push and then a comment, seen at once",
    (talk) => {
      talk.isDown = true;
      talk.push(CHANGE);
      talk.isDown = false;
      talk.comments(CLAUDE, freeForm());
    },
    REVIEWED,
  ],
  [
    "a review against another base",
    (talk) => {
      talk.reviews(CLAUDE, "Looks fine.");
      talk.scene.setPull({ baseBranch: "release" });
      talk.look();
    },
    WAITING,
  ],
  ["a skip on an earlier commit", (talk) => [talk.comments(CLAUDE, SKIPPED), talk.push(CHANGE)], WAITING],
])("after %s from an awaited bot", (_name, play, title) => {
  const talk = start();
  play(talk);
  expect(talk.gate).toMatchObject({ title, state: title === WAITING ? "pending" : "success" });
});

test("a push that leaves the change alone keeps the review", () => {
  const talk = start();
  talk.reviews(CLAUDE, "Looks fine.");
  talk.push({});
  expect(talk.gate.state).toBe("success");
});

test.each<[string, (talk: Conversation) => unknown]>([
  ["skipped its review", (talk) => talk.comments(CLAUDE, SKIPPED)],
  ["is out of quota", (talk) => talk.reviews(CLAUDE, "Rate limit exceeded. Please wait 20 minutes.")],
  ["has not reviewed the change in 60 minutes", (talk) => talk.waits(60)],
  ["has not finished its review in 60 minutes", (talk) => [talk.comments(CLAUDE, WORKING), talk.waits(60)]],
])("a person is asked once if the bot %s, and its review ends that", (why, play) => {
  const talk = start();
  play(talk);
  talk.waits(1);
  expect(talk.gate.title).toBe("Held by 1 BLOCKER (B1)");
  expect(talk.said).toEqual([expect.stringMatching(new RegExp(`^@developer .*claude ${why}.*/sw waive B1`))]);
  talk.comments(CLAUDE, freeForm());
  expect(talk.gate.title).toBe(REVIEWED);
});

test.each([
  [false, "a writer can comment `/sw waive B1"],
  [true, "a second person can comment `/sw waive B1"],
])("the author is told who can go on without the bot (secondPerson: %j)", (secondPerson, advice) => {
  const talk = new Conversation({ review: { waitFor: ["claude"] }, gate: { secondPerson } }, "visitor");
  talk.waits(60);
  expect(talk.said).toEqual([expect.stringContaining(advice)]);
});

test("a waiver goes on without the bot, for that change alone", () => {
  const talk = start();
  talk.waits(60);
  talk.comments("colleague", "/sw waive B1 The bot is down");
  talk.push({});
  expect(talk.gate.state).toBe("success");
  talk.push(CHANGE);
  expect(talk.gate.title).toBe(WAITING);
});

test("a draft asks nobody, and its skip is forgotten when it is ready", () => {
  const talk = start();
  talk.scene.setPull({ isDraft: true });
  talk.comments(CLAUDE, "Draft PR not reviewed");
  talk.waits(120);
  talk.scene.setPull({ isDraft: false, readyAt: talk.scene.now });
  talk.waits(1);
  expect([talk.gate.title, talk.said]).toEqual([WAITING, []]);
});

test("an awaited bot's findings count, though it is in no other list", () => {
  const talk = new Conversation({ review: { bots: [], waitFor: ["coderabbitai"] } });
  talk.reviews("coderabbitai[bot]", "", [inline("The file is never closed")]);
  expect(talk.open).toEqual(["I1"]);
});

test("with no key the gate does not wait, but says that a bot is at work", () => {
  const talk = new Conversation();
  talk.comments(CLAUDE, WORKING);
  expect(talk.gate).toMatchObject({
    state: "success",
    summary: expect.stringContaining("is still reviewing"),
  });
});
