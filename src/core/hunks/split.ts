/**
 * Splits edits into the hunks to take back. Untested lines would hide behind the tested ones beside them, so
 * added code is split again and again, at blank lines and by indentation, down to single statements.
 */

import type { Hunk } from "../../ticket/hunks.ts";
import { changesCode, type Edit, type Line } from "./edits.ts";

/** A line that closes or carries on the statement above it, at the same indent. */
const CONTINUES =
  /^(?:[)\]{}]|<\/|(?:end|fi|done|esac|else|elif|elsif|elseif|except|catch|finally|rescue|ensure|when|case|default|then|do)(?![\w.]| =))/;
const DECORATOR = /^(?:@\w|#\[)/;
/** Code that is nested deeper is taken back with what holds it. */
const MAX_DEPTH = 20;

type Lines = readonly Line[];

export interface Piece {
  readonly hunk: Hunk;
  readonly depth: number;
}

/** The hunks of all these edits. Time may run out, so the outermost come first, and the largest among those. */
export function hunksOf(edits: readonly Edit[]): Hunk[] {
  const size = ({ hunk }: Piece): number => hunk.after.count || hunk.before.count;
  return edits
    .flatMap(piecesOf)
    .sort((a, b) => a.depth - b.depth || size(b) - size(a))
    .map(({ hunk }) => hunk);
}

/** Each piece comes before those inside it. */
export function piecesOf(edit: Edit): Piece[] {
  const { hunk, added, isNewFile } = edit;
  const deletions = (groups: readonly Lines[], depth: number): Piece[] =>
    groups.flatMap((lines) => [
      { hunk: { ...hunk, before: { start: hunk.before.start, count: 0 }, after: rangeOf(lines) }, depth },
      ...(depth < MAX_DEPTH ? deletions(partsOf(lines), depth + 1) : []),
    ]);
  // Some of a new file is almost always needed, so no time is spent on the whole.
  if (isNewFile) return deletions(paragraphsOf(added), 0);
  return [{ hunk, depth: 0 }, ...(lineByLine(edit) ?? deletions(partsOf(added), 1))];
}

/** Where each line has replaced one like it, each can go back to what it was. Deleting it would show less. */
function lineByLine({ hunk, removed, added }: Edit): Piece[] | null {
  const isAligned = added.every(({ indent }, index) => indent === removed[index]?.indent);
  if (added.length < 2 || added.length !== removed.length || !isAligned) return null;
  return added.flatMap((line, index) => {
    const pair = { hunk, removed: removed.slice(index, index + 1), added: [line] };
    const own = { ...hunk, before: rangeOf(pair.removed), after: rangeOf(pair.added) };
    return changesCode(pair) ? [{ hunk: own, depth: 1 }] : [];
  });
}

/** The next smaller parts: paragraphs, or a paragraph's statements, or the paragraphs inside one statement. */
function partsOf(lines: Lines): Lines[] {
  const parts = [paragraphsOf(lines), statementsOf(lines)].find(({ length }) => length > 1);
  if (parts) return parts;
  const isInner = ({ indent }: Line): boolean => indent > (lines[0]?.indent ?? 0);
  return runsOf(lines, ([first], line) => isInner(first) && isInner(line))
    .filter(([first]) => isInner(first))
    .flatMap(paragraphsOf);
}

/** A statement of several lines stands alone. Statements of one line stay together until a gap. */
function paragraphsOf(lines: Lines): Lines[] {
  return runsOf(statementsOf(lines), (run, [line, ...more]) => {
    const [above, ...rest] = run.at(-1) ?? [];
    return more.length === 0 && rest.length === 0 && above?.number === line.number - 1;
  }).map((statements) => statements.flat());
}

function statementsOf(lines: Lines): [Line, ...Line[]][] {
  return runsOf(lines, (statement, { indent, code }) => {
    const isJoined = CONTINUES.test(code) || DECORATOR.test(statement.at(-1)?.code ?? "");
    return indent > statement[0].indent || (indent === statement[0].indent && isJoined);
  });
}

/** Cuts a list before each item that does not join the run so far. */
export function runsOf<T>(
  items: readonly T[],
  joins: (run: readonly [T, ...T[]], item: T) => boolean,
): [T, ...T[]][] {
  const runs: [T, ...T[]][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run && joins(run, item)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}

function rangeOf(lines: Lines): Hunk["after"] {
  const start = lines[0]?.number ?? 1;
  return { start, count: (lines.at(-1)?.number ?? start) - start + 1 };
}
