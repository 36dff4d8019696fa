import { firstBold, foldTitles, type Line } from "../../markdown/read/line.ts";
import type { Severity } from "../../model/severity.ts";
import { isClosingLine } from "../fixes.ts";
import type { Rules } from "../general/vocabulary.ts";
import { firstText, levelOf, type Levels, linesAfter } from "../markers.ts";
import { atLines, type Comment, type Dialect, finding, type Mark, noFinding } from "../reading.ts";
import { withWholeDiffs } from "./coderabbit-fences.ts";

const LEVELS: Levels = { critical: "BLOCKER", major: "IMPORTANT", minor: "MINOR", trivial: "MINOR" };
/** Older CodeRabbit headers have no severity, and name only one of these kinds. */
const OLD_KINDS: Levels = {
  "potential issue": "IMPORTANT",
  "refactor suggestion": "MINOR",
  nitpick: "MINOR",
};

const ENTRY = /^\d+(?:\s?[-–]\s?\d+)?:/;
const COUNTED_SECTION =
  /^\P{L}*(nitpick|outside diff range|critical|major|minor|trivial)(?: and nitpick)? comments?\b/iu;
const SILENT_SECTION = /^\P{L}*(?:duplicate comments?|additional comments?|review details|prompt\s)/iu;
const DUPLICATES = /^\P{L}*duplicate comments?/iu;

interface Header {
  readonly severity: Severity;
  readonly why: string;
}

function readHeader(prose: string, levels: Levels, { isLegacy }: Rules): Header | undefined {
  const cells = prose
    .split(isLegacy ? "|" : /[|·]/, 8)
    .map((cell) => (isLegacy ? cell.trim() : cell.trim().replace(/ \(assertive\)|\*\*$/, "")))
    .map((cell) => /^[^\p{L}`]*([a-z][a-z ]*)_?$/iu.exec(cell)?.[1]);
  const cell = cells.find((name) => levelOf(levels, name));
  const severity = levelOf(levels, cell);
  return severity && { severity, why: `CodeRabbit's header says ${cell}` };
}

function rateEntry(section: string, header: string, rules: Rules): Header | undefined {
  const why = `it is listed under CodeRabbit's ${section} comments`;
  if (section === "nitpick") return { severity: "MINOR", why };
  const severity = levelOf(LEVELS, section);
  const rated =
    readHeader(header, LEVELS, rules) ??
    (severity ? { severity, why } : readHeader(header, OLD_KINDS, rules));
  return rated ?? (rules.isLegacy ? undefined : { severity: "MINOR", why: `${why}, with no severity` });
}

function isAddressed(line: Line, { isLegacy }: Rules): boolean {
  return /^✅\s*Addressed in commits? /.test(line.prose) || (!isLegacy && isClosingLine(line));
}

/** An entry starts with its lines, in its file's fold. Or it is a fold named by its level, title and file. */
function isEntry(line: Line, { isLegacy }: Rules): boolean {
  if (/^`+:/.test(line.prose) && ENTRY.test(line.text)) return true;
  return !isLegacy && line.role === "summary" && / · `+$/.test(line.prose.slice(-400));
}

/** The bold title under a header. A folded analysis may come between them. */
function titleBelow(header: Line, below: readonly Line[]): string | undefined {
  const beside = below.filter((line) => line.fold === header.fold);
  const bold = beside.find((line) => line.bold[0]?.start === 0);
  return bold ? firstBold(bold) : firstText(beside)?.text;
}

function readInline({ lines, rules }: Comment): Mark[] {
  const first = firstText(lines);
  const header =
    first && (readHeader(first.prose, LEVELS, rules) ?? readHeader(first.prose, OLD_KINDS, rules));
  if (!first || !header) return [];
  if (lines.some((line) => isAddressed(line, rules)))
    return [noFinding(first, "CodeRabbit has marked it as addressed")];
  return [
    finding(first, header.severity, titleBelow(first, lines.slice(lines.indexOf(first) + 1)), header.why),
  ];
}

interface Entry {
  /** The part of the entry that may hold its severity. */
  readonly header: string;
  readonly title: string | undefined;
  readonly path: string | undefined;
  readonly range: string | undefined;
}

function entryInFile(entry: Line, below: readonly Line[], file: string | undefined, rules: Rules): Entry {
  const range = /^`+:/.exec(entry.prose)?.[0] ?? "";
  const rest = entry.prose.slice(range.length);
  const path = file?.replace(rules.isLegacy ? / \(\d+\)$/ : /(?: \(\d+\)|: \d+)$/, "");
  const place = { path: path === file ? path : path?.replace(/-\d+-\d+$/, ""), range: entry.text };
  const isBoldHeader = !rules.isLegacy && entry.bold.length > 1 && readHeader(rest, LEVELS, rules);
  if (isBoldHeader) return { ...place, header: rest, title: titleBelow(entry, below) };
  const beside = entry.prose.slice(range.length, entry.bold[0]?.start);
  const header = beside || (firstText(below)?.prose ?? "");
  return { ...place, header, title: firstBold(entry) ?? titleBelow(entry, below) };
}

/** The fold's name may cut the title and the path short, so both are taken from inside it where they can be. */
function entryAsFold(entry: Line, below: readonly Line[]): Entry {
  const parts = entry.text.split(" · ");
  const inside = below.filter(({ fold, text }) => fold === entry.fold && text !== "");
  const where = inside[0] && /^`+$/.test(inside[0].prose) ? inside[0].text : (parts.at(-1) ?? "");
  const [path, range] = where.split(/:(?=\d)/);
  const bold = inside.find(({ bold: [first], text }) => first?.start === 0 && first.end >= text.length);
  const title = bold?.text ?? (parts.slice(parts.length > 2 ? 1 : 0, -1).join(" · ") || undefined);
  return { header: `${parts[0]} | ${inside[1]?.prose ?? ""}`, title, path, range };
}

/** `heading` is the last bold line outside any fold, which names the section of the entries that are folds. */
function readEntry(entry: Line, below: readonly Line[], heading: string, rules: Rules): Mark[] {
  const isFold = entry.role === "summary" && !ENTRY.test(entry.text);
  const titles = isFold
    ? [heading, ...foldTitles(entry).slice(0, -1)].slice(entry.fold?.parent ? 1 : 0)
    : foldTitles(entry);
  // An entry stands in its file's fold, inside the section's. Anything deeper is an entry's detail.
  const [inner = "", outer = ""] = titles.toReversed();
  const isRepeat = !rules.isLegacy && [inner, outer].some((title) => DUPLICATES.test(title));
  if (!isRepeat && titles.some((title) => SILENT_SECTION.test(title))) {
    return [noFinding(entry, "this section repeats earlier threads or only informs")];
  }
  const section = isRepeat
    ? "duplicate"
    : (COUNTED_SECTION.exec(inner) ?? COUNTED_SECTION.exec(outer))?.[1]?.toLowerCase();
  if (section === undefined) return [];
  if (below.some((line) => isAddressed(line, rules)))
    return [noFinding(entry, "CodeRabbit has marked it as addressed")];

  const file = COUNTED_SECTION.test(inner) || DUPLICATES.test(inner) ? undefined : inner;
  const { header, title, path, range } = isFold
    ? entryAsFold(entry, below)
    : entryInFile(entry, below, file, rules);
  const rated = rateEntry(section, header, rules);
  if (!rated) return [noFinding(entry, "this entry has no severity")];
  const found = atLines(finding(entry, rated.severity, title, rated.why, path), range);
  return [isRepeat ? { ...noFinding(entry, "it repeats an earlier finding"), repeats: found } : found];
}

function readSummary({ lines, rules }: Comment): Mark[] {
  let heading = "";
  return lines.flatMap((line, index) => {
    if (!line.fold && line.bold.length > 0) heading = line.text.slice(0, 300);
    if (!isEntry(line, rules)) return [];
    const below = linesAfter(lines, index);
    const end = below.findIndex((next) => isEntry(next, rules));
    return readEntry(line, end === -1 ? below : below.slice(0, end), heading, rules);
  });
}

export const coderabbit: Dialect = {
  name: "coderabbit",
  logins: ["coderabbitai[bot]"],
  repair: withWholeDiffs,
  read: (comment) => (comment.kind === "inline" ? readInline(comment) : readSummary(comment)),
};
