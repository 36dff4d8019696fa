/** Whole conversations with a bot, over several pushes. Each ends green once the faults are mended, and not before. */

import { expect, test } from "vitest";
import {
  addressed,
  CLAUDE,
  duplicates,
  freeForm,
  inline,
  NO_MORE,
  outsideDiff,
  RABBIT,
  SKIPPED,
  WORKING,
} from "../../support/bot-comments.ts";
import { type Person, REPO } from "../../support/story/person.ts";
import { startAcceptedTask, startStory, type Story } from "../../support/story/story.ts";
import { edits, GATES_ONLY, onLine, openIds } from "./acts.ts";

const [CART, STOCK] = ["src/cart.txt", "src/stock.txt"];
const files = { [CART]: "one\ntwo\n", [STOCK]: "one\ntwo\n" };

function pushes({ developer }: Story, path: string, line: string) {
  return developer.pushes("developer-work", { [path]: `one\n${line}\n` });
}

async function minimises(person: Person, comment_id: number) {
  const { node_id: id } = (await person.api.issues.getComment({ ...REPO, comment_id })).data;
  const mutation = "minimizeComment(input: { subjectId: $id, classifier: OUTDATED }) { clientMutationId }";
  await person.does((api) => api.graphql(`mutation($id: ID!) { ${mutation} }`, { id }));
}

test("a bot that uses threads", async () => {
  await using story = await startStory(GATES_ONLY);
  const { developer, maintainer } = story;
  const bot = story.as(RABBIT);
  const pull = await developer.opensPull({ files });
  const [oversold, discount] = [
    inline("Stock can go negative", "🔴 Critical"),
    inline("The discount is lost"),
  ];
  await bot.commentsOnLine(pull, onLine(1, oversold, STOCK));
  const comment_id = await bot.commentsOnLine(pull, onLine(1, discount, CART));
  await bot.reviews(pull, "REQUEST_CHANGES", "**Actionable comments posted: 2**", [
    onLine(2, inline("Name it", "🟡 Minor"), CART),
  ]);
  expect((await story.check(pull)).title).toBe("Held by 1 BLOCKER (B1) and 1 IMPORTANT (I1)");

  await developer.comments(pull, "## My answers\n\n### CRITICAL: Stock can go negative\n\nIt cannot.");
  await developer.resolves(pull, "Stock can go negative");
  await bot.does((api) => api.pulls.updateReviewComment({ ...REPO, comment_id, body: addressed(discount) }));
  expect(await openIds(story, pull), "the bot is talked round, but nothing has changed").toEqual([
    "I1",
    "M1",
  ]);

  const again = {
    title: "Two buyers can still take the last item",
    path: STOCK,
    lines: "1-2",
    level: "🔴 Critical",
  } as const;
  await bot.reviews(pull, "REQUEST_CHANGES", duplicates(again));
  await pushes(story, CART, "discount kept");
  expect(await story.check(pull)).toMatchObject({
    title: "Held by 1 BLOCKER (B1)",
    summary: expect.stringContaining(again.title),
  });

  await pushes(story, STOCK, "locked");
  expect(await story.gate(pull), "the bot has not seen the fix").toBe("failure");
  await bot.reviews(pull, "APPROVE", "");
  expect(await story.gate(pull)).toBe("success");
  await maintainer.merges(pull);
});

test("a bot that uses review bodies", async () => {
  await using story = await startStory(GATES_ONLY);
  const bot = story.as(RABBIT);
  const pull = await story.developer.opensPull({ files });
  const discount = { title: "Saved carts lose their discount", path: CART };
  const oversold = { title: "Stock can go negative", path: STOCK, level: "🔴 Critical" } as const;
  await bot.reviews(pull, "COMMENT", outsideDiff(discount, oversold));

  await pushes(story, CART, "half a fix");
  await bot.reviews(pull, "COMMENT", outsideDiff({ ...discount, title: "A restored cart has no discount" }));
  expect(await openIds(story, pull), "one is restated, and the other's file is as it was").toEqual([
    "B1",
    "I1",
  ]);

  await pushes(story, STOCK, "locked");
  await bot.comments(pull, SKIPPED);
  expect(await openIds(story, pull), "a skip is no review").toEqual(["B1", "I1"]);
  await bot.reviews(pull, "COMMENT", NO_MORE);
  expect(await openIds(story, pull)).toEqual(["I1"]);

  await pushes(story, CART, "discount kept");
  await bot.reviews(pull, "COMMENT", NO_MORE);
  expect(await story.gate(pull)).toBe("success");
  await pushes(story, STOCK, "two");
  expect((await story.check(pull)).title, "a fix is reverted").toBe("Held by 1 BLOCKER (B1)");
  await pushes(story, STOCK, "locked");
  await bot.reviews(pull, "COMMENT", NO_MORE);
  expect(await story.gate(pull)).toBe("success");
});

test("a bot that posts a new comment each round, and is waited for", async () => {
  await using story = await startStory({ config: { review: { waitFor: ["claude"] } }, hasWorkflow: false });
  const bot = story.as(CLAUDE);
  const pull = await story.developer.opensPull({ files });
  const first = await bot.comments(pull, WORKING);
  expect(await story.gate(pull)).toBe("pending");
  await edits(bot, first, freeForm("Sessions never expire", "The price is added twice"));
  expect(await openIds(story, pull)).toEqual(["B1", "B2"]);

  // Only GitHub's record of pushes tells which commit this round was about.
  await story.stopApp();
  await pushes(story, CART, "added once");
  await bot.comments(pull, "## Review\n\n### 1. CRITICAL: Session tokens still never expire");
  await pushes(story, STOCK, "expires");
  await story.startApp();
  expect(await openIds(story, pull)).toEqual(["B1"]);

  const third = await bot.comments(pull, WORKING);
  expect(await story.gate(pull)).toBe("failure");
  await edits(bot, third, freeForm());
  expect((await story.check(pull)).title).toBe("No finding holds the merge; reviewed by claude[bot]");

  await pushes(story, CART, "one more");
  await story.wait({ minutes: 59 });
  expect(await story.gate(pull)).toBe("pending");
  await story.wait({ minutes: 1 });
  expect(await story.lastSaid(pull)).toContain("claude has not reviewed the change in 60 minutes");
  expect(await story.labels(pull)).toContain("sw:needs-you");
  await story.colleague.comments(pull, "/sw waive B3 The bot is down");
  expect(await story.gate(pull)).toBe("success");
});

test("the sweep finds a minimised comment, of which no webhook tells", async () => {
  await using story = await startStory(GATES_ONLY);
  const bot = story.as(CLAUDE);
  const pull = await story.developer.opensPull({ files });
  const comment = await bot.comments(pull, freeForm("Sessions never expire"));
  await pushes(story, STOCK, "expires");
  await story.wait({ minutes: 10 });
  await story.sweep();
  await minimises(bot, comment);
  expect(await story.gate(pull)).toBe("failure");
  await story.sweep();
  expect(await story.gate(pull)).toBe("success");
});

test("a task waits for a bot too, and asks its labeller when the bot skips", async () => {
  await using story = await startAcceptedTask({ config: { review: { waitFor: ["coderabbitai"] } } });
  const bot = story.as(RABBIT);
  const pull = await story.pullOf("task");
  expect(await story.check(pull)).toMatchObject({
    state: "pending",
    title: "Waiting for coderabbitai to review the change",
  });
  await bot.comments(pull, SKIPPED);
  expect(await story.lastSaid(1)).toMatch(/@maintainer[^]*coderabbitai skipped its review[^]*\/sw waive B1/);
  await bot.reviews(pull, "COMMENT", NO_MORE);
  await story.maintainer.comments(pull, "/uat accept");
  expect((await story.pull(pull)).merged).toBe(true);
});
