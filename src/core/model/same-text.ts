const PICTURE = /\p{Extended_Pictographic}|:(?:[a-z][\w+-]*|[+-]1|100):/gu;
/** What only modifies or joins emoji, and what replaces a character that could not be stored. */
const EMOJI_PARTS = /\p{Emoji_Modifier}|\p{Variation_Selector}|\p{Join_Control}|\uFFFD/gu;

/**
 * Whether GitHub shows the text that was sent. It may change white space, and respell or drop emoji, and a text
 * that was sent again for that would be sent for ever.
 */
export function readsBackAs(shown: string, sent: string): boolean {
  return shown === sent || (wordsOf(shown) === wordsOf(sent) && !hasOtherPicture(shown, sent));
}

function wordsOf(text: string): string {
  return text.normalize().replace(PICTURE, "").replace(EMOJI_PARTS, "").replace(/\s+/g, " ").trim();
}

/** Whether one emoji has taken another's place, where the two are spelled in the same way. */
function hasOtherPicture(shown: string, sent: string): boolean {
  const before: readonly string[] = shown.match(PICTURE) ?? [];
  const after: readonly string[] = sent.match(PICTURE) ?? [];
  return (
    before.length === after.length &&
    before.some((old, index) => old !== after[index] && old.startsWith(":") === after[index]?.startsWith(":"))
  );
}

/** Ticking a checkbox edits a body, but not what it asks for. */
export function withoutTicks(text: string): string {
  return text.replace(/\[[xX]\]/g, "[ ]");
}
