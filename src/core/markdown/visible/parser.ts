/**
 * Parses Markdown as GitHub does. The reader of comments departs from that to find what an author meant, but
 * here only what is drawn matters.
 */
import MarkdownIt, { type StateBlock, type StateInline, type Token } from "markdown-it";

/** Time spent on a run of `[` grows with the nesting allowed. Blocks that are nested deeper get no token. */
export const DEEPEST = 20;

const MOST_LOOKAHEADS = 100_000;

const FOOTNOTE = /^\[\^([^\]\s]+)\]:/;

/** A part of inline content that may hide text, with its place in that content. */
export interface Construct {
  readonly rule: "link" | "image" | "html_inline" | "entity" | "backticks";
  readonly start: number;
  readonly end: number;
  /** Where the `]` after a link's text is. */
  readonly textEnd: number;
  readonly token: Token | undefined;
}

/** Holds the link reference definitions, which the block parser finds for the inline parser. */
export type Definitions = Parameters<typeof parser.block.parse>[2];

/** A footnote's definition: its line, the lines straight under it, and any indented blocks after those. */
function footnote(state: StateBlock, start: number, end: number, silent: boolean): boolean {
  const textAt = (line: number): string =>
    state.src.slice((state.bMarks[line] ?? 0) + (state.tShift[line] ?? 0), state.eMarks[line]);
  const isIndented = (line: number): boolean => (state.sCount[line] ?? 0) - state.blkIndent >= 4;
  const [opening, label] = (!isIndented(start) && FOOTNOTE.exec(textAt(start))) || [];
  if (opening === undefined || silent) return opening !== undefined;
  let last = start;
  for (let line = start + 1; line < end; line++) {
    if (state.isEmpty(line)) continue;
    const isNewBlock = line > last + 1 || /^(?:\[\^[^\]\s]+\]:|```|~~~|<|#+ )/.test(textAt(line));
    if (isNewBlock && !isIndented(line)) break;
    last = line;
  }
  const token = state.push("footnote", "", 0);
  token.map = [start, last + 1];
  token.info = label ?? "";
  token.content = `${textAt(start).slice(opening.length).trimStart()}\n${state.getLines(start + 1, last + 1, state.blkIndent + 4, false)}`;
  state.line = last + 1;
  return true;
}

/** How many lines each parse has looked at to see whether they go on with a quote. */
const lookaheads = new WeakMap<Token[], number>();

/** Ends every quote at once after too many looks, since each quote may look through all the lines below it. */
function limitLookahead({ tokens }: StateBlock, _start: number, _end: number, silent: boolean): boolean {
  const count = (lookaheads.get(tokens) ?? 0) + 1;
  if (silent) lookaheads.set(tokens, count);
  return silent && count > MOST_LOOKAHEADS;
}

const parser = new MarkdownIt({ html: true, maxNesting: DEEPEST });
parser.validateLink = () => true;
parser.normalizeLink = (url) => url;
parser.block.ruler.before("table", "limit_lookahead", limitLookahead, { alt: ["blockquote"] });
parser.block.ruler.before("reference", "footnote", footnote, { alt: ["paragraph", "reference"] });

/** The constructs found so far, by the list that their tokens go to. An image's text is parsed into another. */
const found = new WeakMap<Token[], Construct[]>();

// Tokens do not say where they came from, so each of these rules is wrapped in one that does.
for (const rule of ["link", "image", "html_inline", "entity", "backticks"] as const) {
  const { ruler } = new MarkdownIt().inline;
  ruler.enableOnly([rule]);
  const [original] = ruler.getRules("");
  parser.inline.ruler.at(rule, (state: StateInline, silent: boolean): boolean => {
    const start = state.pos;
    const index = state.tokens.length + (state.pending === "" ? 0 : 1);
    if (!original?.(state, silent)) return false;
    if (silent) return true;
    const textEnd = rule === "link" ? parser.helpers.parseLinkLabel(state, start, true) : state.pos;
    found.get(state.tokens)?.push({ rule, start, end: state.pos, textEnd, token: state.tokens[index] });
    return true;
  });
}

/** Text that is too costly to parse as GitHub does has no blocks, so none of it is passed on. */
export function parseBlocks(source: string, definitions: Definitions): Token[] {
  const tokens: Token[] = [];
  parser.block.parse(source, parser, definitions, tokens);
  return (lookaheads.get(tokens) ?? 0) > MOST_LOOKAHEADS ? [] : tokens;
}

export function parseInline(content: string, definitions: Definitions): Token[] {
  const tokens: Token[] = [];
  parser.inline.parse(content, parser, definitions, tokens);
  return tokens;
}

export function constructsIn(content: string, definitions: Definitions): Construct[] {
  const tokens: Token[] = [];
  const constructs: Construct[] = [];
  found.set(tokens, constructs);
  parser.inline.parse(content, parser, definitions, tokens);
  return constructs;
}
