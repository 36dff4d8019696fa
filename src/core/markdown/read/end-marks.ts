import type { Token } from "markdown-it";

/** Looks ahead for end marks, to tell a tag that is meant from one that a sentence only names. */
export class EndMarks {
  /** For each tag name, the last line that closes one. */
  readonly #lastClosed = new Map<string, number>();
  readonly #commentStarts = new Set<number>();

  constructor(source: readonly string[], tokens: readonly Token[]) {
    const lines = [...source];
    for (const { type, map } of tokens)
      if (map && (type === "fence" || type === "code_block")) lines.fill("", ...map);
    let commentStart = 0;
    lines.forEach((line, index) => {
      if (!/[<>]/.test(line)) return;
      for (const [mark, name] of line.matchAll(/`[^`]*`|<\/([a-z][a-z\d]*)|<!--|--> *$|-->/gi)) {
        if (name) this.#lastClosed.set(name.toLowerCase(), index + 1);
        else if (mark === "<!--") commentStart = index + 1;
        else if (mark.startsWith("-->")) {
          // A `-->` in the middle of a line is more often an arrow than the end of a comment.
          if (line.endsWith(mark)) this.#commentStarts.add(commentStart);
          commentStart = 0;
        }
      }
    });
  }

  closesTag(name: string, fromLine: number): boolean {
    return (this.#lastClosed.get(name) ?? 0) >= fromLine;
  }

  closesComment(openedOnLine: number): boolean {
    return this.#commentStarts.has(openedOnLine);
  }
}
