/** Turns what a program printed for a terminal into the text that a person would have seen there. */

/* oxlint-disable no-control-regex */
// biome-ignore-all lint/suspicious/noControlCharactersInRegex: They are what this file removes.

/** Some progress bars move the cursor to the first column instead of printing a carriage return. */
const LINE_START = /\r|\x1b\[[01]?G/;
/** In ECMA-48's terms: a control sequence, a control string such as a link's address, or a plain escape. */
const ESCAPE = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\x9c]*|\x1b[ -/]*[0-~]/g;
/** Tabs stay, and backspaces are obeyed. */
const CONTROL = /[\x00-\x07\x0a-\x1f\x7f-\x9f]/g;
const BACKSPACE = "\b";
const REPEATS_SHOWN = 3;

/** Leaves clean text as it is, so a result can be cleaned again whichever Action wrote it. */
export function cleanOutput(printed: string): string {
  const lines: string[] = [];
  const folder = new RepeatFolder((line) => lines.push(line));
  const ended = printed.split("\n");
  const rest = ended.pop() ?? "";
  for (const line of ended) folder.add(cleanLine(line));
  folder.flush();
  return [...lines, cleanLine(rest)].join("\n");
}

/** The last state of a line that was redrawn, with no escape sequence or control character. */
export function cleanLine(printed: string): string {
  const states = printed.split(LINE_START).map((state) => state.replace(ESCAPE, "").replace(CONTROL, ""));
  return obeyBackspaces(states.findLast((state) => state !== "") ?? "");
}

function obeyBackspaces(line: string): string {
  if (!line.includes(BACKSPACE)) return line;
  const kept: string[] = [];
  for (const character of line) {
    if (character === BACKSPACE) kept.pop();
    else kept.push(character);
  }
  return kept.join("");
}

/** Passes lines on as they come, but replaces the rest of a long run of equal ones with their number. */
export class RepeatFolder {
  readonly #emit: (line: string) => void;
  #line = "";
  #count = 0;

  constructor(emit: (line: string) => void) {
    this.#emit = emit;
  }

  add(line: string): void {
    if (line !== this.#line) this.flush();
    this.#line = line;
    this.#count += 1;
    if (this.#count <= REPEATS_SHOWN) this.#emit(line);
  }

  /** Ends the current run. Call it after the last line. */
  flush(): void {
    const held = this.#count - REPEATS_SHOWN;
    this.#count = 0;
    if (held === 1) this.#emit(this.#line);
    if (held > 1) this.#emit(`[… the same line ${held} more times …]`);
  }
}
