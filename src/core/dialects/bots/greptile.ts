import { firstBold, foldTitles, type Line } from "../../markdown/read/line.ts";
import { markOf, readLabel } from "../general/labels.ts";
import { leadLength, withoutLead } from "../general/ornament.ts";
import type { Rules } from "../general/vocabulary.ts";
import {
  badges,
  firstText,
  levelOf,
  type Levels,
  linesBefore,
  markerLines,
  PRIORITIES,
  titleAt,
} from "../markers.ts";
import { atLines, type Comment, type Dialect, finding, type Mark } from "../reading.ts";

const OUTSIDE_DIFF = /^\P{L}*Comments Outside Diff\b/iu;
const NO_THREAD = /^\P{L}*(?:Comments Outside Diff|Additional Comments)\b/iu;
const OLD_PREFIXES: Levels = { logic: "IMPORTANT", syntax: "IMPORTANT", style: "MINOR" };

/** A summary's findings that have no thread. The rest of a summary only repeats what is posted inline. */
function threadless(lines: readonly Line[], fold: RegExp): Line[] {
  let inside = false;
  return lines.filter((line) => {
    if (line.comments.includes("greptile_failed_comments")) inside = true;
    if (line.comments.includes("/greptile_failed_comments")) inside = false;
    return inside || foldTitles(line).some((title) => fold.test(title));
  });
}

function readOldPrefix(line: Line | undefined): Mark[] {
  const [prefix = "", word] = /^(\w+): /.exec(line?.prose ?? "") ?? [];
  const severity = levelOf(OLD_PREFIXES, word);
  return line && severity
    ? [finding(line, severity, line.text.slice(prefix.length), `Greptile's ${word} prefix`)]
    : [];
}

/** A repository's instructions can make Greptile open with a bold label of its own choice. */
function readBoldLabel(line: Line | undefined, rules: Rules): Mark[] {
  const bold = line && firstBold(line);
  if (!line || !bold || (line.bold[0]?.start ?? 0) > leadLength(line.prose)) return [];
  const label = readLabel(line, rules);
  if (label?.severity && label.use === "anywhere")
    return [markOf(line, { ...label, text: label.text || bold }, rules)];
  return /^critical (?!path|section)/i.test(withoutLead(bold))
    ? [finding(line, "BLOCKER", line.text, "Greptile opens with the word Critical")]
    : [];
}

function readUnbadged(line: Line | undefined, rules: Rules): Mark[] {
  const prefixed = readOldPrefix(line);
  return prefixed.length > 0 || rules.isLegacy ? prefixed : readBoldLabel(line, rules);
}

function readBadge(lines: readonly Line[], index: number, path: string | undefined): Mark[] {
  const line = lines[index];
  const [badge] = line ? badges(line, PRIORITIES) : [];
  if (!line || !badge) return [];
  return [finding(line, badge.severity, titleAt(lines, index), `Greptile's ${badge.alt} badge`, path)];
}

/** An entry with no thread starts with its file, in bold or as a numbered item. */
function placeOf(line: Line): RegExpExecArray | null {
  const isEntry = line.bold[0]?.start === 0 || (line.item?.lead === line && line.item.depth === 1);
  const code = isEntry ? /^(`+)(?:$|, lines? \d)/.exec(line.prose)?.[1] : undefined;
  if (code === undefined || (line.item && line.bold.length === 0 && line.prose === code)) return null;
  return /^([^\s:,]+)(?::|, lines? )?(.*)/.exec(line.text.slice(0, 300));
}

/** The entries that have no badge. One with no label either is listed, as the mildest. */
function readUnbadgedEntries(lines: readonly Line[], rules: Rules): Mark[] {
  return lines.flatMap((line, index) => {
    const [, path, range] = placeOf(line) ?? [];
    const text = lines
      .slice(index + 1, index + 4)
      .find((below) => below.text !== "" || below.images.length > 0);
    if (!path || !text || placeOf(text) || [line, text].some((one) => badges(one, PRIORITIES).length > 0))
      return [];
    const unrated = finding(
      text,
      "MINOR",
      text.bold[0]?.start === 0 ? firstBold(text) : text.text,
      "Greptile lists it with no level",
    );
    const [mark = unrated] = readUnbadged(text, rules);
    return ["severity" in mark ? atLines({ ...mark, path }, range) : mark];
  });
}

function readSummary({ lines: shown, rules }: Comment): Mark[] {
  const lines = threadless(shown, rules.isLegacy ? OUTSIDE_DIFF : NO_THREAD);
  const badged = lines.flatMap((line, index) => {
    if (line.images.length === 0) return [];
    const above = firstText(linesBefore(lines, index));
    const path = /^(\S+), lines? \d/.exec(above?.text.slice(0, 300) ?? "")?.[1];
    return readBadge(lines, index, path ?? (above && !rules.isLegacy ? placeOf(above)?.[1] : undefined));
  });
  return rules.isLegacy ? badged : [...badged, ...readUnbadgedEntries(lines, rules)];
}

export const greptile: Dialect = {
  name: "greptile",
  logins: ["greptile-apps[bot]"],
  read(comment) {
    if (comment.kind !== "inline") return readSummary(comment);
    const { lines, rules } = comment;
    const [marked] = markerLines(comment, (line) => badges(line, PRIORITIES).length > 0);
    return marked ? readBadge(lines, marked[1], undefined) : readUnbadged(firstText(lines), rules);
  },
};
