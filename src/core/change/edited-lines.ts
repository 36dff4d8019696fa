/** The lines that a patch really changes: not those that a formatter rewrote, that only moved, or that list imports. */

/** Consecutive changed lines, with their indents. */
export interface Edit {
  readonly removed: readonly string[];
  readonly added: readonly string[];
}

const MAX_LINE_LENGTH = 500;

/** In any other file, such as a snapshot or a shell script, a quote or a line break may be the whole point. */
const FORMATTED = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|cs|rb|php|swift)$/;
/** A comment, a string, a word or a sign. A string need not close, which keeps the search linear. */
const TOKEN = /(?:\/\/|#).*|(["'`])(?:\\.|(?!\1)[^\\\n])*\1?|\w+|[^\s;]/g;
const OPENS_IMPORTS = /^(?:import\b[\w ,]*[{(]|from \S+ import \(|use \S+\{)\s*$/;
const IMPORTED_NAME = /^\s[\w\s,."/-]*$|^$/;

export function editsIn(path: string, patch: string): Edit[] {
  const isSame = (before: readonly string[], after: readonly string[]): boolean =>
    FORMATTED.test(path) && withoutLayout(before.join("\n")) === withoutLayout(after.join("\n"));
  return patch.split(/^(?=@@)/m).flatMap((hunk) => {
    const lines = withoutImportedNames(hunk);
    if (isSame(side(lines, "- "), side(lines, "+ "))) return [];
    return runsIn(lines)
      .map((run) => ({ removed: side(run, "-"), added: side(run, "+") }))
      .filter(({ removed, added }) => !isSame(removed, added));
  });
}

/** The edits' lines, trimmed, without those that are removed in one place and added in another. */
export function netLines(path: string, edits: readonly Edit[]): Edit {
  const balance = new Map<string, { text: string; net: number }>();
  const weigh = (line: string, step: number): void => {
    const text = line.trim();
    const key = FORMATTED.test(path) ? withoutLayout(text) : text;
    balance.set(key, { text: text.slice(0, MAX_LINE_LENGTH), net: (balance.get(key)?.net ?? 0) + step });
  };
  for (const { removed, added } of edits) {
    for (const line of removed) weigh(line, -1);
    for (const line of added) weigh(line, 1);
  }
  const left = (sign: number): string[] =>
    [...balance.values()].flatMap(({ text, net }) =>
      Array.from({ length: Math.max(0, net * sign) }, () => text),
    );
  return { removed: left(-1), added: left(1) };
}

function side(lines: readonly string[], signs: string): string[] {
  return lines.filter((line) => signs.includes(line.charAt(0))).map((line) => line.slice(1));
}

function runsIn(lines: readonly string[]): string[][] {
  const runs: string[][] = [[]];
  for (const line of lines) {
    if (line.startsWith(" ")) runs.push([]);
    else runs.at(-1)?.push(line);
  }
  return runs.filter((run) => run.length > 0);
}

/** A hunk's lines. If it starts inside a list of imports, its heading holds the line that opened the list. */
function withoutImportedNames(hunk: string): string[] {
  let isInList = OPENS_IMPORTS.test(/^@@[^@]*@@ (.*)/.exec(hunk)?.[1] ?? "");
  return hunk.split("\n").filter((line) => {
    if (!/^[ +-]/.test(line)) return false;
    if (isInList && IMPORTED_NAME.test(line.slice(1))) return false;
    isInList = OPENS_IMPORTS.test(line.slice(1));
    return true;
  });
}

/** Code without its spacing, semicolons, trailing commas and choice of quotes. */
function withoutLayout(code: string): string {
  const tokens = (code.match(TOKEN) ?? []).map((token) =>
    /^["']/.test(token) ? token.replace(/\\?["']/g, '"') : token,
  );
  return tokens
    .filter((token, index) => token !== "," || !/^[)\]}]?$/.test(tokens[index + 1] ?? ""))
    .join("\n");
}
