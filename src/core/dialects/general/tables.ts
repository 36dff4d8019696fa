import type { Line } from "../../markdown/read/line.ts";
import { groupBy } from "../../model/group-by.ts";
import type { Severity } from "../../model/severity.ts";
import { atLines, finding, type Mark, noFinding } from "../reading.ts";
import { saysNothing } from "./emptiness.ts";
import { readLevel } from "./labels.ts";
import { bare } from "./ornament.ts";
import type { Vocabulary } from "./vocabulary.ts";

export const ONLY_COUNTS = "the table holds only counts";

type Row = readonly Line[];

function rowsOf(cells: readonly Line[]): { header: Row; rows: Row[] } {
  const rows = groupBy(cells, ({ cell }) => [cell?.row ?? 0]);
  const header = rows.get(0) ?? [];
  rows.delete(0);
  return { header, rows: [...rows.values()] };
}

function column(header: Row, name: RegExp): number | undefined {
  return header.find((cell) => name.test(bare(cell.prose).replace(/:$/, "")))?.cell?.column;
}

function cellAt(row: Row, index: number | undefined): Line | undefined {
  return row.find((cell) => cell.cell?.column === index);
}

function severityColumn(header: Row): number | undefined {
  return (
    column(header, /^severity(?: level)?$/i) ?? column(header, /^priority$/i) ?? column(header, /^level$/i)
  );
}

export function hasSeverityColumn(cells: readonly Line[]): boolean {
  return severityColumn(rowsOf(cells).header) !== undefined;
}

function isNumber(cell: Line): boolean {
  return /^(?:#?\d[\d.,]*%?|[-–—])?$/.test(bare(cell.prose)) && cell.struck === "";
}

interface Columns {
  readonly severity: number | undefined;
  readonly status: number | undefined;
  readonly title: number | undefined;
  readonly path: number | undefined;
  readonly lines: number | undefined;
}

function readRow(row: Row, columns: Columns, severity: Severity, why: string, words: Vocabulary): Mark[] {
  const [first] = row;
  if (!first) return [];
  const others = row.filter((cell) => cell.cell?.column !== columns.severity && !isNumber(cell));
  if (
    first.opensStruck ||
    row.find((cell) => !isNumber(cell))?.opensStruck ||
    (others[0]?.opensStruck && others[0].text === "")
  ) {
    return [noFinding(first, "the row is struck out")];
  }
  if (
    /^(?:fixed|resolved|done)(?:$|[.!]$| in | by | \()/i.test(bare(cellAt(row, columns.status)?.prose ?? ""))
  ) {
    return [noFinding(first, "the row's status says that it is done")];
  }
  if (others.length > 0 && others.every((cell) => saysNothing(cell.prose, words))) {
    return [noFinding(first, "the row says that there is nothing")];
  }
  const title = cellAt(row, columns.title) ?? others.toSorted((a, b) => b.text.length - a.text.length)[0];
  const path = /^[^\s:]+/.exec(cellAt(row, columns.path)?.text ?? "")?.[0];
  return [
    atLines(finding(first, severity, title?.text, why, path), path && cellAt(row, columns.lines)?.text),
  ];
}

/** Reads one finding from each row, rated by its severity cell, or else by the section that the table is in. */
export function readTable(
  cells: readonly Line[],
  words: Vocabulary,
  section?: { severity: Severity; why: string },
): Mark[] {
  const { header, rows } = rowsOf(cells);
  const columns = {
    severity: severityColumn(header),
    status: column(header, /^status$/i),
    title: column(header, /^(?:finding|issue|title|problem|comment|description|summary)s?$/i),
    path: column(header, /^(?:file|path)$/i),
    lines: column(header, /^lines?$/i),
  };
  const rated = rows.flatMap((row) => {
    if (columns.severity === undefined) return section ? [{ row, ...section }] : [];
    const cell = cellAt(row, columns.severity);
    const severity = cell && !cell.opensStruck ? readLevel(cell.prose, words) : undefined;
    return cell && severity ? [{ row, severity, why: `the table cell "${bare(cell.prose)}"` }] : [];
  });
  const skip = (why: string): Mark[] =>
    rated.flatMap(({ row }) => row.slice(0, 1).map((cell) => noFinding(cell, why)));

  if (column(header, /^(?:meaning|definition)$/i) !== undefined) return skip("the table is a legend");
  const others = rated.flatMap(({ row }) => row.filter((cell) => cell.cell?.column !== columns.severity));
  if (others.length > 0 && others.every(isNumber)) return skip(ONLY_COUNTS);
  return rated.flatMap(({ row, severity, why }) => readRow(row, columns, severity, why, words));
}
