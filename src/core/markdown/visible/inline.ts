import { type HtmlFilter, plainAddress, withUndrawnDecoded } from "./html.ts";
import type { Omissions } from "./omissions.ts";
import { type Construct, constructsIn, DEEPEST, type Definitions } from "./parser.ts";

/** What the parts of one text share while it is filtered. */
export interface Context {
  readonly html: HtmlFilter;
  readonly omissions: Omissions;
  readonly definitions: Definitions;
  /** The labels of the footnotes that drawn text refers to, in lower case. */
  readonly footnotes: Set<string>;
  /** The addresses of the definitions that links have used. */
  readonly addresses: Set<string>;
}

interface Edit {
  readonly start: number;
  readonly end: number;
  /** Gives the replacement. Edits are made in order, since a tag may hide what follows it. */
  make(): string;
}

/** The commands with which a formula hides its text, and all that follows them. */
const HIDDEN_IN_FORMULA = /\\(?:[hv]?phantom|(?:text)?color\s*\{(?:white|transparent)|style|toggle)\b[^$]*/g;

export function drawnFormula(text: string, omissions: Omissions): string {
  return text.replace(HIDDEN_IN_FORMULA, (hidden) => {
    omissions.add("markdown", hidden);
    return "";
  });
}

/** Whether brackets nest so deeply that the parser may take a link for text. */
function isTooDeep(content: string): boolean {
  let depth = 0;
  for (const [bracket] of /\][([]/.test(content) ? content.matchAll(/[[\]]/g) : []) {
    depth = Math.max(0, depth + (bracket === "[" ? 1 : -1));
    if (depth >= DEEPEST - 2) return true;
  }
  return false;
}

/** Whether a bare address runs into a backtick. GitHub takes that as part of it, and so as starting no code. */
function swallowsBacktick(content: string, constructs: readonly Construct[]): boolean {
  return constructs.some(({ rule, start }, index) => {
    if (rule !== "backticks") return false;
    const before = content.slice(constructs[index - 1]?.end ?? 0, start);
    return /:\/\/|www\./.test(before.split(/[\s<]/).at(-1) ?? "");
  });
}

function editsFor(construct: Construct, content: string, { html, omissions, addresses }: Context): Edit[] {
  const { rule, start, end, textEnd, token } = construct;
  const source = content.slice(start, end);
  const target = (attribute: string): string => {
    const address = String(token?.attrGet(attribute) ?? "");
    // A definition is written out only once, or a short text could become a very long one.
    if (!source.endsWith(")")) {
      if (addresses.has(address)) return "]";
      addresses.add(address);
    }
    omissions.add("link", String(token?.attrGet("title") ?? ""));
    return `](${plainAddress(address, omissions)})`;
  };
  switch (rule) {
    case "backticks":
      return [{ start, end, make: () => html.text(source) }];
    case "entity":
      return [{ start, end, make: () => html.text(withUndrawnDecoded(source)) }];
    case "html_inline":
      return [{ start, end, make: () => html.html(source) }];
    case "image":
      omissions.add("link", token?.content ?? "");
      return [{ start, end, make: () => html.text(`![${target("src")}`) }];
    case "link":
      if (content.slice(start + 1, textEnd).trim() !== "")
        return [{ start: textEnd, end, make: () => html.text(target("href")) }];
      // A link with no text cannot even be pointed at.
      omissions.add("link", source);
      return [{ start, end, make: () => "" }];
  }
}

/** A paragraph, a heading or a table's cell as it was typed, less what is not drawn. */
export function drawnInline(content: string, context: Context): string {
  const { html, omissions, definitions, footnotes } = context;
  if (isTooDeep(content)) {
    omissions.kinds.add("markdown");
    return "";
  }
  const found = constructsIn(content, definitions);
  const constructs = swallowsBacktick(content, found)
    ? constructsIn(content.replaceAll("`", "."), definitions)
    : found;
  const edits = constructs
    .flatMap((one) => editsFor(one, content, context))
    .sort((a, b) => a.start - b.start);
  const hasFormula = content.includes("$");
  const prose = (typed: string): string => {
    const text = html.text(hasFormula ? drawnFormula(typed, omissions) : typed);
    for (const [, label = ""] of text.matchAll(/(?<!\\)\[\^([^[\]\s]+)\]/g))
      footnotes.add(label.toLowerCase());
    return text;
  };

  let drawn = "";
  let done = 0;
  for (const edit of edits) {
    drawn += prose(content.slice(done, edit.start)) + edit.make();
    done = edit.end;
  }
  drawn += prose(content.slice(done));
  html.endParagraph();
  return drawn;
}
