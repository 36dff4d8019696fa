import { disarmMarkup } from "./disarm.ts";

interface Piece {
  readonly text: string;
  readonly isCode: boolean;
}

/** A longer run of backticks is not taken as a code span's delimiter, since Markdown parsers differ on it. */
const LONGEST_DELIMITER = 16;

/** Splits one line at its code spans. */
function pieces(line: string): Piece[] {
  const runs = [...line.matchAll(/`+/g)].map(({ index, 0: run }) => ({ start: index, length: run.length }));
  const later = new Map<number, number>();
  const ends = new Map<number, number | undefined>();
  for (const { start, length } of runs.toReversed()) {
    if (length <= LONGEST_DELIMITER) ends.set(start, later.get(length));
    later.set(length, start + length);
  }
  const result: Piece[] = [];
  let done = 0;
  for (const { start } of runs) {
    const end = ends.get(start);
    if (start < done || end === undefined) continue;
    result.push(
      { text: line.slice(done, start), isCode: false },
      { text: line.slice(start, end), isCode: true },
    );
    done = end;
  }
  return [...result, { text: line.slice(done), isCode: false }];
}

/** Whether every code span will surely render as code. A link, a bare URL or a table can swallow a backtick. */
export function codeSpansAreSure(text: string): boolean {
  const hasLink = text.includes("](");
  return text.split("\n").every((line) => {
    if (!line.includes("`")) return true;
    if (pieces(line).some((piece) => piece.isCode && piece.text.includes("|"))) return false;
    return !hasLink && !line.split(/[ \t]/).some((word) => word.includes("`") && /:\/\/|www\./i.test(word));
  });
}

function escapeHtml(text: string): string {
  return text.replace(/&(?=#|[a-z\d]{1,32};)/gi, "&amp;").replace(/<(?![ =])/g, "&lt;");
}

function escapeLiteral(text: string): string {
  return escapeHtml(
    text.replace(
      /\\(?![a-z\d ])|[`[\]|]|(?<! )[*~]|[*~](?! )|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/giu,
      "\\$&",
    ),
  );
}

/** Escapes one line so that it shows as typed, except that its code spans stay code. */
export function escapeInline(line: string): string {
  const sure = codeSpansAreSure(line);
  return (
    pieces(line)
      // No way of writing a pipe in code is right both in a table and outside one.
      .map(({ text, isCode }) => {
        if (!isCode || text.includes("|")) return escapeLiteral(text);
        return sure ? text : disarmMarkup(text);
      })
      .join("")
      .replace(/^(?:#(?=#*(?: |$))|>|[-+=](?=[-= ]|$))/, "\\$&")
      .replace(/^(\d+)([.)])(?= |$)/, "$1\\$2")
      .replace(/ (#+)$/, " \\$1")
  );
}

function escapeProseText(text: string): string {
  // A backslash in the text must not cancel one that is added here, or the backtick that follows.
  const doubled = text.replace(/\\+/g, (run, at: number) =>
    /^[`<&~]?$/.test(text.charAt(at + run.length)) ? run + run : run,
  );
  return escapeHtml(doubled)
    .replace(/`|~(?=~~)/g, "\\$&")
    .replaceAll("![", "!\\[")
    .replaceAll("]:", "]\\:");
}

/** Escapes a line outside any fence: emphasis, lists and links stay; HTML, images and stray backticks do not. */
export function escapeProseLine(line: string, spansAreSure: boolean): string {
  return pieces(line)
    .map(({ text, isCode }) => (isCode ? (spansAreSure ? text : disarmMarkup(text)) : escapeProseText(text)))
    .join("");
}
