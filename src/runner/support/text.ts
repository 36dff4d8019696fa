/** Returns undefined if the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text) as unknown;
  } catch {
    return undefined;
  }
}

const CUT_NOTE_ROOM = 60;

/** Keeps the start and the end of a text of any length, in bounded memory. */
export class CappedText {
  readonly #limit: number;
  #start = "";
  #end = "";
  #length = 0;

  constructor(limit: number) {
    this.#limit = limit;
  }

  append(text: string): void {
    this.#length += text.length;
    if (this.#start.length < this.#limit) this.#start = (this.#start + text).slice(0, this.#limit);
    this.#end = (this.#end + text).slice(-this.#limit);
  }

  /** The text fits the limit, including the note of what was cut. */
  toString(): string {
    if (this.#length <= this.#limit) return this.#start;
    const room = this.#limit - CUT_NOTE_ROOM;
    // Test runners sum up last, so the end gets the larger share. No cut splits a surrogate pair.
    const start = this.#start.slice(0, Math.floor(room / 4)).replace(/[\ud800-\udbff]$/, "");
    const end = this.#end.slice(start.length - room).replace(/^[\udc00-\udfff]/, "");
    return `${start}\n[… ${this.#length - start.length - end.length} characters cut …]\n${end}`;
  }
}

/** Cuts a text short enough to quote in a reason. */
export function excerpt(text: string): string {
  const capped = new CappedText(1000);
  capped.append(text.trim());
  return capped.toString();
}
