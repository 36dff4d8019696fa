import { clean, GAP } from "../markdown/write/disarm.ts";
import { groupBy } from "../model/group-by.ts";
import { pathFault, quotePath } from "../model/paths.ts";
import type { Edit } from "../model/reports.ts";

/**
 * Turns an agent's edits into a patch for a person. Models miscount the lines of a diff, so code writes it, from
 * the files as they are.
 */

const CONTEXT_LINES = 3;
const MAX_PLACES = 100;
const MAX_PATCH_BYTES = 30_000;
const INVISIBLE = /\p{Default_Ignorable_Code_Point}/u;
const IN_WORDS = "Leave it out, and describe the change in words.";

/** A file's text. It is null if there is no such file, and undefined if it cannot be read as text. */
export type ReadText = (path: string) => string | null | undefined;

interface Span {
  readonly start: number;
  readonly end: number;
  readonly after: string;
}

/** A unified diff, null if there is no edit, or else the faults, each worded for the agent. */
export function patchOf(
  edits: readonly Edit[],
  read: ReadText,
): { patch: string | null } | { faults: string[] } {
  const faults: string[] = [];
  let patch = "";
  for (const [path, own] of groupBy(edits, (edit) => [edit.path])) {
    const result = pathFault(path) ?? patchForFile(path, read(path), own);
    if (typeof result === "string")
      faults.push(`The edit of ${quotePath(path)} cannot be used: it ${result}`);
    else patch += result.patch;
  }
  if (Buffer.byteLength(patch) > MAX_PATCH_BYTES)
    faults.push(`The edits come to more than ${MAX_PATCH_BYTES} bytes. Describe the larger ones in words.`);
  return faults.length > 0 ? { faults } : { patch: patch || null };
}

function patchForFile(
  path: string,
  file: ReturnType<ReadText>,
  edits: readonly Edit[],
): { patch: string } | string {
  if (file === undefined) return `is not a text file, or is too large. ${IN_WORDS}`;
  const text = withLineFeeds(file ?? "");
  const spans = spansIn(text, edits);
  if (typeof spans === "string") return spans;
  const rows = rowsOf(text, spans);
  if (rows.every(isContext)) return "changes nothing. Leave it out.";

  const isDeleted = rows.every((row) => row.startsWith("-"));
  const names = `--- ${file === null ? "/dev/null" : `a/${path}`}\n+++ ${isDeleted ? "/dev/null" : `b/${path}`}\n`;
  const patch = names + hunksOf(rows).join("");
  // A person must see all that they apply, and a stray line break could end the patch early in their shell.
  if (clean(patch) !== patch || patch.includes(GAP)) return `would show control characters. ${IN_WORDS}`;
  if (rows.some((row) => row.startsWith("+") && INVISIBLE.test(row)))
    return `would add invisible characters. ${IN_WORDS}`;
  return { patch };
}

function withLineFeeds(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** Every place that an edit replaces, in order, or else a fault. */
function spansIn(text: string, edits: readonly Edit[]): Span[] | string {
  const spans: Span[] = [];
  for (const edit of edits) {
    const [before, after] = [withLineFeeds(edit.before), withLineFeeds(edit.after)];
    if (before === "" && text !== "")
      return "has an empty `before`, but the file exists. Quote what to replace.";
    const between = before === "" ? ["", ""] : text.split(before);
    if (between.length === 1) return "has a `before` that the file does not hold. Copy it exactly.";
    if (between.length - 1 > MAX_PLACES)
      return `matches more than ${MAX_PLACES} places. Quote more of the text.`;
    let end = 0;
    for (const kept of between.slice(0, -1)) {
      const start = end + kept.length;
      end = start + before.length;
      spans.push({ start, end, after });
    }
  }
  spans.sort((a, b) => a.start - b.start);
  const overlaps = spans.some(({ start }, index) => start < (spans[index - 1]?.end ?? 0));
  return overlaps ? "overlaps another. Join the two." : spans;
}

/** Every line of the file, before and after, each behind a space, a minus or a plus. */
function rowsOf(text: string, spans: readonly Span[]): string[] {
  const blocks: string[][] = [];
  let [removed, added, at] = ["", "", 0];
  for (const { start, end, after } of [...spans, { start: text.length, end: text.length, after: "" }]) {
    for (const kept of linesOf(text.slice(at, start))) {
      [removed, added] = [removed + kept, added + kept];
      if (!kept.endsWith("\n")) continue;
      blocks.push(compare(linesOf(removed), linesOf(added)));
      [removed, added] = ["", ""];
    }
    [removed, added, at] = [removed + text.slice(start, end), added + after, end];
  }
  return [...blocks, compare(linesOf(removed), linesOf(added))].flat();
}

function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Marks two versions of some lines. What they share at either end is context. */
function compare(removed: readonly string[], added: readonly string[]): string[] {
  const shortest = Math.min(removed.length, added.length);
  let [head, tail] = [0, 0];
  while (head < shortest && removed[head] === added[head]) head++;
  while (head + tail < shortest && removed.at(-1 - tail) === added.at(-1 - tail)) tail++;
  return [
    ...removed.slice(0, head).map((line) => ` ${line}`),
    ...removed.slice(head, removed.length - tail).map((line) => `-${line}`),
    ...added.slice(head, added.length - tail).map((line) => `+${line}`),
    ...removed.slice(removed.length - tail).map((line) => ` ${line}`),
  ];
}

function isContext(row: string): boolean {
  return row.startsWith(" ");
}

function hunksOf(rows: readonly string[]): string[] {
  const hunks: { start: number; end: number }[] = [];
  for (const [index, row] of rows.entries()) {
    if (isContext(row)) continue;
    const [last, end] = [hunks.at(-1), index + 1 + CONTEXT_LINES];
    if (last && index - CONTEXT_LINES <= last.end) last.end = end;
    else hunks.push({ start: Math.max(0, index - CONTEXT_LINES), end });
  }
  return hunks.map(({ start, end }) => {
    const [earlier, own] = [rows.slice(0, start), rows.slice(start, end)];
    const range = (absent: "+" | "-"): string => {
      const count = (some: readonly string[]): number => some.filter((row) => !row.startsWith(absent)).length;
      return count(own) === 0 ? "0,0" : `${count(earlier) + 1},${count(own)}`;
    };
    const lines = own.map((row) => (row.endsWith("\n") ? row : `${row}\n\\ No newline at end of file\n`));
    return `@@ -${range("+")} +${range("-")} @@\n${lines.join("")}`;
  });
}
