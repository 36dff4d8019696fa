import { expect, test } from "vitest";
import { takeBackFrom } from "../../support/older-store.ts";
import { startStory } from "../../support/story/story.ts";
import { GATES_ONLY, openIds } from "./acts.ts";

const QUOTING =
  "Fine by me.\n\nOn Mon, Jan 5, 2026 at 9:14 AM someone <a@b.test> wrote:\n\nBLOCKER: An old one";

test("an e-mail from before the upgrade turns no gate red, and the same from a later outage does", async () => {
  await using story = await startStory(GATES_ONLY);
  const { developer, colleague } = story;
  const pull = await developer.opensPull();
  await story.stopApp();
  await colleague.repliesByEmail(pull, QUOTING);
  await takeBackFrom("0006", story.dataFile);
  await story.startApp();
  await developer.comments(pull, "Any news?");
  expect(await story.gate(pull)).toBe("success");

  await story.stopApp();
  await colleague.repliesByEmail(pull, QUOTING.replace("An old", "A new"));
  await story.startApp();
  expect(await openIds(story, pull)).toEqual(["B1"]);
});
