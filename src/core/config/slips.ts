import { isScalar, isSeq, type Node, Scalar, type YAMLSeq } from "yaml";

/**
 * Finds valid YAML that does not mean what its author meant. Each function gives the cause and the fix, or
 * null.
 */

export const INVISIBLE = /[\u00A0\u2000-\u200C\u202F\u2060\u3000\uFEFF]/;
export const HAS_INVISIBLE =
  "There is a no-break space or an invisible character. Type an ordinary space instead.";

/** `key:value` or `key = value`, which YAML reads as text. */
export const RUN_TOGETHER = /^[\w.]+(?::\S| *=)/;
export const WRITE_COLON = "Write each setting as key: value, with a space after the colon.";

/** Whether a label or marker, which is literal, was meant as a regular expression. */
export function looksLikePattern(text: string): boolean {
  return /^\/.+\/[a-z]*$|^\^.|\.[*+](?!\*)|\\[bdsw[(.]|\[\w-\w\]|\(\?|\(\w+\|\w/.test(text);
}

/** Formatters wrap at 80 columns. A line that ends well before that was ended on purpose. */
const WRAP_COLUMN = 72;

const ONE_EACH = 'Put each entry on a line of its own, after "- ".';
const JOINED = `YAML would join this line and the next into one value. ${ONE_EACH} Line the dashes up.`;

export function scalarSlip(scalar: Scalar, source: string): string | null {
  const written = textOf(scalar, source);
  if (INVISIBLE.test(written)) return HAS_INVISIBLE;
  if (scalar.type !== Scalar.PLAIN) return null;
  if (/[“”„‘«»]/.test(written)) {
    return "There are curly quotes. Type straight ones, or put the whole value in straight quotes to keep them.";
  }
  if (/(?:^|\s)[–—]\w|^[–—•]/.test(written)) return "There is a long dash or a bullet. Type hyphens instead.";
  if (isCutByComment(scalar, source)) {
    return "YAML drops all that follows a space and a #, even within these quotes. Put the whole value in quotes.";
  }
  if (!written.includes("\n") || isWrapped(scalar, source)) return null;
  return RUN_TOGETHER.test(written) ? WRITE_COLON : JOINED;
}

/** Whether YAML took part of a command for a comment: `grep "issue #12" log` would be `grep "issue`. */
function isCutByComment(scalar: Scalar, source: string): boolean {
  const unpaired = textOf(scalar, source).replace(/\\.|"(?:\\.|[^"\\])*"|'[^']*'/g, "");
  return /["']/.test(unpaired) && /^[ \t]+#.*["']/.test(source.slice(scalar.range?.[1]));
}

function isWrapped({ range }: Scalar, source: string): boolean {
  const [start = 0, end = 0] = range ?? [];
  const lines = source.slice(source.lastIndexOf("\n", start) + 1, end).split("\n");
  return lines.slice(1).every((next, index) => {
    const line = lines[index] ?? "";
    const [word = ""] = next.trim().split(" ");
    return word !== "-" && (line.length + word.length >= WRAP_COLUMN || /(?:&&|\|) *$/.test(line));
  });
}

/** Finds a list written in a notation other than YAML's, which would be read as a single entry. */
export function listSlip(node: Node, source: string, { ofCommands }: { ofCommands: boolean }): string | null {
  if (isSeq(node)) return ofCommands && node.flow ? splitOption(node, source) : null;
  if (!isScalar(node)) return null;
  const value = (node.source ?? "").trim();
  if (value.startsWith("-")) return `starts with a dash. ${ONE_EACH}`;
  // Quoted or bracketed parts are masked, since a comma or a space inside one separates nothing.
  const bare = value.replace(/"[^"]*"|'[^']*'|\{[^{}]*\}|\([^()]*\)/g, "x");
  const isScript = node.type === Scalar.BLOCK_LITERAL;
  const isJoined = node.type === Scalar.PLAIN && /[^&|\s] *\n/.test(textOf(node, source));
  const isSeveral = ofCommands ? isJoined || (!isScript && /, /.test(bare)) : /[\s,;]/.test(bare);
  return isSeveral ? `looks like several entries in one. ${ONE_EACH} Do so even if it is only one.` : null;
}

/** Finds a command that YAML splits at a comma: `[pytest --cov=a,b]` is read as two commands. */
function splitOption({ items }: YAMLSeq, source: string): string | null {
  const isSplit = items.slice(0, -1).some((item) => {
    if (!isScalar(item) || item.type !== Scalar.PLAIN) return false;
    const end = item.range?.[1] ?? 0;
    return / -/.test(item.source ?? "") && /^,\S/.test(source.slice(end, end + 2));
  });
  return isSplit
    ? "is split at a comma that looks like part of a command. Put each command in quotes."
    : null;
}

function textOf({ range }: Node, source: string): string {
  return source.slice(range?.[0], range?.[1]);
}
