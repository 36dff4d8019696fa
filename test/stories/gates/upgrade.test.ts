import { sql } from "kysely";
import { expect, test } from "vitest";
import { openDatabase } from "../../../src/store/drivers/database.ts";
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
  const db = await openDatabase(story.dataFile);
  await db.schema.alterTable("repositories").dropColumn("answers_since").execute();
  await db.schema.dropTable("base_passes").execute();
  await db.schema.dropTable("guarded_tests").execute();
  await db.schema.dropTable("held_pulls").execute();
  await sql`delete from kysely_migration where name >= '0006'`.execute(db);
  await db.destroy();
  await story.startApp();
  await developer.comments(pull, "Any news?");
  expect(await story.gate(pull)).toBe("success");

  await story.stopApp();
  await colleague.repliesByEmail(pull, QUOTING.replace("An old", "A new"));
  await story.startApp();
  expect(await openIds(story, pull)).toEqual(["B1"]);
});
