/** Lays text out for a terminal of 80 columns. Every text passes through `oneLine` here. */

import { oneLine, paint } from "../support/terminal.ts";

export const WIDTH = 80;

const GAP = "  ";
const GRAPHEMES = new Intl.Segmenter();
const WIDE =
  /[\p{Emoji_Presentation}\uFE0F\u1100-\u115F\u2E80-\uA4CF\uAC00-\uD7A3\uFF01-\uFF60\u{20000}-\u{3FFFD}]/u;

/** Cuts a text to a number of columns, of which an emoji or an East Asian letter takes two. */
export function cut(text: string, columns: number): string {
  const whole = oneLine(text);
  let [kept, used] = ["", 0];
  for (const { segment } of GRAPHEMES.segment(whole)) {
    used += WIDE.test(segment) ? 2 : 1;
    if (used > columns) return `${kept.trimEnd()}…`;
    if (used < columns) kept += segment;
  }
  return whole;
}

/** Breaks a text between words. Its later lines are indented as far as `lead` is long. */
export function wrap(text: string, lead = ""): string {
  const lines: string[] = [];
  for (const word of oneLine(text).split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && lead.length + last.length + word.length < WIDTH)
      lines.splice(-1, 1, `${last} ${word}`);
    else lines.push(word);
  }
  return (lead + lines.join(`\n${" ".repeat(lead.length)}`)).trimEnd();
}

/** A table of names and figures. The names give way if it is too wide. */
export function table(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  const all = [headings, ...rows];
  const [names = 0, ...figures] = headings.map((_, index) =>
    Math.max(...all.map((row) => row[index]?.length ?? 0)),
  );
  const room = Math.min(names, WIDTH - figures.reduce((sum, width) => sum + GAP.length + width, GAP.length));
  const lines = all.map(([name = "", ...cells]) =>
    [
      "",
      cut(name, room).padEnd(room),
      ...cells.map((cell, index) => cell.padStart(figures[index] ?? 0)),
    ].join(GAP),
  );
  return lines.map((line, index) => (index === 0 ? paint(line, "quiet") : line)).join("\n");
}

/** A heading and its lines, or nothing if there are none. */
export function section(heading: string, parts: readonly (string | false)[]): string | false {
  const lines = parts.filter(Boolean);
  return lines.length > 0 && [paint(heading, "heading"), ...lines].join("\n");
}
