/** Tells code from comments by a file's extension, with no parser. What is in doubt counts as code. */

const BY_MARK = {
  "#": "py pyi rb rake sh bash zsh fish pl pm r ex exs jl nim cr ps1 tf nix yml yaml toml conf properties",
  "--": "sql lua hs elm",
  ";": "clj cljs cljc el lisp scm rkt ini",
  "%": "erl hrl tex",
};

const BLOCKS = [
  ["/*", "*/"],
  ["<!--", "-->"],
] as const;
const DOCSTRING = '"""';
const PYTHON_HEADER = /^(?:(?:async )?def |class |\)).*:$/;

/** The mark that starts a comment. A file with no extension is most often a script. */
export function commentMarkOf(path: string): string {
  const extension = /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "sh";
  return Object.entries(BY_MARK).find(([, list]) => list.split(" ").includes(extension))?.[0] ?? "//";
}

/** The code on each of these consecutive lines, trimmed. It is empty for a blank line or a comment. */
export function codeOf(lines: readonly string[], mark: string, isStartOfFile: boolean): string[] {
  const texts = lines.map((line) => line.trim());
  const code: string[] = [];
  let previous: string | undefined;
  let closer = !isStartOfFile && mark === "//" && beginsInComment(texts) ? "*/" : null;
  for (const [index, text] of texts.entries()) {
    let rest = text;
    if (closer === null) {
      const mayBeDocstring = previous === undefined ? isStartOfFile : PYTHON_HEADER.test(previous);
      const block = blockOpenedBy(text, mark, mayBeDocstring);
      if (block && isComment(texts.slice(index), block[1]))
        [closer, rest] = [block[1], text.slice(block[0].length)];
    }
    if (closer !== null) {
      const end = rest.indexOf(closer);
      [closer, rest] = end < 0 ? [closer, ""] : [null, rest.slice(end + closer.length).trim()];
    }
    const own = withoutComment(rest, mark);
    code.push(own);
    if (own) previous = own;
  }
  return code;
}

/** An excerpt may begin inside a block comment, which only its stars then show. */
function beginsInComment(texts: readonly string[]): boolean {
  const end = texts.findIndex((text) => text.includes("*/"));
  return texts.slice(0, end + 1 || undefined).every((text) => /^\*(?:[ /]|$)/.test(text));
}

function blockOpenedBy(
  text: string,
  mark: string,
  mayBeDocstring: boolean,
): readonly [string, string] | undefined {
  if (mark === "//") return BLOCKS.find(([opener]) => text.startsWith(opener));
  return mayBeDocstring && text.startsWith(DOCSTRING) ? [DOCSTRING, DOCSTRING] : undefined;
}

/** A string can hold `/*` too, so that must be seen to close, or have a star on each line. */
function isComment(texts: readonly string[], closer: string): boolean {
  if (closer === DOCSTRING) return true;
  return texts.some((text) => text.includes(closer)) || texts.slice(1).every((text) => text.startsWith("*"));
}

/** A mark that follows code starts a comment only if no quote comes after it, which could end a string. */
function withoutComment(text: string, mark: string): string {
  if (text.startsWith(mark)) return "";
  const start = text.lastIndexOf(` ${mark} `);
  return start < 0 || /["'`]/.test(text.slice(start)) ? text : text.slice(0, start).trimEnd();
}
