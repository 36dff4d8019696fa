import type { Lesson } from "../ledger/events.ts";
import { code, inline } from "../markdown/write/defuse.ts";
import { blocks, bullets, inWords } from "./format.ts";

export function lessonList(lessons: readonly Lesson[]): string {
  const [first] = lessons;
  if (!first) return "";
  const lines = lessons.map(
    ({ id, text, paths }) =>
      `**${id}** ${inline(text)}${paths.length > 0 ? ` (${paths.map(code).join(", ")})` : ""}`,
  );
  return blocks(
    bullets(lines),
    `Agents are given these when they work on those paths. To remove one: \`/sw forget ${first.id}\`.`,
  );
}

export function allLessons(lessons: readonly Lesson[]): string {
  return lessons.length === 0
    ? "This repository has no lessons yet."
    : blocks("These are the lessons, newest first.", lessonList(lessons));
}

export function unknownLessons(ids: readonly string[]): string {
  return `Nothing was removed, because ${inline(inWords(ids))} ${ids.length === 1 ? "is no lesson" : "are no lessons"} here. \`/sw lessons\` lists them.`;
}
