import MarkdownIt, { type StateBlock, type Token } from "markdown-it";

/** markdown-it silently drops the rest of a document at 100 levels, so we stop nesting before it does. */
const DEEPEST_LEVEL = 40;

const VERBATIM_START = /^<(?:(!--)|(?:pre|script|style|textarea)(?=[\s>]|$))/i;
const VERBATIM_END = /<\/(?:pre|script|style|textarea)>/i;
const BLOCK_TAG =
  /^<\/?(?:details|summary|blockquote|div|p|h[1-6]|hr|[uod]l|li|d[dt]|table|thead|tbody|t[rdh]|center|section)(?=[\s/>]|$)/i;

function lineAt(state: StateBlock, line: number): string {
  return state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line]);
}

function indentAt(state: StateBlock, line: number): number {
  return (state.sCount[line] ?? 0) - state.blkIndent;
}

function pushLines(state: StateBlock, type: string, start: number, end: number): true {
  const token = state.push(type, "", 0);
  token.map = [start, end];
  token.content = state.getLines(start, end, state.blkIndent, false).trim();
  state.line = end;
  return true;
}

function tooDeep(state: StateBlock, start: number): boolean {
  return state.level >= DEEPEST_LEVEL && pushLines(state, "too_deep", start, start + 1);
}

/** An HTML comment or `<pre>`, which runs over blank lines to its end mark. */
function verbatimHtml(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  const opening = indentAt(state, start) < 4 && VERBATIM_START.exec(lineAt(state, start));
  if (!opening) return false;
  if (silent) return true;
  const closing = opening[1] ? /-->/ : VERBATIM_END;
  let next = start + 1;
  while (next < end && !closing.test(lineAt(state, next - 1))) {
    if (indentAt(state, next) < 0 && !state.isEmpty(next)) break;
    next++;
  }
  return pushLines(state, opening[1] ? "html_comment" : "html_pre", start, next);
}

/**
 * Lines of block tags. CommonMark would swallow all up to the next blank line, but an author who starts a
 * list or a fence straight after `<summary>` means it as one.
 */
function htmlLines(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  if (indentAt(state, start) >= 4 || !BLOCK_TAG.test(lineAt(state, start))) return false;
  if (silent) return true;
  let next = start + 1;
  while (next < end && !state.isEmpty(next) && indentAt(state, next) >= 4) next++;
  return pushLines(state, "html_lines", start, next);
}

function isNoTableRow(state: StateBlock, line: number): boolean {
  const text = lineAt(state, line);
  // Short rows are padded to full width, which would let a small comment make millions of cells.
  const previousRow = state.tokens.findLastIndex((token) => token.type === "tr_open");
  const columns = (state.tokens.length - previousRow) / 3 - 1;
  return !text.includes("|") || columns > text.length;
}

/** Ends a quote at its last `>` line and a table at its last row: neither takes in the text below. */
function noLazyLines(state: StateBlock, line: number, _end: number, silent: boolean): boolean {
  if (!silent) return false;
  return state.parentType === "table" ? isNoTableRow(state, line) : true;
}

const blocks = new MarkdownIt({ html: true }).disable(["html_block", "reference"]);
const interrupts = { alt: ["paragraph", "blockquote"] };
blocks.block.ruler.before("table", "too_deep", tooDeep);
blocks.block.ruler.before("table", "verbatim_html", verbatimHtml, interrupts);
blocks.block.ruler.before("heading", "html_lines", htmlLines, interrupts);
blocks.block.ruler.before("paragraph", "no_lazy_lines", noLazyLines, { alt: ["blockquote"] });

// Time spent on a run of `[` grows with the nesting allowed, and only links nest here.
const inlines = new MarkdownIt({ html: true, maxNesting: 6 });
inlines.normalizeLink = (url) => url;
inlines.inline.State = class extends inlines.inline.State {
  // Tokens record their offset, because code spans and tags can hold line ends that counting breaks would
  // miss.
  override push(...args: Parameters<InstanceType<typeof inlines.inline.State>["push"]>): Token {
    const token = super.push(...args);
    token.map = [this.pos, this.pos];
    return token;
  }
};

/** Block tokens of text whose line ends are LF. Inline content is left unparsed. */
export function blockTokens(source: string): Token[] {
  const tokens: Token[] = [];
  blocks.block.parse(source, blocks, {}, tokens);
  return tokens;
}

/** Inline tokens. The `map` of a break or a tag holds its offset in `content`. */
export function inlineTokens(content: string): Token[] {
  const tokens: Token[] = [];
  inlines.inline.parse(content, inlines, {}, tokens);
  return tokens;
}

/** Writes out entities and backslash escapes. */
export function decodeEntities(text: string): string {
  return inlines.utils.unescapeAll(text);
}
