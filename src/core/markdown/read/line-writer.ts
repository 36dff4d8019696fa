import type { Token } from "markdown-it";
import type { EndMarks } from "./end-marks.ts";
import { applyBlockTag, attribute, breaksLine, nothingOpen, parseTag, styleOf, type Tag } from "./html.ts";
import { blankLine, type Hidden, type Line } from "./line.ts";
import { inlineTokens } from "./tokens.ts";

/** What the Markdown around a run of inline content says about it. */
export interface Setting {
  readonly hidden: Hidden | null;
  readonly setApart: boolean;
  readonly heading?: number;
  readonly underlined?: boolean;
}

/** Turns inline content into lines, following the HTML tags that reach from one block into the next. */
export class LineWriter {
  readonly lines: Line[] = [];
  open = nothingOpen();

  readonly #source: readonly string[];
  readonly #endMarks: EndMarks;
  #line = blankLine(1);
  #setting: Setting = { hidden: null, setApart: false };
  #hasWords = false;
  #outdented = false;
  #afterSummary = false;
  #inComment = false;

  constructor(source: readonly string[], endMarks: EndMarks) {
    this.#source = source;
    this.#endMarks = endMarks;
  }

  /** Adds text that has no markup of its own, such as a code block. */
  writeVerbatim(content: string, number: number, hidden: Hidden): void {
    // An empty block is still content: as a suggestion, it deletes a line.
    const empty = hidden === "code" && /^[ \t\n]*$/.test(content);
    for (const [offset, text] of (empty ? ["(empty code block)"] : content.split("\n")).entries()) {
      if (text.includes("-->")) this.#inComment = false;
      if (text.trim() === "") continue;
      const line = blankLine(Math.min(number + offset, this.#source.length));
      line.text = text.trim();
      line.hidden = this.open.quotingAt > 0 ? "quote" : hidden;
      line.item = this.open.item;
      line.fold = this.open.fold;
      this.lines.push(line);
    }
  }

  write(content: string, number: number, setting: Setting): void {
    this.#setting = setting;
    this.#outdented = false;
    this.#line = blankLine(number);
    this.#line.opensParagraph = true;
    let current = number;
    let nextBreak = content.indexOf("\n");
    const numberAt = (offset: number): number => {
      for (; nextBreak !== -1 && nextBreak < offset; nextBreak = content.indexOf("\n", nextBreak + 1))
        current++;
      return current;
    };
    for (const token of inlineTokens(content)) {
      const offset = token.map?.[0] ?? 0;
      if (token.type === "softbreak" || token.type === "hardbreak") this.#break(numberAt(offset + 2));
      else if (token.type === "html_inline")
        this.#html(token.content, numberAt(offset + token.content.length));
      else this.#inline(token);
    }
    this.#endLine(current);
    this.open.bold = 0;
  }

  #break(number: number): void {
    if (this.open.summary || this.open.heading > 0) return this.#text(" ", false);
    this.#endLine(number);
    this.#outdented = /^(?:> ?)*[^\s>]/.test(this.#source[number - 1] ?? "");
  }

  #inline(token: Token): void {
    if (token.type === "text") this.#plainText(token.content);
    else if (token.type === "text_special") this.#text(token.content, false);
    else if (token.type === "code_inline") this.#text(token.content, true);
    else if (token.type === "image") this.#image(token.content, String(token.attrGet("src") ?? ""));
    else if (token.type === "link_open") this.#line.links.push(String(token.attrGet("href") ?? ""));
    else if (token.tag === "strong") this.open.bold = Math.max(0, this.open.bold + token.nesting);
    else if (token.tag === "s") this.open.struck = Math.max(0, this.open.struck + token.nesting);
  }

  /**
   * Adds text, less any HTML comment that opens in mid-line and spans blocks, which the parser leaves as
   * text.
   */
  #plainText(text: string): void {
    const mark = this.#inComment ? "-->" : "<!--";
    const at = text.indexOf(mark);
    if (at === -1 || (!this.#inComment && !this.#endMarks.closesComment(this.#line.number)))
      return this.#text(text, false);
    this.#text(text.slice(0, at), false);
    this.#inComment = !this.#inComment;
    this.#text(text.slice(at + mark.length), false);
  }

  #text(content: string, isCode: boolean): void {
    const line = this.#line;
    if (this.#inComment) return;
    if (this.open.struck > 0) {
      line.opensStruck ||= !this.#hasWords;
      line.struck += content;
      return;
    }
    const text = line.text === "" ? content.trimStart() : content;
    if (text === "") return;
    if (this.open.bold > 0) {
      const last = line.bold.at(-1);
      if (last?.end === line.text.length) last.end += text.length;
      else line.bold.push({ start: line.text.length, end: line.text.length + text.length });
    }
    this.#hasWords ||= /\p{L}/u.test(text);
    this.#afterSummary = false;
    line.text += text;
    line.prose += isCode || this.open.code > 0 ? "`".repeat(text.length) : text;
  }

  #image(alt: string, source: string): void {
    if (this.open.struck + this.open.code > 0 || this.#inComment) return;
    this.#line.images.push(alt);
    this.#line.imageSources.push(source);
  }

  #html(source: string, endsOn: number): void {
    const tag = parseTag(source);
    if (source.startsWith("<!--")) {
      this.#inComment = false;
      if (this.open.code === 0) this.#line.comments.push(source.slice(4, -3).trim());
    } else if (tag && !this.#inComment) this.#tag(tag, endsOn);
  }

  #tag(tag: Tag, endsOn: number): void {
    if (tag.name === "img") this.#image(attribute(tag, "alt"), attribute(tag, "src"));
    if (tag.name === "a" && !tag.closing) this.#line.links.push(attribute(tag, "href"));
    const stray =
      !tag.closing && this.#line.text !== "" && !this.#endMarks.closesTag(tag.name, this.#line.number);
    const style = styleOf(tag);
    if (stray && (style === "code" || style === "struck" || tag.name === "blockquote")) {
      this.open.strayTag = true;
      return;
    }
    if (breaksLine(tag) && !(stray && tag.name !== "br")) this.#blockTag(tag, endsOn);
    if (style) this.open[style] = Math.max(0, this.open[style] + (tag.closing ? -1 : 1));
  }

  #blockTag(tag: Tag, endsOn: number): void {
    const { open } = this;
    const staysInLine = open.summary
      ? !/^(?:summary|details)$/.test(tag.name)
      : tag.name === "br" && open.cell;
    if (staysInLine) return this.#text(" ", false);
    this.#endLine(endsOn);
    this.#line.opensParagraph = tag.name !== "br";
    applyBlockTag(open, tag, this.#afterSummary);
    if (tag.name === "summary") this.#afterSummary = tag.closing;
  }

  #endLine(nextNumber: number): void {
    const line = this.#line;
    this.#line = blankLine(nextNumber);
    this.#hasWords = false;
    line.text = line.text.trimEnd();
    line.prose = line.prose.slice(0, line.text.length);
    const shows = line.text !== "" || line.struck !== "" || line.images.length > 0;
    if (!shows) this.#line.opensParagraph = line.opensParagraph;
    if (!shows && line.comments.length === 0) return;
    this.#place(line, shows);
    this.lines.push(line);
  }

  #place(line: Line, shows: boolean): void {
    const { open } = this;
    const setting = this.#setting;
    // An unindented line under a list only looks like part of the last item.
    const item = this.#outdented ? null : open.item;
    if (item && !item.lead && shows) {
      item.lead = line;
      if (/^\[x\](?:\s|$)/i.test(line.prose)) item.closed ??= "ticked";
      else if (line.opensStruck) item.closed ??= "struck";
    }
    line.item = item;
    line.fold = open.fold;
    line.cell = open.cell;
    line.level = open.heading || (setting.heading ?? 0);
    line.underlined = setting.underlined ?? false;
    line.role = open.summary ? "summary" : line.level > 0 ? "heading" : "text";
    line.hidden = setting.hidden ?? (open.quotingAt > 0 ? "quote" : (item?.closed ?? null));
    line.setApart = setting.setApart || open.strayTag || open.blockquotes > 0;
    if (open.summary && open.fold) open.fold.summary ??= line;
  }
}
