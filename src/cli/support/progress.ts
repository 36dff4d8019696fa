import { SECOND } from "../../core/model/time.ts";
import { oneLine } from "./terminal.ts";

/** The seconds of silence before a step is first mentioned, and between mentions. A log needs fewer lines. */
const PACE = { terminal: [5, 15], log: [15, 60] } as const;

type Output = Pick<NodeJS.WriteStream, "isTTY"> & { write(text: string): unknown };

/** Says what is under way whenever it has been silent for a while. It writes whole lines, and never to stdout. */
export class Progress implements Disposable {
  readonly #output: Output;
  #timer: NodeJS.Timeout | undefined;

  constructor(output: Output = process.stderr) {
    this.#output = output;
  }

  /** Starts a step, such as "Reading the repository". One that ends soon is never mentioned. */
  begin(step: string): void {
    this.pause();
    const [first, again] = PACE[this.#output.isTTY ? "terminal" : "log"];
    const startedAt = Date.now();
    const report = (): void => {
      this.#output.write(`${oneLine(step)} (${clockOf(Date.now() - startedAt)})\n`);
      this.#timer = setTimeout(report, again * SECOND).unref();
    };
    this.#timer = setTimeout(report, first * SECOND).unref();
  }

  /** Keeps silent until the next step, so that no line breaks into a question. */
  pause(): void {
    clearTimeout(this.#timer);
  }

  [Symbol.dispose](): void {
    this.pause();
  }
}

/** Formats a duration as minutes and seconds, such as 1:05. */
export function clockOf(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / SECOND);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
