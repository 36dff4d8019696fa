import { excerpt } from "./text.ts";

/** One command may log this much. A flood would make the job's log too large to open. */
const MAX_LOG_CHARACTERS = 1_000_000;
const MINUTE_MS = 60_000;

/** Shows a running command in the job's log: its lines as they come, and a sign of life in a quiet minute. */
export class Progress {
  readonly #log: (text: string) => void;
  readonly #timer: NodeJS.Timeout;
  #room = MAX_LOG_CHARACTERS;
  #minutes = 0;
  #isQuiet = true;

  constructor(label: string, log: (text: string) => void) {
    this.#log = log;
    this.#timer = setInterval(() => {
      this.#minutes += 1;
      if (this.#isQuiet) log(`[${label}] still running after ${this.#minutes} min`);
      this.#isQuiet = true;
    }, MINUTE_MS);
  }

  show(line: string): void {
    if (this.#room <= 0) return;
    const shown = line.length > 2000 ? excerpt(line) : line;
    this.#room -= shown.length + 1;
    this.#isQuiet = false;
    this.#log(shown);
    if (this.#room <= 0) this.#log("[The log holds no more of this output. Its start and end will follow.]");
  }

  end(output: string): void {
    clearInterval(this.#timer);
    if (this.#room <= 0) this.#log(output.trimEnd());
  }
}
