import { rm } from "node:fs/promises";
import { expect, test } from "vitest";
import { openDatabase } from "../../../src/store/drivers/database.ts";
import { REPO } from "../../support/story/person.ts";
import { startStory } from "../../support/story/story.ts";
import { deletes, GATES_ONLY } from "../gates/acts.ts";

test.for([
  { move: "a push", wasDamaged: true },
  { move: "putting the branch back", wasDamaged: false },
  { move: "putting the branch back", wasDamaged: true },
])(
  "a new store keeps a finding after $move (damage seen first: $wasDamaged)",
  async ({ move, wasDamaged }) => {
    await using story = await startStory(GATES_ONLY);
    const { developer, colleague } = story;
    const pull = await developer.opensPull();
    const { sha } = (await story.pull(pull)).head;
    if (move !== "a push") await developer.pushes("developer-work", { "src/other.txt": "other\n" });
    await deletes(developer, await colleague.comments(pull, "BLOCKER: This loses data"));

    await story.stopApp();
    if (wasDamaged) {
      const db = await openDatabase(story.dataFile);
      await db.updateTable("ledger").set({ event: "\0\0" }).execute();
      await db.destroy();
      await story.startApp();
    }
    await (move === "a push"
      ? developer.pushes("developer-work", { "src/other.txt": "other\n" })
      : developer.does((api) =>
          api.git.updateRef({ ...REPO, ref: "heads/developer-work", sha, force: true }),
        ));
    expect((await story.check(pull)).title.includes("damaged")).toBe(wasDamaged);

    await story.stopApp();
    story.errors.splice(0);
    await rm(story.dataFile);
    await story.startApp();
    expect((await story.check(pull)).title).toBe("Held by 1 BLOCKER (B1)");
    await developer.comments(pull, "Any news?");
    expect(await story.said(pull)).toEqual([expect.stringContaining("lost some of its records")]);
  },
);
