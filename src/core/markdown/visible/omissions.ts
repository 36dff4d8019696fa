/** The kinds of text that GitHub does not draw. */
export type HiddenKind = "comment" | "html" | "link" | "markdown" | "characters";

/** Collects the kinds of hidden text that were left out, where there was enough of it to say something. */
export class Omissions {
  readonly kinds = new Set<HiddenKind>();

  /** One word, such as the "image" that GitHub gives to a pasted picture, is not worth a notice. */
  add(kind: HiddenKind, text: string): void {
    if (this.kinds.has(kind)) return;
    const words = text.match(/\p{L}{2,}/gu) ?? [];
    // Scripts with no capitals include those that put no spaces between words.
    if (words.length > 1 || /\p{L}{16}|\p{Lo}{4}/u.test(text)) this.kinds.add(kind);
  }
}
