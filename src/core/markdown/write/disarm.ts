/** A zero-width space: it leaves text looking the same, and stops GitHub and bots from matching it. */
export const GAP = "\u200B";

/** The `@` of a pinned version, as in `actions/checkout@v5`, can notify nobody, and people copy it. */
const MENTION = /@(?=[a-z*_~[\\]|$)(?<![a-z\d]@(?=v\d|[\da-f]{40}\b))|(?<![a-z\d])@(?=\d)/gi;
const CLOSING_KEYWORD = /(?<![a-z])(?:clos(?:e[sd]?)|fix(?:e[sd])?|resolv(?:e[sd]?))(?![a-z])/gi;
const ISSUE_REFERENCE =
  /[^a-z\d]*?(?:#\d|gh\\?-\d|https?\\?:|www\.|github\.com|\[[^\]\n]{0,200}\]\()|[^a-z\d]*[a-z\d][\w.\\-]{0,60}\/[\w.\\-]{1,200}#\d/iy;

/** Gives every kind of line end as LF, and drops what could hide or reorder text. */
export function clean(text: string): string {
  return text
    .replace(/\r\n|[\r\v\f\u0085\u2028\u2029]/g, "\n")
    .replace(/\p{Cs}/gu, "\uFFFD")
    .replace(/(?![\n\t])[\p{Cc}\u202A-\u202E\u2066-\u2069\uFEFF\u{E0000}-\u{E001F}]/gu, "");
}

export function oneLine(text: string): string {
  return clean(text).replace(/\s+/g, " ").trim();
}

function breakClosingKeyword(keyword: string, offset: number, text: string): string {
  ISSUE_REFERENCE.lastIndex = offset + keyword.length;
  return ISSUE_REFERENCE.test(text) ? `${keyword.slice(0, 1)}${GAP}${keyword.slice(1)}` : keyword;
}

/** Breaks mentions, closing keywords and comment markers. Bots read raw text, so code is not spared. */
export function disarm(text: string): string {
  return text
    .replace(MENTION, `@${GAP}`)
    .replace(CLOSING_KEYWORD, breakClosingKeyword)
    .replaceAll("<!--", `<${GAP}!--`);
}

/** Keeps any line from starting with a slash command. */
export function disarmCommands(text: string): string {
  return text.replace(/^((?:[^\S\n]|[>*+-])*)\/(?=[^\S\n]*[a-z])/gim, `$1${GAP}/`);
}

/** Breaks HTML, entities and images in text that cannot be escaped, since it may or may not be shown as code. */
export function disarmMarkup(text: string): string {
  return text.replace(/<(?=[a-z/!?])|&(?=#|[a-z\d]{1,32};)|!(?=\[)/gi, `$&${GAP}`);
}

/** The first `length` UTF-16 units, less half a surrogate pair. */
export function head(text: string, length: number): string {
  return text.slice(0, Math.max(0, length)).replace(/[\uD800-\uDBFF]$/, "");
}

/** The longest start of `text` that `accepts` allows, or "" if there is none. */
export function longestHead(text: string, accepts: (start: string) => boolean): string {
  let low = 0;
  let high = text.length;
  // The search stops within half a percent of the answer, which keeps the number of tries small.
  while (high - low > low / 200) {
    const middle = Math.ceil((low + high) / 2);
    if (accepts(head(text, middle))) low = middle;
    else high = middle - 1;
  }
  return head(text, low);
}
