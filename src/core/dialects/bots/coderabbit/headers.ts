/** What CodeRabbit's threads and the entries of its summaries have in common. */
import { firstBold, type Line } from "../../../markdown/read/line.ts";
import type { Severity } from "../../../model/severity.ts";
import { isClosingLine } from "../../fixes.ts";
import type { Rules } from "../../general/vocabulary.ts";
import { firstText, levelOf, type Levels } from "../../markers.ts";

export const LEVELS: Levels = { critical: "BLOCKER", major: "IMPORTANT", minor: "MINOR", trivial: "MINOR" };
/** Older CodeRabbit headers have no severity, and name only one of these kinds. */
export const OLD_KINDS: Levels = {
  "potential issue": "IMPORTANT",
  "refactor suggestion": "MINOR",
  nitpick: "MINOR",
};

export interface Header {
  readonly severity: Severity;
  readonly why: string;
}

export function readHeader(prose: string, levels: Levels, { isLegacy }: Rules): Header | undefined {
  const cells = prose
    .split(isLegacy ? "|" : /[|·]/, 8)
    .map((cell) => (isLegacy ? cell.trim() : cell.trim().replace(/ \(assertive\)|\*\*$/, "")))
    .map((cell) => /^[^\p{L}`]*([a-z][a-z ]*)_?$/iu.exec(cell)?.[1]);
  const cell = cells.find((name) => levelOf(levels, name));
  const severity = levelOf(levels, cell);
  return severity && { severity, why: `CodeRabbit's header says ${cell}` };
}

export function isAddressed(line: Line, { isLegacy }: Rules): boolean {
  return /^✅\s*Addressed in commits? /.test(line.prose) || (!isLegacy && isClosingLine(line));
}

/** The bold title under a header. A folded analysis may come between them. */
export function titleBelow(header: Line, below: readonly Line[]): string | undefined {
  const beside = below.filter((line) => line.fold === header.fold);
  const bold = beside.find((line) => line.bold[0]?.start === 0);
  return bold ? firstBold(bold) : firstText(beside)?.text;
}
