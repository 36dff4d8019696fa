/** Leaves out of people's text whatever GitHub does not draw, and keeps the rest as it was typed. */
import type { Token } from "markdown-it";
import { drawnCharacters } from "./characters.ts";
import { HtmlFilter } from "./html.ts";
import { type Context, drawnFormula, drawnInline } from "./inline.ts";
import { type HiddenKind, Omissions } from "./omissions.ts";
import { parseBlocks } from "./parser.ts";

export type { HiddenKind } from "./omissions.ts";

export interface Visible {
  readonly text: string;
  /** What was left out. Scraps that say nothing are not listed. */
  readonly hidden: readonly HiddenKind[];
}

/** Text without any of these has no Markdown that hides anything. */
const MAY_HIDE = /[<[&|$]|```|~~~/;
/** The marks of quotes and lists with which a line starts. */
const MARGIN = /^(?:[\s>]|(?:[-*+]|\d{1,9}[.)])\s)*/;
const ONLY_MARKS = /^[\s>|:*+=_.)\d-]*$/;
const LANGUAGE = /^[\w+#.-]{1,20}(?=\s|$)/;
const DIAGRAM_NOTE = /%%.*|\bacc(?:Title|Descr)\s*(?::.*|\{[^}]*\}?)/g;

/** For text that GitHub shows with no Markdown: a title, or a comment that came by e-mail. */
export function visiblePlainText(text: string): Visible {
  const omissions = new Omissions();
  return { text: drawnCharacters(text, omissions), hidden: [...omissions.kinds] };
}

export function visibleMarkdown(typed: string): Visible {
  if (!MAY_HIDE.test(typed)) return visiblePlainText(typed);
  const source = typed.replace(/\r\n?/g, "\n").replaceAll("\0", "\uFFFD");
  const omissions = new Omissions();
  const html = new HtmlFilter(source, omissions);
  const filter = new BlockFilter(source, {
    html,
    omissions,
    definitions: {},
    footnotes: new Set(),
    addresses: new Set(),
  });
  const drawn = filter.drawn({ hasFootnotes: true });
  // Invisible characters go last, since one can keep a fence or a tag from being one.
  const text = drawnCharacters(drawn === source ? typed : drawn.replace(/^\s*\n/, "").trimEnd(), omissions);
  return { text, hidden: [...omissions.kinds] };
}

/** Decides on each line of the source. A line that no block accounts for, such as a definition, is dropped. */
class BlockFilter {
  readonly #source: readonly string[];
  readonly #tokens: readonly Token[];
  readonly #context: Context;
  /** What each line has become. It is null for a dropped line, and undefined until a block accounts for it. */
  readonly #lines: (string | null | undefined)[];

  constructor(source: string, context: Context) {
    this.#source = source.split("\n");
    this.#tokens = parseBlocks(source, context.definitions);
    this.#context = context;
    this.#lines = this.#source.map(() => undefined);
  }

  drawn({ hasFootnotes }: { hasFootnotes: boolean }): string {
    this.#tokens.forEach((token, index) => this.#block(token, index));
    for (const token of this.#tokens) if (hasFootnotes && token.type === "footnote") this.#footnote(token);
    const lines = this.#source.flatMap((line, index) => {
      const drawn = this.#lines[index];
      if (drawn !== undefined) return drawn ?? [];
      if (ONLY_MARKS.test(line)) return line;
      // A definition's address is passed on where it is used.
      this.#context.omissions.add("markdown", line.replace(/^ *\[[^\]]{0,30}\]: *https?:\S+/, ""));
      return [];
    });
    return lines.join("\n");
  }

  #block(token: Token, index: number): void {
    const { html } = this.#context;
    const { type, content } = token;
    if (type === "tr_open") this.#row(token, index);
    else if (type === "html_block") this.#replace(token, html.html(content));
    else if (type === "fence" || type === "code_block") {
      if (html.isHiding) this.#drop(token, content);
      else if (type === "fence") this.#fence(token);
      else this.#keep(token);
    } else if (type === "inline" && !/^t[dh]_open$/.test(this.#tokens[index - 1]?.type ?? ""))
      this.#replace(token, drawnInline(content, this.#context));
  }

  #keep({ map }: Token): void {
    const [start, end] = map ?? [0, 0];
    for (let line = start; line < end; line++) this.#lines[line] = this.#source[line];
  }

  #drop({ map }: Token, hidden: string): void {
    this.#context.html.text(hidden);
    this.#lines.fill(null, ...(map ?? [0, 0]));
  }

  /** Puts text in place of a block's lines, inside the same quotes and lists. */
  #put({ map }: Token, margin: string, text: string): void {
    const [start, end] = map ?? [0, 0];
    this.#lines.fill(null, start, end);
    // A long margin on each of many lines would multiply the text.
    const under = margin.slice(0, 40).replace(/[^>\t]/g, " ");
    if (text.trim() !== "") this.#lines[start] = margin + text.trim().replaceAll("\n", `\n${under}`);
  }

  #firstLine({ map }: Token): string {
    return this.#source[map?.[0] ?? 0] ?? "";
  }

  #replace(token: Token, drawn: string): void {
    if (drawn === token.content) return this.#keep(token);
    const line = this.#firstLine(token);
    const opening = token.content.trimStart().split("\n", 1)[0] ?? "";
    this.#put(token, line.slice(0, Math.max(0, line.indexOf(opening))), drawn);
  }

  #fence(token: Token): void {
    const { omissions } = this.#context;
    const { content, markup } = token;
    const info = token.info.trim();
    const language = LANGUAGE.exec(info)?.[0] ?? "";
    omissions.add("markdown", info.slice(language.length));
    const drawn = drawnCode(/^\w*/.exec(info)?.[0].toLowerCase() ?? "", content, omissions);
    const line = this.#firstLine(token);
    const margin = line.slice(0, line.indexOf(markup));
    if (drawn !== content) return this.#put(token, margin, `${markup}${language}\n${drawn}${markup}`);
    this.#keep(token);
    if (language !== info) this.#lines[token.map?.[0] ?? 0] = margin + markup + language;
  }

  /** A row has as many cells as its table's heading. GitHub drops any more. */
  #row(token: Token, index: number): void {
    const typed: string[] = [];
    for (let at = index + 2; this.#tokens[at]?.type === "inline"; at += 3)
      typed.push(this.#tokens[at]?.content ?? "");
    const drawn = typed.map((cell) => cell && drawnInline(cell, this.#context));
    const line = this.#firstLine(token);
    const margin = MARGIN.exec(line)?.[0] ?? "";
    const cells = line.slice(margin.length).split(/(?<!\\)\|/);
    // A first cell that looks like a margin, such as `- `, leaves nothing before its pipe.
    const hasLeadingPipe = cells[0] === "" && !(typed[0] && margin.trimEnd().endsWith(typed[0]));
    const surplus = cells.slice(typed.length + (hasLeadingPipe ? 1 : 0)).join(" ");
    this.#context.omissions.add("markdown", surplus);
    if (surplus.trim() === "" && drawn.every((cell, at) => cell === typed[at])) return this.#keep(token);
    this.#put(token, margin, `| ${drawn.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`);
  }

  /** GitHub draws a footnote only if the text refers to it, and only its first definition. */
  #footnote(token: Token): void {
    const { content, info } = token;
    const { html, footnotes } = this.#context;
    if (html.isHiding || !footnotes.delete(info.toLowerCase())) return;
    const drawn = new BlockFilter(content, { ...this.#context, footnotes: new Set() }).drawn({
      hasFootnotes: false,
    });
    if (drawn === content) this.#keep(token);
    else this.#put(token, "", `[^${info}]: ${drawn}`);
  }
}

/** A code block is drawn whole, unless GitHub makes a picture of it. */
function drawnCode(language: string, content: string, omissions: Omissions): string {
  const drop = (hidden: string): string => {
    omissions.add("markdown", hidden);
    return "";
  };
  if (language === "mermaid") return content.replace(DIAGRAM_NOTE, drop);
  if (language === "math")
    return drawnFormula(content.replace(/(?<!\\)%.*/g, drop), omissions).replace(/\n?$/, "\n");
  return ["geojson", "topojson", "stl"].includes(language) ? drop(content) : content;
}
