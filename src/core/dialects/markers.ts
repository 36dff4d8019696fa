/** Small tools for finding bots' markers. */
import { firstBold, type Line } from "../markdown/read/line.ts";
import type { Severity } from "../model/severity.ts";
import type { Comment } from "./reading.ts";

export type Levels = Readonly<Record<string, Severity>>;

export const PRIORITIES: Levels = { p0: "BLOCKER", p1: "IMPORTANT", p2: "MINOR", p3: "MINOR" };
export const HIGH_TO_LOW: Levels = { critical: "BLOCKER", high: "IMPORTANT", medium: "MINOR", low: "MINOR" };

/** How far from its marker a title or a path is looked for, in lines. */
const NEARBY = 60;

export function levelOf(levels: Levels, word: string | undefined): Severity | undefined {
  const key = word?.trim().toLowerCase() ?? "";
  return Object.hasOwn(levels, key) ? levels[key] : undefined;
}

export interface Badge {
  readonly alt: string;
  readonly severity: Severity;
}

/** The images whose alt text is a level, once `trim` is taken out of it. */
export function badges(line: Line, levels: Levels, trim = /^/): Badge[] {
  return line.images.flatMap((alt) => {
    const severity = levelOf(levels, alt.replace(trim, ""));
    return severity ? [{ alt, severity }] : [];
  });
}

export function firstText(lines: readonly Line[]): Line | undefined {
  return lines.find((line) => line.text !== "");
}

export function linesAfter(lines: readonly Line[], index: number): readonly Line[] {
  return lines.slice(index + 1, index + 1 + NEARBY);
}

/** The nearby lines before `index`, nearest first. */
export function linesBefore(lines: readonly Line[], index: number): readonly Line[] {
  return lines.slice(Math.max(0, index - NEARBY), index).toReversed();
}

/** The title that stands with a badge: on its line, or else on the next. */
export function titleAt(lines: readonly Line[], index: number): string | undefined {
  const line = firstText([...lines.slice(index, index + 1), ...linesAfter(lines, index)]);
  return line && (line.bold[0]?.start === 0 ? firstBold(line) : line.text);
}

export function permalinkPath(address: string | undefined): string | undefined {
  return /^https:\/\/[^/\s]+\/[^/\s]+\/[^/\s]+\/blob\/\w+\/([^#\s]+)/.exec(address ?? "")?.[1];
}

export function hasComment(lines: readonly Line[], pattern: RegExp): boolean {
  return lines.some((line) => line.comments.some((comment) => pattern.test(comment)));
}

/**
 * The marker lines with their indexes. An inline comment is one finding, so only its first unfolded marker
 * counts.
 */
export function markerLines({ kind, lines }: Comment, isMarker: (line: Line) => boolean): [Line, number][] {
  const marked = lines.flatMap((line, index): [Line, number][] => (isMarker(line) ? [[line, index]] : []));
  if (kind !== "inline") return marked;
  return marked.filter(([line]) => !line.fold || line.fold.summary === line).slice(0, 1);
}
