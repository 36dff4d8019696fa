import { cleanLine, RepeatFolder } from "../../ticket/output.ts";
import { MAX_OUTPUT_CHARACTERS } from "../../ticket/result.ts";
import { mask } from "./mask.ts";
import { CappedText } from "./text.ts";

/** An endless line keeps this much of each end, far more than is ever shown of it. */
const LINE_END_CHARACTERS = 256 * 1024;

type Stream = "stdout" | "stderr";

export interface TranscriptOptions {
  readonly secrets?: readonly string[];
  /** Gets each line when it is whole, clean and masked. */
  readonly onLine?: (line: string) => void;
}

/**
 * What a program prints, in bounded memory. Each line is cleaned, then masked, and only then cut, so that
 * neither a colour within a secret nor a cut through one can get it past the mask.
 */
export class Transcript {
  readonly #text = new CappedText(MAX_OUTPUT_CHARACTERS);
  readonly #secrets: readonly string[];
  readonly #onLine: (line: string) => void;
  readonly #folder: RepeatFolder;
  /** Each stream has its own unfinished line, so that neither can break into the other's. */
  readonly #unfinished: Record<Stream, string> = { stdout: "", stderr: "" };

  constructor({ secrets = [], onLine = () => {} }: TranscriptOptions) {
    this.#secrets = secrets;
    this.#onLine = onLine;
    this.#folder = new RepeatFolder((line) => {
      this.#text.append(`${line}\n`);
      onLine(line);
    });
  }

  append(stream: Stream, printed: string): void {
    const lines = (this.#unfinished[stream] + printed).split("\n");
    const rest = lines.pop() ?? "";
    this.#unfinished[stream] =
      rest.length > 4 * LINE_END_CHARACTERS
        ? `${rest.slice(0, LINE_END_CHARACTERS)}…${rest.slice(-LINE_END_CHARACTERS)}`
        : rest;
    for (const line of lines) this.#folder.add(this.#readable(line));
  }

  /** The whole text, capped. The notes are its last lines. */
  end(...notes: readonly string[]): string {
    this.#folder.flush();
    const last = [this.#unfinished.stdout, this.#unfinished.stderr, ...notes]
      .map((line) => this.#readable(line))
      .filter(Boolean);
    for (const line of last) this.#onLine(line);
    this.#text.append(last.join("\n"));
    return this.#text.toString();
  }

  #readable(line: string): string {
    return mask(cleanLine(line), this.#secrets);
  }
}
