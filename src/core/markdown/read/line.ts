/** Why a line is not the author's own current words. */
export type Hidden = "code" | "quote" | "comment" | "struck" | "ticked" | "email";

/** A `<details>` block. */
export interface Fold {
  readonly parent: Fold | null;
  readonly depth: number;
  summary: Line | null;
}

export interface Item {
  readonly parent: Item | null;
  readonly depth: number;
  /** The item's first line that has any text. */
  lead: Line | null;
  /** Set when this item, or one around it, is ticked or struck out. */
  closed: "ticked" | "struck" | null;
}

export interface Table {
  readonly html: boolean;
}

export interface Cell {
  readonly table: Table;
  readonly row: number;
  readonly column: number;
}

/** One line as a reader sees it, or one table cell, with all that stands around it. */
export interface Line {
  /** The line's number in the source, counted from 1. */
  number: number;
  /** What is shown, without markup or struck text. */
  text: string;
  /** `text` with each character of inline code replaced by a backtick. */
  prose: string;
  struck: string;
  /** Whether struck text comes before any other word. */
  opensStruck: boolean;
  /** The stretches of `text` that are bold. */
  readonly bold: { start: number; end: number }[];
  /** The alt text of each image. */
  readonly images: string[];
  readonly imageSources: string[];
  readonly links: string[];
  /** The contents of the line's HTML comments. */
  readonly comments: string[];
  role: "text" | "heading" | "summary";
  /** The heading level, or 0 if the line is no heading. */
  level: number;
  /** A heading made by `---` on the next line, which is often meant as a divider. */
  underlined: boolean;
  opensParagraph: boolean;
  hidden: Hidden | null;
  /** The line is read as the author's words, though GitHub may show it as a quote or as code. */
  setApart: boolean;
  item: Item | null;
  fold: Fold | null;
  cell: Cell | null;
}

export function blankLine(number: number): Line {
  return {
    number,
    text: "",
    prose: "",
    struck: "",
    opensStruck: false,
    bold: [],
    images: [],
    imageSources: [],
    links: [],
    comments: [],
    role: "text",
    level: 0,
    underlined: false,
    opensParagraph: false,
    hidden: null,
    setApart: false,
    item: null,
    fold: null,
    cell: null,
  };
}

/** The summaries of the folds around a line, outermost first. */
export function foldTitles(line: Line): string[] {
  const titles: string[] = [];
  for (let fold = line.fold; fold; fold = fold.parent) titles.unshift(fold.summary?.text.slice(0, 300) ?? "");
  return titles;
}

export function firstBold(line: Line): string | undefined {
  const [range] = line.bold;
  return range && line.text.slice(range.start, range.end);
}
