import { firstBold, foldTitles, type Line } from "../../markdown/read/line.ts";
import type { Severity } from "../../model/severity.ts";
import { firstText, levelOf, type Levels, linesAfter } from "../markers.ts";
import { type Dialect, finding, type Mark, noFinding } from "../reading.ts";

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

interface Header {
  readonly severity: Severity;
  readonly why: string;
}

function readHeader(prose: string, levels: Levels): Header | undefined {
  const cells = prose.split("|", 8).map((cell) => /^[^\p{L}`]*([a-z][a-z ]*)_?$/iu.exec(cell.trim())?.[1]);
  const cell = cells.find((name) => levelOf(levels, name));
  const severity = levelOf(levels, cell);
  return severity && { severity, why: `CodeRabbit's header says ${cell}` };
}

function rateEntry(section: string, header: string): Header | undefined {
  const why = `it is listed under CodeRabbit's ${section} comments`;
  if (section === "nitpick") return { severity: "MINOR", why };
  const severity = levelOf(LEVELS, section);
  return readHeader(header, LEVELS) ?? (severity ? { severity, why } : readHeader(header, OLD_KINDS));
}

function isAddressed(line: Line): boolean {
  return /^✅\s*Addressed in commits? /.test(line.prose);
}

function isEntry(line: Line): boolean {
  return /^`+:/.test(line.prose) && ENTRY.test(line.text);
}

/** The bold title under a header. A folded analysis may come between them. */
function titleBelow(header: Line, below: readonly Line[]): string | undefined {
  const beside = below.filter((line) => line.fold === header.fold);
  const bold = beside.find((line) => line.bold[0]?.start === 0);
  return bold ? firstBold(bold) : firstText(beside)?.text;
}

function readInline(lines: readonly Line[]): Mark[] {
  const first = firstText(lines);
  const header = first && (readHeader(first.prose, LEVELS) ?? readHeader(first.prose, OLD_KINDS));
  if (!first || !header) return [];
  if (lines.some(isAddressed)) return [noFinding(first, "CodeRabbit has marked it as addressed")];
  return [
    finding(first, header.severity, titleBelow(first, lines.slice(lines.indexOf(first) + 1)), header.why),
  ];
}

function readEntry(entry: Line, below: readonly Line[]): Mark[] {
  const titles = foldTitles(entry);
  if (titles.some((title) => SILENT_SECTION.test(title))) {
    return [noFinding(entry, "this section repeats earlier threads or only informs")];
  }
  // An entry stands in its file's fold, inside the section's. Anything deeper is an entry's detail.
  const [inner = "", outer = ""] = titles.toReversed();
  const section = (COUNTED_SECTION.exec(inner) ?? COUNTED_SECTION.exec(outer))?.[1]?.toLowerCase();
  if (section === undefined) return [];
  if (below.some(isAddressed)) return [noFinding(entry, "CodeRabbit has marked it as addressed")];

  const beside = entry.prose.slice(0, entry.bold[0]?.start).replace(/^`+:/, "");
  const rated = rateEntry(section, beside || (firstText(below)?.prose ?? ""));
  if (!rated) return [noFinding(entry, "this entry has no severity")];
  const path = COUNTED_SECTION.test(inner) ? undefined : inner.replace(/(?:-\d+-\d+)? \(\d+\)$/, "");
  return [finding(entry, rated.severity, firstBold(entry) ?? titleBelow(entry, below), rated.why, path)];
}

function readSummary(lines: readonly Line[]): Mark[] {
  return lines.flatMap((line, index) => {
    if (!isEntry(line)) return [];
    const below = linesAfter(lines, index);
    const end = below.findIndex(isEntry);
    return readEntry(line, end === -1 ? below : below.slice(0, end));
  });
}

export const coderabbit: Dialect = {
  name: "coderabbit",
  logins: ["coderabbitai[bot]"],
  read: ({ kind, lines }) => (kind === "inline" ? readInline(lines) : readSummary(lines)),
};
