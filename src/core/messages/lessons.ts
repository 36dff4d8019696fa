import type { Lesson } from "../ledger/events.ts";
import { code, inline } from "../markdown/write/defuse.ts";
import { head } from "../markdown/write/disarm.ts";
import type { Progress } from "../turn/progress.ts";
import { blocks, bullets, inWords, section } from "./format.ts";

const SETBACKS = {
  request: "a maintainer had asked for this",
  finding: "this finding was still open",
  verification: "verification still failed",
  attempt: "an agent's last attempt had failed",
} as const;

export interface Setback {
  readonly kind: keyof typeof SETBACKS;
  readonly text: string;
}

/** A lesson is stored as plain text, and defused when it is shown. */
export function lessonOfGivingUp(task: number, { kind, text }: Setback): string {
  return `When task ${task} was given up, ${SETBACKS[kind]}: ${head(text, 400)}`;
}

/** Adds what a stopped task leaves behind to its status. */
export function withLessons(stopped: Progress, lessons: readonly Lesson[], followUp?: number): Progress {
  if (lessons.length === 0 && followUp === undefined) return stopped;
  const note = blocks(
    stopped.note,
    followUp !== undefined && `What was deferred is in #${followUp}.`,
    section("Lessons for later tasks", lessonList(lessons)),
  );
  return { ...stopped, note };
}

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
