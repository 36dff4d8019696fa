/** Matches one emoji or emphasis mark. Such marks stay in the text when Markdown cannot pair them. */
export const EMOJI_OR_EMPHASIS = String.raw`[\d#]\uFE0F?\u20E3|[\p{Extended_Pictographic}\p{So}\p{Emoji_Modifier}\uFE0F\u200B\u200D*_]`;
const ORNAMENT = String.raw`${EMOJI_OR_EMPHASIS}|:[a-z\d_+-]{1,40}:`;

const LEAD = new RegExp(
  String.raw`^(?:\s|${ORNAMENT}|[•◦‣]|[-+·]\s|#{1,6}\s|#?\d{1,9}(?:\.\d+)*[.)]|\[ \])*`,
  "iu",
);
const ORNAMENTS = new RegExp(ORNAMENT, "giu");
/** A quick test that spares most lines the search for emoji. */
const PLAIN_WORDS = /^[a-z\d]+(?::? [a-z\d]+)*:?$/i;

/** How much of a line is the bullets, numbers, boxes and emoji that may come before a label. */
export function leadLength(text: string): number {
  return LEAD.exec(text)?.[0].length ?? 0;
}

export function withoutLead(text: string): string {
  return text.slice(leadLength(text));
}

/** The words of a short text, without emoji or emphasis. */
export function bare(text: string): string {
  if (text.length <= 300 && PLAIN_WORDS.test(text)) return text;
  return text.slice(0, 300).replace(ORNAMENTS, " ").replace(/\s+/g, " ").trim();
}
