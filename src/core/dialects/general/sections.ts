import type { Item, Line } from "../../markdown/read/line.ts";
import { isAtLeast, type Severity } from "../../model/severity.ts";
import { finding, type Mark, noFinding } from "../reading.ts";
import { isCount, opensWithNone, reportsNone, saysFixed, saysNothing } from "./emptiness.ts";
import { markOf, readField, readLabel, readPlainLabel } from "./labels.ts";
import { labelAt, lineOf, readBugLine, readLine } from "./lines.ts";
import { withoutLead } from "./ornament.ts";
import { outline, type Part, RANK, type Section } from "./outline.ts";
import { withoutSettled } from "./settled.ts";
import { ONLY_COUNTS, readTable } from "./tables.ts";
import { type Cover, Tally } from "./tally.ts";
import type { Label, Rules } from "./vocabulary.ts";

/** The severity that a section gives to its entries. */
interface Given {
  readonly severity: Severity;
  readonly why: string;
}

/** A bullet or number that Markdown did not take for a list. */
const TYPED_BULLET = /^(?:[•◦‣·*+-]|\d{1,9}[.)])\s/;

function isEmpty(line: Line, rules: Rules): boolean {
  if (line.hidden === "code") return false;
  const words = line.prose.replace(TYPED_BULLET, "").replace(/^\[ \]/, "");
  return (
    line.images.length === 0 && (reportsNone(words, rules) || isCount(words, rules.words) || saysFixed(words))
  );
}

function isSubHeading(part: Part, parent: Section): part is Section {
  return part.kind === "section" && !part.title.item && part.rank > parent.rank && part.rank !== RANK.line;
}

function startsItem(line: Line | undefined, section: Section): line is Line {
  if (!line || line.hidden === "code") return false;
  return line.item === section.title.item ? TYPED_BULLET.test(line.prose) : line.item?.lead === line;
}

function hasEntries(parts: readonly Part[], section: Section): boolean {
  return parts.some((part) => isSubHeading(part, section) || startsItem(lineOf(part), section));
}

/** A section's parts, with any fold or bold line that only groups its entries flattened away. */
function contentsOf(section: Section, rules: Rules, parts: readonly Part[] = section.parts): readonly Part[] {
  if (hasEntries(parts, section)) return parts;
  return parts.flatMap((part) => {
    const groups =
      part.kind === "section" && part.topic.kind === "unknown" && !readLabel(part.title, rules)?.text;
    if (!groups || (part.rank !== RANK.summary && part.rank !== RANK.line)) return [part];
    const inner = contentsOf(section, rules, part.parts);
    const first = lineOf(inner[0]);
    return first && isEmpty(first, rules) ? inner : [{ kind: "line", line: part.title } as const, ...inner];
  });
}

function readParts(tally: Tally, parts: readonly Part[], section: Section | null, cover: Cover): void {
  parts.forEach((_, index) => readPart(tally, parts, index, section, cover));
}

function readPart(
  tally: Tally,
  parts: readonly Part[],
  index: number,
  section: Section | null,
  cover: Cover,
): void {
  const part = parts[index];
  if (part?.kind === "section") readSection(tally, part, cover);
  else if (part?.kind === "table")
    for (const mark of readTable(part.cells, tally.rules.words)) tally.add(mark, cover);
  else readLine(tally, parts, index, section, cover);
}

function readSubHeading(tally: Tally, section: Section, given: Given, cover: Cover): void {
  const { title, topic, parts } = section;
  if (topic.kind !== "unknown" || readLabel(title, tally.rules)?.text)
    return readSection(tally, section, cover);
  if (title.opensStruck) return;
  const only = parts.length === 1 ? lineOf(parts[0]) : undefined;
  const empty =
    saysNothing(withoutLead(title.prose), tally.rules.words) ||
    (only && saysNothing(only.prose, tally.rules.words) && !only.hidden && only.text !== "");
  const below = empty
    ? cover
    : tally.add(finding(title, given.severity, withoutLead(title.text), given.why), cover);
  readParts(tally, parts, section, below);
}

function readItems(tally: Tally, parts: readonly Part[], section: Section, given: Given, cover: Cover): void {
  const seen = new Set<Item>();
  const before = tally.marks.length;
  parts.forEach((part, index) => {
    const line = lineOf(part);
    const nested = line?.item?.parent && seen.has(line.item.parent);
    if (line?.item && line.item !== section.title.item) seen.add(line.item);
    const counted = cover ?? (tally.marks.length > before ? given.severity : null);
    if (nested || !startsItem(line, section) || line.hidden) {
      return readPart(tally, parts, index, section, line && readField(line, tally.rules) ? counted : cover);
    }
    const label = labelAt(parts, index, tally.rules);
    if (label) tally.addLine(line, markOf(line, label, tally.rules), cover, true);
    else if (!isEmpty(line, tally.rules))
      tally.addLine(line, finding(line, given.severity, withoutLead(line.text), given.why), cover, true);
  });
}

/** Where a section's own text starts: past any field, and past paragraphs that have a milder label. */
function startOfText(parts: readonly Part[], given: Given, rules: Rules): number {
  let inRemark = false;
  return parts.findIndex((part, index) => {
    const line = lineOf(part);
    if (!line) return true;
    const label = labelAt(parts, index, rules);
    if (label)
      inRemark = !introducesText(label) && !(label.severity && isAtLeast(label.severity, given.severity));
    else if (line.opensParagraph) inRemark = false;
    return !inRemark && !readField(line, rules) && (line.text !== "" || line.images.length > 0);
  });
}

/** Whether a label only introduces the text, as `Issue:` does, and so leaves the section's severity alone. */
function introducesText(label: Label): boolean {
  return /^issue$/i.test(label.typed);
}

/** Whether a part lists findings of this severity or worse, which the text before it then only introduces. */
function listsAtLeast(part: Part, given: Given): boolean {
  if (part.kind !== "section" || part.topic.kind !== "severity") return false;
  return isAtLeast(part.topic.severity, given.severity) && hasEntries(part.parts, part);
}

/** With no sub-headings and no list, a section is one finding, unless a label or a table speaks for it. */
function readWhole(tally: Tally, parts: readonly Part[], section: Section, given: Given, cover: Cover): void {
  const start = startOfText(parts, given, tally.rules);
  const first = lineOf(parts[start]);
  const label = labelAt(parts, start, tally.rules);
  const countedZero = section.topic.kind === "severity" && section.topic.countedZero;
  // A table of figures or screenshots under the text only illustrates it.
  const speaks = (mark: Mark): boolean =>
    tally.rules.isLegacy || "severity" in mark || mark.why !== ONLY_COUNTS;
  const hasTable = parts.some(
    (part) => part.kind === "table" && readTable(part.cells, tally.rules.words, given).some(speaks),
  );
  const isPreface = !tally.rules.isLegacy && parts.some((part) => listsAtLeast(part, given));
  const counts =
    first &&
    !hasTable &&
    !isPreface &&
    !countedZero &&
    !isEmpty(first, tally.rules) &&
    !opensWithNone(first.prose, tally.rules) &&
    (!label || introducesText(label));
  const below = counts
    ? tally.add(finding(first, given.severity, label?.text ?? first.text, given.why), cover)
    : cover;
  parts.forEach((part, index) => {
    if (part.kind === "table")
      for (const mark of readTable(part.cells, tally.rules.words, given)) tally.add(mark, cover);
    else if (counts && index === start) return;
    else
      readPart(
        tally,
        parts,
        index,
        section,
        part.kind === "line" && readField(part.line, tally.rules) ? below : cover,
      );
  });
}

function readSeveritySection(tally: Tally, section: Section, given: Given, cover: Cover): void {
  const parts = contentsOf(section, tally.rules);
  const before = tally.marks.length;
  if (parts.some((part) => isSubHeading(part, section) && part.topic.kind === "unknown")) {
    parts.forEach((part, index) => {
      if (isSubHeading(part, section)) readSubHeading(tally, part, given, cover);
      else readPart(tally, parts, index, section, cover);
    });
  } else if (parts.some((part) => startsItem(part.kind === "section" ? part.title : lineOf(part), section))) {
    readItems(tally, parts, section, given, cover);
  } else readWhole(tally, parts, section, given, cover);
  if (tally.marks.length === before)
    tally.add(noFinding(section.title, "the section has nothing open in it"), cover);
  else tally.titles.push(section.title.number);
}

/** Whether a title is over numbered findings, which tells a section from one finding in any language. */
function hasNumberedEntries(section: Section): boolean {
  const isNumbered = ({ prose }: Line): boolean => /^\P{L}{0,4}\d+[.)]/u.test(prose);
  return (
    !isNumbered(section.title) &&
    section.parts.some((part) => isSubHeading(part, section) && isNumbered(part.title))
  );
}

/** Whether a title has only "None" under it, which shows that it names a group and not a fault. */
function holdsNone({ parts }: Section, rules: Rules): boolean {
  const [only, ...others] = parts.filter((part) => lineOf(part)?.text !== "").map(lineOf);
  return only?.hidden === null && others.length === 0 && reportsNone(only.prose, rules);
}

function readSection(tally: Tally, section: Section, outer: Cover): void {
  const { title, topic, parts } = section;
  const cover = tally.coverOf(title, outer);
  if (topic.kind === "legend") return readParts(tally, parts, section, "legend");
  const label = readLabel(title, tally.rules);
  // With nothing under it, `**Blocker** (the key is logged)` was a label after all.
  const saysItAll = label && parts.length === 0 && (label.text !== "" || title.images.length > 0);
  if (topic.kind === "severity" && !saysItAll) {
    // `issue (non-blocking):` alone on a line is still a decorated label.
    const severity = (section.rank === RANK.line && label?.text === "" && label.severity) || topic.severity;
    const why = `it is under the title "${topic.name}"`;
    return readSeveritySection(tally, section, { severity, why }, cover);
  }
  const isWordy = label && !readPlainLabel(title, tally.rules.words);
  if (isWordy && label.severity && (hasNumberedEntries(section) || holdsNone(section, tally.rules))) {
    const why = `it is under the title "${label.typed}"`;
    return readSeveritySection(tally, section, { severity: label.severity, why }, cover);
  }
  const code = lineOf(parts[0]);
  const text = label?.text || (section.rank === RANK.line && code?.hidden === "code" ? code.text : "");
  const below =
    label && (text || saysItAll) ? tally.add(markOf(title, { ...label, text }, tally.rules), cover) : cover;
  readParts(tally, parts, section, below);
}

/** Reads a comment by the general rules, which serve people and bots that have no fixed format. */
export function readGeneral(lines: readonly Line[], rules: Rules): { marks: Mark[]; titles: number[] } {
  const tally = new Tally(rules);
  readParts(tally, outline(lines, rules), null, null);
  if (tally.marks.length === 0) for (const line of lines) readBugLine(tally, line);
  const shown = lines.filter(({ hidden }) => hidden === null);
  return { marks: rules.isLegacy ? tally.marks : withoutSettled(tally.marks, shown), titles: tally.titles };
}
