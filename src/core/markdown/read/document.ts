import type { Token } from "markdown-it";
import { startsEmailTail } from "./email.ts";
import { EndMarks } from "./end-marks.ts";
import { itemInside, type Open } from "./html.ts";
import { LineWriter, type Setting } from "./line-writer.ts";
import type { Item, Line } from "./line.ts";
import { blockTokens } from "./tokens.ts";

export interface Document {
  /** The comment as typed, line by line. */
  readonly source: readonly string[];
  /** Every line with content, hidden ones too. */
  readonly lines: readonly Line[];
}

const ALERT = /^\[!(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]/i;

class BlockReader {
  readonly output: LineWriter;
  readonly #source: readonly string[];
  readonly #quotes: { readonly alert: boolean; readonly before: Open }[] = [];
  readonly #items: (Item | null)[] = [];
  /** The first line, from 0, of the row or block being read. */
  #start = 0;
  #paragraphEnd = -1;
  /** GitHub shows the text straight under a quote as part of it, up to this line. */
  #lazyUntil = 0;

  constructor(source: readonly string[], tokens: readonly Token[]) {
    this.#source = source;
    this.output = new LineWriter(source, new EndMarks(source, tokens));
  }

  read(token: Token, index: number, tokens: readonly Token[]): void {
    const { output } = this;
    this.#start = token.map?.[0] ?? this.#start;
    const number = this.#start + 1;
    switch (token.type) {
      case "blockquote_open":
        return this.#openQuote(tokens[index + 1], tokens[index + 2]);
      case "blockquote_close":
        return this.#closeQuote();
      case "list_item_open":
        this.#items.push(output.open.item);
        output.open.item = itemInside(output.open.item);
        return;
      case "list_item_close":
        output.open.item = this.#items.pop() ?? null;
        return;
      case "fence":
        return output.writeVerbatim(token.content, number + 1, this.#setting().hidden ?? "code");
      case "code_block":
        return output.writeVerbatim(token.content, number, this.#setting().hidden ?? "code");
      case "html_comment":
        if (!token.content.includes("-->")) return output.writeVerbatim(token.content, number, "comment");
        return output.write(token.content, number, this.#setting());
      case "html_pre":
      case "html_lines":
        return output.write(token.content, number, this.#setting());
      case "too_deep":
        return this.#tooDeep(token.content, number);
      case "inline":
        return this.#inline(token, tokens[index - 1], number);
      default:
        return this.#tablePart(token);
    }
  }

  #setting(): Setting {
    return {
      hidden: this.#quotes.every((quote) => quote.alert) ? null : "quote",
      setApart: this.#quotes.length > 0 || this.#start < this.#lazyUntil,
    };
  }

  #openQuote(opener: Token | undefined, first: Token | undefined): void {
    const opensLine = opener?.map?.[0] === this.#start && !opener.markup.startsWith("#");
    const alert =
      this.#quotes.length === 0 && opensLine && first?.type === "inline" && ALERT.test(first.content);
    if (alert) first.content = first.content.replace(ALERT, "");
    this.#quotes.push({ alert, before: this.output.open });
    this.output.open = { ...this.output.open };
  }

  #closeQuote(): void {
    // Tags left open in a quote end with it.
    this.output.open = this.#quotes.pop()?.before ?? this.output.open;
    const next = this.#paragraphEnd;
    if (next < this.#lazyUntil || /^[\s>]*$/.test(this.#source[next] ?? "")) return;
    this.#lazyUntil = next;
    while (this.#source[this.#lazyUntil]?.trim()) this.#lazyUntil++;
  }

  #tooDeep(content: string, number: number): void {
    const marks = /^(?:[\s>]|(?:[-*+]|\d{1,9}[.)])\s)*/.exec(content)?.[0] ?? "";
    const hidden = marks.includes(">") ? "quote" : this.#setting().hidden;
    this.#paragraphEnd = number;
    this.output.write(content.slice(marks.length), number, { hidden, setApart: true });
  }

  #inline(token: Token, opener: Token | undefined, number: number): void {
    const setting = this.#setting();
    const end = token.map?.[1] ?? number;
    if (opener?.type === "paragraph_open") this.#paragraphEnd = end;
    if (token.content === "") return;
    const underline = opener?.markup === "-" || opener?.markup === "=";
    // Under several lines, or as a lone dash, an underline was not meant to make a heading.
    const accident = underline && (end > number || !/[-=]{3}/.test(this.#source[end] ?? ""));
    if (opener?.type !== "heading_open" || accident) return this.output.write(token.content, number, setting);
    const heading = Number(opener.tag.slice(1));
    this.output.write(token.content, number, { ...setting, heading, underlined: opener.markup === "-" });
  }

  #tablePart({ type }: Token): void {
    const { open } = this.output;
    const { cell } = open;
    if (type === "table_open") open.cell = { table: { html: false }, row: -1, column: -1 };
    else if (type === "table_close") open.cell = null;
    else if (cell && type === "tr_open") open.cell = { table: cell.table, row: cell.row + 1, column: -1 };
    else if (cell && (type === "td_open" || type === "th_open"))
      open.cell = { ...cell, column: cell.column + 1 };
  }
}

function hideEmailTail(source: readonly string[], lines: readonly Line[], rules: readonly number[]): void {
  const candidates = [
    ...lines.filter((line) => /^(?:On\s|-|_)/i.test(line.prose)).map((line) => line.number),
    ...rules,
  ];
  const starts = [...new Set(candidates)].filter((number) => startsEmailTail(source, number - 1));
  const first = starts.reduce((least, number) => Math.min(least, number), Infinity);
  for (const line of lines) if (line.number >= first) line.hidden = "email";
}

/** Reads a comment into lines, and marks those that are not the author's own current words, such as quotes. */
export function readDocument(body: string): Document {
  const text = body
    .replace(/^\uFEFF/, "")
    .replace(/\r\n?/g, "\n")
    .replaceAll("\0", "\uFFFD");
  const source = text.split("\n");
  const tokens = blockTokens(text);
  const reader = new BlockReader(source, tokens);
  tokens.forEach((token, index) => reader.read(token, index, tokens));
  const { lines } = reader.output;
  const rules = tokens.filter((token) => token.type === "hr").map((token) => (token.map?.[0] ?? 0) + 1);
  hideEmailTail(source, lines, rules);
  return { source, lines };
}
