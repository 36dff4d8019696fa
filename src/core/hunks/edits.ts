/** Reads a diff's changes to source as edits: runs of changed lines, with no unchanged line among them. */

import type { Hunk } from "../../ticket/hunks.ts";
import { isSource } from "../change/source.ts";
import type { Config } from "../config/schema.ts";
import type { Diff, DiffFile } from "../model/facts.ts";
import { codeOf, commentMarkOf } from "./comments.ts";

const LFS_POINTER = /^.oid sha256:[0-9a-f]{64}$/m;
/** Fewer lines than this may be found elsewhere by chance. */
const SHORTEST_MOVE = 3;

/** A line that holds code. */
export interface Line {
  readonly number: number;
  readonly indent: number;
  readonly code: string;
  /** The line above and the line below, which tell this one from others like it. */
  readonly neighbours: string;
}

export interface Edit {
  readonly hunk: Hunk;
  readonly removed: readonly Line[];
  readonly added: readonly Line[];
  readonly isNewFile: boolean;
}

/** Leaves out what changes no code: comments, blank lines, spacing, and the place that lines have moved from. */
export function editsOf({ files }: Diff, config: Pick<Config, "generated">): Edit[] {
  const edits = files.filter((file) => isSourceText(file, config)).flatMap(editsIn);
  const added = new Set(edits.flatMap((edit) => edit.added.map(({ code }) => code)));
  const isMovedAway = ({ removed, added: own }: Edit): boolean =>
    own.length === 0 && removed.length >= SHORTEST_MOVE && removed.every(({ code }) => added.has(code));
  return edits.filter((edit) => changesCode(edit) && !isMovedAway(edit));
}

/** The changed source files whose lines GitHub does not list, since they are too large or too many. */
export function unlistedIn({ files }: Diff, config: Pick<Config, "generated">): DiffFile[] {
  return files.filter((file) => file.patch === null && file.lines !== 0 && isSourceText(file, config));
}

export function changesCode({ hunk, removed, added }: Omit<Edit, "isNewFile">): boolean {
  // Indentation has meaning in Python and YAML.
  const keepsIndent = commentMarkOf(hunk.path) === "#";
  const textOf = (lines: readonly Line[]): string =>
    lines.map(({ indent, code }) => (keepsIndent ? `${indent} ${code}` : code)).join("\n");
  return textOf(removed) !== textOf(added);
}

function isSourceText(
  { path, before, after, patch, renamed }: DiffFile,
  config: Pick<Config, "generated">,
): boolean {
  const isPlainFile = [before, after].every((entry) => !entry || entry.mode.startsWith("100"));
  const hasMovedAway = renamed !== null && "to" in renamed;
  return isPlainFile && !hasMovedAway && !LFS_POINTER.test(patch ?? "") && isSource(path, config);
}

export function editsIn({ path, before: was, patch, renamed }: DiffFile): Edit[] {
  const paths = { path, basePath: renamed && "from" in renamed ? renamed.from : path };
  const isNewFile = was === null && renamed === null;
  return (patch ?? "").split(/(?:^|\n)(?=@@ )/).flatMap((section) => {
    const [header = "", ...all] = section.split("\n");
    const [, oldStart, newStart] = /^@@ -(\d+)(?:,\d+)? \+(\d+)/.exec(header) ?? [];
    const rows = all.filter((row) => !row.startsWith("\\"));
    // An empty file's range starts at 0.
    const at = { before: Number(oldStart) || 1, after: Number(newStart) || 1 };
    const [old, fresh] = [sideOf(rows, "+", at.before, path), sideOf(rows, "-", at.after, path)];

    const signs = rows.map((row) => row[0] ?? " ").join("");
    return [...signs.matchAll(/( *)(?=[-+])(-*)(\+*)/g)].map(([, same = "", minus = "", plus = ""]) => {
      const before = { start: at.before + same.length, count: minus.length };
      const after = { start: at.after + same.length, count: plus.length };
      [at.before, at.after] = [before.start + before.count, after.start + after.count];
      return {
        hunk: { ...paths, before, after },
        removed: within(old, before),
        added: within(fresh, after),
        isNewFile,
      };
    });
  });
}

/** The code on one side of a patch's section, which is every row that lacks the other side's sign. */
function sideOf(rows: readonly string[], otherSign: string, start: number, path: string): Line[] {
  const texts = rows.filter((row) => !row.startsWith(otherSign)).map((row) => row.slice(1));
  return codeOf(texts, commentMarkOf(path), start === 1).flatMap((code, index) => {
    const neighbours = [index - 1, index + 1].map((other) => texts[other]?.trim() ?? "").join("\n");
    return code ? [{ number: start + index, indent: texts[index]?.search(/\S/) ?? 0, code, neighbours }] : [];
  });
}

export function within(lines: readonly Line[], { start, count }: Hunk["after"]): Line[] {
  return lines.filter(({ number }) => number >= start && number < start + count);
}
