import type { Omission } from "../ledger/events.ts";
import type { Visible } from "../markdown/visible/visible.ts";

const MAX_NAMED = 40;
export const LONGEST_TEXT = 6000;
const CUT = "\n[… the rest is cut …]";

/** Collects what a colleague could read and an agent does not get, so that it is named and not silently lost. */
export class Omissions {
  readonly #found = new Map<string, Omission>();

  add(what: string, why: Omission["why"]): void {
    this.#found.set(`${why} ${what}`, { what, why });
  }

  get all(): Omission[] {
    const all = [...this.#found.values()];
    if (all.length <= MAX_NAMED) return all;
    return [...all.slice(0, MAX_NAMED), { what: "further links and comments", why: "no-room" }];
  }

  /** The text at a URL as an agent gets it: without what GitHub does not draw, and cut if it is very long. */
  pass(url: string, { text, hidden }: Visible, longest = LONGEST_TEXT): string {
    if (hidden.length > 0) this.add(url, "hidden");
    if (text.length > longest) this.add(url, "cut");
    return cut(text, longest);
  }
}

/** A cut never splits a character, since a model's API may refuse half of one. */
export function cut(text: string, longest: number): string {
  return text.length <= longest ? text : text.slice(0, longest).replace(/[\uD800-\uDBFF]$/, "") + CUT;
}
