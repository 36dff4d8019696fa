import type { Fold, Item, Line, Table } from "../../markdown/read/line.ts";
import { groupBy } from "../../model/group-by.ts";
import { readField, readLabel, readPlainLabel } from "./labels.ts";
import { hasSeverityColumn } from "./tables.ts";
import { isAllBold, namesTopic, type Topic, topicOf } from "./titles.ts";
import type { Rules } from "./vocabulary.ts";

export interface Section {
  readonly kind: "section";
  readonly title: Line;
  readonly topic: Topic;
  /** A title ends each open section whose rank is the same or a higher number. 1 to 6 are the heading levels. */
  readonly rank: number;
  readonly parts: Part[];
}

export type Part =
  | Section
  | { readonly kind: "line"; readonly line: Line }
  | { readonly kind: "table"; readonly cells: readonly Line[] };

export const RANK = { summary: 0, lastHeading: 6, line: 7, numberedBold: 8 } as const;

function isInside<T extends Fold | Item>(inner: T | null, outer: T | null): boolean {
  let current: Fold | Item | null = inner;
  while (current && current !== outer) current = current.parent;
  return current === outer;
}

function awaitsText(section: Section | undefined): boolean {
  return section?.topic.kind === "severity" && section.parts.length === 0;
}

/** A `---` under a sentence is a divider, though Markdown makes a heading of it. */
function isAccidentalHeading(line: Line, current: Section | undefined, rules: Rules): boolean {
  if (!line.underlined || topicOf(line, rules).kind !== "unknown") return false;
  return awaitsText(current) || readLabel(line, rules) !== undefined || /[.!?]$/.test(line.text);
}

/** The rank of the section that this line opens, if it is a title. */
function rankOf(line: Line, current: Section | undefined, rules: Rules): number | undefined {
  if (line.hidden || (line.text === "" && line.struck === "") || readField(line, rules)) return undefined;
  if (line.role === "summary") return RANK.summary;
  if (line.role === "heading" && !isAccidentalHeading(line, current, rules)) return line.level;
  if (namesTopic(line, rules)) return RANK.line;
  if (line.item || !isAllBold(line) || readPlainLabel(line, rules.words)?.text) return undefined;
  if (/^\d+[.)]\s/.test(line.prose)) return RANK.numberedBold;
  if (readLabel(line, rules)?.text) return undefined;
  // A bold sentence straight under `**Blocker:**` is its text.
  return awaitsText(current) && (!line.opensParagraph || /[.!]$/.test(line.text)) ? undefined : RANK.line;
}

function endsAt(section: Section, title: Line, rank: number): boolean {
  if (section.title.item !== title.item) return false;
  if (section.title.fold === title.fold) return section.rank >= rank;
  return (
    rank === RANK.summary &&
    section.rank === RANK.line &&
    section.parts.length > 0 &&
    section.title.fold === title.fold?.parent
  );
}

/** An HTML table with no severity column is only layout, so its cells are read as lines. */
function tablesOf(lines: readonly Line[]): Map<Table, Line[]> {
  const tables = groupBy(lines, ({ cell, hidden }) => (cell && !hidden ? [cell.table] : []));
  return new Map([...tables].filter(([table, cells]) => !table.html || hasSeverityColumn(cells)));
}

/** Nests the lines under their titles. Code and closed items stay, since they show what a section held. */
export function outline(lines: readonly Line[], rules: Rules): Part[] {
  const tables = tablesOf(lines);
  const top: Part[] = [];
  const open: Section[] = [];
  const closeWhile = (ends: (section: Section) => boolean): void => {
    for (let last = open.at(-1); last && ends(last); last = open.at(-1)) open.pop();
  };
  for (const line of lines) {
    if (line.hidden === "quote" || line.hidden === "email" || line.hidden === "comment") continue;
    if (line.text === "" && line.struck === "" && line.images.length === 0) continue;
    closeWhile(({ title }) => !isInside(line.fold, title.fold) || !isInside(line.item, title.item));
    const cells = line.cell && tables.get(line.cell.table);
    const rank = cells ? undefined : rankOf(line, open.at(-1), rules);
    if (rank !== undefined) closeWhile((section) => endsAt(section, line, rank));
    const parts = open.at(-1)?.parts ?? top;
    if (cells) {
      if (cells[0] === line) parts.push({ kind: "table", cells });
    } else if (rank === undefined) parts.push({ kind: "line", line });
    else {
      const section: Section = { kind: "section", title: line, topic: topicOf(line, rules), rank, parts: [] };
      parts.push(section);
      open.push(section);
    }
  }
  return top;
}
