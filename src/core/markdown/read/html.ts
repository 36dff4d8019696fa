import type { Cell, Fold, Item } from "./line.ts";

/** The limit on nesting. Deeper folds and items are flattened, so that walking up their parents stays cheap. */
const DEEPEST = 32;

export interface Tag {
  readonly name: string;
  readonly closing: boolean;
  readonly source: string;
}

export function parseTag(source: string): Tag | null {
  const match = /^<(\/?)([a-z][a-z\d-]*)/i.exec(source);
  return match?.[2] ? { name: match[2].toLowerCase(), closing: match[1] === "/", source } : null;
}

export function attribute(tag: Tag, name: string): string {
  for (const match of tag.source.matchAll(
    /\s([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))|\s+(?=\s)/g,
  )) {
    if (match[1]?.toLowerCase() === name) return match[2] ?? match[3] ?? match[4] ?? "";
  }
  return "";
}

/**
 * The tags that are open at a point of the comment. Tags reach across Markdown blocks, so this state does
 * too.
 */
export interface Open {
  fold: Fold | null;
  foldsTooDeep: number;
  item: Item | null;
  cell: Cell | null;
  summary: boolean;
  heading: number;
  bold: number;
  code: number;
  struck: number;
  /** The number of open `<blockquote>` tags. `quotingAt` is the depth of the outermost that really quotes. */
  blockquotes: number;
  quotingAt: number;
  /** Set after a tag such as `<code>` that is never closed, which the author more likely named than meant. */
  strayTag: boolean;
}

export function nothingOpen(): Open {
  return {
    fold: null,
    foldsTooDeep: 0,
    item: null,
    cell: null,
    summary: false,
    heading: 0,
    bold: 0,
    code: 0,
    struck: 0,
    blockquotes: 0,
    quotingAt: 0,
    strayTag: false,
  };
}

export function itemInside(parent: Item | null): Item {
  const outer = parent && parent.depth >= DEEPEST ? parent.parent : parent;
  return { parent: outer, depth: (outer?.depth ?? 0) + 1, lead: null, closed: parent?.closed ?? null };
}

function applyDetails(open: Open, closing: boolean): void {
  const depth = open.fold?.depth ?? 0;
  open.summary = false;
  if (closing && open.foldsTooDeep > 0) open.foldsTooDeep--;
  else if (closing) open.fold = open.fold?.parent ?? null;
  else if (depth >= DEEPEST) open.foldsTooDeep++;
  else open.fold = { parent: open.fold, depth: depth + 1, summary: null };
}

function applyBlockquote(open: Open, closing: boolean, afterSummary: boolean): void {
  if (closing) {
    if (open.quotingAt === open.blockquotes) open.quotingAt = 0;
    open.blockquotes = Math.max(0, open.blockquotes - 1);
    return;
  }
  open.blockquotes++;
  // A `<blockquote>` straight after a summary only indents the fold.
  if (!afterSummary && open.quotingAt === 0) open.quotingAt = open.blockquotes;
}

function applyTablePart(open: Open, { name, closing }: Tag): void {
  const { cell } = open;
  if (name === "table") open.cell = closing ? null : { table: { html: true }, row: -1, column: -1 };
  else if (!cell || closing) return;
  else if (name === "tr") open.cell = { ...cell, row: cell.row + 1, column: -1 };
  else open.cell = { ...cell, column: cell.column + 1 };
}

export function breaksLine({ name }: Tag): boolean {
  return /^(?:details|summary|blockquote|div|p|h[1-6]|hr|br|[uod]l|li|d[dt]|table|t[rdh]|pre)$/.test(name);
}

export function applyBlockTag(open: Open, tag: Tag, afterSummary: boolean): void {
  const { name, closing } = tag;
  if (name === "details") applyDetails(open, closing);
  else if (name === "summary") open.summary = !closing;
  else if (name === "blockquote") applyBlockquote(open, closing, afterSummary);
  else if (name === "li") open.item = closing ? (open.item?.parent ?? null) : itemInside(open.item);
  else if (/^h\d$/.test(name)) open.heading = closing ? 0 : Number(name[1]);
  else if (/^t(?:able|[rdh])$/.test(name)) applyTablePart(open, tag);
}

export function styleOf({ name }: Tag): "bold" | "code" | "struck" | null {
  if (name === "b" || name === "strong") return "bold";
  if (/^(?:code|pre|tt|samp|kbd|script|style|textarea)$/.test(name)) return "code";
  return /^(?:s|del|strike)$/.test(name) ? "struck" : null;
}
