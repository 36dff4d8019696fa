/**
 * Makes untrusted text safe to post. Nothing returned here can fire a command, mention anyone, close
 * an issue or forge a marker. `maxLength` bounds the result, in UTF-16 units.
 */
import { clean, disarm, disarmCommands, GAP, head, longestHead, oneLine } from "./disarm.ts";
import { codeSpansAreSure, escapeInline, escapeProseLine } from "./escape.ts";

export { fit } from "./fit.ts";

const CUT_LINE = "…";
const CUT_LINES = "… (cut short)";

const FENCE_START = /^( *(?:(?:[-*+]|\d{1,3}[.)]) )?)(`{3,}(?![^`]*`)|~{3,})(.*)$/;

/** Fences that GitHub draws as pictures, or offers to commit. */
const ACTIVE_LANGUAGE = /^(?:mermaid|math|geojson|topojson|stl|suggestion)$/i;

/** Matches plain words with nothing to escape or disarm. Most of our own lines take this fast path. */
const MERE_WORDS = /^[a-z][a-z\d]*(?:,? \(?[a-z\d]+\)?)*$/i;

function within(text: string, maxLength: number, notice: string, render: (text: string) => string): string {
  const whole = text.length <= maxLength ? render(text) : null;
  if (whole !== null && whole.length <= maxLength) return whole;
  const cut = (start: string): string => render(start.trimEnd() + notice);
  const result = cut(longestHead(head(text, maxLength), (start) => cut(start).length <= maxLength));
  return result.length <= maxLength ? result : head(CUT_LINE, maxLength);
}

function backticksAround(text: string, least: number): string {
  let length = least;
  for (const [run] of text.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return "`".repeat(length);
}

function fence(text: string, language: string): string {
  const marks = backticksAround(text, 3);
  // GitHub reads no fence longer than 255, so a longer run inside could close ours.
  if (marks.length > 80) return fence(text.replace(/`{40}/g, `$&${GAP}`), language);
  return `${marks}${/^[\w+#.-]{1,30}$/.test(language) ? disarm(language) : ""}\n${text}\n${marks}`;
}

/** Writes a fence out afresh, closed and evenly indented, so that it is code wherever it stands. */
function refence(lines: readonly string[], indent: number, info: string): string {
  const language = info.trim().split(" ")[0] ?? "";
  const margin = new RegExp(`^ {0,${indent}}`);
  const body = lines.map((line) => line.replace(margin, "")).join("\n");
  const block = fence(body, ACTIVE_LANGUAGE.test(language) ? "" : language);
  const indented = block.replace(/^(?=.)/gm, " ".repeat(Math.min(indent, 12)));
  return indent < 4 ? indented : `\n${indented}`;
}

function renderProse(text: string): string {
  const lines = disarmCommands(disarm(text)).split("\n");
  const sure = codeSpansAreSure(text);
  const output: string[] = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index] ?? "";
    const [, indent = "", marks, info = ""] = FENCE_START.exec(line) ?? [];
    if (marks === undefined) {
      output.push(escapeProseLine(line, sure));
      continue;
    }
    const closes = (candidate: string): boolean =>
      candidate.startsWith(marks) && /^(?:`+|~+)$/.test(candidate);
    if (indent.trim() !== "") output.push(indent.trimEnd());
    const start = ++index;
    while (index < lines.length && !closes(lines[index]?.trim() ?? "")) index++;
    output.push(refence(lines.slice(start, index), indent.length, info));
  }
  return output.join("\n");
}

/** One line, for a table cell, list item, heading or link text. Code spans stay code. */
export function inline(text: string, maxLength = Infinity): string {
  if (text.length <= Math.min(maxLength, 200) && MERE_WORDS.test(text)) return text;
  return within(oneLine(text), maxLength, CUT_LINE, (line) => escapeInline(disarmCommands(disarm(line))));
}

/** Paragraphs, lists, links and code, with no HTML, images or open fence. Start it on a line of its own. */
export function prose(text: string, maxLength = Infinity): string {
  return within(clean(text).trim(), maxLength, CUT_LINES, renderProse);
}

/** An inline code span. A slash command in it is left intact for copying, since it cannot start a line. */
export function code(text: string): string {
  // Runs of spaces are kept, since they can matter in a command.
  const line = clean(text).replace(/\s+/g, (gap) => (/^ +$/.test(gap) ? gap : " "));
  const content = disarm(line.trim()).replace(/`{15}/g, `$&${GAP}`) || " ";
  const marks = backticksAround(content, 1);
  const padding = content.startsWith("`") || content.endsWith("`") ? " " : "";
  return marks + padding + content + padding + marks;
}

export function codeInTable(text: string): string {
  return code(text).replaceAll("\\|", `\\${GAP}|`).replaceAll("|", "\\|");
}

/** A fenced code block. Start it on a line of its own. */
export function fenced(text: string, language = "", maxLength = Infinity): string {
  return within(clean(text).trimEnd(), maxLength, `\n${CUT_LINES}`, (body) =>
    fence(disarmCommands(disarm(body)), language),
  );
}

/** A fenced patch. People copy from it, so the name of an absent file stays as it is. */
export function fencedPatch(patch: string): string {
  return fenced(patch, "diff").replace(
    new RegExp(String.raw`(?<=^(?:---|\+\+\+) )${GAP}(?=/dev/null$)`, "gm"),
    "",
  );
}

function renderPlain(text: string): string {
  return disarmCommands(disarm(text))
    .replace(/&(?=#|[a-z\d]{1,32};)/gi, `&${GAP}`)
    .replace(/\[(?=\s*(?:(?:skip|no)[\s_-]*[a-z]+|[a-z]+[\s_-]skip)\s*\])|\*\*\*(?=NO_CI)/gi, `$&${GAP}`)
    .replace(/^([ \t]*[a-z])(?=[a-z\d]*(?:-[a-z\d]+)+[ \t]*:)/gim, `$1${GAP}`);
}

/** One line of a check's title or a headline, which may be shown with or without Markdown. */
export function plain(text: string, maxLength = Infinity): string {
  return within(oneLine(text), maxLength, CUT_LINE, renderPlain);
}

/** A commit body, with no trailer such as `Co-authored-by` and no `[skip ci]`. */
export function plainLines(text: string, maxLength = Infinity): string {
  return within(clean(text).trim(), maxLength, CUT_LINES, renderPlain);
}
