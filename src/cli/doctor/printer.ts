import { paint, printable, type Tone } from "../support/terminal.ts";
import type { Diagnosis } from "./verdict.ts";

const LOOKS: Record<Diagnosis["status"], readonly [word: string, tone: Tone]> = {
  ok: ["ok", "good"],
  skip: ["skip", "quiet"],
  warn: ["warn", "heading"],
  fail: ["FAIL", "bad"],
};

const CHECK_WIDTH = 14;
const INDENT = " ".repeat("  FAIL  ".length + CHECK_WIDTH);

/** Shows each diagnosis as it comes, or with `isJson` all of them at the end. */
export class Printer {
  readonly #isJson: boolean;
  readonly #checks: Diagnosis[] = [];

  constructor(isJson: boolean) {
    this.#isJson = isJson;
  }

  add(diagnosis: Diagnosis): void {
    const previous = this.#checks.at(-1);
    this.#checks.push(diagnosis);
    if (this.#isJson) return;
    const { subject, check, status, summary, fix } = diagnosis;
    if (subject !== previous?.subject)
      console.log(`${previous ? "\n" : ""}${paint(printable(subject), "heading")}`);
    const [word, tone] = LOOKS[status];
    const text = printable(fix ? `${summary}\nFix: ${fix}` : summary).replaceAll("\n", `\n${INDENT}`);
    console.log(`  ${paint(word.padEnd(4), tone)}  ${check.padEnd(CHECK_WIDTH)}${text}`);
  }

  /** Ends the report, and returns whether every check passed or only warned. */
  finish(): boolean {
    const count = (wanted: string): number => this.#checks.filter(({ status }) => status === wanted).length;
    const ok = count("fail") === 0;
    console.log(
      this.#isJson
        ? JSON.stringify({ ok, checks: this.#checks }, null, 2)
        : `\n${count("ok")} passed, ${count("warn")} warned, ${count("fail")} failed.`,
    );
    return ok;
  }
}
