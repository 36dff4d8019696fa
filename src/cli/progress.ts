import { SECOND } from "../core/model/time.ts";
import { oneLine } from "./terminal.ts";

const FIRST_AFTER = 3 * SECOND;
/** A log is read later, so it needs fewer lines than a terminal. */
const AGAIN_AFTER = { terminal: 15 * SECOND, log: 60 * SECOND };

type Output = Pick<NodeJS.WriteStream, "isTTY"> & { write(text: string): unknown };

/** Says what is under way whenever it has been silent for a while. It writes whole lines, and never to stdout. */
export class Progress implements Disposable {
  readonly #output: Output;
  readonly #firstAfter: number;
  #timer: NodeJS.Timeout | undefined;

  constructor({
    output = process.stderr,
    firstAfter = FIRST_AFTER,
  }: { output?: Output; firstAfter?: number } = {}) {
    this.#output = output;
    this.#firstAfter = firstAfter;
  }

  /** Starts a step, such as "Reading the repository". One that ends soon is never mentioned. */
  begin(step: string): void {
    this.pause();
    const startedAt = Date.now();
    const report = (): void => {
      this.#output.write(`${oneLine(step)} (${clockOf(Date.now() - startedAt)})\n`);
      this.#timer = setTimeout(report, AGAIN_AFTER[this.#output.isTTY ? "terminal" : "log"]).unref();
    };
    this.#timer = setTimeout(report, this.#firstAfter).unref();
  }

  /** It stays silent until the next step, so that no line breaks into a question. */
  pause(): void {
    clearTimeout(this.#timer);
  }

  [Symbol.dispose](): void {
    this.pause();
  }
}

/** As minutes and seconds, such as 1:05. */
export function clockOf(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / SECOND);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
