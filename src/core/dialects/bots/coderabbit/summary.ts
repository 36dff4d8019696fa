/** Reads the findings that CodeRabbit lists in a review's body, and that have no thread. */
import { firstBold, foldTitles, type Line } from "../../../markdown/read/line.ts";
import type { Rules } from "../../general/vocabulary.ts";
import { firstText, levelOf, linesAfter } from "../../markers.ts";
import { atLines, type Comment, finding, type Mark, noFinding } from "../../reading.ts";
import { type Header, isAddressed, LEVELS, OLD_KINDS, readHeader, titleBelow } from "./headers.ts";

const ENTRY = /^\d+(?:\s?[-–]\s?\d+)?:/;
const COUNTED_SECTION =
  /^\P{L}*(nitpick|outside diff range|critical|major|minor|trivial)(?: and nitpick)? comments?\b/iu;
const SILENT_SECTION = /^\P{L}*(?:duplicate comments?|additional comments?|review details|prompt\s)/iu;
const DUPLICATES = /^\P{L}*duplicate comments?/iu;

function rateEntry(section: string, header: string, rules: Rules): Header | undefined {
  const why = `it is listed under CodeRabbit's ${section} comments`;
  if (section === "nitpick") return { severity: "MINOR", why };
  const severity = levelOf(LEVELS, section);
  const rated =
    readHeader(header, LEVELS, rules) ??
    (severity ? { severity, why } : readHeader(header, OLD_KINDS, rules));
  return rated ?? (rules.isLegacy ? undefined : { severity: "MINOR", why: `${why}, with no severity` });
}

/** An entry starts with its lines, in its file's fold. Or it is a fold named by its level, title and file. */
function isEntry(line: Line, { isLegacy }: Rules): boolean {
  if (/^`+:/.test(line.prose) && ENTRY.test(line.text)) return true;
  return !isLegacy && line.role === "summary" && / · `+$/.test(line.prose.slice(-400));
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
  const around = foldTitles(entry).slice(0, isFold ? -1 : undefined);
  const titles = (isFold && around.length === 0 ? [heading] : around).map((title) =>
    rules.isLegacy ? title : title.replace(/\bRecent (?=nitpick)/, ""),
  );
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

export function readSummary({ lines, rules }: Comment): Mark[] {
  let heading = "";
  return lines.flatMap((line, index) => {
    if (!line.fold && line.bold.length > 0) heading = line.text.slice(0, 300);
    if (!isEntry(line, rules)) return [];
    const below = linesAfter(lines, index);
    const end = below.findIndex((next) => isEntry(next, rules));
    return readEntry(line, end === -1 ? below : below.slice(0, end), heading, rules);
  });
}
