import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { page } from "./catalogue.ts";
import { TOPICS } from "./topics.ts";

/** These hold layout, and no wording that the others' snapshots do not show. */
const LAYOUT = ["format.ts", "pull-body.ts", "room.ts"];
const files = readdirSync(new URL("../../../src/core/messages", import.meta.url));

test.each(Object.entries(TOPICS))("what is said about %s", async (topic, chapters) => {
  const text = page(chapters);
  expect(text).not.toMatch(/undefined|\bnull\b|NaN|\[object|and … and/);
  await expect(text).toMatchFileSnapshot(`snapshots/${topic}.md`);
});

test.each(files.filter((file) => !LAYOUT.includes(file)))("every export of %s has a sample", async (file) => {
  const module = await import(`../../../src/core/messages/${file.replace(/\.ts$/, "")}.ts`);
  const chapter = Object.values(TOPICS)
    .flat()
    .find((candidate) => candidate.module === module);
  const missing = Object.keys(module).filter((name) => !chapter?.samples.get(name)?.length);
  expect(missing, "add them to topics.ts").toEqual([]);
});
