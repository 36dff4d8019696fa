/** A job's log. It masks secrets, and obeys the workflow commands that bear on masking. */
export class JobLog {
  readonly #write: (text: string) => void;
  #masks: string[] = [];
  #resumeToken: string | null = null;

  constructor(write: (text: string) => void, secrets: readonly string[]) {
    this.#write = write;
    for (const secret of secrets) this.mask(secret);
  }

  mask(secret: string): void {
    const lines = secret.split(/[\r\n]+/).map((line) => line.trim());
    // The longest secret is masked first, or one that holds another would be left half readable.
    this.#masks = [...this.#masks, ...lines.filter(Boolean)].sort((a, b) => b.length - a.length);
  }

  /** Logs a line with its secrets masked, without reading commands in it. */
  write(text: string): void {
    this.#write(`${this.masked(text)}\n`);
  }

  masked(text: string): string {
    return this.#masks.reduce((masked, secret) => masked.replaceAll(secret, "***"), text);
  }

  /** Logs a line that a step printed, or obeys the workflow command in it. */
  fromStep(line: string): void {
    const [, command, value = ""] = /^\s*::([^:\s]+)[^:]*::(.*)$/.exec(line) ?? [];
    if (this.#resumeToken !== null) {
      if (command === this.#resumeToken) this.#resumeToken = null;
      else this.write(line);
    } else if (command === "stop-commands") this.#resumeToken = value;
    else if (command === "add-mask") this.mask(value);
    else this.write(line);
  }

  /** Lifts any `stop-commands`, which lasts only for the step that asked for it. */
  endStep(): void {
    this.#resumeToken = null;
  }
}
